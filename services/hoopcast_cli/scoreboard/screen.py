"""The scoreboard as a picture that a terminal redraws."""

from typing import get_args

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from hoopcast.streaming.messages import Evaluation, RollingScore, Update, Window
from hoopcast_cli.output import printable
from hoopcast_cli.scoreboard.board import Board
from hoopcast_cli.scoreboard.lines import moment, percent, verdict

BAR_WIDTH = 14
_ORDER = ("live", "scheduled", "final", "postponed")


def picture(board: Board, title: str, height: int) -> Group:
    """As many games as fit, those in play first, above the rolling scores."""
    rolling = _rolling(board.rolling)
    room = max(height - rolling.row_count - 10, 3)
    unsettled = [update for update in board.updates.values() if update.game_id not in board.evaluations]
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
    for update in unsettled[:room]:
        note = Text("stale feed", "yellow") if update.stale else Text(printable(update.text), "dim")
        games.add_row(moment(update), *_teams(update), _bar(update.p_home), note)
    for evaluation in list(board.evaluations.values())[::-1][: room - games.row_count]:
        home_won = evaluation.home_score > evaluation.away_score
        games.add_row("Final", *_teams(evaluation), _bar(home_won), Text(printable(verdict(evaluation))))
    total = len(board.planned) or len(board.updates.keys() | board.evaluations.keys())
    heading = Text.assemble("\n", (title, "bold"), f"  {len(board.evaluations):,} of {total:,} games over\n")
    waiting = Text("Rolling Brier scores appear when the first game ends.", "dim")
    return Group(heading, games, "", rolling if board.rolling else waiting)


def _teams(game: Update | Evaluation) -> list[Text]:
    sides = (game.away_team, game.away_score), (game.home_team, game.home_score)
    behind = min(game.away_score, game.home_score)
    return [Text(f"{printable(team)} {score:3}", "bold" if score > behind else "") for team, score in sides]


def _bar(p_home: float) -> Text:
    filled = round(p_home * BAR_WIDTH)
    bar = ("━" * filled, "cyan"), ("─" * (BAR_WIDTH - filled), "bright_black")
    return Text.assemble(*bar, f" {percent(p_home):>6}")


def _rolling(scores: list[RollingScore]) -> Table:
    """A window is left out while it holds no more games than the one before it."""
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
