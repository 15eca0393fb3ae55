"""Makes the commands that a message suggests run in the league that was asked for."""

import re

from hoopcast.game.league import choose_league

_SUGGESTED = re.compile(r"`hoopcast (?![^`]*--league)[^`]+(?=`)")


def in_this_league(message: str) -> str:
    """Add `--league` to each hoopcast command in backticks, since one without it acts on the NBA."""
    return _SUGGESTED.sub(lambda command: command[0] + choose_league().option, message)
