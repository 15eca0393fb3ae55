"""Holds the in-game models, behind one interface. Predicting needs only NumPy."""
