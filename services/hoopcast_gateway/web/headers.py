"""Every response gets security headers, and follows HTTP's rules for HEAD and revalidation."""

from http import HTTPStatus
from typing import Any, cast

from litestar.types import ASGIApp, Receive, Scope, Send

from hoopcast_gateway.endpoints.runs import EVENTS_PATH

EMBED_PATH = "/embed"
# Nothing from other hosts, nothing inline, and no way for a script to turn text into markup.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'{images}; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; frame-ancestors 'self'{framers}"
)


def with_headers(app: ASGIApp, origins: list[str]) -> ASGIApp:
    """Wrap the whole application, so that errors have the headers too. Only `origins` may frame /embed."""
    usual = _headers()
    # The viewer's style sheet has its icons inside it.
    by_path = {EMBED_PATH: _headers(framers=origins), "/docs": _headers(images=" data:")}

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        request: dict[str, Any] = dict(scope)
        if request["method"] == "HEAD" and request["path"].rstrip("/") != EVENTS_PATH:
            request["method"] = "GET"  # The server knows better, and leaves the body out.
        held, unchanged = dict(scope["headers"]).get(b"if-none-match"), False

        async def respond(message: Any) -> None:
            nonlocal unchanged
            if message["type"] == "http.response.start":
                headers = list(message["headers"])
                if unchanged := held is not None and (b"etag", held) in headers:
                    message["status"], headers = HTTPStatus.NOT_MODIFIED, [(b"etag", held)]
                message["headers"] = headers + by_path.get(scope["path"], usual)
            elif unchanged:
                message["body"] = b""
            await send(message)

        await app(cast(Scope, request), receive, respond)

    return answer


def _headers(framers: list[str] | None = None, images: str = "") -> list[tuple[bytes, bytes]]:
    policy = _POLICY.format(images=images, framers="".join(f" {origin}" for origin in framers or ()))
    return [
        (b"content-security-policy", policy.encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"cache-control", b"no-cache"),
    ]
