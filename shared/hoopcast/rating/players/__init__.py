"""Rates what each player is worth, and how long he is expected to play."""
