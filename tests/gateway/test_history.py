"""The past, from Postgres, beside tonight."""

import multiprocessing

import psutil
import psycopg
import pytest
from jsonschema import Draft202012Validator
from msgspec import structs

from hoopcast.database import open_history
from hoopcast.history import games, stored_priors
from hoopcast.servers.ports import free_port
from hoopcast.tables.convert import tables_from_games
from hoopcast_gateway import game_reports
from hoopcast_gateway.past import history_reader
from hoopcast_gateway.tonight.store import RunStore
from tests.gateway.records import ago, update
from tests.past.test_past_games import follow
from tests.support.history import DAY, NBA_ID, final, with_players
from tests.support.pipeline import updates_of
from tests.support.processes import eventually
from tests.support.simulated import so_far

LATER_ID = "0022300980"


def readers():
    return [psutil.Process(each.pid) for each in multiprocessing.active_children() if "Spawn" in each.name]


def holds(gateway, run):
    eventually(lambda: run in [each["run"] for each in gateway.get("/api/runs")])


def test_the_past_is_served_as_described_keeps_its_ids_and_obeys_the_delay(gateway, monkeypatch):
    """One test, since starting the processes that read the history takes most of its time."""
    played = [final(), final(LATER_ID, seed=2, home_team="BOS", away_team="LAL")]
    with_forecasts = [structs.replace(play, provider_p_home=0.25) for play in played[0].plays]
    played[0] = structs.replace(played[0], plays=with_forecasts)
    with open_history(settings=gateway.settings) as history:
        games.store(history.connection, tables_from_games([with_players(game) for game in played]))
        stored_priors.refresh(history.connection)
    document = gateway.get("/openapi.json")
    assert readers() == []

    def described(template, query=""):
        answer = gateway.get(template.format(game_id=NBA_ID, season="2023-24") + query)
        schema = document["paths"][template]["get"]["responses"]["200"]["content"]["application/json"]
        Draft202012Validator(schema["schema"] | {"components": document["components"]}).validate(answer)
        return answer

    first = described("/api/games", f"?date={DAY}&limit=1")
    second = gateway.get(f"/api/games?season=2023-24&offset={first['next_offset']}")
    assert [row["game_id"] for row in first["rows"] + second["rows"]] == [NBA_ID, LATER_ID]
    report, curve = described("/api/games/{game_id}"), described("/api/games/{game_id}/curve")
    assert (report["source"], report["game"]["home_team"], len(report["players"])) == ("computed", "ORL", 10)
    assert curve[-1]["home_score"] == played[0].home_score
    assert described("/api/seasons/{season}/players", "?team=Celtics")["total"] == 5
    [feed] = described("/api/games/{game_id}/sources")
    assert (feed["source"], {point["p_home"] for point in feed["points"]}) == ("nba", {0.25})
    assert "no game 'x'" in gateway.get("/api/games/x/curve")["error"]
    assert [gateway.open(path).status for path in ("/api/games/x", "/api/games?team=x")] == [404, 400]

    # A test game takes a real game's id, and the other game ended ten seconds ago.
    ended = update(1, game_id=LATER_ID, run="live", status="final", received_at=ago(seconds=10), date=DAY)
    gateway.send(update(1, game_id=NBA_ID), ended)
    holds(gateway, "demo")
    holds(gateway, "live")
    for query in ("", "?run=live"):
        assert gateway.get(f"/api/games/{NBA_ID}{query}")["game"] == report["game"]
        assert gateway.get(f"/api/games/{NBA_ID}/curve{query}") == curve
    assert gateway.get(f"/api/games/{NBA_ID}?run=demo")["game"]["home_team"] == "BOS"
    for query, count in (("delay=60", 1), ("delay=5", 2)):
        assert gateway.get(f"/api/games?date={DAY}&{query}")["total"] == count
        assert described("/api/seasons", f"?{query}")[0]["games"] == count
        assert len(described("/api/seasons/{season}/best", f"?{query}")["comebacks"]) == count
        assert gateway.get(f"/api/seasons/2023-24/players?{query}")["rows"][0]["games"] == count

    with psycopg.connect(gateway.settings.postgres_dsn) as ours:
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        assert ours.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}").rowcount
    assert gateway.get(f"/api/games/{NBA_ID}/curve") == curve

    monkeypatch.setattr(history_reader, "MAX_WAITING", 0)
    assert "too many requests" in gateway.get("/api/seasons")["error"]
    assert gateway.open("/api/games").status == 200

    assert len(started := readers()) == 2
    gateway.stop()
    assert psutil.wait_procs(started, timeout=10)[1] == []


@pytest.mark.parametrize("why", ["HOOPCAST_POSTGRES_DSN is not set", "Postgres is unavailable"])
def test_without_postgres_tonight_works_and_the_past_says_why_not(gateway, why):
    dsn = None if "not set" in why else f"postgresql://someone@127.0.0.1:{free_port()}/x"
    gateway.restart(postgres_dsn=dsn)
    gateway.send(update(1))
    gateway.holds(1)
    assert [point["seq"] for point in gateway.get("/api/games/g/curve")] == [1]
    assert gateway.open("/api/games?team=BOS").status == 503
    for path in ("/api/games?team=BOS", f"/api/games/{NBA_ID}"):
        assert gateway.get(path)["error"].endswith(why)


def test_an_id_with_no_run_keeps_its_meaning_or_says_that_it_cannot(gateway):
    gateway.send(update(1, run="live", game_id="real", published_at=ago(days=3)), update(2))
    gateway.holds(2)
    gateway.send(update(3, run="test", game_id="real", home_team="MIA"), update(1, run="test", game_id="t"))
    holds(gateway, "test")
    assert [gateway.get(f"/api/games/{each}")["run"] for each in ("real", "g")] == ["live", "demo"]
    gateway.send(update(1, run="clash", home_team="MIA"))
    holds(gateway, "clash")
    assert gateway.open("/api/games/g").status == 409
    assert "clash, demo" in gateway.get("/api/games/g")["error"]


def test_a_game_followed_live_is_told_the_same_once_kafka_has_lost_it(gateway, monkeypatch):
    monkeypatch.setattr(game_reports, "_HISTORY_TIMEOUT_SECONDS", 60)
    game = structs.replace(with_players(final(as_of=900)), run="live", received_at=ago(minutes=20))
    early = structs.replace(so_far(game, 60), received_at=ago(minutes=50))
    with open_history(settings=gateway.settings) as history:
        evaluation = follow(history.connection, early, game)
    updates = updates_of([early, game])
    gateway.send(*updates, evaluation)
    eventually(lambda: gateway.get("/api/scores")["rolling"])
    eventually(lambda: gateway.get(f"/api/games/{NBA_ID}")["status"] == "final")

    def told(query):
        report = gateway.get(f"/api/games/{NBA_ID}{query}")
        same = ("game", "status", "source", "model", "pregame", "biggest_plays", "excitement", "comeback")
        curve = gateway.get(f"/api/games/{NBA_ID}/curve{query}")
        return [report[name] for name in same], [each["wpa"] for each in report["players"]], curve

    queries = ["", f"?at={ago(minutes=30):%Y-%m-%dT%H:%M:%SZ}"]
    live = [told(query) for query in queries]
    assert [len(curve) for *_, curve in live] == [len(updates), len(updates_of([early]))]
    monkeypatch.setattr(RunStore, "games_with_id", lambda *_: {})
    assert [told(query) for query in queries] == live
