import msgspec
import pytest
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play
from hoopcast.messages.format_numbers import FORMAT
from hoopcast.messages.internal import decode_forecast, decode_progress, decode_state
from hoopcast_snapshot_state.advance import advance
from tests.support.pipeline import forecasts_of
from tests.support.plays import game

PLAYS = [Play(str(n), 1, 720.0 - 10 * n, Kind.SHOT, 2, "home", text=f"Basket {n}") for n in range(1, 5)]
# What the first release stored after three of those plays.
FORMAT_1 = (
    b'{"header":{"home_team":"BOS","away_team":"NYK","origin":"replay"},"as_of":3.0,"last_event":[3,"play"'
    b',"live","Basket 3",null],"last_moments":["AQAAAAAA4IVABAAAAP8A/wQABAAEAAEAAAAAAJCFQAYAAAD/AP8EAAYABg'
    b'A="],"closed_seconds":30,"digest":2167911635,"marks":"t+/cgy0fG24NvtUa86WorpuO0m38Ojb/"}'
)


def test_a_state_of_the_first_format_goes_on_with_the_next_play():
    progress = advance(decode_state(FORMAT_1), game(PLAYS)).progress
    assert [(event.seq, event.kind, event.play_number) for event in progress.events] == [(4, "play", 4)]
    assert (progress.snapshots.unpack(NBA).home_score.tolist(), progress.first_second) == ([0, 6, 8], 30)


def test_its_first_correction_tells_the_whole_game_since_its_plays_had_no_numbers():
    state = advance(decode_state(FORMAT_1), game(PLAYS)).state
    first = advance(state, replace(game(PLAYS[:3]), as_of=5))
    second = advance(first.state, replace(game(PLAYS[:2]), as_of=6))
    assert [step.progress.restatements[0].plays_kept for step in (first, second)] == [0, 2]


def test_a_newer_format_is_refused_by_name():
    step, [forecast] = advance(None, game(PLAYS)), forecasts_of([game(PLAYS)])
    for decode, record in (
        (decode_state, step.state),
        (decode_progress, step.progress),
        (decode_forecast, forecast),
    ):
        assert decode(msgspec.json.encode(record)) == record
        with pytest.raises(HoopcastError, match=f"newer hoopcast wrote this .* in format {FORMAT + 1}"):
            decode(msgspec.json.encode(replace(record, format=FORMAT + 1)))


def test_hash_rows_change_only_with_the_format():
    state = advance(None, game(PLAYS[:1])).state
    assert (FORMAT, len(state.hashes.rows)) == (2, 20)
