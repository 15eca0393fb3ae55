import json
import socket
from itertools import islice
from typing import NamedTuple

from hoopcast_gateway.tonight import broadcast, event_log
from hoopcast_gateway.web import server
from tests.gateway.records import evaluation, update
from tests.support.processes import eventually


class Event(NamedTuple):
    name: str
    id: str | None
    data: dict


def every_event(reply):
    fields = {}
    for line in reply:
        if name := line.rstrip(b"\n").decode():
            name, _, fields[name] = name.partition(": ")
        else:
            yield Event(fields["event"], fields.get("id"), json.loads(fields["data"]))
            fields = {}


def listen(gateway, query="", after=None):
    reply = gateway.open(f"/api/events{query}", **{"Last-Event-ID": after} if after else {})
    return (event for event in every_event(reply) if event.name != "pulse")


def seqs(state):
    assert state.name == "state"
    return [game["seq"] for game in state.data["games"]]


def test_a_client_gets_the_state_and_then_each_new_record_once(gateway):
    gateway.send(update(1))
    gateway.holds(1)
    client = listen(gateway)
    assert seqs(next(client)) == [1]
    gateway.send(update(2), update(1), update(2), update(3, text="two\n\nevent: lines"))
    assert [event.data["text"] for event in islice(client, 2)] == ["Play 2", "two\n\nevent: lines"]
    gateway.send(evaluation())
    assert [event.name for event in islice(client, 2)] == ["scores", "evaluation"]


def test_a_client_that_comes_back_gets_just_what_it_missed(gateway):
    gateway.send(update(1))
    gateway.holds(1)
    last_id = next(listen(gateway)).id
    gateway.send(update(2), update(3), update(4))
    gateway.holds(4)
    missed = list(islice(listen(gateway, after=last_id), 3))
    assert [event.data["seq"] for event in missed] == [2, 3, 4]
    assert next(listen(gateway, after=missed[1].id)) == missed[2]


def test_an_id_that_cannot_be_resumed_from_gets_the_state(gateway, monkeypatch):
    monkeypatch.setattr(event_log, "RESUMABLE_RECORDS", 2)
    gateway.send(update(1))
    gateway.holds(1)
    too_old = next(listen(gateway)).id
    gateway.send(update(2), update(3), update(4))
    gateway.holds(4)
    epoch = too_old.partition("-")[0]
    for last_id in (too_old, f"{epoch}-5", f"{epoch}-{'9' * 5000}", f"{epoch}-x", "none", "nonsense"):
        assert seqs(next(listen(gateway, after=last_id))) == [4]

    before_restart = next(listen(gateway)).id
    gateway.stop()
    gateway.start()
    assert seqs(next(listen(gateway, after=before_restart))) == [4]


def test_a_client_moves_on_to_a_new_run_unless_it_named_one(gateway):
    following, staying = listen(gateway), listen(gateway, "?run=demo")
    assert [next(client).data["run"] for client in (following, staying)] == [None, None]
    gateway.send(update(1))
    assert [next(client).data["run"] for client in (following, staying)] == ["demo", "demo"]
    gateway.send(update(7, run="next"), update(2))
    assert seqs(next(following)) == [7]
    assert next(staying).data["seq"] == 2


def test_a_quiet_stream_has_a_pulse(gateway, monkeypatch):
    monkeypatch.setattr(broadcast, "PULSE_SECONDS", 0.1)
    names = [event.name for event in islice(every_event(gateway.open("/api/events")), 3)]
    assert names == ["pulse", "state", "pulse"]


def test_through_a_kafka_outage_a_client_keeps_its_pulse_and_then_gets_what_follows(
    gateway_and_its_own_kafka, monkeypatch
):
    gateway, kafka = gateway_and_its_own_kafka
    gateway.send(update(1))
    gateway.holds(1)
    monkeypatch.setattr(broadcast, "PULSE_SECONDS", 0.1)
    client = every_event(gateway.open("/api/events"))
    assert [event.name for event in islice(client, 2)] == ["pulse", "state"]

    kafka.process.kill()
    assert [event.name for event in islice(client, 3)] == ["pulse"] * 3
    assert [game["seq"] for game in gateway.get("/api/games")] == [1]

    kafka.start()
    gateway.send(update(2), update(3))
    news = (event for event in client if event.name != "pulse")
    assert [(event.name, event.data["seq"]) for event in islice(news, 2)] == [("update", 2), ("update", 3)]


def test_five_hundred_clients_each_get_an_update(gateway):
    gateway.send(update(1))
    gateway.holds(1)
    clients = [listen(gateway) for _ in range(500)]
    assert all(seqs(next(client)) == [1] for client in clients)
    gateway.send(update(2))
    assert [next(client).data["seq"] for client in clients] == [2] * 500


def test_a_client_that_stops_reading_holds_up_nobody_and_is_cut_off(gateway, monkeypatch):
    gateway.send(update(1))
    gateway.holds(1)
    reading = listen(gateway)
    next(reading)
    monkeypatch.setattr(server, "STUCK_CLIENT_SECONDS", 3)
    with socket.socket() as stuck:
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stuck.connect(("127.0.0.1", gateway.settings.gateway_port))
        stuck.sendall(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        for seq in range(2, 14):  # more than the kernel will buffer
            gateway.send(update(seq, model="x" * 900_000))
            assert next(reading).data["seq"] == seq

        def is_cut_off():
            try:
                stuck.send(b"\r\n")
            except ConnectionError:
                return True

        assert eventually(is_cut_off, 30)
