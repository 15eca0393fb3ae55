"""Reads sportsdataverse-py's game, which is ESPN's summary with plays flattened to `type.text`."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Raw

from hoopcast.sources.polling import responses


def as_summary(game: Mapping[str, Raw]) -> bytes:
    """Rebuild the reply as ESPN gave it."""
    plays = responses.decode(bytes(game["plays"]), list[dict[str, Any]], "the list of plays")
    return msgspec.json.encode({**game, "plays": [_nested(play) for play in plays]})


def _nested(play: dict[str, Any]) -> dict[str, Any]:
    def part(name: str, field: str) -> dict[str, Any]:
        return {field: play.get(f"{name}.{field}")}

    athletes = (play.get(f"participants.{number}.athlete.id") for number in range(3))
    return {name: value for name, value in play.items() if value is not None} | {
        "id": _id(play.get("id")),
        "sequenceNumber": _id(play.get("sequenceNumber")),
        "type": part("type", "text"),
        "period": part("period", "number"),
        "clock": part("clock", "displayValue"),
        "team": {"id": _id(play.get("team.id"))},
        "participants": [{"athlete": {"id": _id(athlete)}} for athlete in athletes],
    }


def _id(value: object) -> str | None:
    return None if value is None else str(value).removesuffix(".0")
