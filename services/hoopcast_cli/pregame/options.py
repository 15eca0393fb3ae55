"""The options that the three commands share, and the refusal of those that would do nothing."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from cyclopts import Parameter

from hoopcast.errors import HoopcastError
from hoopcast.game.seasons import game_date, parse_seasons
from hoopcast.game.teams import find_team
from hoopcast_cli.output import OutputFile

_FIRST_YEAR, _LAST_YEAR = 1946, 2200


def refuse(reason: str, **options: object) -> None:
    """Raise an error for the first of `options` that was given."""
    for name, value in options.items():
        if value is not None and value is not False and value != ():
            raise HoopcastError(f"{'a match-up' if name == 'teams' else f'--{name}'} {reason}")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    date: dt.date | None = None
    """Forecast on the morning of this day, like 2024-12-25. Today, if left out."""

    backtest: str | None = None
    """Score every method on these seasons, like 2015-16:2021-22."""

    report: OutputFile | None = None
    """Write the backtest's tables and charts to this web page."""

    json: bool = False
    """Print JSON in place of tables."""

    def __post_init__(self) -> None:
        if self.backtest is None:
            refuse("needs --backtest", report=self.report)
        else:
            refuse("does not go with --backtest", date=self.date)
        if self.date and not _FIRST_YEAR <= self.date.year <= _LAST_YEAR:
            raise HoopcastError(
                f"{self.date} is out of range: give a date from {_FIRST_YEAR} to {_LAST_YEAR}"
            )

    @property
    def day(self) -> dt.date:
        return self.date or today()

    @property
    def seasons(self) -> list[str]:
        """Those to backtest, and none for a forecast."""
        return [] if self.backtest is None else parse_seasons(self.backtest)


NO_OPTIONS = Options()


def today() -> dt.date:
    return game_date(dt.datetime.now(dt.UTC))


def pair_of(teams: Sequence[str]) -> tuple[str, str] | None:
    if not teams:
        return None
    if len(teams) != 2:
        raise HoopcastError(
            'name two teams, the home team first, and quote a name of two words: BOS "New York"'
        )
    home, away = map(find_team, teams)
    if home == away:
        raise HoopcastError(f"{home} cannot play itself: name two teams")
    return home, away
