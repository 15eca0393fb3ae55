"""Lists the commands, runs one, and reports its failure to the user."""

import os
import sys
from argparse import ArgumentParser
from importlib.metadata import version

from cyclopts import App, Parameter

from hoopcast.errors import HoopcastError
from hoopcast.settings import unknown_variables

COMMANDS = {
    "up": "Run Kafka, Postgres and every service: on today's games, a replay or a demo.",
    "doctor": "Check the feeds, servers, clock and ratings, and say what to mend.",
    "serve": "Run one service, configured by HOOPCAST_* variables.",
    "migrate": "Create or upgrade the tables and topics.",
    "history": "Fill and show the history tables.",
    "train": "Fit a model on the history and store it as a version.",
    "models": "Check, import, compare and promote model versions.",
    "backtest": "Score models on held-out seasons.",
    "predict": "Turn files of plays into probabilities, with no server.",
    "games": "Find games in the history by date, team or season.",
    "export": "Write games, plays with probabilities, and scores, as Parquet or CSV.",
    "chart": "Draw one game's win probability.",
    "wpa": "List players by win probability added.",
    "ratings": "List team and player ratings as of a date.",
    "pregame": "Forecast the margin and winner before tip-off.",
    "series": "Forecast a playoff series or a whole bracket.",
    "season": "Play out the season: wins, and chances of the playoffs and the title.",
    "totals": "Forecast a game's total points.",
    "dead-letters": "List the records that could not be handled, send them again, or clear them.",
}


def build_app() -> App:
    """Register every command. Each is imported only when it is run."""
    app = App(
        name="hoopcast",
        help="Live NBA and WNBA win probabilities.",
        help_epilogue="Every command takes `--league nba` or `--league wnba`, in place of HOOPCAST_LEAGUE.",
        version=lambda: version("hoopcast"),
        default_parameter=Parameter(negative=()),
    )
    for name, summary in COMMANDS.items():
        module = name.replace("-", "_")
        app.command(f"hoopcast_cli.commands.{module}:{module}", name=name, help=summary)
    return app


def _without_league(arguments: list[str]) -> list[str]:
    """Move `--league` to the environment, where every command and the processes that it starts read it."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--league", nargs="?", const="")
    given, others = parser.parse_known_args(arguments)
    if given.league is not None:
        from hoopcast.game.league import choose_league  # It loads NumPy, which `--help` does without.

        os.environ["HOOPCAST_LEAGUE"] = choose_league(given.league).name
    return others


def main() -> None:
    # Our matrices are too small to share among threads, and on a busy machine the idle ones spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        arguments = _without_league(sys.argv[1:])
        if arguments[:1] != ["serve"]:  # a service says it in its log
            for problem in unknown_variables():
                print(f"hoopcast: {problem}", file=sys.stderr)
        build_app()(arguments)
    except HoopcastError as error:
        from hoopcast_cli.suggestions import in_this_league  # It loads NumPy too.

        sys.exit(f"hoopcast: {in_this_league(str(error))}")
    except KeyboardInterrupt:  # cyclopts catches it only once the command has been imported
        sys.exit(130)
