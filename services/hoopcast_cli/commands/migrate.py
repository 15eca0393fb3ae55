"""`hoopcast migrate` makes the servers ready for this version of hoopcast."""

from hoopcast import database
from hoopcast_cli.output import progress, results


def migrate() -> None:
    """Create or upgrade the tables and topics, and store the shipped models. It is safe to repeat."""
    ready = database.migrate(on_rating=_say_rating)
    results.print(f"The tables are up to date. New games get {', '.join(ready.models)}.")
    if ready.topic_prefix:
        results.print(f"The topics {ready.topic_prefix}.* are up to date.")
    else:
        results.print(
            "No broker is named, so no topics were made: `hoopcast up` makes the local broker's."
            " For brokers of your own, set HOOPCAST_KAFKA_BROKERS."
        )


def _say_rating(games: int) -> None:
    progress.print(f"Rating the stored games again ({games:,}). Many seasons can take a minute.")
