"""Reads the files of every other provider, and hoopcast's own plain layout."""
