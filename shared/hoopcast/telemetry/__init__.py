"""Provides a service's logs, metrics and health."""
