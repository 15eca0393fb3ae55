"""Reads a scoreboard's games one by one, so that one which is malformed costs no other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgspec

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.game.league import League
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.polling.responses import Shape, decode
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GameTables


@dataclass(frozen=True)
class Scoreboard:
    games: list[Game]  # with no plays
    unreadable: list[str]  # why, for each game that is left out

    @classmethod
    def from_entries(
        cls, entries: Sequence[msgspec.Raw], shape: type[Shape], listing: Callable[[Shape], Game | None]
    ) -> Self:
        """Read the entries, or fail if none can be read. `listing` gives None for one that is no game yet."""
        games = []
        errors: list[HoopcastError] = []
        for number, entry in enumerate(entries, start=1):
            try:
                if game := listing(decode(bytes(entry), shape, f"the scoreboard's game {number}")):
                    games.append(game)
            except HoopcastError as error:
                errors.append(error)
            except OverflowError:  # some languages write the year 1 for a time that is not set
                errors.append(HoopcastError(f"the scoreboard's game {number} has an impossible date"))
        if errors and not games:
            raise errors[0]
        return cls(games, [str(error) for error in errors])

    def results(self, notes: ImportWarnings, league: League) -> GameTables:
        """Give the finished games, and all the lines."""
        notes.extend(f"set aside: {reason}" for reason in self.unreadable)
        unfinished = [game.game_id for game in self.games if game.status != "final"]
        notes.add("set aside, games not finished", unfinished)
        finals = tables_from_games(game for game in self.games if game.status == "final")
        return replace(finals, lines=tables_from_games(self.games).lines, league=league)
