"""Lists the regular-season games that are still to be played on a morning."""

import datetime as dt
from collections import Counter

import numpy as np
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Ints
from hoopcast.game.league import League
from hoopcast.rating.playoffs.standings import is_whole
from hoopcast.rating.rated_games import between_league_teams, counted, teams_in
from hoopcast.tables.game_tables import TEAM_PAIR, GameTables
from hoopcast.tables.schedule import SCHEDULE, covers_season


class NoScheduleError(HoopcastError):
    """Nothing tells which games of a season are left."""

    def __init__(self, season: str, league: League, more: str = "") -> None:
        super().__init__(
            f"the history has no schedule of {season}{more}: import the {league.title}'s or ESPN's schedule"
            f" file, or add it with `hoopcast history pull {season}{league.option}`"
        )


def logged_schedule(season: str, known: GameTables) -> pl.DataFrame | None:
    """Return the games of a regular season that is over as its `SCHEDULE`, if the history has them."""
    games = known.games.filter(season=season)
    results = counted(games.filter(stage="regular"), known.league).select(SCHEDULE.names())
    whole = is_whole(_games_of_teams(results), season, known.league)
    over = "playoffs" in games["stage"] and covers_season(results, season, known.league)
    return results if whole or over else None


def whole_schedule(season: str, known: GameTables, stored: pl.DataFrame) -> pl.DataFrame:
    """Return the season's logged schedule, or else its `stored` one."""
    listed = logged_schedule(season, known)
    if listed is None:
        regular = stored.with_columns(stage=pl.lit("regular"))
        listed = regular.filter(between_league_teams(known.league), season=season).drop("stage")
    if listed.is_empty():
        raise NoScheduleError(season, known.league)
    return listed.sort("date", "home_team")


def remaining_games(day: dt.date, known: GameTables, stored: pl.DataFrame) -> pl.DataFrame:
    """List the games left on the morning of `day` as `SCHEDULE`, with whether each is `overdue`.

    An overdue game was due on an earlier day, and the history has no result for it. No later result is read.
    """
    season = known.league.calendar.season_of(day)
    listed, earlier = whole_schedule(season, known, stored), pl.col("date") < day
    played = counted(known.games.filter(earlier, season=season, stage="regular"), known.league)
    # Games are matched by their teams alone, since a postponed one changes its date.
    times_met = dict(played.group_by(pair=TEAM_PAIR).len().iter_rows())
    unplayed = pl.cum_count("date").over("pair") > pl.col("pair").replace_strict(
        times_met, default=0, return_dtype=pl.Int64
    )
    left = listed.with_columns(pair=TEAM_PAIR, overdue=earlier).filter(~earlier | unplayed).drop("pair")
    if logged_schedule(season, known) is None:
        teams = teams_in(listed)
        each = round(2 * known.league.calendar.regular_season_games(season) / len(teams))
        # A league that has grown plays more games than its calendar says.
        each = max(each, int(np.median(_games_of_teams(listed))))
        room = Counter(dict.fromkeys(teams, each))
        room.subtract([*played["home_team"], *played["away_team"]])
        left = _filled(left, room, max(listed["date"]), season)
    return left.with_columns(pl.col("date").clip(day))


def _games_of_teams(games: pl.DataFrame) -> Ints:
    return pl.concat([games["home_team"], games["away_team"]]).unique_counts().to_numpy()


def _filled(left: pl.DataFrame, room: Counter[str], last_day: dt.date, season: str) -> pl.DataFrame:
    """Give each team just as many games as it has `room` for.

    The Cup leaves two games of each team unscheduled until December, so teams that are short play each other.
    """
    kept = []
    for game in left.sort("overdue", maintain_order=True).iter_rows(named=True):
        pair = game["home_team"], game["away_team"]
        if min(room[team] for team in pair) > 0:
            room.subtract(pair)
            kept.append(game)
    while len(short := [team for team, games in room.most_common(2) if games > 0]) == 2:
        room.subtract(short)
        unscheduled = {"season": season, "date": last_day, "neutral": True, "overdue": False}
        kept.append(unscheduled | {"home_team": short[0], "away_team": short[1]})
    return pl.DataFrame(kept, left.schema).sort("date", "home_team")
