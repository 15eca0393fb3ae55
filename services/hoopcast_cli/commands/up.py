"""`hoopcast up` runs the whole system on this machine."""

import math
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from hoopcast.errors import HoopcastError
from hoopcast.servers.cleanup import sure_cleanup
from hoopcast.settings import Settings
from hoopcast.streaming.topics import PROBABILITIES
from hoopcast.text import printable
from hoopcast_cli.output import print_json, progress, results
from hoopcast_cli.up import plain_lines
from hoopcast_cli.up.board import RunSummary
from hoopcast_cli.up.pipeline import Pipeline, start_pipeline
from hoopcast_cli.up.preparing import Playlist
from hoopcast_cli.up.watch import Watch
from hoopcast_ingest.replay.plan import require_own_topics

INTERRUPTED = 130


def up(
    *,
    demo: bool = False,
    replay: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None,
    games: int | None = None,
    speed: str | None = None,
    model: str | None = None,
    feed: Literal["espn", "nba"] | None = None,
    record: Path | None = None,
    exit_when_done: bool = False,
    json: bool = False,
) -> None:
    """Run Kafka, Postgres and every service: on today's games, a replay or a demo.

    Parameters
    ----------
    demo
        Play a simulated night.
    replay
        Play the recorded games in these files or folders.
    games
        Play only this many games.
    speed
        Seconds of game clock in a second, or `max` for no pauses. A replay's default is 1.
    model
        NAME or NAME:VERSION, in place of the promoted default.
    feed
        Whose feed gives today's games. The default is ESPN's.
    record
        Keep the feed's replies in this folder, for `--replay`.
    exit_when_done
        Stop once every game of a demo or replay has been scored.
    json
        Print the run's scores as one line of JSON, and the scoreboard to standard error.
    """
    settings = Settings.from_environment()
    settings = replace(
        settings, model=model or settings.model, feed=feed or settings.feed, record=record or settings.record
    )
    playlist: Playlist | None = None
    if demo or replay is not None:
        _refuse("is for today's games, not a demo or a replay", feed=feed, record=record)
        require_own_topics(settings)
        playlist = _playlist(demo, replay, games, _speed(speed) if speed else None)
    else:
        _refuse("needs --demo or --replay", games=games, speed=speed, exit_when_done=exit_when_done or None)
    title = "A simulated night" if demo else "Replay" if replay else "Today's games"
    _run(settings, playlist, f"{title} ({settings.league.title})", exit_when_done, json)


def _run(settings: Settings, playlist: Playlist | None, title: str, exit_when_done: bool, json: bool) -> None:
    with suppress(KeyboardInterrupt), sure_cleanup() as cleanup:
        progress.print("Starting hoopcast", style="dim")
        pipeline = start_pipeline(settings, playlist, cleanup)
        console = progress if json else results
        console.print(_addresses(pipeline), soft_wrap=True)
        watch = Watch(pipeline, title, console)
        try:
            watch.until_done()
        except KeyboardInterrupt:
            with suppress(OSError):  # The terminal may be gone.
                _report(watch.board.summary(), json)
            raise
        _report(watch.board.summary(), json)
        if exit_when_done:
            return
        console.print("Every game is over. The page and the topics stay up until Ctrl-C.")
        watch.idle()
    if exit_when_done:
        sys.exit(INTERRUPTED)


def _playlist(demo: bool, replay: list[Path] | None, games: int | None, speed: float | None) -> Playlist:
    if replay is None:
        return Playlist([], games, speed)
    if demo:
        raise HoopcastError("--demo and --replay do not go together: choose one")
    if not replay:
        raise HoopcastError("--replay needs a file or a folder of plays")
    if missing := [str(path) for path in replay if not path.exists()]:
        raise HoopcastError(f"there is no file or folder {', '.join(missing)}")
    return Playlist(replay, games, speed)


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise HoopcastError(f"--{name.replace('_', '-')} {reason}")


def _speed(text: str) -> float:
    with suppress(ValueError):
        if (speed := math.inf if text == "max" else float(text)) > 0:
            return speed
    raise HoopcastError(f"--speed takes a number above 0, or max; not {text!r}")


def _addresses(pipeline: Pipeline) -> str:
    settings = pipeline.settings
    return (
        f"Kafka  {','.join(settings.brokers)}, topic {PROBABILITIES.name(settings)}\n"
        f"Page   http://{settings.listen_host}:{settings.gateway_port}\n"
        f"Logs   {pipeline.logs}"
    )


def _report(summary: RunSummary, json: bool) -> None:
    if json:
        print_json(summary)
    else:
        results.out("", *map(printable, plain_lines.closing(summary)), sep="\n")
