"""Reads files and the replies of feeds as games.

A new file format is a module in its provider's package (`espn`, `nba` or `other`) and an entry in `formats`.
"""
