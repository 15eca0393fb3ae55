import gzip
import ssl
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from importlib.metadata import version

import certifi
import pytest
import trustme
from aiohttp.http import SERVER_SOFTWARE

from hoopcast.settings import Settings
from hoopcast.sources.polling.http import MAX_REPLY_BYTES, Document, PollError, open_session
from tests.support.feed_server import BLOCKED, BROKEN, HANGS, Reply, feed_server
from tests.support.recorded_games import EspnGame


def failure_of(url, run, timeout=10):
    async def fetch():
        async with open_session(Settings(), timeout) as session:
            await Document(session, url, {}).fetch()

    with pytest.raises(PollError) as raised:
        run(fetch())
    return raised.value


def served(server, reply):
    server.serve("/document", reply)
    return f"http://127.0.0.1:{server.server_port}/document"


def test_an_unchanged_game_is_not_downloaded_or_sent_again(watch, game, server):
    followed = watch(game)
    assert followed.poll(*map(game.copy, (10, 10, 11))) == [2, 2, 2]
    assert [request.status for request in server.asked(game.path)] == [200, 304, 200]
    assert len(followed.records()) == 2


def test_a_date_of_change_is_a_condition_only_once_its_second_is_over(server, session, run):
    now = datetime.now(UTC)
    this_second, earlier = (format_datetime(now - timedelta(seconds=ago), usegmt=True) for ago in (0, 5))
    url = served(server, Reply(b"[0]"))
    document = Document(session, url, {})
    for number, changed in enumerate((earlier, this_second, this_second)):
        served(server, Reply(b"[%d]" % number, headers={"Last-Modified": changed, "Date": this_second}))
        run(document.fetch())
    assert [asked.headers.get("If-Modified-Since") for asked in server.requests] == [None, earlier, None]


def test_requests_say_honestly_who_is_asking(watch, nba, server):
    watch(nba).poll(nba.copy(10))
    assert {(asked.headers["User-Agent"], asked.headers["Referer"]) for asked in server.requests} == {
        (f"{SERVER_SOFTWARE} hoopcast/{version('hoopcast')}", "https://www.nba.com/")
    }


@pytest.mark.parametrize(
    ("agent", "status"),
    [(None, 200), ("curl/8.5 my-app", 200), ("hoopcast/0.1.0", 403), ("Mozilla/5.0", 403)],
)
def test_espn_accepts_our_agent_and_the_setting_replaces_it(server, run, agent, status):
    async def ask():
        async with open_session(Settings(user_agent=agent)) as session:
            return (await session.get(f"http://127.0.0.1:{server.server_port}/espn/scoreboard")).status

    assert run(ask()) == status
    assert agent in (None, server.requests[0].headers["User-Agent"])


@pytest.mark.parametrize("known_to", ["certifi", "the system", "nobody"])
def test_a_certificate_is_verified_by_certifis_roots_or_the_systems(run, monkeypatch, tmp_path, known_to):
    async def fetch(url):
        async with open_session(Settings()) as session:
            return await Document(session, url, {}).fetch()

    authority, root, tls = trustme.CA(), tmp_path / "root.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(root)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "none"))
    monkeypatch.setenv("SSL_CERT_FILE", str(root if known_to == "the system" else tmp_path / "none"))
    if known_to == "certifi":
        monkeypatch.setattr(certifi, "where", lambda: str(root))
    with feed_server(tls) as server:
        url = served(server, Reply(b"[1]")).replace("http:", "https:")
        if known_to == "nobody":
            assert "SSL_CERT_FILE" in str(failure_of(url, run))
        else:
            assert run(fetch(url)) == b"[1]"


def test_failures_lengthen_the_pause_by_chance_amounts_until_a_good_poll(watch, espn):
    *pauses, after = watch(espn).poll(*[BROKEN] * 6, espn.copy(10))
    assert 2 <= pauses[0] <= 4 <= pauses[1] <= 8 <= min(pauses[2:]) < max(pauses[2:]) <= 16
    assert after == 2


def test_a_feed_that_blocks_us_is_left_alone_for_minutes(watch, espn):
    assert watch(espn).poll(*[BLOCKED] * 8)[-1] >= 150


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed_as_seconds_or_as_a_date(watch, espn, status):
    date = format_datetime(datetime.now(UTC) + timedelta(minutes=30), usegmt=True)
    replies = (Reply(status=status, headers={"Retry-After": wait}) for wait in ("90", date, "soon", "9" * 30))
    seconds, dated, garbled, endless = watch(espn).poll(*replies)
    assert (seconds, endless) == (90, 3600)
    assert 1500 < dated <= 1800
    assert garbled <= 16


def test_a_game_hours_away_is_polled_seldom_until_the_scoreboard_says_otherwise(watch, data):
    tonight = EspnGame(data, starts_at=datetime.now(UTC) + timedelta(hours=5))
    followed = watch(tonight, "scheduled")
    assert followed.poll(tonight.copy(0, "scheduled")) == [300]
    assert followed.poller.relist(followed.listing("live"))
    assert followed.poll(tonight.copy(0, "scheduled")) == [2]


def test_halftime_is_not_a_stale_feed(watch, espn):
    followed = watch(espn)
    followed.poll(espn.copy(242))
    followed.clock.now += 870
    assert followed.poll(espn.copy(242)) == [5]
    assert followed.poller.state == "live"


def test_a_game_that_never_settles_is_given_up_after_a_day(watch, espn):
    followed = watch(espn)
    followed.poll(espn.copy(10))
    followed.clock.now += 2 * 3600
    assert followed.poll(espn.copy(10)) == [60]
    assert followed.poller.state == "unsettled"
    followed.clock.now += 23 * 3600
    assert followed.poll(espn.copy(10)) == [None]


def test_a_request_that_hangs_times_out(server, run):
    assert failure_of(served(server, HANGS), run, timeout=0.1).outcome == "timeout"


@pytest.mark.parametrize("compressed", [False, True])
def test_a_reply_past_the_limit_is_refused(server, run, compressed):
    body = b" " * (MAX_REPLY_BYTES + 1)
    reply = Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}) if compressed else Reply(body)
    assert failure_of(served(server, reply), run).outcome == "too_large"


def test_no_network_is_said_plainly_and_without_the_address(nowhere, run):
    failure = failure_of(f"http://user:secret@{nowhere}/", run)
    assert failure.outcome == "unreachable"
    assert "check the network" in str(failure)
    assert "secret" not in str(failure)
