"""Ingest publishes live, recorded and simulated games to the `plays` topic."""
