"""Rates each team and player, as a pure function of the games played before a day."""
