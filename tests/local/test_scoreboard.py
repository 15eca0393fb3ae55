import io
import json

import pytest
from msgspec.structs import replace
from rich.console import Console

from hoopcast_cli.local.notices import QUIET_SECONDS, Notices
from hoopcast_cli.scoreboard import lines
from hoopcast_cli.scoreboard.board import Board
from hoopcast_cli.scoreboard.screen import picture
from hoopcast_evaluator.settle import record_forecast
from tests.support.pipeline import forecasts_of, updates_of
from tests.support.simulated import simulate_game, so_far

GAME = simulate_game(3)


@pytest.fixture
def evaluation(connection):
    return record_forecast(connection, forecasts_of([GAME])[0])


@pytest.fixture(scope="module")
def update():
    return updates_of([so_far(GAME, 150)])[-1]


def board_of(*records, planned=()):
    board = Board(GAME.run, list(planned))
    for record in records:
        board.note(record)
    return board


def drawn(board, height=24):
    console = Console(file=io.StringIO(), width=80, height=height)
    console.print(picture(board, "Tonight", height))
    return console.file.getvalue()


def test_a_game_counts_once_by_its_newest_result_and_only_in_its_own_run(evaluation):
    changed = replace(evaluation, seq=evaluation.seq + 1, scores=[replace(evaluation.scores[0], brier=0.9)])
    elsewhere = replace(evaluation, run="another", game_id="other")

    summary = board_of(evaluation, changed, evaluation, elsewhere).summary()

    assert (summary.games, summary.brier) == (1, 0.9)


def test_the_summary_lists_each_game_left_unscored_with_the_reason(evaluation):
    gapped = replace(evaluation, game_id="gapped", scores=[], not_scored="seconds are missing")

    summary = board_of(evaluation, gapped, planned=[GAME.game_id, "gapped", "unfinished"]).summary()

    assert summary.games == 1
    assert [(game.game_id, game.reason) for game in summary.unscored] == [
        ("gapped", "seconds are missing"),
        ("unfinished", "no final has reached the evaluator"),
    ]
    assert "  gapped: seconds are missing" in lines.closing(summary)


def test_a_finals_line_gives_the_default_models_rolling_score(evaluation):
    for default in evaluation.scores:
        line = lines.milestone(replace(evaluation, scores=[default]))
        assert line.endswith(f"Brier {default.brier:.4f}; over the last 1, {default.brier:.4f}")


def test_only_a_final_is_shown_as_certain():
    assert [lines.percent(p) for p in (0, 0.0001, 0.9999, 1)] == ["0.0%", "0.1%", "99.9%", "100.0%"]


def test_however_many_games_there_are_the_rolling_scores_stay_on_the_screen(update, evaluation):
    games = [replace(update, game_id=str(number)) for number in range(100)]

    screen = drawn(board_of(*games, evaluation), height=24)

    assert len(screen.splitlines()) <= 24
    assert f"{evaluation.scores[0].brier:.4f}" in screen


def test_a_feeds_text_cannot_steer_the_terminal(update):
    screen = drawn(board_of(replace(update, text="[red]\x1b[2J\x9b\nDunk")))
    assert "[red] [2J  Dunk" in screen


def test_our_own_warnings_are_passed_on_without_repeats_or_old_news(tmp_path):
    def line(event, level="warning", logger="hoopcast.history"):
        return json.dumps({"service": "evaluator", "event": event, "level": level, "logger": logger}) + "\n"

    log = tmp_path / "evaluator.log"
    log.write_text(line("last time"))
    notices = Notices([log])

    def after(text, now):
        with log.open("a") as file:
            file.write(text)
        return list(notices.take(now))

    assert after(line("routine", "info") + line("chatter", logger="aiokafka") + "not JSON\n", 0) == []
    assert after(line("no Postgres")[:20], 0) == []
    assert after(line("no Postgres")[20:], 0) == ["evaluator: no Postgres"]
    assert after(line("no Postgres"), 1) == []
    assert after(line("no Postgres"), QUIET_SECONDS) == ["evaluator: no Postgres"]
