"""Live NBA win probabilities."""
