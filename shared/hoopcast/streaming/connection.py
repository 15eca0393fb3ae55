"""How every Kafka client finds the brokers and proves who it is."""

import ssl
from typing import Any

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.settings import Settings


def client_options(settings: Settings) -> dict[str, Any]:
    """Options that kafka-python and aiokafka both understand."""
    options: dict[str, Any] = {
        "bootstrap_servers": settings.brokers,
        "client_id": "hoopcast",
        "security_protocol": settings.kafka_security,
    }
    if "SSL" in settings.kafka_security:
        options["ssl_context"] = _tls_context(settings)
    if "SASL" in settings.kafka_security:
        if not (settings.kafka_username and settings.kafka_password):
            raise HoopcastError("SASL needs HOOPCAST_KAFKA_USERNAME and HOOPCAST_KAFKA_PASSWORD")
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password
    return options


def unreachable(settings: Settings, cause: BaseException) -> UnavailableError:
    return UnavailableError(
        f"cannot reach Kafka at {', '.join(settings.brokers)} over {settings.kafka_security} ({cause}). "
        "Start it with `hoopcast up`, or check the HOOPCAST_KAFKA_* variables."
    )


def missing_topic(name: str) -> UnavailableError:
    return UnavailableError(f"the topic {name} does not exist: run `hoopcast migrate`")


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.kafka_ca_file)
    except OSError as error:
        raise HoopcastError(
            f"HOOPCAST_KAFKA_CA_FILE: cannot read {settings.kafka_ca_file}: {error}"
        ) from None
