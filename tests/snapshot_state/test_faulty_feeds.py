"""No single bad record decides a game."""

import datetime as dt
import random

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Player
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play
from hoopcast.game.prior import Prior
from hoopcast.messages.curve import game_story
from hoopcast.sources.files import read
from hoopcast.tables.convert import games_from_tables
from hoopcast_snapshot_state.advance import advance
from tests.snapshot_state.outcomes import corrections_of, curve_of, in_turn, news_of, same_seconds, seconds_of
from tests.support import edits
from tests.support.pipeline import forecasts_of
from tests.support.plays_topic import progress_of
from tests.support.simulated import simulate_game, so_far

DAY, NEXT_DAY = dt.date(2025, 1, 10), dt.date(2025, 1, 11)


def with_header(game, **changes):
    return replace(game, header=replace(game.header, **changes))


def live_game(seed):
    return with_header(replace(simulate_game(seed), run="live"), origin="live", date=DAY)


GAME = live_game(1)
BASKET = next(n for n, p in enumerate(GAME.plays) if p.period == 3 and p.clock < 500 and p.points > 1)


def with_plays(plays, game=GAME, **changes):
    return replace(so_far(game, 0), plays=plays, **changes)


def test_an_update_names_its_play_player_league_and_stage():
    play = Play("p1", 1, 700, Kind.SHOT, 2, "away", player=7)
    game = with_header(with_plays([play], players=[Player(7, "A. Guard", "away")]), stage="playoffs")
    [u] = news_of([game])
    assert (u.play_number, u.play_id, u.play_kind, u.side, u.player) == (1, "p1", "shot", "away", "A. Guard")
    assert (u.league, u.stage, u.revision) == ("nba", "playoffs", None)


@pytest.mark.parametrize("origin", ["live", "simulated"])
def test_a_final_with_time_left_is_not_scored_and_a_newer_live_record_reopens_it(origin):
    game = GAME if origin == "live" else simulate_game(1)
    cut = next(n for n, play in enumerate(game.plays) if play.period == 4 and play.clock < 300)
    early = replace(so_far(game, cut), status="final")
    records = in_turn(so_far(game, cut - 9), early, so_far(game, cut + 3), game)
    _, final, reopened, last = forecasts_of(records)
    assert final.updates[-1].status == "final"
    assert origin != "live" or (final.length, "no plays for 5 minutes" in final.not_scored) == (None, True)
    assert reopened.was_final
    assert [(u.kind, u.status) for u in reopened.updates] == [("correction", "live")] + [("play", "live")] * 3
    assert 0 < reopened.updates[0].p_home < 1
    assert last.not_scored is None
    assert curve_of(records) == curve_of([game])
    assert same_seconds(records, game)


@pytest.mark.parametrize("made_up_start", [[], [Play("start-4", 4, 720, Kind.PERIOD_START, 0)]])
@pytest.mark.parametrize("clock", [500, 30])
def test_a_clock_that_jumps_for_one_poll_is_never_published(made_up_start, clock):
    cut = next(n for n, play in enumerate(GAME.plays) if play.period == 3 and play.clock < clock)
    wrong = with_plays([*GAME.plays[:cut], *made_up_start, replace(GAME.plays[cut], period=4, clock=5)])
    records = in_turn(so_far(GAME, cut), wrong, wrong, so_far(GAME, cut + 2), GAME)
    assert news_of(records) == news_of([GAME])
    assert same_seconds(records, GAME)


@pytest.mark.parametrize("order", [list, edits.by_the_clock])
def test_a_basket_whose_clock_stays_ahead_counts_from_the_next_play(order):
    plays = [replace(p, period=4, clock=5) if n == BASKET else p for n, p in enumerate(GAME.plays)]
    polls = [with_plays(order(plays[:cut])) for cut in [*range(BASKET, BASKET + 9), len(plays) - 2]]
    records = in_turn(*polls, replace(GAME, plays=order(plays)))
    following = GAME.plays[BASKET + 1]
    clean = [replace(p, clock=following.clock) if n == BASKET else p for n, p in enumerate(GAME.plays)]
    assert corrections_of(records) == []
    assert curve_of(records) == curve_of([replace(GAME, plays=clean)])
    assert same_seconds(records, replace(GAME, plays=clean))


