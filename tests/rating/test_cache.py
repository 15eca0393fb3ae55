"""Ratings that the history has stored are those that a walk from nothing gives, whatever happened since."""

import datetime as dt
import random
import secrets
from contextlib import contextmanager
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from psycopg.conninfo import make_conninfo

from hoopcast.database import open_history
from hoopcast.forecasts.rankings import league_ratings
from hoopcast.game.league import WNBA
from hoopcast.history import games, stored_lineups, stored_priors, undo
from hoopcast.rating import cache, priors
from hoopcast.rating.cache import code_digest
from hoopcast.rating.players.settings import SETTINGS
from hoopcast.rating.priors import priors_for
from hoopcast.sources.merge import merge
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.injuries import INJURIES
from tests.support.servers import new_database

TEAMS = ["LAS", "MIN", "PHX", "SEA"]
SEASONS = "2016", "2017"
LATE = dt.date(2017, 8, 25)


@pytest.fixture(scope="module")
def template(postgres, wnba_season):
    """Two seasons among four teams, which pass several checkpoints in few games."""
    among = pl.col("home_team").is_in(TEAMS) & pl.col("away_team").is_in(TEAMS)
    with new_database(postgres) as dsn:
        with open_history(dsn, league=WNBA) as history:
            games.store(
                history.connection, merge([wnba_season(each).where(among) for each in SEASONS]), "files"
            )
        yield dsn


@contextmanager
def copy_of(template, postgres):
    with new_database(postgres, like=template) as dsn, open_history(dsn, league=WNBA) as history:
        yield history


@pytest.fixture
def history(template, postgres):
    with copy_of(template, postgres) as history:
        yield history


@pytest.fixture(scope="module")
def fresh(template, postgres):
    """What the unchanged history gives with no cache."""
    with copy_of(template, postgres) as history:
        return answers(replace(history.player_rater(), cache=None))


def answers(rater):
    asked = rater.known.games.filter(pl.col("date") >= LATE - dt.timedelta(days=30))
    ranked = league_ratings(rater, LATE)
    return [
        priors_for(asked, rater.known, "rating", rater),
        ranked.teams,
        pl.DataFrame(ranked.players),
    ]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert_frame_equal(ours, theirs, check_exact=True)


def assert_as_if_fresh(history):
    rater = history.player_rater()
    assert_same(found := answers(rater), answers(replace(rater, cache=None)))
    return found


def entries(history):
    return history.connection.execute("SELECT key, basis FROM rating_cache ORDER BY key").fetchall()


def one_game(history, rng):
    known = history.games(plays="all")
    return known.where(pl.col("game_id") == rng.choice(known.games.filter(pl.col("date") < LATE)["game_id"]))


def remove(history, rng):
    undo.remove(history.connection, one_game(history, rng).games["game_id"].to_list())


def remove_and_undo(history, rng):
    remove(history, rng)
    assert_as_if_fresh(history)
    undo.undo(history.connection)


def add_a_result(history, rng):
    game = one_game(history, rng).games
    other = game.with_columns(game_id=pl.lit(f"extra-{rng.random()}"), away_team=pl.lit("CHI"))
    games.store(
        history.connection, GameTables(other.with_columns(pl.col("date") + pl.duration(days=1)), league=WNBA)
    )


def correct_a_result(history, rng):
    game = one_game(history, rng).games.with_columns(pl.col("home_score") + 40)
    games.store(history.connection, GameTables(game, league=WNBA), "a correction")


def correct_who_played(history, rng):
    """The row in `games` stays as it was."""
    game = one_game(history, rng)
    star = game.plays["player"].drop_nulls().mode().min()
    plays = game.plays.with_columns(pl.col("^.*player$").replace(star, 7))
    players = game.players.with_columns(pl.col("player").replace(star, 7))
    games.store(history.connection, replace(game, plays=plays, players=players), "files")


def test_a_changed_history_gives_the_answers_of_a_fresh_one(history, fresh):
    rng = random.Random(1)
    assert_same(before := answers(history.player_rater()), fresh)
    assert "players" in before[0]["source"]
    for change in rng.sample(
        [remove, remove_and_undo, add_a_result, correct_a_result, correct_who_played], 5
    ):
        change(history, rng)
        history.player_rater().on(LATE - dt.timedelta(days=rng.randrange(420)))  # rates only a part anew
        after = assert_as_if_fresh(history)
        assert all(map(pl.DataFrame.equals, before, after)) == (change is remove_and_undo), change
        before = after


