"""Starts everything that `hoopcast up` runs in order, and stops it in reverse."""

import hashlib
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from signal import SIGTERM

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.game.league import LEAGUES
from hoopcast.servers.home import can_lock, folder_in_home, locked
from hoopcast.servers.kafka import Kafka
from hoopcast.servers.ports import free_port, require_free
from hoopcast.servers.postgres import Postgres
from hoopcast.servers.process import Process
from hoopcast.servers.sharing import relaunch, share_kafka, share_postgres
from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin, create_topics
from hoopcast.streaming.topics import FORECASTS, PLAYS, SNAPSHOTS, group_name
from hoopcast_cli.service_names import SERVICES
from hoopcast_cli.up.notices import Notices
from hoopcast_cli.up.preparing import Playlist, prepare
from hoopcast_cli.up.supervisor import Service, Supervisor
from hoopcast_ingest.replay.plan import Plan

# Upstream first: a stage's input is only complete once the stage before it has caught up.
STAGES = [(service, topic) for topic in (PLAYS, SNAPSHOTS, FORECASTS) for service in topic.consumers]
_JOINING_SECONDS = 15


@dataclass(frozen=True)
class Pipeline:
    settings: Settings
    plan: Plan | None  # None for today's games
    logs: Path
    supervisors: list[Supervisor]
    notices: Notices

    def supervise(self) -> Iterator[str]:
        """Restart what has exited. Tell of that, and of the services' warnings. Rotate long logs."""
        yield from filter(None, (supervisor.check(time.monotonic()) for supervisor in self.supervisors))
        yield from self.notices.take(time.monotonic())
        for supervisor in self.supervisors:
            supervisor.process.rotate_log()

    def is_done(self) -> bool:
        return self.plan is not None and self.plan.is_sent() and has_caught_up(self.settings)


def has_caught_up(settings: Settings) -> bool:
    """Tell whether each stage in turn has committed all of its input."""
    try:
        with admin(settings) as cluster:
            return not any(cluster.lag(service, topic) for service, topic in STAGES)
    except UnavailableError:
        return False


def start_pipeline(settings: Settings, playlist: Playlist | None, cleanup: ExitStack) -> Pipeline:
    """Start the servers that `settings` does not name, and every service. They run until `cleanup` closes."""
    settings = _claim_home(settings, cleanup)
    logs = folder_in_home(settings, f"logs{settings.league.suffix}")
    _stop_together([Process(name, logs) for name in SERVICES])  # They outlive an `up` that is killed.
    _require_ports(settings)
    settings, servers = _share_servers(settings, cleanup)

    # Always the same folder, so that the plan of an `up` that was killed goes with the next one's.
    plan_folder = folder_in_home(settings, "replays") / f"up{settings.league.suffix}"
    cleanup.callback(shutil.rmtree, plan_folder, ignore_errors=True)
    settings = replace(settings, replay=plan_folder if playlist else None, demo=False)
    prepare(settings, playlist, cleanup)  # Kafka is starting meanwhile.
    for server in servers:
        server.wait_until_ready()
    create_topics(settings)

    services = _services(settings, logs)
    ingest, *readers = services
    notices = Notices([service.process.log for service in services])
    cleanup.callback(_stop_together, [service.process for service in services])
    for service in readers:
        service.launch()
    if playlist:
        _wait_for_processors(settings, readers)
    ingest.launch()

    supervisors = [Supervisor(each.process, partial(relaunch, each), time.monotonic()) for each in servers]
    supervisors += [Supervisor(each.process, each.launch, time.monotonic()) for each in services]
    return Pipeline(settings, Plan.open(plan_folder) if playlist else None, logs, supervisors, notices)


def _share_servers(settings: Settings, cleanup: ExitStack) -> tuple[Settings, list[Kafka | Postgres]]:
    """Start the local servers or join them, and return settings that name them."""
    servers: list[Kafka | Postgres] = []
    if not settings.kafka_brokers:
        servers.append(kafka := share_kafka(settings, cleanup))
        settings = replace(settings, local_kafka_port=kafka.port)
    if not settings.postgres_dsn:
        servers.append(postgres := share_postgres(settings, cleanup))
        settings = replace(settings, postgres_dsn=postgres.dsn)
    return settings, servers


def _require_ports(settings: Settings) -> None:
    require_free(settings.gateway_port, "the gateway", "HOOPCAST_GATEWAY_PORT")
    for number, name in enumerate(SERVICES if settings.metrics_port else ()):
        require_free(settings.metrics_port + number, f"{name}'s metrics", "HOOPCAST_METRICS_PORT")


def _wait_for_processors(settings: Settings, readers: list[Service]) -> None:
    """Wait until the processors have joined their groups, or a replay's first minutes come in a rush."""
    groups = list({group_name(service, settings) for service, _ in STAGES})
    deadline = time.monotonic() + _JOINING_SECONDS
    while time.monotonic() < deadline and all(service.process.running for service in readers):
        time.sleep(0.2)
        # A new broker has no coordinator for the groups yet.
        with suppress(HoopcastError), admin(settings) as cluster:
            described = cluster.client.describe_groups(groups).values()
            if all(each["group_state"] == "Stable" for each in described):
                return


def _services(settings: Settings, logs: Path) -> list[Service]:
    instance = "up-" + hashlib.sha256(f"{socket.gethostname()}:{logs}".encode()).hexdigest()[:8]
    first_port = settings.metrics_port
    return [
        Service(name, replace(settings, metrics_port=first_port and first_port + number), logs, instance)
        for number, name in enumerate(SERVICES)
    ]


def _stop_together(processes: list[Process]) -> None:
    for process in processes:
        process.send(SIGTERM)
    for process in processes:
        process.wait_or_kill()


def _claim_home(settings: Settings, cleanup: ExitStack) -> Settings:
    """Lock out any other `up` of this league until `cleanup` closes, and choose a port for the page."""
    others = {league: settings.home / f"up{league.suffix}.lock" for league in LEAGUES.values()}
    own = others.pop(settings.league)
    with locked(folder_in_home(settings, "logs") / "turn.lock"):
        try:
            lock = cleanup.enter_context(locked(own, wait=False))
        except BlockingIOError:
            raise HoopcastError(
                f"another `hoopcast up` is running in {settings.home}, for the {settings.league.title}."
                " Stop it; or give this one its own HOOPCAST_HOME, HOOPCAST_LOCAL_KAFKA_PORT and"
                " HOOPCAST_GATEWAY_PORT."
            ) from None
        lock.truncate(0)
        # Each `up` writes its port in its lock file, since its gateway may not be listening yet.
        held = [path for path in others.values() if path.exists() and not can_lock(path)]
        taken = {int(port) for path in held for port in path.read_text().split()}
        port = next(port for port in count(settings.gateway_port or free_port()) if port not in taken)
        lock.write(str(port))
        lock.flush()
    return replace(settings, gateway_port=port)
