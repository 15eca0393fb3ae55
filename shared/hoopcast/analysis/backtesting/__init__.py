"""Scores in-game models on held-out seasons, compares them, and writes the report."""
