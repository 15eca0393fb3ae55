"""Holds the topic catalogue, and all contact with Kafka."""