def test_an_injury_report_moves_a_stored_margin(history):
    rater = history.player_rater()
    game = rater.known.games.filter(pl.col("date") < LATE).tail(1)
    day, team = game.select("date", "home_team").row(0)
    star = rater.on(day).table().filter(team=team).sort("minutes")["name"][-1]
    noon = dt.datetime.combine(day, dt.time(12), dt.UTC)
    report = day, team, noon, noon + dt.timedelta(hours=8), True, [{"name": star, "status": "out"}]
    hurt = replace(rater.known, injuries=pl.DataFrame([report], INJURIES, orient="row"))

    def prior(known, table):
        return priors_for(game, known, "rating", replace(rater, known=known, starters=False, cache=table))

    fit, fresh = prior(rater.known, rater.cache), prior(hurt, None)
    assert fresh["expected_margin"].item() < fit["expected_margin"].item()
    for _ in "stored", "read back":
        assert_frame_equal(prior(hurt, rater.cache), fresh, check_exact=True)


def test_margins_with_and_without_starters_are_kept_apart(history):
    rater = history.player_rater()
    asked = rater.known.games.tail(5)
    knowing, blind = (
        priors_for(asked, rater.known, "rating", replace(rater, starters=each)) for each in (True, False)
    )
    assert not knowing.equals(blind)


def test_once_rated_a_history_is_not_walked_again(history, monkeypatch):
    first, read = answers(history.player_rater()), []
    load = stored_lineups.load
    monkeypatch.setattr(stored_lineups, "load", lambda *span: read.append(span[1:]) or load(*span))
    for walk in "rate", "expected_totals":
        monkeypatch.setattr(priors, walk, lambda *_, **__: pytest.fail("the seasons were walked again"))
    assert all(map(pl.DataFrame.equals, first, answers(history.player_rater())))
    [(after, until)] = read
    assert until - after < dt.timedelta(days=30)


def test_another_release_does_not_take_these_answers(history, monkeypatch):
    before = answers(history.player_rater())
    monkeypatch.setitem(SETTINGS, WNBA, replace(SETTINGS[WNBA], game_variance=50.0))
    monkeypatch.setattr(cache, "code_digest", lambda: code_digest() + 1)
    assert not assert_as_if_fresh(history)[0].equals(before[0])


def test_another_releases_entries_are_cleared_away(history):
    history.connection.execute("INSERT INTO rating_cache VALUES (0, 1, ''), (7, 7, 'old')")
    history.player_rater().on(LATE)
    assert (7, 7) not in entries(history)
    assert len(entries(history)) > 3


def test_an_import_leaves_nothing_for_a_backtest_to_rate(history):
    stored_priors.refresh(history.connection)
    rated, rater = entries(history), history.player_rater()
    priors_for(rater.known.games, rater.known, "rating", replace(rater, stored=None))
    league_ratings(rater, LATE)
    assert entries(history) == rated


@pytest.mark.parametrize("name", ["players/settings.py", "teams.json", "players/players.npz"])
def test_a_change_to_any_setting_or_shipped_rating_is_another_release(tmp_path, name):
    folders = [tmp_path / "old", tmp_path / "new"]
    for folder in folders:
        (folder / "players").mkdir(parents=True)
        (folder / name).write_text(folder.name)
    assert code_digest((folders[0],)) != code_digest((folders[1],))
    assert any((folder / name).is_file() for folder in cache._RATING_CODE)


def test_nothing_is_stored_of_lineups_that_changed_during_the_walk(history):
    rater = history.player_rater()
    assert rater.cache.lineups is not None
    correct_who_played(history, random.Random(0))
    rater.on(LATE)
    assert not entries(history)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_reader_who_may_not_write_gets_the_same_answers(history, hidden):
    role, password = f"reader_{secrets.token_hex(4)}", secrets.token_hex(8)
    execute = history.connection.execute
    execute(
        f"""CREATE ROLE {role} LOGIN PASSWORD '{password}'; GRANT USAGE ON SCHEMA {WNBA.schema} TO {role};
        GRANT SELECT ON ALL TABLES IN SCHEMA {WNBA.schema} TO {role}"""
    )
    try:
        if hidden:  # Its rights were granted before the table was made.
            execute(f"REVOKE SELECT ON rating_cache FROM {role}")
        dsn = make_conninfo(history.settings.postgres_dsn, user=role, password=password)
        with open_history(dsn, settings=history.settings) as reading:
            unrated = answers(reading.player_rater())
            assert not entries(history)
            stored = answers(history.player_rater())
            assert entries(history)
            for found in unrated, answers(reading.player_rater()):
                assert all(map(pl.DataFrame.equals, found, stored))
    finally:
        execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_a_connection_that_only_reads_gets_the_same_answers(history, fresh):
    history.connection.execute("SET default_transaction_read_only = on")
    assert_same(answers(history.player_rater()), fresh)
    assert not entries(history)
