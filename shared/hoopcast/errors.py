"""Hoopcast explains these failures to its user in one message, without a traceback."""

from typing import get_args


class HoopcastError(Exception):
    """Something the user can put right. The message names the cause and, where there is one, the fix."""


class UnavailableError(HoopcastError):
    """A server cannot be reached. This is the only kind of failure that is worth trying again."""


class NotFoundError(HoopcastError):
    """The game, run or season that was asked for is not there."""


def require_choice(name: str, value: object, choices: object) -> None:
    """Refuse an argument that is not one of the `Literal` type `choices`."""
    if value not in get_args(choices):
        raise HoopcastError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")
