"""Finds a model by name, and parses a request for one: `NAME`, `NAME:VERSION` or `NAME,OPTION=VALUE,...`."""

import inspect
import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self, get_type_hints

import msgspec

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.models.interface import Model, Season

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

DEFAULT = "hoopcast"
ENTRY_POINT_GROUP = "hoopcast.models"

_CLASSES = {
    DEFAULT: "hoopcast.models.hoopcast:Hoopcast",
    "leader": "hoopcast.models.leader:Leader",
    "snapshot": "hoopcast.models.snapshot:Snapshot",
    "snapshot-strength": "hoopcast.models.snapshot:SnapshotStrength",
    "snapshot-momentum": "hoopcast.models.snapshot:SnapshotMomentum",
    "bayes": "hoopcast.models.bayes:Bayes",
    "bayes-adjusted": "hoopcast.models.bayes:BayesAdjusted",
}
NAMES = tuple(_CLASSES)  # those built in
_VALID_NAME = re.compile(r"[a-z0-9-]{1,50}")  # With its version, it must fit a header.


def model_names() -> tuple[str, ...]:
    """Give the names of the built-in models, then of those that packages offer. No package is imported."""
    return tuple(dict.fromkeys([*NAMES, *(each.name for each in _entry_points())]))


def model_class(name: str) -> type[Model]:
    """Import the class of a built-in model, or of one that an installed package offers."""
    found: type[Model] = pkgutil.resolve_name(_CLASSES[name]) if name in _CLASSES else _plugin_class(name)
    return found


def is_made_for(name: str, league: League) -> bool:
    """Tell whether a model serves a league. Every built-in one but the default replicates a paper."""
    return league.has_papers or name == DEFAULT or name not in NAMES


def require_made_for(name: str, league: League) -> None:
    if not is_made_for(name, league):
        raise HoopcastError(
            f"{name} replicates a paper on the NBA, and is NBA-only: "
            f"for the {league.title}, use {DEFAULT} or a model of your own"
        )


def plugin_problems() -> list[str]:
    """Import every package that offers a model, and say what is wrong with any that cannot be used."""
    problems = []
    for name in dict.fromkeys(each.name for each in _entry_points()):
        try:
            _plugin_class(name)
        except HoopcastError as error:
            problems.append(str(error))
    return problems


@cache
def _entry_points() -> list["EntryPoint"]:
    from importlib.metadata import entry_points  # It is slow to import, and built-in models do without it.

    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name)


def _plugin_class(name: str) -> type[Model]:
    offers = [each for each in _entry_points() if each.name == name]
    if not offers:
        raise HoopcastError(
            f"there is no model called {name!r}: choose from {', '.join(model_names())}, "
            "or install the package that has it"
        )
    packages = " and ".join(sorted(each.dist.name if each.dist else each.value for each in offers))
    subject = f"the model {name!r} of {packages}"
    if name in _CLASSES:
        raise HoopcastError(f"{subject} is ignored, since a built-in model has that name: rename it")
    if len(offers) > 1:
        raise HoopcastError(f"{packages} each have a model called {name!r}: uninstall or rename one")
    if not _VALID_NAME.fullmatch(name):
        raise HoopcastError(f"{subject} needs a name of at most 50 lower-case letters, digits and hyphens")
    try:
        found: type[Model] = offers[0].load()
    except (Exception, SystemExit) as error:
        raise HoopcastError(f"{subject} cannot be imported: {error!r}") from error
    if not (
        inspect.isclass(found) and hasattr(found, "p_home") and inspect.ismethod(getattr(found, "fit", 0))
    ):
        raise HoopcastError(f"{subject} must be a class with a class method `fit` and a method `p_home`")
    return found


@dataclass(frozen=True)
class ModelSpec:
    """A spec is a model as a user asked for it."""

    name: str
    version: str | None
    options: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> Self:
        ref, *settings = (part.strip() for part in str(text).split(","))
        name, _, version = ref.partition(":")
        model_class(name)
        if version and settings:
            raise HoopcastError(f"{text!r}: a version's options were fixed when it was trained")
        return cls(name, version or None, dict(_option(name, setting) for setting in settings))

    def __str__(self) -> str:
        name = f"{self.name}:{self.version}" if self.version else self.name
        return ",".join([name, *(f"{option}={value}" for option, value in self.options.items())])

    @property
    def ref(self) -> str:
        """Give the text that finds a trained version. Options have no place in it."""
        if self.options:
            raise HoopcastError(f"{self}: options are for training, with `train` or `backtest --train`")
        return str(self)

    def fit(self, seasons: Sequence[Season]) -> Model:
        if self.version:
            raise HoopcastError(f"{self} is already trained: to train it afresh, name only {self.name}")
        for season in seasons:
            require_made_for(self.name, season.snapshots.league)
        return model_class(self.name).fit(seasons, **self.options)


def _option(name: str, setting: str) -> tuple[str, Any]:
    parameters = inspect.signature(model_class(name).fit).parameters.values()
    options = {each.name: each for each in parameters if each.kind is each.KEYWORD_ONLY}
    option, _, text = setting.partition("=")
    if option not in options:
        known = f"its options are {', '.join(options)}" if options else "it has none"
        raise HoopcastError(f"{name} has no option {option!r}: {known}. Give each model its own --model")
    try:
        return option, msgspec.convert(text, _option_type(name, options[option]), strict=False)
    except msgspec.ValidationError as error:
        raise HoopcastError(f"{name}, option {option}: {error}") from None


def _option_type(name: str, option: inspect.Parameter) -> Any:
    """Give the type that an option is annotated with, or else that of its default."""
    if option.annotation is option.empty:
        return str if option.default in (option.empty, None) else type(option.default)
    # Only this annotation is evaluated, since the others may name what is imported for type checkers alone.
    alone = SimpleNamespace(__annotations__={option.name: option.annotation})
    return get_type_hints(alone, model_class(name).fit.__globals__, include_extras=True)[option.name]
