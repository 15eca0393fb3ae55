"""Holds what the live feeds share: fetching their documents again and again, and decoding their replies."""
