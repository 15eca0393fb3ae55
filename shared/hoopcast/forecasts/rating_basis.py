"""Says which ratings are behind a forecast, and their age. It loads nothing heavy, for the gateway's sake."""

import datetime as dt
from dataclasses import dataclass
from typing import Self

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League, choose_league
from hoopcast.text import count_of

_NAMES = {"players": "player ratings", "rating": "team ratings", "pace": "pace and efficiency"}


class TooFewGamesError(HoopcastError):
    """No ratings can be had for a day."""

    def __init__(self, day: dt.date, league: League) -> None:
        super().__init__(
            f"too few games before {day} are known:"
            f" add some with `hoopcast history import PATH{league.option}`"
        )


@dataclass(frozen=True)
class Basis:
    """A basis names the ratings behind a forecast, and how old they were on its day."""

    source: str
    last_game: dt.date  # before the oldest gap
    age_days: int
    league: str

    @classmethod
    def from_last_game(cls, source: str, last_game: dt.date | None, day: dt.date, league: League) -> Self:
        if last_game is None:
            raise TooFewGamesError(day, league)
        return cls(source, last_game, (day - last_game).days, league.name)

    def __str__(self) -> str:
        from hoopcast.rating.gaps import filling_advice, is_stale

        days = count_of(self.age_days, "day")
        text = f"From {_NAMES[self.source]}, complete up to {self.last_game}, {days} before."
        span = self.last_game, self.last_game + dt.timedelta(self.age_days), choose_league(self.league)
        return f"{text} {filling_advice(*span)}" if is_stale(*span) else text
