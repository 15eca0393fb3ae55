"""Postgres: the migrations, and every query."""
