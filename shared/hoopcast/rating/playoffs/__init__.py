"""Works out standings, seeds and series, and each team's strength in a series."""