def test_a_published_basket_whose_clock_is_edited_to_run_ahead_keeps_its_points():
    before = so_far(GAME, BASKET + 3)
    records = in_turn(before, *edits.earlier_clock_ahead_and_sorted(before))
    [correction] = corrections_of(records)
    assert (correction.home_score, correction.away_score) == edits.score_of(before.plays)
    assert (correction.period, correction.revision.withdrawn) == (3, [])


@pytest.fixture(scope="module")
def game_with_an_early_timeout(data, tmp_path_factory):
    rows = pl.read_parquet(data / "plays_v2/2024-25.parquet")
    path = tmp_path_factory.mktemp("game") / "plays.parquet"
    rows.filter(pl.col("GAME_ID").cast(int) == 22400750).write_parquet(path)
    return next(games_from_tables(read([path]), "replay"))


@pytest.mark.parametrize("order", [list, edits.by_the_clock])
def test_a_real_timeout_that_is_six_minutes_ahead_waits_for_its_time(game_with_an_early_timeout, order):
    game = game_with_an_early_timeout
    events = sorted(game.plays, key=lambda play: int(play.id))
    jump = next(n for n, play in enumerate(events) if play.id == "361")
    polls = [with_plays(order(events[:cut]), game) for cut in range(jump - 1, jump + 85, 2)]
    records = in_turn(*polls, replace(game, plays=order(events)))
    assert not [u for u in news_of(records[:-1]) if u.kind == "correction" and u.elapsed < 1890]
    assert curve_of(records) == curve_of([game])
    assert (seconds_of(records).lead == seconds_of([game]).lead).all()


@pytest.mark.parametrize("count", [2, 4])
def test_plays_that_agree_on_a_wrong_clock_are_taken_back_with_their_seconds(count):
    ahead = [replace(play, period=4, clock=5) for play in GAME.plays[BASKET : BASKET + count]]
    records = in_turn(with_plays(GAME.plays[:BASKET] + ahead), so_far(GAME, BASKET + 9), GAME)
    assert len(seconds_of(records[:1])) == 2875
    assert curve_of(records) == curve_of([GAME])
    assert same_seconds(records, GAME)


def test_plays_that_stay_on_a_wrong_clock_are_taken_back_once_the_game_goes_on_behind_them():
    ahead = [replace(play, period=4, clock=5) for play in GAME.plays[BASKET : BASKET + 2]]
    polls = [GAME.plays[:BASKET] + GAME.plays[BASKET + 2 : BASKET + more] + ahead for more in range(2, 12)]
    updates = news_of(in_turn(*map(with_plays, polls)))[BASKET + 2 :]
    assert [update.kind for update in updates] == ["correction"] + ["play"] * (len(updates) - 1)
    assert {update.period for update in updates} == {3}
    assert (updates[-1].home_score, updates[-1].away_score) == edits.score_of(polls[-1])


def test_a_true_gap_is_believed_at_the_second_play_and_ordinary_plays_wait_for_nothing():
    plays = GAME.plays[:50] + GAME.plays[90:92]
    records = in_turn(*(with_plays(plays[:cut]) for cut in range(1, 53)))
    published = [sum(event.kind == "play" for event in each.events) for each in progress_of(records)]
    assert published == [1] * 50 + [0, 2]


@pytest.mark.parametrize("plays", [GAME.plays[:BASKET], []])
def test_a_suspended_game_keeps_its_score_and_curve_and_is_resumed_on_another_day(plays):
    stopped = with_plays(plays, status="postponed")
    resumed = with_header(GAME, date=NEXT_DAY)
    records = in_turn(so_far(GAME, BASKET), stopped, stopped, so_far(resumed, BASKET + 2), resumed)
    *_, before, suspended = news_of(records[:3])
    assert (suspended.kind, suspended.status, suspended.text) == ("status", "postponed", "Suspended")
    assert (suspended.home_score, suspended.p_home) == (before.home_score, before.p_home)
    assert corrections_of(records) == []
    assert {update.date for update in news_of(records)} == {DAY}
    assert same_seconds(records, GAME)


