"""Holds what the pictures, the HTML reports and the printed results share."""
