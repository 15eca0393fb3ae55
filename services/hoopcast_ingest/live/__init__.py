"""Following the day's real games on ESPN's feed or the NBA's."""
