import datetime as dt
from dataclasses import replace

import msgspec
import pytest

from hoopcast.game.league import WNBA
from hoopcast.history import injuries
from hoopcast.sources.espn import site_api
from hoopcast.sources.espn.injuries import injuries_in
from tests.ingest.conftest import copies
from tests.support.injuries import DAY, SHAI, eastern
from tests.support.pipeline import updates_of
from tests.support.recorded_games import EspnGame

TEAMS = ("OKC", "DEN")


def listing(team, name, status):
    entry = {"status": status, "athlete": {"displayName": name}}
    return [{"team": {"id": "1", "abbreviation": team}, "injuries": [entry]}]


@pytest.fixture
def tonight(data, server, clock):
    """Serve a game with no line, three hours before its tip-off, with a status for the home team's star."""
    espn, clock.now = EspnGame(data, starts_at=eastern(DAY, 20)), eastern(DAY, 17).timestamp()
    server.serve(espn.scoreboard_path, {"events": [espn.event("scheduled", teams=TEAMS, odds=False)]})

    def serve(status):
        summary = espn.copy(0, "scheduled", teams=TEAMS) | {"pickcenter": [], "boxscore": {}}
        espn.play_on(server, summary | {"injuries": listing("OKC", SHAI, status)})

    return serve


def informed(live):
    return [each for each in copies(live, "scheduled") if each.header.prior.injuries]


@pytest.mark.parametrize("postgres_is", ["absent", "down"])
def test_the_list_moves_a_scheduled_update_without_postgres(
    live, follow_until, tonight, nowhere, postgres_is
):
    live = replace(live, postgres_dsn=None if postgres_is == "absent" else f"postgresql://{nowhere}/history")
    tonight("Out")
    follow_until(live, lambda: informed(live))
    first, *_, last = (update.pregame for update in updates_of(copies(live, "scheduled")))
    assert last.p_home < first.p_home - 0.05
    assert (last.source, [each.name for each in last.injuries.absences]) == ("players", [SHAI])


@pytest.mark.parametrize("feed", ["espn", "nba"])
def test_the_list_is_kept_with_the_time_it_was_seen(
    live_with_history, follow_until, tonight, connection, feed
):
    tonight("Day-To-Day")
    (kept,) = follow_until(
        replace(live_with_history, feed=feed), lambda: injuries.load(connection).to_dicts()
    )
    assert (kept["team"], kept["date"], kept["reported_at"]) == ("OKC", DAY, eastern(DAY, 17))
    assert [(each["name"], each["status"]) for each in kept["players"]] == [(SHAI, "day_to_day")]


def test_the_list_of_a_game_that_is_due_is_not_used(
    live_with_history, follow_until, tonight, clock, server, connection
):
    live = live_with_history
    tonight("Out")
    clock.now = eastern(DAY, 20, 1).timestamp()
    follow_until(live, lambda: len(server.asked("/espn/summary")) > 10)
    assert copies(live, "scheduled")
    assert not informed(live)
    assert injuries.load(connection).is_empty()


def test_the_wnbas_list_is_read_by_its_own_teams(wnba_data):
    summary = (wnba_data / "feeds/espn_summary.json").read_bytes()
    game = msgspec.structs.replace(site_api.summary(summary, WNBA).game.header, home_team="LVA")
    told = msgspec.json.encode({"injuries": listing("LV", "A'ja Wilson", "Out")})
    assert injuries_in(told, game, game.starts_at - dt.timedelta(hours=1))["team"].to_list() == ["LVA"]
