"""Runs the local Kafka and Postgres, which need no Docker and no root."""
