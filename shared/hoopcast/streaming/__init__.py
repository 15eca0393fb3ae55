"""The records, the topic catalogue, and all contact with Kafka."""
