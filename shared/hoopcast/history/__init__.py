"""Holds all contact with Postgres: the migrations, and every query."""
