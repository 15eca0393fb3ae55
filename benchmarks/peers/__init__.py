"""What hoopcast is compared with: the same stages on Quix Streams, and bare relays."""
