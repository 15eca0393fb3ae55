"""Live WNBA games. No WNBA reply with plays is recorded, so the replies are rendered from a stored game."""

from dataclasses import replace

import msgspec
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA, WNBA
from hoopcast.publishing import Header, Publisher
from hoopcast.sources.espn import site_api
from hoopcast.streaming.admin import create_topics
from hoopcast.tables.convert import games_from_tables
from tests.ingest.conftest import copies
from tests.support.feed_server import BLOCKED
from tests.support.rendered_games import as_espn, as_nba


@pytest.fixture
def wnba(live):
    settings = replace(live, league=WNBA)
    create_topics(settings)
    return settings


def test_an_expansion_teams_game_is_followed_from_espn_and_then_from_the_leagues_feed(
    wnba, wnba_season, follow_until, server
):
    game = next(iter(games_from_tables(wnba_season("2023"), "live")))
    game.header = msgspec.structs.replace(game.header, away_team="XYZ")
    espn, own = as_espn(game), as_nba(game)
    espn.whole["pickcenter"] = []
    for feed in (espn, own):
        feed.list_on(server, "live")
    espn.play_on(server, espn.copy(100), BLOCKED)
    own.play_on(server, own.final())

    (final,) = follow_until(wnba, lambda: copies(wnba, "final"))

    (first,) = copies(wnba, "live")
    assert (first.header.provider, final.header.provider) == ("espn", "nba")
    assert (final.game_id, final.official_score) == (espn.game_id, game.official_score)
    assert (final.header.league, final.header.stage, final.header.away_team) == ("wnba", "regular", "XYZ")
    assert first.plays[0].clock == 600
    assert first.header.prior.source != "home_court"
    assert first.header.prior.expected_margin > 0


def test_espns_recorded_replies_are_read_as_the_wnbas_and_refused_as_the_nbas(wnba_data):
    day, summary = (
        (wnba_data / f"feeds/espn_{name}.json").read_bytes() for name in ("scoreboard", "summary")
    )
    listed = site_api.scoreboard(day, WNBA).games
    assert [(game.header.home_team, game.official_score) for game in listed] == [
        ("NYL", (70, 79)),
        ("CON", (68, 86)),
    ]
    assert site_api.summary(summary, WNBA).game.header.season == "2025"
    with pytest.raises(HoopcastError, match="--league wnba"):
        site_api.summary(summary, NBA)


def test_a_publisher_refuses_a_header_of_the_other_league(wnba):
    with (
        Publisher(wnba) as publisher,
        pytest.raises(HoopcastError, match="give the header the league 'wnba'"),
    ):
        publisher.publish("1", Header("LVA", "NYL", "live"), "scheduled")
