"""Holds the HTTP server and application, with what all responses share."""
