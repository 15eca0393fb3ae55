"""Plays out the rest of a season many times."""
