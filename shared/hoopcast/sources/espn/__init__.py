"""Reads ESPN's replies, and the files that sportsdataverse makes of them."""
