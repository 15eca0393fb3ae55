"""What live ingest adds to the history in the background: missed results, and the season's schedule."""
