"""Tells every Kafka client where the brokers are and how to log in, and explains a failure to connect."""

import asyncio
import logging
import ssl
from typing import Any

from hoopcast.blocking import run_blocking
from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.settings import Settings

_DIAGNOSIS_SECONDS = 3
_NOT_AUTHORIZED = (29, 30, 31)  # Kafka's error codes: for a topic, a group and the cluster

# In a program that sets up no logging, Python would print the client's warnings raw, beside our own message.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


def client_options(settings: Settings) -> dict[str, Any]:
    """Return the options that kafka-python and aiokafka both understand."""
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
    if getattr(cause, "errno", None) in _NOT_AUTHORIZED:
        return UnavailableError(
            f"this Kafka user lacks an ACL ({cause}): docs/guides/deployment.md lists them"
        )
    if settings.kafka_security != "PLAINTEXT" and (refusal := run_blocking(_refusal(settings))):
        return UnavailableError(refusal)
    return UnavailableError(
        f"cannot reach Kafka at {', '.join(settings.brokers)} over {settings.kafka_security} ({cause}). "
        "Start it with `hoopcast up`, or check the HOOPCAST_KAFKA_* variables."
    )


def missing_topic(name: str) -> UnavailableError:
    return UnavailableError(
        f"the topic {name} does not exist: run `hoopcast migrate`. If it does, this user lacks an ACL for it."
    )


async def _refusal(settings: Settings) -> str | None:
    """Find why the first broker turns us away, if it does. The clients report only a failed bootstrap."""
    from aiokafka import errors
    from aiokafka.conn import create_conn, get_ip_port_afi

    options = client_options(settings)
    broker = options.pop("bootstrap_servers")[0]
    host, port, _ = get_ip_port_afi(broker)
    try:
        (await asyncio.wait_for(create_conn(host, port, **options), _DIAGNOSIS_SECONDS)).close()
    except ssl.SSLCertVerificationError as error:
        return (
            f"the certificate of Kafka at {broker} is not trusted ({error.verify_message}): "
            "check the broker's name, and set HOOPCAST_KAFKA_CA_FILE to the authority that signed it"
        )
    except (errors.SaslAuthenticationFailed, errors.UnsupportedSaslMechanismError):
        return (
            f"Kafka at {broker} refused the login over {settings.kafka_sasl_mechanism}: check "
            "HOOPCAST_KAFKA_USERNAME, HOOPCAST_KAFKA_PASSWORD and HOOPCAST_KAFKA_SASL_MECHANISM"
        )
    except (OSError, errors.KafkaError):
        pass
    return None


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.kafka_ca_file)
    except OSError as error:
        raise HoopcastError(
            f"HOOPCAST_KAFKA_CA_FILE: cannot read {settings.kafka_ca_file}: {error}"
        ) from None
