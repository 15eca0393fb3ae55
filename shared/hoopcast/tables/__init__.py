"""Holds many games as polars tables: their schemas, their conversion from records, and their line-ups."""
