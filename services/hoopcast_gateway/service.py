"""The gateway reads the public topics as any consumer would, and serves what they tell."""

import asyncio
from contextlib import AsyncExitStack, aclosing

from hoopcast.settings import Settings
from hoopcast.streaming.reader import MAX_BATCH, follow
from hoopcast.telemetry.health import HEALTH
from hoopcast_gateway.endpoints.arguments import Context
from hoopcast_gateway.tonight.store import TOPICS
from hoopcast_gateway.web.app import application
from hoopcast_gateway.web.server import listening

# A busy stream then costs a few large fetches and writes a second, and a quiet one is not delayed.
_GATHERING_SECONDS = 0.05


async def run(settings: Settings) -> None:
    context = Context(settings)
    store, broadcast = context.store, context.broadcast
    async with AsyncExitStack() as stack:
        stack.callback(context.history.stop)
        await stack.enter_async_context(listening(application(settings, context), settings))
        stack.callback(broadcast.close)
        async for batch in await stack.enter_async_context(aclosing(follow(settings, TOPICS))):
            store.take(batch)
            if not batch:
                store.caught_up = True
                HEALTH.ready()
            broadcast.wake_clients()
            if store.caught_up and len(batch) < MAX_BATCH:
                await asyncio.sleep(_GATHERING_SECONDS)
