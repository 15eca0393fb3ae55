"""The `hoopcast` command."""
