"""The evaluator stores what was published, and scores each game when it ends."""
