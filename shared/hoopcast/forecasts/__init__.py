"""Forecasts margins, totals, playoff series and the season, all before tip-off."""
