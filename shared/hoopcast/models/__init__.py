"""In-game models, one module each, behind one interface. Predicting needs only NumPy."""
