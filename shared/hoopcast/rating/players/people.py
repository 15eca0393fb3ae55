"""Tells which rows of a table are one person, and what he is called in full."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hoopcast.game.league import LEAGUES
from hoopcast.rating.players.identity import NOBODY, PlayerIndex, PlayerRef
from hoopcast.rating.players.storage import shipped_players


def is_full(name: str) -> bool:
    """Tell a full name from "Doncic" or "L. Doncic". "P.J. Tucker" is as full as it gets."""
    first, _, surname = name.partition(" ")
    return bool(surname) and not (first.endswith(".") and first.count(".") == 1)


def full_name(provider: str | None, player: int, name: str) -> str:
    """Complete a shortened name, if the ratings that come with the package know the provider's id."""
    if is_full(name):
        return name
    indexes = (ratings.people for league in LEAGUES.values() for ratings in shipped_players(league))
    known = [index.names[index.ids.get(provider or "", {}).get(player, NOBODY)] for index in indexes]
    return _fullest([*known, name])


def with_people(rows: pl.DataFrame, other_names: Mapping[tuple[str, int], str]) -> pl.DataFrame:
    """Number each `person` among rows of `provider`, `player`, `name` and `team`, under his fullest name.

    The rows are in order of date. `other_names` has full names from elsewhere, by provider and id.
    """
    rows = rows.with_columns(pl.col("provider", "name").fill_null(""))
    ids = rows.group_by("provider", "player", maintain_order=True).agg(
        pl.col("name").unique(maintain_order=True), pl.col("team").last()
    )
    refs = []
    for provider, player, names, team in ids.with_columns(pl.col("team").rank("dense")).iter_rows():
        completed = (full_name(provider, player, name) for name in names)
        name = _fullest([other_names.get((provider, player), ""), *completed])
        refs.append(PlayerRef(provider, player, name, team))

    # A provider's players are matched only with those of the providers before it.
    index, teams = PlayerIndex(), {0: 0}
    people: dict[PlayerRef, int] = {}
    spellings: dict[int, list[str]] = {}
    for provider in dict.fromkeys(ref.provider for ref in refs):
        theirs = [ref for ref in refs if ref.provider == provider]
        index, found = index.resolve(theirs, np.array([teams[person] for person in range(len(teams))]))
        for ref, person in zip(theirs, found.tolist(), strict=True):
            people[ref], teams[person] = person, ref.team
            spellings.setdefault(person, []).append(ref.name)

    persons = [people[ref] for ref in refs]
    named = ids.with_columns(
        person=pl.Series(persons, dtype=pl.Int32),
        name=pl.Series([_fullest(spellings[each]) or index.names[each] for each in persons], dtype=pl.String),
    )
    return rows.drop("name").join(named.drop("team"), on=["provider", "player"], maintain_order="left")


def _fullest(names: list[str]) -> str:
    """Choose the last full name, or else the longest."""
    return next(filter(is_full, reversed(names)), max(names, key=len))
