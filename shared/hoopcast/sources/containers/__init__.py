"""Turns an archive, CSV, Parquet, JSON or Excel file into a table of text, whoever provided it."""
