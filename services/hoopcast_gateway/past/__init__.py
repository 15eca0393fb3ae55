"""The past comes from Postgres, by queries that run in other processes."""
