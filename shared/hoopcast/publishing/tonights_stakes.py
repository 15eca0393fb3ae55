"""Works out what today's and tomorrow's games are worth to each team's chance of the playoffs."""

import datetime as dt
from contextlib import suppress

import polars as pl
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from hoopcast.forecasts.season.outlook import MatchUp, playoff_stakes, simulations_on
from hoopcast.forecasts.season.remaining import NoScheduleError, remaining_games
from hoopcast.game.game import Header
from hoopcast.game.prior import PlayoffStakes, Prior
from hoopcast.game.seeding import NoConferenceError
from hoopcast.rating.players.rater import PlayerRater


class TonightsStakes:
    """Holds the stakes of the last simulation. One thread updates them, and the others never wait."""

    def __init__(self) -> None:
        self._stakes: dict[MatchUp, PlayoffStakes] = {}
        self._simulated_from: tuple[object, ...] = ()

    def added_to(self, prior: Prior, header: Header) -> Prior:
        if header.date is None or header.stage != "regular" or header.origin != "live":
            return prior
        return replace(prior, playoffs=self._stakes.get((header.date, header.home_team, header.away_team)))

    def update(self, today: dt.date, players: PlayerRater, schedule: pl.DataFrame) -> None:
        """Simulate the season from this morning, unless the last simulation knew just the same."""
        known = players.known
        reports = known.injuries.select("date", "team", "reported_at")
        tables = known.games.filter(pl.col("date") < today), schedule, reports
        inputs = today, *(table.hash_rows().sum() for table in tables)
        if inputs == self._simulated_from:
            return
        # Tomorrow's games are there for the minutes after midnight.
        tomorrow, stakes = today + dt.timedelta(days=1), {}
        with suppress(NoScheduleError, NoConferenceError), threadpool_limits(1, "blas"):
            if (remaining_games(today, known, schedule)["date"] <= tomorrow).any():
                (simulation,) = simulations_on([today], players, schedule)
                stakes = playoff_stakes(simulation, tomorrow)
        self._stakes, self._simulated_from = stakes, inputs
