"""Reads past games and seasons from Postgres, by queries that run in other processes."""
