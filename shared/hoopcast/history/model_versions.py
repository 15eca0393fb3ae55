"""Stores model versions, which then never change, and the user's choice of which to run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from psycopg.types.json import Jsonb

from hoopcast.errors import HoopcastError
from hoopcast.game.game import MAX_MODELS
from hoopcast.history.connection import Connection, connected_league, first_column
from hoopcast.models.registry import NAMES
from hoopcast.models.resolver import Preference, model_name, resolve
from hoopcast.models.snapshot import Snapshot
from hoopcast.models.versions import ModelVersion, shipped_versions

Role = Literal["default", "challenger", "stopped"]


@dataclass(frozen=True)
class Listing:
    """Describes a stored version, and the role that it has in new games, if any."""

    ref: str
    role: Role | None
    seasons: list[str]
    scores: dict[str, float]
    trained_at: datetime | None  # None for a version that came with the package


def save(connection: Connection, version: ModelVersion) -> None:
    """Store a version that was just trained, as the newest of its name. It runs only once promoted."""
    with connection.transaction():
        _insert(connection, version)
        connection.execute(
            "UPDATE model_versions SET trained_at = clock_timestamp() WHERE name = %s AND version = %s",
            [version.name, version.version],
        )


def save_shipped(connection: Connection) -> None:
    """Store the package's own versions, so that games which name them outlive an upgrade."""
    for version in shipped_versions(connected_league(connection)):
        with connection.transaction():
            _insert(connection, version)


@dataclass(frozen=True)
class StoredVersions:
    """Reads the history's versions for the resolver."""

    connection: Connection

    def promoted(self, name: str) -> str | None:
        chosen = {ref for ref, role in _promotions(self.connection) if role != "stopped"}
        refs = (ref for ref in promoted(self.connection) if ref in chosen and model_name(ref) == name)
        return next((ref.removeprefix(f"{name}:") for ref in refs), None)

    def read(self, name: str, version: str | None) -> ModelVersion | None:
        content = self.content(name, version)
        return ModelVersion.from_bytes(content) if content else None

    def content(self, name: str, version: str | None) -> bytes | None:
        row = self.connection.execute(
            """SELECT content FROM model_versions
            WHERE name = %s AND coalesce(version = %s, trained_at IS NOT NULL)
            ORDER BY trained_at DESC LIMIT 1""",
            [name, version],
            binary=True,
        ).fetchone()
        return row[0] if row else None


def load(connection: Connection, model: str | ModelVersion, prefer: Preference = "promoted") -> ModelVersion:
    """Give the version that `model` means among those stored and those shipped."""
    return resolve(model, StoredVersions(connection), prefer, league=connected_league(connection))


def load_lazily(connection: Connection, ref: str) -> ModelVersion:
    """Give the stored `NAME:VERSION` without importing its package, which need not be installed."""
    name, _, version = ref.partition(":")
    if name in NAMES:
        return load(connection, ref)
    if content := StoredVersions(connection).content(name, version):
        return ModelVersion.from_bytes(content, lazy=True)
    raise HoopcastError(f"there is no version {ref!r}: see `hoopcast models list`")


def games_with_plays(connection: Connection) -> list[str]:
    """List the ids of the games on which versions could be compared."""
    return first_column(connection, "SELECT game_id FROM game_plays")


def promoted(connection: Connection) -> tuple[str, ...]:
    """Give the refs for a new game's header: the default, then the challengers."""
    refs = [version.ref for version in shipped_versions(connected_league(connection))]
    for ref, role in _promotions(connection):
        refs = _after_promotion(refs, ref, role)
    return tuple(refs[:MAX_MODELS])


def promote(
    connection: Connection, model: str | ModelVersion, role: Literal["default", "challenger"] = "default"
) -> None:
    """Run a version in games not yet started, however it scores. `hoopcast.promote` compares it first."""
    version = load(connection, model, "newest")
    with _promotions_locked(connection):
        running = promoted(connection)
        if role == "challenger" and version.ref == running[0]:
            raise HoopcastError(f"{version.ref} is the default: promote another model to take its place")
        if len(_after_promotion(running, version.ref, role)) > MAX_MODELS:
            raise HoopcastError(f"at most {MAX_MODELS} models run at once: `hoopcast models stop` one first")
        if _promotions(connection)[-1:] != [(version.ref, role)]:
            _record(connection, version, role)


def stop(connection: Connection, ref: str) -> None:
    """Leave a challenger out of games not yet started."""
    with _promotions_locked(connection):
        _, *challengers = promoted(connection)
        named = [each for each in challengers if ref in (each, model_name(each))]
        if not named:
            raise HoopcastError(f"{ref!r} is not among the challengers: {', '.join(challengers) or 'none'}")
        _record(connection, load_lazily(connection, named[0]), "stopped")


def rollback(connection: Connection) -> None:
    """Undo the latest `promote` or `stop` that still stands."""
    with _promotions_locked(connection):
        undone = connection.execute(
            """UPDATE promotions SET rolled_back_at = now()
            WHERE id = (SELECT max(id) FROM promotions WHERE rolled_back_at IS NULL)"""
        )
    if not undone.rowcount:
        raise HoopcastError("there is no promotion to roll back: the shipped models are running")


def versions(connection: Connection) -> list[Listing]:
    """List every stored version, by name and then newest first."""
    default, *challengers = promoted(connection)
    roles: dict[str, Role] = {default: "default"}
    roles |= dict.fromkeys(challengers, "challenger")
    rows = connection.execute(
        """SELECT name || ':' || version, seasons, scores, trained_at FROM model_versions
        ORDER BY name, trained_at DESC NULLS LAST, version"""
    )
    return [Listing(ref, roles.get(ref), *details) for ref, *details in rows]


def _insert(connection: Connection, version: ModelVersion) -> None:
    version.require_league(connected_league(connection))
    inserted = connection.execute(
        """INSERT INTO model_versions (name, version, seasons, scores, content)
        VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
        [version.name, version.version, list(version.seasons), Jsonb(version.scores), version.to_bytes()],
    )
    if inserted.rowcount and isinstance(version.model, Snapshot):
        table = version.model.table()
        with connection.cursor().copy(
            f"COPY past_snapshots (version, {', '.join(table)}) FROM STDIN"
        ) as copy:
            for row in zip(*(column.tolist() for column in table.values()), strict=True):
                copy.write_row((version.version, *row))


@contextmanager
def _promotions_locked(connection: Connection) -> Iterator[None]:
    with connection.transaction():
        connection.execute("LOCK promotions IN EXCLUSIVE MODE")
        yield


def _record(connection: Connection, version: ModelVersion, role: Role) -> None:
    _insert(connection, version)
    query = "INSERT INTO promotions (name, version, role) VALUES (%s, %s, %s)"
    connection.execute(query, [version.name, version.version, role])


def _promotions(connection: Connection) -> list[tuple[str, Role]]:
    query = "SELECT name || ':' || version, role FROM promotions WHERE rolled_back_at IS NULL ORDER BY id"
    return [(ref, role) for ref, role in connection.execute(query)]


def _after_promotion(refs: Sequence[str], ref: str, role: Role) -> list[str]:
    """Give the running versions once `ref` has its `role`. Another model's default becomes a challenger."""
    # A model has at most one challenger.
    if role == "default":
        return [ref, *_other_models(refs, ref)]
    default, *challengers = refs
    if role == "stopped" or ref == default:
        return [default, *_other_models(challengers, ref)]
    return [default, *_other_models(challengers, ref), ref]


def _other_models(refs: Sequence[str], ref: str) -> list[str]:
    return [other for other in refs if model_name(other) != model_name(ref)]
