"""Forecasts before tip-off, joined to the ratings and laid out for a reader."""
