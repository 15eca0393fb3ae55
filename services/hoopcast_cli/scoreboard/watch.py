"""The loop that `hoopcast up` sits in."""

import logging
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime, timedelta

from rich.console import Console
from rich.live import Live

from hoopcast.game.record import LIVE_RUN
from hoopcast.streaming.messages import Evaluation, Update
from hoopcast.streaming.topics import EVALUATIONS, PROBABILITIES
from hoopcast_cli.local.pipeline import Pipeline
from hoopcast_cli.output import printable, progress
from hoopcast_cli.scoreboard import lines
from hoopcast_cli.scoreboard.board import Board
from hoopcast_cli.scoreboard.records import Follower, all_evaluations
from hoopcast_cli.scoreboard.screen import picture

FRAME_SECONDS = 0.25
# After a restart, today's games were announced, and some were played, before this process began.
TODAY = timedelta(hours=18)


class Watch:
    """Keeps the pipeline running and shows its games: redrawn on a terminal, and line by line elsewhere."""

    def __init__(self, pipeline: Pipeline, title: str, console: Console) -> None:
        plan = pipeline.plan
        self.board = Board(plan.run, plan.game_ids) if plan else Board(LIVE_RUN, [])
        self._pipeline = pipeline
        self._title = title
        self._live = Live(console=console, auto_refresh=False)

    def until_done(self) -> None:
        """Return once a replay has been through every stage. Today's games are never done."""
        logging.basicConfig(handlers=[logging.NullHandler()])  # Kafka clients would write across the screen.
        with closing(self._follower()) as follower, self._live:
            # The broker is asked only in a lull: while games move on, the answer is no.
            while self._show(follower.take()) or not self._pipeline.is_done():
                self._tend()
            self._show(all_evaluations(self._pipeline.settings))

    def idle(self) -> None:
        while True:
            self._tend()

    def _follower(self) -> Follower:
        plan = self._pipeline.plan
        # At full speed a game goes by in one record, so none is ever in play and its updates are not read.
        topics = [EVALUATIONS] if plan and not plan.pace else [PROBABILITIES, EVALUATIONS]
        since = datetime.now(UTC) - (timedelta(seconds=10) if plan else TODAY)
        return Follower(self._pipeline.settings, topics, since)

    def _tend(self) -> None:
        for news in self._pipeline.supervise():
            console = self._live.console if self._live.console.is_interactive else progress
            console.print(printable(news), style="yellow", soft_wrap=True)
        time.sleep(FRAME_SECONDS)

    def _show(self, records: Iterable[Update | Evaluation]) -> bool:
        """Whether any game passed a milestone."""
        console = self._live.console
        milestones = [record for record in records if self.board.note(record)]
        if console.is_interactive:
            self._live.update(picture(self.board, self._title, console.height), refresh=True)
        elif milestones:
            console.out(*(printable(lines.milestone(record)) for record in milestones), sep="\n")
        return bool(milestones)
