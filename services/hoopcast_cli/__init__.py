"""Implements the `hoopcast` command."""
