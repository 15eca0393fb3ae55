"""Decides which trained version a model's name means. Every command, service and Python call asks here."""

from typing import Literal, Protocol

from hoopcast.errors import HoopcastError
from hoopcast.game.league import LEAGUES, League
from hoopcast.models.registry import ModelSpec, is_made_for, require_made_for
from hoopcast.models.versions import SHIPPED, ModelVersion, shipped, shipped_earlier

# A bare name is looked for in this order, starting at the one preferred, and last among the shipped models.
Preference = Literal["shipped", "promoted", "newest"]


class VersionStore(Protocol):
    def promoted(self, name: str) -> str | None:
        """Give the id of the running version of `name`, if a user promoted it."""

    def read(self, name: str, version: str | None) -> ModelVersion | None:
        """Give that version, or with no id the one trained last."""


def resolve(
    model: str | ModelVersion,
    store: VersionStore | None = None,
    prefer: Preference = "shipped",
    *,
    league: League,
) -> ModelVersion:
    """Give the version that `NAME` or `NAME:VERSION` means in a league, or say how to get one."""
    version = model if isinstance(model, ModelVersion) else _find(str(model), store, prefer, league)
    version.require_league(league)
    return version


def _find(model: str, store: VersionStore | None, prefer: Preference, league: League) -> ModelVersion:
    spec = ModelSpec.parse(model)
    require_made_for(spec.name, league)
    in_package = is_shipped(spec.ref)
    if store and not (in_package and prefer == "shipped"):
        version = spec.version or (None if prefer == "newest" else store.promoted(spec.name))
        if stored := store.read(spec.name, version):
            return stored
    if in_package:
        return _shipped_as(spec.ref) or shipped(spec.name, league)
    problem = f"there is no version {spec.ref!r}" if spec.version else f"{spec.name} does not come trained"
    look = "see `hoopcast models list`" if store else "give the history that stores it"
    raise HoopcastError(f"{problem}: {look}, or make a version with `hoopcast train --model {spec.name}`")


def is_shipped(ref: str) -> bool:
    """Tell whether the package has a version by this name, so that `resolve` needs no store."""
    return ref in SHIPPED or _shipped_as(ref) is not None


def _shipped_as(ref: str) -> ModelVersion | None:
    """Give the package's version with this `NAME:VERSION`, whatever its league."""
    name, _, version = ref.partition(":")
    if not version or name not in SHIPPED:
        return None
    newest = (shipped(name, league) for league in LEAGUES.values() if is_made_for(name, league))
    return next((each for each in newest if each.ref == ref), None) or shipped_earlier().get(ref)


def model_name(ref: str) -> str:
    """Give the `NAME` of `NAME:VERSION`."""
    return ref.partition(":")[0]
