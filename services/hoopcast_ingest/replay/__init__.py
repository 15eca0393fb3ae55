"""Recorded or simulated games, sent as a fixed list of records."""
