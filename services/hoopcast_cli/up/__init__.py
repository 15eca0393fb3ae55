"""Starts and supervises what `hoopcast up` runs, and shows its scoreboard in the terminal."""
