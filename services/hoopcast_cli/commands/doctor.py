"""`hoopcast doctor` tells whether live games can be followed from here."""

import logging
import sys

from rich.table import Table
from rich.text import Text

from hoopcast.doctor import Diagnosis, diagnose
from hoopcast.text import printable
from hoopcast_cli.output import JsonFlag, print_json, results

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor(*, json: JsonFlag = False) -> None:
    """Check the feeds, the archives, Kafka, Postgres, the clock and the ratings' age.

    The exit status is 1 if live games cannot be followed.
    """
    logging.basicConfig(handlers=[logging.NullHandler()])  # The checks say what the clients would log.
    diagnosis = diagnose()
    if json:
        print_json(diagnosis)
    else:
        verdict = f"Live games {'can' if diagnosis.can_follow_games else 'cannot'} be followed."
        results.print(_table(diagnosis), f"\n{verdict}")
    if not diagnosis.can_follow_games:
        sys.exit(1)


def _table(diagnosis: Diagnosis) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False)
    for check in diagnosis.rows:
        told = "\n".join(printable(text) for text in (check.finding, check.advice) if text)
        table.add_row(Text(check.state, _STYLES[check.state]), check.name, Text(told, overflow="fold"))
    return table
