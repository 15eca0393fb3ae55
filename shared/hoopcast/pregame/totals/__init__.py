"""How many points a game will have: a clustered over/under method, beside our own model."""
