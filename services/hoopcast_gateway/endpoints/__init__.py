"""Defines the REST endpoints. A handler's docstring and types are its entry in the OpenAPI document."""
