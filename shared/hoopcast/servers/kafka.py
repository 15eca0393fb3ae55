"""Runs a one-node Apache Kafka on the loopback address."""

import base64
import secrets
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from hoopcast.errors import HoopcastError
from hoopcast.servers import runtimes
from hoopcast.servers.ports import LOOPBACK, free_port, is_listening, require_free
from hoopcast.servers.process import Process

# The broker shares a few cores with the services: no optimising compiler, and no collector threads.
JAVA_OPTIONS = (
    "-Xms256m",
    "-Xmx512m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ssXXX",
)

ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "CLIENTS",
    "listener.security.protocol.map": "CLIENTS:PLAINTEXT,CONTROLLER:PLAINTEXT",
    "log.dirs": "data",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    # By default a service's position is forgotten after a week, and with it which records it never read.
    "offsets.retention.minutes": str(10 * 365 * 24 * 60),
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "group.initial.rebalance.delay.ms": "0",
    "log.cleaner.dedupe.buffer.size": str(16 * 2**20),
    # After a kill, the broker waits this long for its own last session to end.
    "broker.session.timeout.ms": "3000",
    "broker.heartbeat.interval.ms": "500",
}


class Kafka:
    """Runs a broker in `folder`. `config` overrides its settings; the clients' listener is CLIENTS.

    Classes that `config` names may be put in the folder's `plugins`.
    """

    def __init__(
        self, folder: Path, port: int, config: Mapping[str, str] = {}, format_options: Sequence[str] = ()
    ) -> None:
        self.folder = folder
        self.port = port
        self.address = f"{LOOPBACK}:{port}"
        self.process = Process("kafka", folder)
        self._config = config
        self._format_options = format_options

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def launch(self) -> None:
        """Start the broker without waiting until it is ready."""
        self.stop()  # One may have outlived a command that was killed.
        require_free(self.port, "Kafka", "HOOPCAST_LOCAL_KAFKA_PORT")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write_properties()
        if not (self.folder / "data" / "meta.properties").exists():
            self._format()
        self.process.start(_java("kafka.Kafka", "server.properties"), cwd=self.folder)

    def wait_until_ready(self) -> None:
        self.process.wait_until(lambda: is_listening(self.port))

    def stop(self) -> None:
        self.process.stop()

    def _write_properties(self) -> None:
        controller = f"{LOOPBACK}:{free_port()}"
        properties = {
            **ONE_NODE,
            "listeners": f"CLIENTS://{self.address},CONTROLLER://{controller}",
            "advertised.listeners": f"CLIENTS://{self.address}",
            "controller.quorum.voters": f"1@{controller}",
            **self._config,
        }
        lines = (f"{name}={value}\n" for name, value in properties.items())
        (self.folder / "server.properties").write_text("".join(lines))

    def _format(self) -> None:
        cluster = base64.urlsafe_b64encode(secrets.token_bytes(16)).decode().rstrip("=")
        arguments = ["format", f"--cluster-id={cluster}", "--config=server.properties", *self._format_options]
        done = subprocess.run(
            _java("kafka.tools.StorageTool", *arguments), cwd=self.folder, capture_output=True, text=True
        )
        if done.returncode:
            raise HoopcastError(f"Kafka could not set up {self.folder}:\n{done.stdout}{done.stderr}")


def _java(*arguments: str) -> list[str | Path]:
    return [runtimes.java(), *JAVA_OPTIONS, "-cp", f"{runtimes.kafka_jars()}/*:plugins", *arguments]
