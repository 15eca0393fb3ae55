"""gateway: serves the public topics as a page, REST and server-sent events."""
