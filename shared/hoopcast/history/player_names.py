from hoopcast.history.listings import longest_names

__all__ = ["longest_names"]
