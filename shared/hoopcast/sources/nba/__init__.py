"""Reads the replies and files of cdn.nba.com and stats.nba.com."""
