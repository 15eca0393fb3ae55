"""Says how a series is played, and gives the exact chance of each way that it can end.

A table of series has a `season`, `round` and `date`; the `home_team`, which has home court, and the
`away_team`; whether the court is `neutral`; its `format`; and the home team's `wins` and `losses` so far.
"""

from itertools import product

import numpy as np
import polars as pl

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.league import LEAGUES, League

# A pattern such as 2-3-2 counts the games in each stretch at one court, starting at the home team's.
_STRETCHES = {
    round.pattern: [*map(int, round.pattern.split("-"))]
    for league in LEAGUES.values()
    for rules in league.seedings
    for round in rules.rounds
}
MOST_GAMES = max(map(sum, _STRETCHES.values()))
MOST_WINS = MOST_GAMES // 2 + 1
_HOSTS = {
    pattern: np.resize(np.repeat(np.arange(len(games)) % 2 == 0, games), MOST_GAMES)
    for pattern, games in _STRETCHES.items()
}

WINS_NEEDED = pl.col("format").replace_strict(
    {pattern: sum(games) // 2 + 1 for pattern, games in _STRETCHES.items()}, return_dtype=pl.Int64
)


def with_format(series: pl.DataFrame, league: League) -> pl.DataFrame:
    """Add the `format` of each `season` and `round`, and leave out the rows for which the rules have none."""
    formats = {
        f"{season} {number}": round.pattern
        for season in series["season"].unique()
        for number, round in enumerate(league.rounds(season), start=1)
    }
    key = pl.format("{} {}", "season", "round")
    format = key.replace_strict(formats, default=None, return_dtype=pl.String)
    return series.with_columns(format=format).drop_nulls("format")


def hosts(series: pl.DataFrame) -> Bools:
    """Tell, for each series and each of seven games, whether the team with home court is at home."""
    return np.array([_HOSTS[pattern] for pattern in series["format"]], np.bool_).reshape(-1, MOST_GAMES)


def next_game(series: pl.DataFrame) -> Bools:
    """Mark the next of each series' seven games. A finished series of seven has none."""
    played: Ints = (series["wins"] + series["losses"]).to_numpy()
    is_next: Bools = played[:, None] == np.arange(MOST_GAMES)
    return is_next


def hosts_next(series: pl.DataFrame) -> Bools:
    """Tell whether the team with home court is at home in each series' next game."""
    return np.asarray((hosts(series) & next_game(series)).any(axis=1))


def endings(series: pl.DataFrame, chances: Floats) -> Floats:
    """Give each series' chance of ending with so many wins (rows) and losses (columns).

    `chances` are those of the team with home court in each of seven games.
    """
    needed: Ints = series.with_columns(needed=WINS_NEEDED)["needed"].to_numpy()
    reached = np.zeros((series.height, MOST_WINS + 1, MOST_WINS + 1))
    reached[np.arange(series.height), series["wins"].to_numpy(), series["losses"].to_numpy()] = 1
    for wins, losses in product(range(MOST_WINS), repeat=2):
        playing_on = reached[:, wins, losses] * (max(wins, losses) < needed)
        reached[:, wins, losses] -= playing_on
        reached[:, wins + 1, losses] += playing_on * chances[:, wins + losses]
        reached[:, wins, losses + 1] += playing_on * (1 - chances[:, wins + losses])
    return reached


def p_wins(series: pl.DataFrame, chances: Floats) -> Floats:
    """Give the chance that the team with home court wins each series."""
    ahead: Floats = np.tril(endings(series, chances), -1).sum(axis=(1, 2))
    return ahead.clip(0, 1)
