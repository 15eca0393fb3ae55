"""Tonight comes from Kafka, and is held in memory."""
