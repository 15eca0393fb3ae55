"""Games as rows of a table, with no plays."""

import datetime as dt

import polars as pl

from hoopcast.game.league import NBA
from hoopcast.tables.game_tables import GAMES


def schedule(*games):
    return pl.DataFrame(games, schema=GAMES)


def game(day, home="BOS", away="NYK", *, won_by=None, **fields):
    """Not yet played, unless `won_by` gives the home team's margin."""
    date = day and dt.date.fromisoformat(day)
    score = {} if won_by is None else {"home_score": 100 + won_by, "away_score": 100}
    row = {
        "game_id": f"{day}-{home}",
        "date": date,
        "season": date and NBA.calendar.season_of(date),
        "stage": "regular",
    }
    return row | {"home_team": home, "away_team": away, "neutral": False} | score | fields
