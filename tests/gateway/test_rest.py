import json
import socket
from dataclasses import replace

import requests
from jsonschema import Draft202012Validator
from msgspec import structs

from hoopcast.streaming.topics import OUTSIDE_FORECASTS, PROBABILITIES
from tests.gateway.records import ago, evaluation, feed_status, highlight, update, whole_game
from tests.gateway.test_events import listen
from tests.support.processes import eventually, hoopcast


def test_every_endpoint_answers_as_its_openapi_entry_says(gateway):
    gateway.send(feed_status(), *whole_game(feed_p_home=0.5), evaluation(), highlight())
    gateway.holds(whole_game()[-1].seq)
    eventually(lambda: gateway.get("/api/games/g")["evaluation"] and gateway.get("/api/feed"))
    eventually(lambda: gateway.get("/api/highlights"))
    document = gateway.get("/openapi.json")
    for path in document["paths"]:
        assert "Problem" in str(document["paths"][path]["get"]["responses"]["400"])
        if path.startswith(("/api/events", "/api/seasons", "/api/odds")):
            continue
        schema = document["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        answer = gateway.get(path.format(game_id="g"))
        assert answer
        Draft202012Validator(schema | {"components": document["components"]}).validate(answer)


def test_a_restarted_gateway_has_everything_back_before_it_answers(gateway):
    gateway.stop()
    gateway.writer.send(PROBABILITIES, "g", b"not JSON")
    gateway.send(*whole_game(), evaluation(brier=0.2))
    gateway.start()
    assert [point["p_home"] for point in gateway.get("/api/games/g/curve")] == [
        u.p_home for u in whole_game()
    ]
    assert gateway.get("/api/scores")["rolling"][0]["brier"]["mean"] == 0.2


def test_a_run_is_chosen_by_name_and_what_is_not_there_is_explained(gateway):
    assert (gateway.get("/api/games"), gateway.get("/api/scores")["rolling"]) == ([], [])
    gateway.send(update(1, run="old"), update(2))
    gateway.holds(2)
    assert [game["seq"] for game in gateway.get("/api/games")] == [2]
    assert [game["seq"] for game in gateway.get("/api/games?run=old")] == [1]
    for path, error in {"/api/scores?run=x": "no run 'x'", "/api/nothing": "/docs lists"}.items():
        assert gateway.open(path).status == 404
        assert error in gateway.get(path)["error"]


def test_a_parameter_that_is_unknown_or_malformed_is_named(gateway):
    for path, name in {
        "/api/games?dealy=30": "dealy",
        "/api/events?dealy=30": "dealy",
        "/api/teams?run=live": "run",
        "/api/games?run=a&run=b": "run",
        "/api/events?delay=601": "delay",
        "/api/games/g?delay=-1": "delay",
        "/api/games/g/curve?delay=nan": "delay",
        "/api/scores?delay=soon": "delay",
        "/api/scores?at=2026-01-01T00:00:00": "at",
        "/api/games?date=2026-02-30": "date",
        "/api/games?team=BOS&limit=0": "limit",
        "/api/games?limit=5": "limit",
        "/api/games?team=BOS&run=demo": "run",
        "/api/seasons/2015-16/players?clutch=perhaps": "clutch",
    }.items():
        assert gateway.open(path).status == 400, path
        assert f"parameter '{name}'" in gateway.get(path)["error"]


def test_only_named_sites_may_call_the_api_and_frame_the_graphic(gateway):
    def allowed(path, origin):
        return gateway.open(path, Origin=origin).headers["Access-Control-Allow-Origin"]

    def framers(path):
        return gateway.open(path).headers["Content-Security-Policy"].partition("frame-ancestors ")[2]

    assert (allowed("/api/games", "https://tv.example"), framers("/embed")) == (None, "'self'")
    gateway.restart(gateway_origins="https://TV.example:443/, http://localhost:3000")
    for path in ("/api/games", "/api/events", "/api/games?x=1"):
        assert allowed(path, "https://tv.example") == "https://tv.example"
        assert allowed(path, "https://tv.example.org") is allowed(path, "https://tvxexample") is None
    assert framers("/embed?game=g") == "'self' https://tv.example http://localhost:3000"
    assert framers("/") == "'self'"


def test_a_file_is_revalidated_and_head_is_answered(gateway):
    whole = gateway.open("/page/main.js")
    assert whole.headers["Content-Type"].startswith("text/javascript")
    assert (whole.headers["Cache-Control"], whole.headers["X-Content-Type-Options"]) == (
        "no-cache",
        "nosniff",
    )
    assert gateway.open("/page/main.js", **{"If-None-Match": whole.headers["ETag"]}).status == 304
    for path, status in {"/": 200, "/api/games": 200, "/api/events": 405}.items():
        assert requests.head(gateway.url + path).status_code == status


def test_an_outside_forecast_is_an_event_and_a_line_beside_the_feeds(gateway):
    gateway.send(update(1, provider="espn", feed_p_home=0.4, published_at=ago(seconds=90)))
    gateway.holds(1)
    client = listen(gateway)
    next(client)
    for run in ("unheard-of", "demo", "demo"):
        said = {
            "game_id": "g",
            "run": run,
            "source": "market",
            "p_home": 0.7,
            "made_at": "2026-01-01T00:00:00Z",
        }
        gateway.writer.send(OUTSIDE_FORECASTS, "g", json.dumps(said).encode())
    gateway.writer.flush()
    event = next(client)
    assert (event.name, event.data["source"], event.data["p_home"]) == ("outside", "market", 0.7)
    for query, lines in {"": {"espn": [0.4], "market": [0.7]}, "?delay=60": {"espn": [0.4]}}.items():
        curves = gateway.get(f"/api/games/g/sources{query}")
        assert {each["source"]: [point["p_home"] for point in each["points"]] for each in curves} == lines
    assert [each["run"] for each in gateway.get("/api/runs")] == ["demo"]


def test_only_the_pages_own_files_are_served(gateway):
    assert gateway.open("/page/main.js").status == 200
    for path in ("/page/", "/page/../service.py", "/page/%2e%2e/service.py"):
        assert gateway.open(path).status in (403, 404)


def test_a_port_in_use_is_explained(settings):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = hoopcast(replace(settings, gateway_port=taken.getsockname()[1]), "serve", "gateway")
    assert result.returncode == 1
    assert "set HOOPCAST_GATEWAY_PORT to a free port" in result.stderr


def test_an_id_that_comes_again_long_after_its_final_gets_its_own_report(gateway):
    for old in (update(1), update(2, status="final")):
        gateway.send(structs.replace(old, published_at=ago(days=9)))
        gateway.holds(old.seq)
    gateway.send(update(1, home_team="MIA"))
    gateway.holds(1)
    assert gateway.get("/api/games/g")["game"]["home_team"] == "MIA"
