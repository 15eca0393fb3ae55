"""Holds the cell parsers, play labels and table makers that every provider's translator uses."""
