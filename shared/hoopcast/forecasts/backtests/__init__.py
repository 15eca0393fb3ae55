"""Scores our forecasts and the papers' methods on past seasons. These modules are slow to import."""
