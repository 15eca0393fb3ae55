"""Reads a record of the public `plays` topic, to which anyone may write."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from hoopcast.errors import HoopcastError
from hoopcast.game.game import LIVE_RUN, MAX_PLAYS, Game, Tick
from hoopcast.game.league import League
from hoopcast.game.plays import Play
from hoopcast.messages.keyed_records import read_keyed

MAX_GAME_BYTES = 2**20

_decode_game = msgspec.json.Decoder(Game).decode


def read_plays_record(
    key: bytes | None, value: bytes, count_malformed: Callable[[int], None] = lambda _: None
) -> Game | Tick:
    """Decode the game or tick in a record, or raise `HoopcastError` with the reason that it is neither."""
    record = read_keyed(key, value, lambda raw: _decode(raw, count_malformed), MAX_GAME_BYTES)
    if isinstance(record, Game):
        _check(record)
        record.plays = list({play.id: play for play in record.plays}.values())
    return record


def require_league(record: Game | Tick, league: League) -> None:
    """Raise `HoopcastError` if the record is a game of another league than the stream's."""
    if isinstance(record, Game) and (other := record.header.rules) is not league:
        raise HoopcastError(
            f"the header's league is {other.name!r}, and this stream is the {league.title}'s: use "
            f"`--league {other.name}` or HOOPCAST_LEAGUE={other.name} for the {other.title}'s games, "
            f"or give the header the league {league.name!r}"
        )


def _decode(value: bytes, count_malformed: Callable[[int], None]) -> Game | Tick:
    with suppress(msgspec.ValidationError):
        return _decode_game(value)
    fields = msgspec.json.decode(value, type=dict[str, Any])
    if "plays" not in fields and "as_of" not in fields:
        return msgspec.convert(fields, Tick)
    plays = fields.get("plays")
    if isinstance(plays, list) and len(plays) <= MAX_PLAYS:
        fields["plays"] = _readable(plays)
        count_malformed(len(plays) - len(fields["plays"]))
    return msgspec.convert(fields, Game)


def _readable(plays: list[Any]) -> list[Play]:
    """Leave out malformed plays. Every later record repeats them, so a refusal would end the game."""
    readable, problems = [], []
    for play in plays:
        try:
            readable.append(msgspec.convert(play, Play))
        except msgspec.ValidationError as error:
            problems.append(error)
    if len(problems) > max(len(readable), 1):
        raise HoopcastError(f"most plays do not fit the schema. The first: {problems[0]}")
    return readable


def _check(game: Game) -> None:
    most = game.header.rules.clock.max_periods
    if {most, most + 1} <= {play.period for play in game.plays}:
        raise HoopcastError(f"the game goes past the limit of {most} periods")
    if (game.header.origin == "live") != (game.run == LIVE_RUN):
        raise HoopcastError(
            f"origin {game.header.origin!r} cannot be in run {game.run!r}: "
            f"live games, and only those, belong to the run {LIVE_RUN!r}"
        )
