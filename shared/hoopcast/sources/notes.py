"""Tells the user what a reading repaired, set aside or refused."""

from collections.abc import Iterable

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import LEAGUES, League

_EXAMPLES = 3


class ImportWarnings(list[str]):
    """Collects the notes of one reading. Each says what happened, how often, and in which games."""

    def add(self, what: str, game_ids: pl.Series | list[str]) -> None:
        """Note `what` with a count and examples, given an id for each time it happened."""
        if not len(game_ids):
            return
        games = pl.Series(game_ids).drop_nulls().unique().sort()
        examples = ", ".join(map(str, games.head(_EXAMPLES))) + (", ..." if len(games) > _EXAMPLES else "")
        self.append(f"{what}: {len(game_ids):,}" + (f" ({examples})" if examples else ""))

    def set_aside(self, rows: pl.DataFrame, faulty: pl.Expr, what: str) -> pl.DataFrame:
        """Keep the rows that are not `faulty`, and note the others. A row for which it is null is faulty."""
        marked = rows.select(faulty.fill_null(True)).to_series()
        self.add(f"set aside, {what}", rows["game_id"].filter(marked))
        return rows.filter(~marked) if marked.any() else rows

    def without_other_leagues(
        self, games: pl.DataFrame, others: Iterable[str | None], ours: League
    ) -> pl.DataFrame:
        """Keep the games for which `others` names no league. It is an error if it names one for all."""
        leagues = pl.Series(others, dtype=pl.String)
        if len(leagues) and not leagues.has_nulls():
            raise OtherLeagueError(leagues[0], ours)
        for league in leagues.drop_nulls().unique(maintain_order=True):
            self.add(f"set aside, games from {league}", games["game_id"].filter(leagues == league))
            self[-1] += _advice(league)
        return games.filter(leagues.is_null())

    def without_repeats(self, rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
        """Keep the first of the rows that share a game and `keys`."""
        first = pl.struct(keys or "game_id").is_first_distinct().over("game_id")
        return self.set_aside(rows, ~first, "repeated rows")


class OtherLeagueError(HoopcastError):
    """A file or a reply holds the games of another league, or of another sport."""

    def __init__(self, other: str, ours: League) -> None:
        self.league = _league_called(other)  # if hoopcast has its rules
        super().__init__(f"it is from {other}, and only the {ours.title}'s games are read{_advice(other)}")


def name_of(league: League) -> str:
    """Name one of our leagues as the messages about another league's games do."""
    return f"the {league.title}"


def _league_called(name: str) -> League | None:
    return next((league for league in LEAGUES.values() if name_of(league) == name), None)


def _advice(other: str) -> str:
    league = _league_called(other)
    return f": use --league {league.name} for those" if league else ""