def test_an_overturned_basket_is_named_and_leaves_the_curve():
    last = GAME.plays[BASKET]
    three = Play("three", last.period, last.clock, Kind.SHOT, 3, "home", text="A corner three")
    wrong = with_plays([*GAME.plays[: BASKET + 1], three, *GAME.plays[BASKET + 1 : BASKET + 4]])
    records = in_turn(wrong, so_far(GAME, BASKET + 4), GAME)
    [correction] = corrections_of(records)
    assert (correction.text, correction.revision.withdrawn) == ("Overturned: A corner three", ["three"])
    assert (correction.revision.plays_kept, len(correction.revision.plays)) == (BASKET + 1, 3)
    assert curve_of(records) == curve_of([GAME])
    assert game_story(news_of(records)).excitement == game_story(news_of([GAME])).excitement


@pytest.mark.parametrize("shows_scores", [True, False])
def test_a_basket_that_only_the_scoreboard_has_counts_at_once_and_the_score_never_wavers(shows_scores):
    plays = GAME.plays if shows_scores else [replace(p, home_score=None, away_score=None) for p in GAME.plays]
    game, cuts = replace(GAME, plays=plays), range(BASKET + 1, BASKET + 40)
    polls = []
    for cut in cuts:
        home, away = edits.score_of(plays[:cut])
        polls.append(with_plays(plays[:BASKET] + plays[BASKET + 1 : cut], home_score=home, away_score=away))
    records = in_turn(so_far(game, BASKET), *polls, game)
    updates = news_of(records[:-1])[BASKET:]
    assert [(u.home_score, u.away_score) for u in updates] == [edits.score_of(plays[:cut]) for cut in cuts]
    assert [u.kind for u in updates] == ["correction"] + ["play"] * (len(cuts) - 1)
    assert curve_of(records) == curve_of([game])


@pytest.mark.parametrize(("published", "new"), [(0, 0), (0, 2), (2, 0), (2, 2)])
def test_a_published_basket_that_leaves_the_plays_but_not_the_scoreboard_is_not_overturned(published, new):
    plays = [replace(play, home_score=None, away_score=None) for play in GAME.plays]
    cut = BASKET + 1 + published
    home, away = edits.score_of(plays[: cut + new])
    without = with_plays(plays[:BASKET] + plays[BASKET + 1 : cut + new], home_score=home, away_score=away)
    updates = news_of(in_turn(with_plays(plays[:cut]), without))[cut:]
    assert updates[0].text == "A play was removed"
    scores = [edits.score_of(plays[: cut + more]) for more in range(new + 1)]
    assert [(update.home_score, update.away_score) for update in updates] == scores


@pytest.mark.parametrize("behind", [0, BASKET - 20])
def test_a_scoreboard_that_lags_changes_nothing(behind):
    home, away = edits.score_of(GAME.plays[:behind])
    record = so_far(GAME, BASKET)
    assert news_of([replace(record, home_score=home, away_score=away)]) == news_of([record])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (GAME, with_header(so_far(live_game(2), 9), date=NEXT_DAY)),
        (GAME, with_header(GAME, home_team="DEN")),
        (GAME, with_header(with_plays(live_game(2).plays[:9]), date=NEXT_DAY)),
        (so_far(GAME, 90), so_far(live_game(2), 9)),
    ],
)
def test_an_id_that_is_reused_for_another_game_is_refused(first, second):
    with pytest.raises(HoopcastError, match=r"belongs to MIL at SAS on 2025-01-10.*an id of its own"):
        progress_of(in_turn(first, replace(second, game_id=first.game_id)))


@pytest.mark.parametrize("first_seen", [3, 30, 300])
def test_a_game_that_is_abandoned_and_played_again_is_scored_on_the_second_attempt(first_seen):
    again = with_header(GAME, date=NEXT_DAY)
    first_attempt = with_plays(live_game(2).plays[:200])
    called_off = [replace(first_attempt, status="postponed"), with_plays([], again)]
    records = in_turn(first_attempt, *called_off, so_far(again, first_seen), again)
    assert len(corrections_of(records)) == 1
    assert curve_of(records) == curve_of([GAME])
    assert same_seconds(records, GAME)


