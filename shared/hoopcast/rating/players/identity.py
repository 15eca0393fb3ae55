"""One person is one player, whichever provider's id or spelling he comes under."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Bools, Ints
from hoopcast.tables.on_court import UNNAMED

NOBODY = 0  # stands in for every substitute whom a feed does not identify

_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
_MOST_SUGGESTIONS = 8


class PlayerRef(NamedTuple):
    provider: str
    player: int
    name: str
    team: int


class PlayerIndex(Struct, frozen=True):
    """Every known player, numbered by his place in `names`."""

    names: tuple[str, ...] = ("",)
    ids: dict[str, dict[int, int]] = {}  # by provider, each id's person
    unmatched: int = 0  # unnamed substitutes, and names that matched no one known from another provider

    def resolve(self, refs: Sequence[PlayerRef], teams: Ints) -> tuple[Self, Ints]:
        """Return the index with any newcomers, and each ref's number. `teams` has each known player's."""
        unknown = {
            (seen.provider, seen.player): seen
            for seen in refs
            if seen.player != UNNAMED and seen.player not in self.ids.get(seen.provider, ())
        }
        resolved = self._with_new(list(unknown.values()), teams) if unknown else self
        found = np.array([resolved.ids.get(seen.provider, {}).get(seen.player, NOBODY) for seen in refs], int)
        return replace(resolved, unmatched=resolved.unmatched + int((found == NOBODY).sum())), found

    def only(self, kept: Bools) -> Self:
        number = (kept.cumsum() - 1).tolist()
        ids = {
            provider: {player: number[person] for player, person in people.items() if kept[person]}
            for provider, people in self.ids.items()
        }
        return type(self)(tuple(np.array(self.names)[kept].tolist()), ids, self.unmatched)

    def find(self, typed: str, among: Ints) -> int:
        """Return the one player that a name, or the start of any of its words, means."""
        words = name_words(typed)
        exact = [person for person in among if name_words(self.names[person]) == words]
        begun = [p for p in among if f" {' '.join(words)}" in f" {' '.join(name_words(self.names[p]))}"]
        if words and len(exact or begun) == 1:
            return int((exact or begun)[0])
        if not (words and begun):
            raise HoopcastError(
                f"{typed!r} names no player of these teams: `hoopcast ratings --team` lists them"
            )
        choices = ", ".join(self.names[person] for person in begun[:_MOST_SUGGESTIONS])
        raise HoopcastError(f"{typed!r} names more than one player: use one of {choices}")

    def _with_new(self, unknown: list[PlayerRef], teams: Ints) -> Self:
        names, unmatched = list(self.names), self.unmatched
        ids = {provider: dict(known) for provider, known in self.ids.items()}
        for provider in dict.fromkeys(seen.provider for seen in unknown):
            known = ids.setdefault(provider, {})
            theirs = [seen for seen in unknown if seen.provider == provider]
            free = set(range(1, len(self.names))) - set(known.values())
            for rule in _RULES:
                for seen in theirs:
                    fits = [
                        p
                        for p in free
                        if rule(name_words(seen.name), name_words(names[p]), teams[p] == seen.team)
                    ]
                    if len(fits) == 1 and seen.player not in known:
                        known[seen.player] = fits[0]
                        free.remove(fits[0])
            for seen in theirs:
                if seen.player not in known:
                    known[seen.player] = len(names)
                    names.append(seen.name or f"{provider} {seen.player}")
                    unmatched += bool(free)
        return type(self)(tuple(names), ids, unmatched)


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Split a name into words without accents, punctuation or a suffix, on which providers differ."""
    plain = unicodedata.normalize("NFKD", name).casefold().replace("-", " ")
    return tuple(word for word in re.sub(r"[^\w ]", "", plain).split() if word not in _SUFFIXES)


def _alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Tell whether two names have the same surname and initial, as with Nic and Nicolas."""
    return len(one) > 1 and one[1:] == other[1:] and one[0][0] == other[0][0]


def has_other_surname(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Tell whether two names differ only by a surname gained or dropped, as with Skylar Diggins(-Smith)."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 1 and shorter in (longer[:-1], longer[:1] + longer[2:])


# From the surest to the least sure, given two names' words and whether they are of one team.
_RULES: tuple[Callable[[tuple[str, ...], tuple[str, ...], bool], bool], ...] = (
    lambda one, other, same_team: same_team and one == other,
    lambda one, other, same_team: one == other,
    lambda one, other, same_team: has_other_surname(one, other),
    lambda one, other, same_team: same_team and _alike(one, other),
    lambda one, other, same_team: _alike(one, other) and 1 in (len(one[0]), len(other[0])),
)
