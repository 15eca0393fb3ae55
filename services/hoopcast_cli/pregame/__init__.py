"""What `pregame`, `series` and `totals` are made of."""
