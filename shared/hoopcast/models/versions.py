"""Stores a trained model and its record as data, in MessagePack and zlib, and finds the shipped ones."""

import datetime as dt
import hashlib
import zlib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats
from hoopcast.game.game import Stage
from hoopcast.game.league import LEAGUES, NBA, League
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.derived.parameters import Derived
from hoopcast.models.interface import Model, PriorColumns
from hoopcast.models.registry import DEFAULT, is_made_for
from hoopcast.models.storage import (
    LazyModel,
    decode_array,
    decode_model,
    encode_data,
    encode_model,
    unreadable,
)
from hoopcast.scoring import LEAST, MOST

SHIPPED = (DEFAULT, "snapshot", "leader")  # in each league that they are made for
SHIPPED_FOLDER = Path(__file__).with_name("shipped")
MAX_BYTES = 256 * 2**20  # of a version, before it is compressed


@dataclass(frozen=True, eq=False)
class ModelVersion:
    """A version is a trained model, which never changes. Its `ref` is `NAME:VERSION`."""

    name: str
    model: Model = field(repr=False)
    seasons: tuple[str, ...]  # trained on their regular-season games
    last_game: dt.date | None = None  # the latest of those games
    options: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)  # on the last season, when that was held out
    derived: Derived | None = field(default=None, repr=False)  # if None, the numbers of the first release
    league: League = field(default=NBA, repr=False)  # whose games it learnt from, and may forecast

    @cached_property
    def version(self) -> str:
        """Give a hash of what was learnt and from which games, or `unstored` if it cannot be stored."""
        try:
            identity = (self.name, self._content, self.seasons, self.last_game)
        except HoopcastError:
            return "unstored"
        derived = () if self.derived is None else (self.derived,)
        return hashlib.sha256(encode_data((*identity, *derived))).hexdigest()[:8]

    @cached_property
    def _content(self) -> msgspec.Raw:
        return msgspec.Raw(encode_model(self.name, self.model))

    @property
    def ref(self) -> str:
        return f"{self.name}:{self.version}"

    def require_league(self, league: League) -> None:
        """Raise an error unless this is a model of that league."""
        if league is not self.league:
            raise HoopcastError(
                f"{self.ref} is a model of the {self.league.title}, and cannot forecast {league.title} games:"
                f" choose another model, or use `--league {self.league.name}`"
            )

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        self.require_league(snapshots.league)
        p_home = np.asarray(self.model.p_home(snapshots, priors), dtype=np.float64)
        return np.minimum(np.maximum(p_home, LEAST), MOST)

    def trained_on(self, season: str | None, stage: Stage, date: dt.date | None) -> bool:
        played_since = date is not None and self.last_game is not None and date > self.last_game
        return season in self.seasons and stage == "regular" and not played_since

    def to_bytes(self) -> bytes:
        """Give the version as `train --output` writes it, or raise an error if it cannot be stored."""
        if len(self._content) > MAX_BYTES - 2**20:
            raise HoopcastError(f"{self.name} cannot be stored: a version holds under {MAX_BYTES >> 20} MB")
        record = (self.seasons, self.last_game, self.options, self.scores, self.derived)
        return zlib.compress(encode_data(_Stored(self.name, self._content, *record, self.league.name)))

    @classmethod
    def from_bytes(cls, data: bytes, *, lazy: bool = False) -> Self:
        """Read what `to_bytes` gave. With `lazy`, the model's package is imported only when it is used."""
        unpacker = zlib.decompressobj()
        try:
            unpacked = unpacker.decompress(data, MAX_BYTES)
            if not unpacker.eof:
                raise ValueError(f"it is cut short, or over {MAX_BYTES >> 20} MB")
            stored = msgspec.msgpack.decode(unpacked, type=_Stored, dec_hook=decode_array)
            if stored.league not in LEAGUES:
                raise ValueError(f"its league is {stored.league[:32]!r}")
        except Exception as error:  # NumPy raises many kinds of error for a damaged array.
            raise unreadable(error) from None
        model = (LazyModel if lazy else decode_model)(stored.name, bytes(stored.model))
        record = (stored.seasons, stored.last_game, stored.options, stored.scores, stored.derived)
        version = cls(stored.name, model, *record, LEAGUES[stored.league])
        # The id is that of the stored bytes, which a newer class or library might write differently.
        vars(version)["_content"] = stored.model
        return version

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        """Read a file that `train --output` wrote."""
        try:
            with Path(path).open("rb") as file:
                return cls.from_bytes(file.read(MAX_BYTES))
        except OSError as error:
            raise HoopcastError(f"cannot read {path}: {error.strerror}") from None
        except HoopcastError as error:
            raise HoopcastError(f"{path}: {error}") from None


def shipped(name: str, league: League = NBA) -> ModelVersion:
    """Give the version that comes with the package. A name that a user gave goes to `resolve` instead."""
    return _read_shipped(name, league.name)


def shipped_versions(league: League) -> tuple[ModelVersion, ...]:
    """Give the versions that a league runs until another is promoted, the default first."""
    return tuple(shipped(name, league) for name in SHIPPED if is_made_for(name, league))


def ship(version: ModelVersion) -> None:
    """Put a version in the package. The one that it replaces is kept, as games and promotions name it."""
    path = _shipped_path(version.name, version.league.name)
    if path.exists() and (before := ModelVersion.from_file(path)).ref != version.ref:
        path.rename(SHIPPED_FOLDER / "earlier" / f"{before.name}-{before.version}.model")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(version.to_bytes())


@cache
def shipped_earlier() -> dict[str, ModelVersion]:
    """Give by ref the versions that earlier releases came with, which games under way may still name."""
    versions = map(ModelVersion.from_file, sorted(SHIPPED_FOLDER.glob("earlier/*.model")))
    return {version.ref: version for version in versions}


def _shipped_path(name: str, league: str) -> Path:
    return SHIPPED_FOLDER / league / f"{name}.model"


@cache
def _read_shipped(name: str, league: str) -> ModelVersion:
    return ModelVersion.from_file(_shipped_path(name, league))


class _Stored(msgspec.Struct, omit_defaults=True):
    name: str
    model: msgspec.Raw
    seasons: tuple[Annotated[str, msgspec.Meta(pattern=r"^\d{4}(-\d\d)?\Z")], ...]
    last_game: dt.date | None
    options: dict[str, Any]
    scores: dict[str, float]
    derived: Derived | None = None
    league: str = NBA.name
