"""Draws the scoreboard for a terminal."""

from datetime import UTC, datetime
from typing import get_args

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from hoopcast.game.game import LIVE_RUN
from hoopcast.messages.public import Evaluation, RollingScore, Update, Window
from hoopcast.text import printable
from hoopcast_cli.up.board import Board
from hoopcast_cli.up.plain_lines import clock_label, ending, percent, verdict

BAR_WIDTH = 14
_STATUS_LINES = 3
_ORDER = ("live", "scheduled", "final", "postponed")


def render(board: Board, title: str, height: int) -> Group:
    """Draw as many games as fit, those in play first, between the feed's status and the rolling scores."""
    results, status, rolling = board.results, _feed_status(board), _rolling(board.rolling)
    heading = Text.assemble("\n", (title, "bold"))
    if not (total := len(board.planned) or len(board.updates.keys() | results.keys())):
        return Group(heading, *status)
    heading.append(f"  {len(results):,} of {total:,} games over")
    room = max(height - rolling.row_count - 10 - _STATUS_LINES * len(status), 3)
    unsettled = [update for update in board.updates.values() if update.game_id not in results]
    unsettled.sort(key=lambda update: _ORDER.index(update.status))
    games = Table(
        "Clock",
        *(Column(name, justify="right") for name in ("Away", "Home")),
        "Home team's chance",
        Column("Last play", ratio=1),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        expand=True,
    )
    for column in games.columns:
        column.no_wrap = True
    listed: list[Update | Evaluation] = [*unsettled, *reversed(results.values())]
    for game in listed[:room]:
        try:
            cells = _update_cells(game) if isinstance(game, Update) else _result_cells(game)
        except Exception:  # One game's record must not take the others off the screen.
            cells = [Text("?"), *_teams(game), Text(), Text("cannot be shown", "yellow")]
        games.add_row(*cells)
    waiting = Text("Rolling Brier scores appear when the first game ends.", "dim")
    return Group(heading, *status, "", games, "", rolling if board.rolling else waiting)


def _feed_status(board: Board) -> list[Text]:
    if board.run != LIVE_RUN:
        return []
    if not (status := board.feed_status):
        return [Text("Asking the feed for today's games.", "dim")]
    if not status.is_current(datetime.now(UTC)):
        return [Text("Ingest has stopped reporting on the feed: run `hoopcast doctor`.", "yellow")]
    return [Text(printable(status.message), "" if status.state in ("following", "no_games") else "yellow")]


def _update_cells(update: Update) -> list[Text]:
    note = Text("stale feed", "yellow") if update.stale else Text(printable(update.text), "dim")
    return [Text(clock_label(update)), *_teams(update), _bar(update.p_home), note]


def _result_cells(result: Evaluation) -> list[Text]:
    bar = _bar(result.home_score > result.away_score) if result.scores else Text()
    return [Text(ending(result)), *_teams(result), bar, Text(printable(verdict(result)))]


def _teams(game: Update | Evaluation) -> list[Text]:
    sides = (game.away_team, game.away_score), (game.home_team, game.home_score)
    behind = min(game.away_score, game.home_score)
    return [Text(f"{printable(team)} {score:3}", "bold" if score > behind else "") for team, score in sides]


def _bar(p_home: float) -> Text:
    filled = round(p_home * BAR_WIDTH)
    bar = ("━" * filled, "cyan"), ("─" * (BAR_WIDTH - filled), "bright_black")
    return Text.assemble(*bar, f" {percent(p_home):>6}")


def _rolling(scores: list[RollingScore]) -> Table:
    """Tabulate the rolling scores, without any window that holds no more games than the one before it."""
    cells = {(score.model, score.window): score for score in scores}
    models = list(dict.fromkeys(score.model for score in scores))
    sizes: dict[int, Window] = {}
    for window in get_args(Window):
        if models and (score := cells.get((models[0], window))):
            sizes.setdefault(score.games, window)
    headers = [f"{'Season,' if window == 'season' else 'Last'} {size:,}" for size, window in sizes.items()]
    table = Table("Brier score", *headers, box=box.SIMPLE_HEAD, show_edge=False)
    for model in models:
        table.add_row(Text(printable(model)), *(_cell(cells.get((model, w))) for w in sizes.values()))
    return table


def _cell(score: RollingScore | None) -> Text:
    if not score:
        return Text()
    spread = "" if score.brier.high is None else f" ±{score.brier.high - score.brier.mean:.3f}"
    return Text.assemble(f"{score.brier.mean:.4f}", (spread, "dim"))
