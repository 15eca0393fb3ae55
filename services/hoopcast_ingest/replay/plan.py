"""Keeps a replay on disk, where it outlives the ingest that sends it."""

import math
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.settings import Settings

_OUTLINE, _GAMES, _POSITION = "plan.json", "games.jsonl", "position.json"


class Pace(Struct, frozen=True):
    speed: float  # seconds of game clock in a second; infinite for no pauses
    tip_offs_over: float = 10.0  # seconds of game clock, so that the games do not move in step

    def __post_init__(self) -> None:
        if not self.speed > 0:
            raise HoopcastError(f"a speed of {self.speed:g} goes nowhere: give one above 0, or max")


class Position(Struct, frozen=True):
    """Says how far the sending has come."""

    started_at: float
    acknowledged: int = 0
    finished: bool = False


class _Outline(Struct):
    run: str
    game_ids: list[str]
    pace: Pace | None  # JSON has no infinity


@dataclass(frozen=True)
class Plan:
    folder: Path
    run: str
    game_ids: list[str]
    pace: Pace | None

    @classmethod
    def create(cls, folder: Path, run: str, games: Iterable[Game], pace: Pace) -> Self:
        """Save the games as records of `run`. Until that is done, the folder holds no plan."""
        folder.mkdir(parents=True, exist_ok=True)
        for of_an_earlier_plan in (_OUTLINE, _POSITION):
            (folder / of_an_earlier_plan).unlink(missing_ok=True)
        game_ids = []
        with atomic_write(folder / _GAMES) as draft, draft.open("wb") as lines:
            for game in games:
                record = replace(game, run=run, as_of=len(game.plays) + 1, received_at=None)
                lines.write(msgspec.json.encode(record) + b"\n")
                game_ids.append(game.game_id)
        _save(folder / _OUTLINE, _Outline(run, game_ids, pace if pace.speed < math.inf else None))
        return cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not cls.is_in(folder):
            raise HoopcastError(f"{folder} holds no planned replay: `hoopcast up --replay PATH` plans one")
        outline = msgspec.json.decode((folder / _OUTLINE).read_bytes(), type=_Outline)
        return cls(folder, outline.run, outline.game_ids, outline.pace)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _OUTLINE).exists()

    def whole_games(self) -> Iterator[tuple[str, bytes]]:
        with (self.folder / _GAMES).open("rb") as lines:
            yield from zip(self.game_ids, map(bytes.rstrip, lines), strict=True)

    def position(self) -> Position | None:
        path = self.folder / _POSITION
        return msgspec.json.decode(path.read_bytes(), type=Position) if path.exists() else None

    def remember(self, position: Position) -> None:
        _save(self.folder / _POSITION, position)

    def is_sent(self) -> bool:
        """Tell whether the broker has acknowledged every record."""
        position = self.position()
        return position is not None and position.finished

    def discard(self) -> None:
        (self.folder / _OUTLINE).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def require_own_topics(settings: Settings) -> None:
    if settings.kafka_brokers and settings.topic_prefix == settings.league.topic_prefix:
        raise HoopcastError(
            "a demo or replay on your own brokers would reach whoever reads the real topics: "
            "set HOOPCAST_TOPIC_PREFIX, for example to `demo`"
        )


def _save(path: Path, value: Struct) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(msgspec.json.encode(value))
