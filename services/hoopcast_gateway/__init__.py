"""The gateway serves the public topics and the history as a page, REST and server-sent events."""
