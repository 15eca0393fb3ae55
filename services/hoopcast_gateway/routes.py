"""The gateway's routes and headers."""

import asyncio
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path

import msgspec
from aiohttp import web

from hoopcast_gateway.board import Board
from hoopcast_gateway.events import Broadcast
from hoopcast_gateway.openapi import openapi
from hoopcast_gateway.rest import ENDPOINTS, EVENTS_PATH, Endpoint, NotFoundError, Problem, Query

PAGE = Path(__file__).parent / "page"
STUCK_CLIENT_SECONDS = 60
_HEADERS = {
    # Nothing from other hosts, nothing inline, and no way for a script to turn text into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def application(board: Board, broadcast: Broadcast) -> web.Application:
    app = web.Application()
    app.on_response_prepare.append(_add_headers)
    app.add_routes(
        [
            *(web.get(path, partial(_answer, board, endpoint)) for path, endpoint in ENDPOINTS.items()),
            web.get(EVENTS_PATH, partial(_stream, broadcast), allow_head=False),
            web.get("/openapi.json", _openapi),
            web.get("/", partial(_file, "index.html")),
            web.get("/docs", partial(_file, "docs.html")),
            web.static("/page", PAGE),
        ]
    )
    return app


async def _answer(board: Board, endpoint: Endpoint, request: web.Request) -> web.Response:
    if not board.caught_up:
        return _json(Problem("the gateway is still reading the topics"), HTTPStatus.SERVICE_UNAVAILABLE)
    try:
        return _json(endpoint(Query(board, request.query.get("run"), request.match_info.get("game_id", ""))))
    except NotFoundError as error:
        return _json(Problem(str(error)), HTTPStatus.NOT_FOUND)


async def _stream(broadcast: Broadcast, request: web.Request) -> web.StreamResponse:
    # The second header stops nginx from holding events back.
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    try:
        with suppress(ConnectionError):
            await response.prepare(request)
            last_id = request.headers.get("Last-Event-ID", "")
            async for frames in broadcast.frames(request.query.get("run"), last_id):
                async with asyncio.timeout(STUCK_CLIENT_SECONDS):
                    await response.write(frames)
    except TimeoutError:
        if request.transport:
            request.transport.abort()
    return response


async def _openapi(_: web.Request) -> web.Response:
    return _json(openapi())


async def _file(name: str, _: web.Request) -> web.FileResponse:
    return web.FileResponse(PAGE / name)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _json(value: object, status: HTTPStatus = HTTPStatus.OK) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
