"""Real Kafka and Postgres on this machine, with no Docker, and the services run beside them."""
