"""What `hoopcast up` shows while it runs."""
