"""Each error is answered with a status and its reason."""

from http import HTTPStatus
from typing import Any

import structlog
from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.openapi import ResponseSpec
from msgspec import Struct

from hoopcast.errors import HoopcastError, NotFoundError, UnavailableError
from hoopcast_gateway.game_lookup import AmbiguousError

# The first kind that fits an error gives its status.
_ERRORS = [
    (NotFoundError, 404, "There is no such run, game or season"),
    (AmbiguousError, 409, "Several runs have different games with this id"),
    (UnavailableError, 503, "The gateway is starting, or the history is away or busy"),
    (HoopcastError, 400, "A parameter is unknown, repeated or malformed"),
]

log = structlog.get_logger(__name__)


class Problem(Struct):
    """A problem says why a request was not answered."""

    error: str


def problems(*statuses: int) -> dict[int, ResponseSpec]:
    """Describe an endpoint's errors for OpenAPI. Every endpoint can answer 400 and 503."""
    meanings = {status: meaning for _, status, meaning in _ERRORS}
    return {
        status: ResponseSpec(Problem, description=meanings[status], generate_examples=False)
        for status in sorted({400, 503, *statuses})
    }


def error_response(request: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
    if isinstance(error, HoopcastError):
        status, text = next(status for kind, status, _ in _ERRORS if isinstance(error, kind)), str(error)
    elif isinstance(error, ValidationException) and isinstance(error.extra, list):
        faults = (f"the parameter {each['key']!r} is malformed: {each['message']}" for each in error.extra)
        status, text = error.status_code, "; ".join(faults)
    elif isinstance(error, HTTPException) and error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
        status, text = error.status_code, f"{HTTPStatus(error.status_code).phrase}: /docs lists the endpoints"
    else:
        log.error("a request failed", path=request.url.path, exc_info=error)
        status, text = HTTPStatus.INTERNAL_SERVER_ERROR, "the gateway failed: its log has the cause"
    return Response(Problem(text), status_code=status)
