"""Chooses the games that ratings learn from, and walks through them without ever looking ahead."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import polars as pl

from hoopcast.game.game import COUNTED_STAGES
from hoopcast.game.league import League
from hoopcast.tables.game_tables import IS_COUNTED

MARGIN = pl.col("home_score") - pl.col("away_score")


def between_league_teams(league: League) -> pl.Expr:
    """Tell the league's own games from those with a guest, who plays only in games that do not count."""
    listed = pl.all_horizontal(pl.col("home_team", "away_team").is_in(league.teams.codes))
    may_be_new = pl.col("stage").is_in(COUNTED_STAGES) & (pl.col("season") > league.teams.complete_until)
    return listed | may_be_new.fill_null(False)


def teams_in(games: pl.DataFrame) -> list[str]:
    return sorted({*games["home_team"].unique(), *games["away_team"].unique()})


def has_seasons(table: pl.DataFrame, seasons: Sequence[str]) -> bool:
    """Tell whether `table` has a row of each of `seasons`."""
    return set(seasons) <= set(table["season"].unique())


def dates_and_teams(games: pl.DataFrame, rated: Iterable[str], league: League) -> tuple[pl.Series, list[str]]:
    """Give each game's date, or null if it has a guest, and every team that is `rated` or needs a rating."""
    ours = between_league_teams(league)
    everyone = sorted({*league.teams.codes, *rated, *teams_in(games.filter(ours))})
    return games.select(pl.when(ours).then("date")).to_series(), everyone


def places_in(teams: Sequence[str]) -> pl.Expr:
    """Give the place in `teams` of the home team and of the visitors, or null."""
    return pl.col("home_team", "away_team").cast(pl.Enum(teams), strict=False).to_physical().cast(pl.Int64)


def counted(games: pl.DataFrame, league: League) -> pl.DataFrame:
    """Return the finished, dated games that both teams tried to win, in date order."""
    return games.filter(
        between_league_teams(league),
        pl.col("date").is_not_null(),
        pl.col("home_score") != pl.col("away_score"),
        IS_COUNTED,
    ).sort("date", "home_team")


def team_games(games: pl.DataFrame, league: League) -> pl.DataFrame:
    """Return each `counted` game twice, in date order: as each `team` saw it."""
    results = counted(games, league)
    about = ("game_id", "season", "stage", "date", "neutral")
    home = results.select(*about, team="home_team", opponent="away_team", at_home=True, margin=MARGIN)
    away = results.select(*about, team="away_team", opponent="home_team", at_home=False, margin=-MARGIN)
    return pl.concat([home, away]).sort("date", "team").with_columns(won=pl.col("margin") > 0)


def latest_before(games: pl.DataFrame, running: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the home team's last row of the season before each game's day, and the visitors'.

    `running` has a `season`, `team` and `date`, and is in date order. With no such row, all is null.
    """
    keys = ["season", "team", "date"]
    asked = games.select("season", "date", "home_team", "away_team").with_row_index().sort("date")

    def latest(team: str) -> pl.DataFrame:
        found = asked.rename({team: "team"}).join_asof(
            running, on="date", by=keys[:2], allow_exact_matches=False, check_sortedness=False
        )
        return found.sort("index").select(running.drop(keys).columns)

    return latest("home_team"), latest("away_team")


class Dated(Protocol):
    @property
    def day(self) -> dt.date:
        """This is the day of the last game taken in."""


State = TypeVar("State", bound=Dated)


def shipped_file(path: Path, league: League) -> Path:
    """Name a league's copy of a file in the package."""
    return path.with_stem(path.stem + league.suffix)


def shipped_files(path: Path, league: League) -> tuple[Path, Path]:
    """Name a rating's two files in the package: as the last whole season left it, and the latest."""
    latest = shipped_file(path, league)
    return latest.with_stem(f"{latest.stem}-offseason"), latest


def rows_by_day(table: pl.DataFrame, days: pl.Series) -> Iterator[slice]:
    """Yield the rows of each of `days`, in a table that is in date order."""
    return map(slice, table["date"].search_sorted(days, "left"), table["date"].search_sorted(days, "right"))


def states_before(
    days: Sequence[dt.date],
    results: pl.DataFrame,
    shipped: Sequence[State],
    day_by_day: Callable[[pl.DataFrame, State | None], Iterator[State]],
) -> Iterator[tuple[dt.date, State]]:
    """Yield each of `days`, which are in order, with the latest state before it, if there is one.

    A state of `shipped`, which are in order too, would look ahead on any day up to its own. So each day is
    walked to from the latest that is earlier, or else from nothing.
    """

    def walk() -> Iterator[State]:
        for start, end in zip([None, *shipped], [*(each.day for each in shipped), dt.date.max], strict=True):
            if days and days[0] <= end:
                yield from [start] if start else []
                between = pl.col("date").is_between(start.day if start else dt.date.min, end, "none")
                yield from day_by_day(results.filter(between), start)

    states = walk()
    latest, coming = None, next(states, None)
    for day in days:
        while coming and coming.day < day:
            latest, coming = coming, next(states, None)
        if latest:
            yield day, latest
