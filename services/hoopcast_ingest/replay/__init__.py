"""Sends recorded or simulated games as a fixed list of records."""
