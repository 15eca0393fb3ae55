"""Adds missed results and the season's schedule to the history, in the background of live ingest."""
