"""Makes up games that look like real ones. Everything from here is marked simulated."""
