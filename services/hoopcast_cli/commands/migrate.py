"""`hoopcast migrate`: make the servers ready for this version of hoopcast."""

from hoopcast.history.models import promoted, save_shipped
from hoopcast.settings import Settings
from hoopcast.streaming.admin import create_topics
from hoopcast_cli.local.database import database
from hoopcast_cli.local.process import Process
from hoopcast_cli.output import results


def migrate() -> None:
    """Create or upgrade the tables and topics, and store the shipped models. It is safe to repeat."""
    settings = Settings.from_environment()
    with database(settings) as connection:
        save_shipped(connection)
        results.print(f"The tables are up to date. New games get {', '.join(promoted(connection))}.")
    # Whatever else listens on the local broker's port is someone else's.
    if settings.kafka_brokers or Process("kafka", settings.home.expanduser() / "kafka").running:
        create_topics(settings)
        results.print(f"The topics {settings.topic_prefix}.* are up to date.")
    else:
        results.print(
            "No topics were made: `hoopcast up` makes those of the local broker when it starts it."
            " For brokers of your own, set HOOPCAST_KAFKA_BROKERS."
        )
