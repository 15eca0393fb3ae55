"""Dates a league's seasons. One is written `2016-17`, or `2024` if it has one year, and sorts in order."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from hoopcast.errors import HoopcastError

Seasons = str | int | Iterable[str | int]  # as a caller may name them


@dataclass(frozen=True)
class Calendar:
    """Tells when a league plays, and how it writes its seasons."""

    first_game: date
    first_month: int  # a date in this month or later belongs to the season that starts in its year
    spans_new_year: bool
    games_from: Mapping[str, int]  # the games in a regular season, from each of these seasons on
    all_star_days: tuple[str, str] = ("01-01", "12-31")  # as MM-DD: when an All-Star game may be
    time_zone: str = "America/New_York"
    bubble: tuple[date, date] | None = None  # the first and last day of a season finished on one court
    cup_finals: frozenset[date] = frozenset()  # each counts in no standings, and is the only game of its day
    idle_months: tuple[int, ...] = ()  # those between seasons with no game that counts, in order
    last_neutral_cup: str = "9999"  # after this season, one of the finalists hosts the cup final
    short_seasons: Mapping[str, int] = field(default_factory=dict)

    def regular_season_games(self, season: str) -> int:
        usual = self.games_from[max(first for first in self.games_from if first <= season)]
        return self.short_seasons.get(season, usual)

    def in_the_bubble(self, day: date) -> bool:
        return self.bubble is not None and self.bubble[0] <= day <= self.bubble[1]

    def is_neutral(self, stage: str, season: str, day: date | None = None) -> bool:
        """Tell whether the calendar alone puts a game on a neutral court."""
        if stage == "all_star" or (stage == "cup_final" and season <= self.last_neutral_cup):
            return True
        return day is not None and self.in_the_bubble(day)

    def season_ending(self, year: int) -> str:
        """Give the season that ESPN numbers `year`."""
        return self.season_starting(year - self.spans_new_year)

    def ending_year(self, season: str) -> int:
        return self.starting_year(season) + self.spans_new_year

    def season_starting(self, year: int) -> str:
        return f"{year}-{(year + 1) % 100:02}" if self.spans_new_year else str(year)

    def starting_year(self, season: str) -> int:
        if not re.match(r"\d{4}", season) or season != self.season_starting(int(season[:4])):
            raise HoopcastError(f"{season!r} is not a season: write it like {self.season_starting(2016)}")
        return int(season[:4])

    def writes_seasons_like(self, season: str) -> bool:
        """Tell whether a season is written with as many years as this league's are."""
        return ("-" in season) == self.spans_new_year

    def season_of(self, day: date) -> str:
        return self.season_starting(self._year_begun(day))

    def offseasons_between(self, earlier: date, later: date) -> int:
        return self._year_begun(later) - self._year_begun(earlier)

    def _year_begun(self, day: date) -> int:
        return day.year - (self.spans_new_year and (day.month < self.first_month or self.in_the_bubble(day)))

    def parse_seasons(self, given: Seasons, *, allow_empty: bool = False) -> list[str]:
        """List in order the seasons of `2016-17`, of `2000-01:2015-16` with both ends, or of several such."""
        years: set[int] = set()
        for text in [given] if isinstance(given, str) or not isinstance(given, Iterable) else given:
            first, _, last = str(text)[:32].partition(":")
            if not (span := range(self.starting_year(first), self.starting_year(last or first) + 1)):
                raise HoopcastError(f"{text!r} runs backwards: put the earlier season first")
            years.update(span)
        if not (years or allow_empty):
            raise HoopcastError(f"name at least one season, like {self.season_starting(2016)}")
        return [self.season_starting(year) for year in sorted(years)]

    def parse_season(self, given: str | int) -> str:
        """Give the one season that a caller names."""
        if len(seasons := self.parse_seasons(given)) != 1:
            raise HoopcastError(f"name one season, like {self.season_starting(2016)}, and not {len(seasons)}")
        return seasons[0]

    def seasons_before(self, season: str, count: int) -> list[str]:
        """List the `count` seasons that lead up to `season`, the earliest first."""
        year = self.starting_year(season)
        return [self.season_starting(earlier) for earlier in range(year - count, year)]

    def game_date(self, time: datetime) -> date:
        """Give the date in the league's time zone, by which it dates every game."""
        return time.astimezone(ZoneInfo(self.time_zone)).date()

    def date_at(self, seconds: float) -> date:
        """Give the game date at a Unix time."""
        return self.game_date(datetime.fromtimestamp(seconds, UTC))

    def today(self) -> date:
        return self.game_date(datetime.now(UTC))


def as_date(given: date | str | None) -> date | None:
    """Take a date as Python users give one: a date, a datetime, or text like 2016-06-19."""
    if given is None or isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    try:
        return date.fromisoformat(given)
    except (TypeError, ValueError):
        raise HoopcastError(f"{repr(given)[:34]} is not a date: write it like 2016-06-19") from None


def describe_seasons(seasons: Iterable[str]) -> str:
    """Write seasons as a user would: `2000-01:2012-13, 2016-17`."""
    runs = groupby(enumerate(sorted(seasons)), key=lambda pair: int(pair[1][:4]) - pair[0])
    spans = ([season for _, season in run] for _, run in runs)
    return ", ".join(span[0] if len(span) == 1 else f"{span[0]}:{span[-1]}" for span in spans)


NBA_CALENDAR = Calendar(
    first_game=date(1946, 11, 1),
    first_month=9,
    spans_new_year=True,
    games_from={"": 1189, "2004-05": 1230},  # right from 1995-96 on
    idle_months=(7, 8, 9),
    all_star_days=("02-01", "03-31"),
    bubble=(date(2020, 7, 22), date(2020, 10, 11)),
    cup_finals=frozenset({date(2023, 12, 9), date(2024, 12, 17), date(2025, 12, 16)}),
    short_seasons={"1998-99": 725, "2011-12": 990, "2012-13": 1229, "2019-20": 1059, "2020-21": 1080},
)
WNBA_CALENDAR = Calendar(
    first_game=date(1997, 6, 21),
    first_month=1,
    spans_new_year=False,
    games_from={"": 112, "1998": 150, "1999": 192, "2000": 256, "2003": 238, "2004": 221, "2010": 204}
    | {"2022": 216, "2023": 240, "2025": 286, "2026": 330},
    idle_months=(12, 1, 2, 3),
    all_star_days=("07-08", "08-05"),
    bubble=(date(2020, 7, 25), date(2020, 10, 6)),
    cup_finals=frozenset(
        {date(2021, 8, 12), date(2022, 7, 26), date(2023, 8, 15)}
        | {date(2024, 6, 25), date(2025, 7, 1), date(2026, 6, 30)}
    ),
    last_neutral_cup="2021",
    short_seasons={"2006": 238, "2008": 238, "2018": 203, "2020": 132, "2021": 192},
)
