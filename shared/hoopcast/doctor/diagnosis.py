"""Defines the result of one check, and of them all."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

Name = Literal["espn", "nba", "archives", "kafka", "postgres", "clock", "ratings"]
State = Literal["ok", "warning", "failed"]


class Check(Struct, frozen=True):
    """Says what one check found. Only a `failed` one keeps live games from being followed."""

    name: Name
    state: State
    finding: str
    advice: str | None = None


class Diagnosis(Struct, frozen=True):
    """Holds every check, and says whether live games can be followed."""

    can_follow_games: bool
    rows: Sequence[Check]


def sentence(error: Exception) -> str:
    """Return one of our own errors, none of which quotes a password, as a sentence."""
    text = str(error).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."
