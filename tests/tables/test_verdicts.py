import datetime as dt
import random

import pytest
from msgspec.structs import replace

from hoopcast.game.admission import Fault, is_made_up, judge_game
from hoopcast.game.league import NBA
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.verdicts import judge_tables
from hoopcast_ingest.simulator.night import simulate_night
from tests.support.plays import basket, folded, game, play

TODAY = dt.date(2024, 3, 1)
[SIMULATED] = simulate_night(1, 1, NBA)
PLAYS, SCORE = SIMULATED.plays, (SIMULATED.home_score, SIMULATED.away_score)
FOUR_PLAYS = [basket(f"{period} 1:00", "away" if period == 1 else "home") for period in (1, 2, 3, 4)]


def final(plays=PLAYS, score=SCORE, **header):
    return game(plays, status="final", score=score, **{"date": TODAY, "origin": "live"} | header)


def judged(record):
    return judge_game(record, folded(*record.plays), TODAY)


def without(period, later_than, earlier_than=0):
    return [p for p in PLAYS if not (p.period == period and earlier_than < p.clock < later_than)]


@pytest.mark.parametrize(
    "record",
    [
        final(),
        final(score=(None, None)),
        final(date=TODAY + dt.timedelta(days=1)),
        final(date=None),
        final(home_team="SEA", date=dt.date(2008, 1, 5)),
        final(away_team="MEL", stage="preseason"),
        final(score=(SCORE[0] + 1, SCORE[1] + 1)),
        final(FOUR_PLAYS, (6, 2), origin="simulated"),
        final(FOUR_PLAYS, (None, None), origin="replay", home_team="Reds", away_team="Blues"),
    ],
)
def test_a_real_game_with_small_faults_and_a_made_up_one_pass_whole(record):
    assert judged(record) == ("whole", None, None)


@pytest.mark.parametrize(
    ("record", "keeps", "reason"),
    [
        (final(date=dt.date(2072, 1, 2)), "nothing", "2072-01-02, is in the future"),
        (final(date=dt.date(2072, 1, 2), origin="simulated"), "nothing", "is in the future"),
        (final(date=dt.date(1, 1, 1)), "nothing", "before the NBA's first game"),
        (final(score=(999, 0)), "nothing", "0-999, is not possible"),
        (final(home_team="SEA"), "nothing", "SEA is not an NBA team on 2024-03-01"),
        (final(home_team="GS", away_team="GSW"), "nothing", "cannot play itself"),
        (final([replace(p, clock=p.clock * 5 / 6) for p in PLAYS]), "nothing", "ten minutes, as in the WNBA"),
        (final(FOUR_PLAYS, (9, 8)), "nothing", "8-9, is not possible"),
        (final(FOUR_PLAYS, (None, None)), "nothing", "no plays for 12 minutes"),
        (final(FOUR_PLAYS, (110, 100)), "result", "no plays for 12 minutes"),
        (final([]), "result", "do not run from the first quarter to the fourth"),
        (final(without(3, 721, -1)), "result", "do not run from the first quarter to the fourth"),
        (final(without(2, 500, 300)), "result", "minutes after Q2 8:"),
        (final(without(PLAYS[-1].period, 100, -1), (None, None)), "nothing", "seconds before the end"),
        (final(score=SCORE[::-1]), "result", "add up to"),
        (final(score=(SCORE[0] + 20, SCORE[1] + 20)), "result", "add up to"),
    ],
)
def test_a_faulty_final_gives_its_result_alone_or_nothing_with_the_reason(record, keeps, reason):
    verdict = judged(record)
    assert verdict.keeps == keeps
    assert reason in verdict.reason


def test_plays_that_fall_short_of_their_own_last_score_name_no_winner():
    horn = play(f"{PLAYS[-1].period} 0:00", "period_end", shown=(SCORE[0] + 30, SCORE[1] + 30))
    plays = [p for p in PLAYS if p is not PLAYS[-1]]
    verdict = judged(final([*plays, horn], (None, None)))
    assert (verdict.keeps, verdict.fault) == ("nothing", Fault.INCONSISTENT)


def test_only_a_simulation_or_a_replay_with_its_own_teams_is_made_up():
    headers = [{"origin": "simulated"}, {"origin": "replay", "home_team": "Reds"}, {"origin": "replay"}]
    headers.append({"origin": "live", "home_team": "Reds"})
    assert [is_made_up(final(**header).header) for header in headers] == [True, True, False, False]


def test_an_archive_is_judged_as_its_games_are_one_by_one():
    rng, records = random.Random(3), []
    for number in range(40):
        start = rng.randrange(len(PLAYS))
        plays = PLAYS[:start] + PLAYS[start + rng.choice([0, 3, 15, 60]) :]
        day = rng.choice([TODAY, TODAY, TODAY, dt.date(2072, 1, 2)])
        records.append(replace(final(plays, (None, None), date=day), game_id=f"g{number}"))
    verdicts = judge_tables(tables_from_games(records), TODAY)
    assert verdicts.drop("game_id").rows() == [judged(record) for record in records]
    assert verdicts["fault"].n_unique() >= 3
