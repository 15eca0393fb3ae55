"""Defines the records that travel on the topics. Nothing here touches Kafka."""
