"""Model versions, which never change once stored, and the user's choice of which to run."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from psycopg.types.json import Jsonb

from hoopcast.errors import HoopcastError
from hoopcast.game.record import MAX_MODELS
from hoopcast.history.connection import Connection
from hoopcast.models.versions import SHIPPED, ModelVersion, shipped

Role = Literal["default", "challenger", "stopped"]


@dataclass(frozen=True)
class Listing:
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
    for name in SHIPPED:
        _insert(connection, shipped(name))


def load(connection: Connection, ref: str) -> ModelVersion:
    """The version `NAME:VERSION`. `NAME` alone is the one promoted, else the last trained, else shipped."""
    name, _, version = ref.partition(":")
    version = version or _chosen_version(connection, name)
    if name in SHIPPED and version in ("", shipped(name).version):
        return shipped(name)
    query = "SELECT content FROM model_versions WHERE name = %s AND version = %s"
    if row := connection.execute(query, [name, version], binary=True).fetchone():
        return ModelVersion.from_bytes(row[0])
    raise HoopcastError(
        f"there is no model {ref!r}: `hoopcast models list` shows the versions, and `hoopcast train` makes one"
    )


def promoted(connection: Connection) -> tuple[str, ...]:
    """The refs for a new game's header: the default, then the challengers."""
    refs = [shipped(name).ref for name in SHIPPED]
    for ref, role in _promotions(connection):
        refs = _after_promotion(refs, ref, role)
    return tuple(refs[:MAX_MODELS])


def promote(connection: Connection, version: ModelVersion, role: Role = "default") -> None:
    """Give `version` a role in games not yet started. Asking for what already holds changes nothing."""
    with connection.transaction():
        connection.execute("LOCK promotions IN EXCLUSIVE MODE")
        before = list(promoted(connection))
        if role != "default" and version.ref == before[0]:
            raise HoopcastError(f"{version.ref} is the default: promote another model to take its place")
        if role == "stopped" and version.ref not in before:
            raise HoopcastError(f"{version.ref} is not running: the models are {', '.join(before)}")
        if len(_after_promotion(before, version.ref, role)) > MAX_MODELS:
            raise HoopcastError(f"at most {MAX_MODELS} models run at once: `hoopcast models stop` one first")
        if _promotions(connection)[-1:] != [(version.ref, role)]:
            _insert(connection, version)
            connection.execute(
                "INSERT INTO promotions (name, version, role) VALUES (%s, %s, %s)",
                [version.name, version.version, role],
            )


def rollback(connection: Connection) -> None:
    """Undo the latest promotion that still stands."""
    with connection.transaction():
        connection.execute("LOCK promotions IN EXCLUSIVE MODE")
        undone = connection.execute(
            """UPDATE promotions SET rolled_back_at = now()
            WHERE id = (SELECT max(id) FROM promotions WHERE rolled_back_at IS NULL)"""
        )
    if not undone.rowcount:
        raise HoopcastError("there is no promotion to roll back: the shipped models are running")


def versions(connection: Connection) -> list[Listing]:
    """Every stored version, by name and then newest first."""
    default, *challengers = promoted(connection)
    roles: dict[str, Role] = {default: "default"}
    roles |= dict.fromkeys(challengers, "challenger")
    rows = connection.execute(
        """SELECT name || ':' || version, seasons, scores, trained_at FROM model_versions
        ORDER BY name, trained_at DESC NULLS LAST, version"""
    )
    return [Listing(ref, roles.get(ref), *details) for ref, *details in rows]


def _insert(connection: Connection, version: ModelVersion) -> None:
    connection.execute(
        """INSERT INTO model_versions (name, version, seasons, scores, content)
        VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
        [version.name, version.version, list(version.seasons), Jsonb(version.scores), version.to_bytes()],
    )


def _promotions(connection: Connection) -> list[tuple[str, Role]]:
    query = "SELECT name || ':' || version, role FROM promotions WHERE rolled_back_at IS NULL ORDER BY id"
    return [(ref, role) for ref, role in connection.execute(query)]


def _after_promotion(refs: list[str], ref: str, role: Role) -> list[str]:
    """A model has at most one challenger. A default that gives way to another model becomes one."""
    if role == "default":
        return [ref, *_other_models(refs, ref)]
    default, *challengers = refs
    if role == "stopped" or ref == default:
        return [default, *_other_models(challengers, ref)]
    return [default, *_other_models(challengers, ref), ref]


def _other_models(refs: list[str], ref: str) -> list[str]:
    return [other for other in refs if _name(other) != _name(ref)]


def _chosen_version(connection: Connection, name: str) -> str:
    by_the_user = {ref for ref, role in _promotions(connection) if role != "stopped"}
    for ref in promoted(connection):
        if ref in by_the_user and _name(ref) == name:
            return ref.partition(":")[2]
    query = "SELECT version FROM model_versions WHERE name = %s AND trained_at IS NOT NULL ORDER BY trained_at DESC"
    newest = connection.execute(query, [name]).fetchone()
    return newest[0] if newest else ""


def _name(ref: str) -> str:
    return ref.partition(":")[0]
