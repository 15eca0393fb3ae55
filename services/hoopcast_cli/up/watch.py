"""Runs the main loop of `hoopcast up`."""

import io
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from rich.console import Console
from rich.live import Live
from rich.segment import Segments

from hoopcast.game.game import LIVE_RUN
from hoopcast.messages.feed_status import FeedStatus
from hoopcast.streaming.topics import EVALUATIONS, FEED_STATUS, PROBABILITIES
from hoopcast.text import printable
from hoopcast_cli.output import progress
from hoopcast_cli.up import plain_lines
from hoopcast_cli.up.board import Board, BoardRecord
from hoopcast_cli.up.consumer import BackgroundConsumer, all_evaluations
from hoopcast_cli.up.pipeline import Pipeline
from hoopcast_cli.up.screen import render

FRAME_SECONDS = 0.25
# After a restart, today's games were announced, and some were played, before this process began.
TODAY = timedelta(hours=18)
# The services were launched no more than this long before the watch begins.
JUST_NOW = timedelta(seconds=10)


class Watch:
    """Keeps the pipeline running and shows its games: redrawn on a terminal, and line by line elsewhere.

    A failure to draw is told once, and never stops the pipeline.
    """

    def __init__(self, pipeline: Pipeline, title: str, console: Console) -> None:
        plan = pipeline.plan
        self.board = Board(plan.run, plan.game_ids) if plan else Board(LIVE_RUN, [])
        self._pipeline = pipeline
        self._title = title
        self._live = Live(console=console, auto_refresh=False)
        self._launched_at = datetime.now(UTC) - JUST_NOW
        self._failures: set[type[Exception]] = set()
        # After a character that the file cannot encode, Rich fails at every later write too.
        if isinstance(console.file, io.TextIOWrapper):
            console.file.reconfigure(errors="replace")

    def until_done(self) -> None:
        """Return once a replay has been through every stage. Today's games are never done."""
        logging.basicConfig(handlers=[logging.NullHandler()])  # Kafka clients would write across the screen.
        with closing(self._consumer()) as consumer, self._live:
            # The broker is asked only in a lull: while games move on, the answer is no.
            while self.show(consumer.take()) or not self._pipeline.is_done():
                self._supervise()
            self.show(all_evaluations(self._pipeline.settings))

    def idle(self) -> None:
        while True:
            self._supervise()

    def show(self, records: Iterable[BoardRecord]) -> bool:
        """Take the records in and draw them. Tell whether any was a milestone."""
        console, moved_on, texts = self._live.console, False, []
        for record in records:
            with self._drawing():
                if self._is_of_this_launch(record) and self.board.note(record):
                    moved_on = True
                    if not console.is_interactive:
                        texts.append(printable(plain_lines.milestone(record)))
        with self._drawing():
            if console.is_interactive:
                # It is rendered here, so that a picture that fails is not kept to fail at every later print.
                screen = list(console.render(render(self.board, self._title, console.height)))
                self._live.update(Segments(screen), refresh=True)
            elif texts:
                console.out(*texts, sep="\n")
        return moved_on

    def _consumer(self) -> BackgroundConsumer:
        plan, topics, since = self._pipeline.plan, [PROBABILITIES, EVALUATIONS], self._launched_at
        if not plan:
            topics, since = [*topics, FEED_STATUS], datetime.now(UTC) - TODAY
        elif not plan.pace:  # At full speed a game goes by in one record, so none is ever in play.
            topics = [EVALUATIONS]
        return BackgroundConsumer(self._pipeline.settings, topics, since)

    def _is_of_this_launch(self, record: BoardRecord) -> bool:
        return not isinstance(record, FeedStatus) or record.checked_at >= self._launched_at

    def _supervise(self) -> None:
        for notice in self._pipeline.supervise():
            with self._drawing():
                self._warn(notice)
        time.sleep(FRAME_SECONDS)

    def _warn(self, notice: str) -> None:
        console = self._live.console if self._live.console.is_interactive else progress
        console.print(printable(notice), style="yellow", soft_wrap=True)

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if type(error) not in self._failures:
                self._failures.add(type(error))
                with suppress(Exception):  # The terminal itself may be what has failed.
                    self._warn(f"Something could not be shown, and the services go on: {error!r}")
