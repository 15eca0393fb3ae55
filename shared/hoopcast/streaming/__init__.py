"""The topic catalogue, and all contact with Kafka."""
