"""Holds the public calls on in-game probabilities. Most are in the file that is named for their command."""
