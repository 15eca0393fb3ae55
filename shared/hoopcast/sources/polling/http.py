"""Fetches one address of a feed again and again, politely, and names each way that it can fail."""

import re
import ssl
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from importlib.metadata import version
from typing import Literal

import aiohttp
import certifi
from aiohttp.http import SERVER_SOFTWARE

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings

# Twenty times the longest real reply.
MAX_REPLY_BYTES = 16 * 2**20
TIMEOUT_SECONDS = 10.0
_LONGEST_RETRY_AFTER = 3600.0
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

Failure = Literal[
    "no_file_yet",
    "blocked",
    "empty",
    "older",
    "wrong_game",
    "unreadable",
    "too_large",
    "rate_limited",
    "server_error",
    "timeout",
    "unreachable",
]


class PollError(HoopcastError):
    def __init__(self, outcome: Failure, reason: str, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.outcome, self.retry_after = outcome, retry_after


def open_session(settings: Settings, timeout: float = TIMEOUT_SECONDS) -> aiohttp.ClientSession:
    """Open a session that trusts the system's certificates and certifi's, as some Pythons have none."""
    tls = ssl.create_default_context()
    tls.load_verify_locations(certifi.where())
    # The agent names the HTTP library and then hoopcast, since ESPN refuses a bare `name/version`.
    agent = settings.user_agent or f"{SERVER_SOFTWARE} hoopcast/{version('hoopcast')}"
    return aiohttp.ClientSession(
        headers={"User-Agent": agent},
        timeout=aiohttp.ClientTimeout(total=timeout),
        # With a limit on connections, requests that hang would keep the others waiting.
        connector=aiohttp.TCPConnector(limit=0, ssl=tls),
        trust_env=True,
    )


class Document:
    """Holds an address and its latest copy, which is downloaded again only if it has changed."""

    def __init__(self, session: aiohttp.ClientSession, url: str, headers: dict[str, str]) -> None:
        self._session, self._url, self._headers = session, url, headers
        self.fresh_for = 0.0  # seconds from the last reply in which its cache can have nothing newer
        self._copy = b""
        self._conditions: dict[str, str] = {}

    async def fetch(self) -> bytes:
        # Reasons never quote the address, which may hold a password.
        try:
            async with self._session.get(self._url, headers=self._headers | self._conditions) as reply:
                self.fresh_for = _fresh_for(reply.headers)
                if reply.status == HTTPStatus.NOT_MODIFIED and self._copy:
                    return self._copy
                body = await _read(reply)
        except TimeoutError:
            raise PollError("timeout", "the feed did not reply in time") from None
        except aiohttp.ClientConnectorCertificateError:
            raise PollError(
                "unreachable",
                "the feed's certificate is not trusted: if a proxy signs it, name its root in SSL_CERT_FILE",
            ) from None
        except aiohttp.ClientError as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
            raise PollError(
                "unreachable", f"the feed cannot be reached ({cause}): check the network"
            ) from None
        _require_content(reply, body)
        self._copy = body
        self._conditions = {
            condition: reply.headers[name] for name, condition in _VALIDATORS.items() if name in reply.headers
        }
        # A date has whole seconds, and a game's file can change twice in one.
        if reply.headers.get("Last-Modified") == reply.headers.get("Date"):
            self._conditions.pop("If-Modified-Since", None)
        return body


async def _read(reply: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise PollError("too_large", f"the reply is over the limit of {MAX_REPLY_BYTES:,} bytes")
    return bytes(body)


def _require_content(reply: aiohttp.ClientResponse, body: bytes) -> None:
    status, start = reply.status, body[:200].lstrip().lower()
    wait = _retry_after(reply.headers.get("Retry-After", ""))
    # The NBA's files are in a store that answers 403, in XML, for one that does not exist.
    from_the_store = start.startswith((b"<?xml", b"<error")) and b"<html" not in start
    if status == HTTPStatus.NOT_FOUND or (status == HTTPStatus.FORBIDDEN and from_the_store):
        raise PollError("no_file_yet", "the feed has no file yet", wait)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise PollError("rate_limited", "the feed asks for fewer requests (HTTP 429)", wait)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or (reply.ok and start.startswith(b"<")):
        raise PollError("blocked", f"the feed has blocked this client (HTTP {status})", wait)
    if status not in (HTTPStatus.OK, HTTPStatus.NO_CONTENT):
        raise PollError("server_error", f"the feed answered HTTP {status}", wait)
    if body.strip() in (b"", b"{}"):
        raise PollError("empty", "the reply is empty", wait)


def _fresh_for(headers: Mapping[str, str]) -> float:
    """Give `max-age` less `Age`, as RFC 9111 does, and less one second, since both are rounded."""
    lifetime = re.search(r"(?ai)\bmax-age=(\d{1,9})\b", headers.get("Cache-Control", ""))
    age = re.fullmatch(r"(?a)\d{1,9}", headers.get("Age", "0"))
    return max(int(lifetime[1]) - int(age[0]) - 1, 0) if lifetime and age else 0


def _retry_after(header: str) -> float:
    """Give the seconds to wait, from a header that holds seconds or a date."""
    try:
        wait = int(header) if header.isdigit() else seconds_until(header)
    except ValueError:
        return 0.0
    return min(wait, _LONGEST_RETRY_AFTER)


def seconds_until(http_date: str) -> float:
    """Return the seconds from now to the date in a header. One that is no date raises `ValueError`."""
    time = parsedate_to_datetime(http_date)
    return (time.replace(tzinfo=time.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
