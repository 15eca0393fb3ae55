"""Recognises one player under any provider's id or spelling, and on injury reports, which have no ids."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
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

Words = tuple[str, ...]


class PlayerRef(NamedTuple):
    provider: str
    player: int
    name: str
    team: int


class PlayerIndex(Struct, frozen=True):
    """The index numbers every known player by his place in `names`."""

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
            for rule in _PROVIDER_RULES:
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
def name_words(name: str) -> Words:
    """Split a name into words without accents, punctuation or a suffix, on which providers differ."""
    plain = unicodedata.normalize("NFKD", name).casefold().replace("-", " ")
    return tuple(word for word in re.sub(r"[^\w ]", "", plain).split() if word not in _SUFFIXES)


def _alike(one: Words, other: Words) -> bool:
    """Tell whether two names have the same surname and initial, as with Nic and Nicolas."""
    return len(one) > 1 and one[1:] == other[1:] and one[0][0] == other[0][0]


def _has_other_surname(one: Words, other: Words) -> bool:
    """Tell whether two names differ only by a surname gained or dropped, as with Skylar Diggins(-Smith)."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 1 and shorter in (longer[:-1], longer[:1] + longer[2:])


# From the surest to the least sure, given two names' words and whether they are of one team.
_PROVIDER_RULES: tuple[Callable[[Words, Words, bool], bool], ...] = (
    lambda one, other, same_team: same_team and one == other,
    lambda one, other, same_team: one == other,
    lambda one, other, same_team: _has_other_surname(one, other),
    lambda one, other, same_team: same_team and _alike(one, other),
    lambda one, other, same_team: _alike(one, other) and 1 in (len(one[0]), len(other[0])),
)


class Matches(NamedTuple):
    people: dict[str, int]  # for each name that means one player
    in_doubt: set[int]  # those who share a surname with a name that does not


def match_names(listed: Sequence[str], roster: Mapping[int, str], everyone: Sequence[str]) -> Matches:
    """Match the names on a team's injury report to its `roster`, but for any that could be another's."""
    names = {name: name_words(name) for name in listed if name_words(name)}
    free = {person: name_words(name) for person, name in roster.items()}
    people: dict[str, int] = {}
    for rule in _same, _shortened, _has_other_surname:
        pairs = [(name, person) for name in names for person in free if rule(names[name], free[person])]
        taken = [each for pair in pairs for each in pair]
        for name, person in pairs:
            is_another = rule is not _same and names[name] in map(name_words, everyone)
            if taken.count(name) == taken.count(person) == 1 and not is_another:
                people[name] = person
                del names[name], free[person]
    surnames = {words[-1] for words in names.values()}
    return Matches(people, {person for person, words in free.items() if surnames.intersection(words[-1:])})


def _same(one: Words, other: Words) -> bool:
    """Tell whether two names differ only in spaces, as in "P. J.", or in order, as in "Yang Hansen"."""
    return "".join(one) == "".join(other) or one == other[::-1]


def _shortened(one: Words, other: Words) -> bool:
    """Tell whether one first name begins the other: Nic or N. may be Nicolas, but Jalen is not Jaylin."""
    if len(one) < 2 or one[1:] != other[1:]:
        return False
    return one[0].startswith(other[0]) or other[0].startswith(one[0])
