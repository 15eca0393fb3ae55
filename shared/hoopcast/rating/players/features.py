"""Keeps running sums over each player's games, as a row of `CAREER`, and makes features from them."""

import numpy as np

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.rating.players.identity import NOBODY
from hoopcast.rating.players.settings import PlayerSettings
from hoopcast.rating.players.slates import Slate
from hoopcast.tables.lineups import PLAYER_COUNTS

Careers = np.ndarray

NO_TEAM = -1

# Sums over his games, which fade: the `recent` within weeks, and the `long` within a season or two.
CAREER = np.dtype(
    [
        ("team", "i2"),
        ("seasons_idle", "i2"),  # since he last played
        ("missed", "i2"),  # his team's games this season since he last played
        ("started_last", "?"),
        ("games", "f4"),
        ("attendance", "f4"),  # the share of his team's recent games in which he played
        ("recent_games", "f4"),
        ("recent_minutes", "f4"),
        ("recent_starts", "f4"),
        ("long_games", "f4"),
        ("long_minutes", "f4"),
        ("long_counts", "f4", len(PLAYER_COUNTS)),
    ]
)

_RECENT, _LONG = 0.85, 0.99  # the share of a sum that each game leaves

_MOST_GAMES_RESTED = 3
_NEWCOMER_MINUTES = 10.0

BOX_FEATURES = len(PLAYER_COUNTS) + 4


def with_newcomers(careers: Careers, people: int) -> Careers:
    if people == len(careers):
        return careers
    newcomers = np.zeros(people - len(careers), CAREER)
    newcomers["team"] = NO_TEAM
    return np.concatenate([careers, newcomers])


def box_features(careers: Careers, settings: PlayerSettings) -> Floats:
    """Return each player's box-score rates, minutes and experience, in columns of like size."""
    minutes, games = careers["long_minutes"], careers["games"]
    usual, spread = np.array([settings.per_36[count] for count in PLAYER_COUNTS]).T
    beyond_usual = 36 * careers["long_counts"] - usual * minutes[:, None]
    return np.column_stack(
        [
            beyond_usual / (minutes[:, None] + settings.minutes_to_believe) / spread,
            (careers["recent_minutes"] + _NEWCOMER_MINUTES) / (careers["recent_games"] + 1) / 8,
            2 * minutes / (minutes + settings.minutes_to_believe),
            np.log1p(games / 10),
            games / settings.long_career,
        ]
    )


def per_game(careers: Careers, span: str, total: str) -> Floats:
    """Return a `recent` or `long` sum's mean for each game played, or 0 for a newcomer."""
    mean: Floats = careers[f"{span}_{total}"] / careers[f"{span}_games"].clip(1)
    return mean


def after_games(careers: Careers, slate: Slate, who: Ints) -> Careers:
    """Take in a day's rebuilt games. `who` is the player of each appearance."""
    careers = careers.copy()
    due = np.isin(careers["team"], slate.games.teams[slate.games.rebuilt])
    careers["missed"] += due
    careers["attendance"][due] *= _RECENT

    named = who != NOBODY
    played, theirs = slate.appearances[named], careers[who[named]]
    theirs["team"] = slate.games.teams[played.game, played.away]
    theirs["seasons_idle"] = theirs["missed"] = 0
    theirs["started_last"] = played.starter
    theirs["games"] += 1
    theirs["attendance"] += 1 - _RECENT
    for total, amount in {"games": 1, "minutes": played.minutes, "starts": played.starter}.items():
        theirs[f"recent_{total}"] = theirs[f"recent_{total}"] * _RECENT + amount
    for total, amount in {"games": 1, "minutes": played.minutes, "counts": played.counts}.items():
        theirs[f"long_{total}"] = theirs[f"long_{total}"] * _LONG + amount
    careers[who[named]] = theirs
    # After a gap of seasons, a team's first game shows who has left it.
    careers["team"][due & (careers["seasons_idle"] > 1)] = NO_TEAM
    return careers


def without_rest_days(careers: Careers, teams: Ints) -> Careers:
    """Undo the last few absences on teams that open their playoffs, as those were likely rest."""
    return _without_absences(
        careers, np.isin(careers["team"], teams) & (careers["missed"] <= _MOST_GAMES_RESTED)
    )


def as_if_present(careers: Careers, chosen: Bools) -> Careers:
    """Have the `chosen` players seem to have played their teams' last games."""
    careers = _without_absences(careers, chosen)
    careers["seasons_idle"][chosen] = 0
    return careers


def _without_absences(careers: Careers, chosen: Bools) -> Careers:
    careers = careers.copy()
    theirs = careers[chosen]
    theirs["attendance"] = (theirs["attendance"] / _RECENT ** theirs["missed"]).clip(max=1)
    theirs["started_last"] = per_game(theirs, "recent", "starts") > 0.5
    theirs["missed"] = 0
    careers[chosen] = theirs
    return careers


def after_offseasons(careers: Careers, offseasons: int) -> Careers:
    """Age careers by some offseasons. Whoever sat out a whole season is on no team until he is seen again.

    A season in which his team was never seen is no season sat out: the history merely lacks it.
    """
    careers = careers.copy()
    idle = careers["seasons_idle"] > 0
    careers["team"][idle & np.isin(careers["team"], careers["team"][~idle])] = NO_TEAM
    careers["seasons_idle"] += offseasons
    careers["missed"] = 0
    careers["seasons_idle"][NOBODY] = 0
    return careers