@pytest.mark.parametrize(
    ("ahead", "taken"),
    [
        ([0, 1e6, 0, 0], [True] * 4),
        ([1e6, 0, 0], [True] * 3),
        ([0, 60, 0, 0], [True] * 4),
        ([9e3, 9e3, 9e3 - 15, 9e3], [True, True, False, True]),
        ([0, 1e6, -25, 0], [True, True, False, True]),
        ([1e6, 60, 60], [True] * 3),
    ],
)
def test_a_time_from_the_future_freezes_nothing_and_an_older_copy_is_still_dropped(ahead, taken):
    state, steps = None, []
    for poll, skew in enumerate(ahead, start=1):
        written_at = 1.7e9 + 10 * poll
        record = replace(so_far(GAME, 10 * poll), as_of=written_at + skew)
        steps.append(advance(state, record, written_at))
        state = steps[-1].state or state
        assert advance(state, record, written_at).ignored_because == "not newer"
    assert [step.progress is not None for step in steps] == taken


def test_lost_state_begins_a_later_epoch_with_every_play_and_second():
    before = advance(None, so_far(GAME, 90), 1.7e9)
    carried_on, begun_again = (advance(state, GAME, 1.7e9 + 60).progress for state in (before.state, None))
    assert before.progress.epoch == carried_on.epoch < begun_again.epoch
    assert (begun_again.events[0].seq, len(begun_again.seconds.unpack(NBA))) == (1, begun_again.length)


def test_the_line_that_comes_with_the_first_play_is_used_though_the_game_was_already_live():
    lined = with_header(GAME, prior=Prior(-9, "line"))
    records = in_turn(so_far(GAME, 0), so_far(lined, 1), so_far(GAME, 2))
    assert [u.pregame.source for u in news_of(records)] == ["rating", "line", "line"]


@pytest.mark.parametrize("further", [-4, 0, 6])
def test_a_switch_of_feed_is_one_correction_and_then_the_second_feeds_curve(further):
    other = edits.from_another_provider(GAME)
    records = in_turn(so_far(GAME, BASKET), so_far(other, BASKET + further), other)
    correction, *plays = news_of(records[:2])[BASKET:]
    assert correction.kind == "correction"
    assert len(plays) <= max(further, 0)
    assert correction.home_score >= edits.score_of(GAME.plays[: BASKET - 4])[0]
    assert len(corrections_of(records)) == 1
    assert curve_of(records) == curve_of([other])
    assert same_seconds(records, other)
    assert progress_of(records)[1].first_second > 1440
    assert progress_of(records)[-1].header.provider == "other"


def test_a_final_that_is_not_admitted_gets_its_updates_and_the_reason():
    plays = [play for play in GAME.plays if not (play.period == 2 and 100 < play.clock < 600)]
    [forecast] = forecasts_of([replace(GAME, plays=plays)])
    assert (len(forecast.updates), forecast.updates[-1].status) == (len(plays) + 1, "final")
    assert (forecast.length, "no plays for" in forecast.not_scored) == (None, True)


@pytest.mark.parametrize(
    "snapshot", [dt.datetime.min.replace(tzinfo=dt.UTC), dt.datetime.max.replace(tzinfo=dt.UTC)]
)
def test_a_start_in_the_first_or_last_year_stops_nothing(snapshot):
    game = with_header(GAME, starts_at=snapshot, prior=Prior(1, "line", as_of=snapshot))
    assert news_of([game])[-1].pregame.starts_at == snapshot


@pytest.mark.parametrize("seed", range(16))
def test_any_mistakes_end_at_the_clean_games_curve_with_no_gap_in_numbers_or_seconds(seed):
    game = live_game(seed) if seed % 2 else simulate_game(seed)
    records = edits.edited_records(game, random.Random(seed), polls=30)
    progress = progress_of(records)
    assert progress == progress_of([record for record in records for _ in range(2)])
    numbers = [event.seq for each in progress for event in each.events if event.kind != "heartbeat"]
    assert numbers == list(range(1, len(numbers) + 1))
    assert curve_of(records) == curve_of([game])
    seconds, clean = seconds_of(records)[: progress[-1].length], seconds_of([game])
    assert np.array_equal(seconds.elapsed, clean.elapsed)


@pytest.mark.parametrize("seed", range(6))
def test_mistakes_that_misreport_no_closed_second_end_at_the_clean_games_seconds(seed):
    mistakes = [
        edits.overturned,
        edits.misspelt,
        edits.final_too_soon,
        edits.suspended,
        edits.suspended_without_plays,
        edits.switched_feed,
        edits.from_the_future,
    ]
    game = live_game(seed)
    assert same_seconds(edits.edited_records(game, random.Random(seed), 40, mistakes), game)
