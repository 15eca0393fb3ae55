"""Configuration. Each field is read from the variable `HOOPCAST_<FIELD>`."""

import os
import re
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec
import platformdirs
from msgspec import Meta

from hoopcast.errors import HoopcastError

if TYPE_CHECKING:
    from hoopcast.game.league import League


Port = Annotated[int, Meta(ge=0, le=65535)]
Positive = Annotated[int, Meta(ge=1)]

_ESPN_BASKETBALL = "https://site.api.espn.com/apis/site/v2/sports/basketball"
_BROKER = re.compile(r"([\w.-]+|\[[\w:.%]+\])(:(?P<port>[0-9]{1,5}))?")
_ORIGIN = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
# The tests have variables of their own, and Kubernetes makes some for each Service whose name starts as ours.
_NOT_SETTINGS = re.compile(r"TEST_.*|(.*_)?(SERVICE_(HOST|PORT.*)|PORT_\d+_TCP.*)")


def _league() -> "League":
    # The command line imports this module before it has set NumPy's number of threads.
    from hoopcast.game.league import NBA

    return NBA


def _league_defaults(league: "League") -> dict[str, str]:
    return {
        "espn_url": f"{_ESPN_BASKETBALL}/{league.espn_path}/",
        "nba_url": league.live_data_url,
    }


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=lambda: platformdirs.user_data_path("hoopcast"))
    league: "League" = field(default_factory=_league)  # the one that this deployment serves

    kafka_brokers: str | None = None
    local_kafka_port: Port = 9092
    kafka_security: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: str | None = field(default=None, repr=False)
    kafka_ca_file: Path | None = None

    topic_prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,100}$")] = ""
    topic_partitions: Positive = 6
    topic_replication: Positive | None = None
    topic_retention_days: Positive | None = None

    postgres_dsn: str | None = field(default=None, repr=False)
    prediction_retention_days: Positive | None = None

    instance_id: str | None = None
    listen_host: str = "127.0.0.1"
    metrics_port: Port = 0
    gateway_port: Port = 8080
    gateway_origins: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    model: str | None = None
    replay: Path | None = None
    demo: bool = False
    record: Path | None = None
    feed: Literal["espn", "nba"] = "espn"
    poll_seconds: Annotated[float, Meta(gt=0)] = 2.0
    user_agent: Annotated[str, Meta(pattern=r"^[ -~]+\Z")] | None = None
    espn_url: str = ""
    nba_url: str = ""
    archive_url: str = "https://github.com/sportsdataverse/sportsdataverse-data/releases/download/"

    def __post_init__(self) -> None:
        from hoopcast.game.league import LEAGUES, NBA, choose_league

        object.__setattr__(self, "league", choose_league(self.league))
        # Leagues that shared a prefix would share consumer groups, and each would take the other's games.
        given = self.topic_prefix or NBA.topic_prefix
        stem = min((given.removesuffix(each.suffix) for each in (*LEAGUES.values(), self.league)), key=len)
        object.__setattr__(self, "topic_prefix", stem + self.league.suffix)
        # Another league's default gives way too, as in a copy that was given a new league.
        for name, default in _league_defaults(self.league).items():
            if getattr(self, name) in ("", *(_league_defaults(each)[name] for each in LEAGUES.values())):
                object.__setattr__(self, name, default)

    @classmethod
    def from_environment(cls, league: "League | str | None" = None) -> Self:
        """Read the variables. A `league` that is given takes the place of HOOPCAST_LEAGUE."""
        from hoopcast.game.league import choose_league

        given: dict[str, Any] = {"league": choose_league(league)}
        for each in fields(cls):
            variable = f"HOOPCAST_{each.name.upper()}"
            if each.name in given or not (value := os.environ.get(variable)):
                continue
            try:
                # A secret that was made from a file has the file's last newline.
                given[each.name] = msgspec.convert(
                    value.rstrip("\r\n"), each.type, strict=False, dec_hook=_path
                )
            except msgspec.ValidationError as error:
                raise HoopcastError(f"{variable}: {error}") from None
        return cls(**given)

    @property
    def brokers(self) -> list[str]:
        named = self.kafka_brokers or f"127.0.0.1:{self.local_kafka_port}"
        brokers = named.replace(",", " ").split()
        if not brokers or not all(map(_is_broker, brokers)):
            raise HoopcastError("HOOPCAST_KAFKA_BROKERS: Expected host:port, or several separated by commas")
        return brokers

    @property
    def origins(self) -> list[str]:
        """List the sites that may call the gateway and frame its graphic, as a browser writes them."""
        named = [each.rstrip("/") for each in (self.gateway_origins or "").lower().replace(",", " ").split()]
        for origin in named:
            if not _ORIGIN.fullmatch(origin):
                raise HoopcastError(
                    f"HOOPCAST_GATEWAY_ORIGINS: Expected sites such as https://example.com, not {origin!r}"
                )
        return [_DEFAULT_PORT.sub(r"\1\2", origin) for origin in named]


def unknown_variables() -> list[str]:
    """Give a sentence for each `HOOPCAST_*` variable that nothing reads, with the name it may have meant."""
    known = [each.name.upper() for each in fields(Settings)]
    problems = []
    for variable, value in sorted(os.environ.items()):
        name = variable.upper().removeprefix("HOOPCAST_")
        ours = variable.startswith("HOOPCAST_") and name in known
        if name == variable.upper() or ours or _NOT_SETTINGS.fullmatch(name) or value.startswith("tcp://"):
            continue
        meant = get_close_matches(name, known, n=1)
        advice = (
            f"did you mean HOOPCAST_{meant[0]}?" if meant else "docs/reference/configuration.md lists them"
        )
        problems.append(f"{variable!r} is not a setting, and is ignored: {advice}")
    return problems


def _is_broker(address: str) -> bool:
    found = _BROKER.fullmatch(address)
    return found is not None and int(found["port"] or 0) <= 65535


def _path(_: type, text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise ValueError(f"Cannot find the home folder that {text} starts with") from None
