"""Snapshot-state turns each game so far into numbered snapshots of what is new or changed."""
