"""Records that expire unread are reported, and the service goes on after them."""

from hoopcast.streaming.admin import admin
from hoopcast.streaming.topics import PLAYS, group_name
from tests.support.forking import forked
from tests.support.pipeline import send
from tests.support.processes import eventually, get, log_of
from tests.support.simulated import simulate_game, so_far

GAME, SERVICE = simulate_game(1), "snapshot-state"


def expire_all(cluster):
    """Retention does just this: it moves each partition's start."""
    cluster.client.delete_records({part: each.end for part, each in cluster.offsets(SERVICE, PLAYS).items()})


def losses(service):
    return [
        line.get("records", line.get("at_most")) for line in log_of(service) if "expired" in line["event"]
    ]


def test_only_unread_records_are_reported_and_only_once(kafka, settings):
    with forked(settings, SERVICE) as services, admin(settings) as cluster:
        service = services[SERVICE]

        def restart(while_away):
            service.process.stop()
            eventually(lambda: is_empty(cluster))
            while_away()
            service.process.log.write_text("")
            service.launch()
            eventually(lambda: get(service, "/health/ready")[0] == 200)

        def lose_three():
            send(settings, [so_far(GAME, plays) for plays in (30, 40, 50)])
            expire_all(cluster)

        send(settings, [so_far(GAME, plays) for plays in (10, 20)])
        eventually(lambda: get(service, "/health/ready")[0] == 200 and not cluster.lag(SERVICE, PLAYS))
        restart(lose_three)
        assert losses(service) == [3]
        assert 'hoopcast_records_lost_total{topic="plays"} 3.0' in get(service, "/metrics")[1]

        restart(lambda: send(settings, [so_far(GAME, 60)]))
        eventually(lambda: not cluster.lag(SERVICE, PLAYS))
        assert losses(service) == []


def test_a_service_goes_on_committing_after_a_gap_in_what_it_reads(kafka, settings):
    with forked(settings, SERVICE) as services, admin(settings) as cluster:
        service = services[SERVICE]
        send(settings, [so_far(GAME, 10)])
        eventually(lambda: get(service, "/health/ready")[0] == 200 and not cluster.lag(SERVICE, PLAYS))
        # A killed copy is still a member of its group, so nothing moves its position past the gap.
        service.process.kill()
        send(settings, [so_far(GAME, plays) for plays in (20, 30, 40)])
        expire_all(cluster)
        send(settings, [so_far(GAME, 50)])
        service.launch()
        eventually(lambda: not cluster.lag(SERVICE, PLAYS))
        assert losses(service) == [3]


def test_a_service_with_no_known_position_reports_what_it_may_have_missed(kafka, settings):
    send(settings, [so_far(GAME, plays) for plays in (10, 20)])
    with admin(settings) as cluster:
        expire_all(cluster)
        send(settings, [so_far(GAME, 30)])
        with forked(settings, SERVICE) as services:
            eventually(lambda: not cluster.lag(SERVICE, PLAYS))
            assert [line["at_most"] for line in log_of(services[SERVICE]) if "at_most" in line] == [2]


def is_empty(cluster):
    group = group_name(SERVICE, cluster.settings)
    return not cluster.client.describe_groups([group])[group]["members"]
