"""The calls on in-game probabilities. A command's call is in the file that is named for it."""
