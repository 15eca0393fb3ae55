"""Holds in memory the recent games that come from Kafka, and streams their events to clients."""
