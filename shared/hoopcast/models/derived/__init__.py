"""Derives leverage and the projected score from any model's probabilities."""
