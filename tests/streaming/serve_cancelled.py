"""snapshot-state, with a stray cancellation in the handling of the game `second`."""

import asyncio

from hoopcast_cli.commands.serve import serve
from hoopcast_snapshot_state import service

real_advance = service.advance


def advance(state, game):
    if game.game_id == "second":
        raise asyncio.CancelledError
    return real_advance(state, game)


service.advance = advance
serve("snapshot-state")
