"""`backtest`: scoring in-game models on held-out seasons, comparing them, and the report."""
