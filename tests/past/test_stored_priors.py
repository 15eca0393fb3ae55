"""A stored game's prior is that of the history as it stands, whether or not anyone has stored it anew."""

import datetime as dt
import random

import polars as pl
import pytest
from msgspec.structs import replace

from hoopcast.analysis.past_games import past_game
from hoopcast.analysis.season_tables import best_games
from hoopcast.database import open_history
from hoopcast.history import checked_days, games, stored_priors, undo
from hoopcast.tables.game_tables import LINES, GameTables
from tests.past.storing import follow, store
from tests.support.history import DAY, NBA_ID, final, log_of, with_players


def store_line(connection, margin, date=DAY):
    line = {"date": date, "home_team": "ORL", "away_team": "TOR", "line_margin": float(margin)}
    games.store(connection, GameTables(lines=pl.DataFrame([line], LINES)), "lines")


def test_the_history_stores_priors_as_it_changes_and_only_those_that_the_change_can_touch(settings):
    with open_history(settings=settings) as history:
        days = [final(str(day), seed=day, date=DAY + dt.timedelta(day)) for day in (1, 2, 3)]
        store(history.connection, *days)
        stored_priors.refresh(history.connection)
        before = past_game("3", history=history).pregame
        undo.remove(history.connection, ["2"])
        assert list(stored_priors.find_stale(history.connection)) == ["3"]
        history.undo()
        assert not stored_priors.find_stale(history.connection)
        history.remove("2")
        assert not stored_priors.find_stale(history.connection)
        assert past_game("3", history=history).pregame != before


def test_a_game_that_a_replay_added_starts_from_its_line_before_any_prior_is_stored(connection):
    store_line(connection, 11)
    follow(connection, replace(final(origin="replay"), run="again"))
    told = past_game(NBA_ID, history=connection)
    assert (told.source, told.pregame.source, told.pregame.expected_margin) == ("computed", "line", 11)
    assert stored_priors.refresh(connection) == 1
    assert past_game(NBA_ID, history=connection) == told


def test_priors_that_are_not_stored_are_worked_out_once_until_their_season_changes(connection, monkeypatch):
    rated, priors_for = [], stored_priors.priors_for
    monkeypatch.setattr(
        stored_priors, "priors_for", lambda asked, *rest: rated.append(len(asked)) or priors_for(asked, *rest)
    )
    follow(connection, replace(final(origin="replay"), run="again"))
    assert past_game(NBA_ID, history=connection) == past_game(NBA_ID, history=connection)
    assert rated == [1]
    earlier = final(origin="replay", date=DAY - dt.timedelta(days=2))
    follow(connection, replace(earlier, run="again", game_id="earlier"))
    past_game(NBA_ID, history=connection)
    past_game("earlier", history=connection)
    assert rated == [1, 2]


def test_an_import_that_is_interrupted_leaves_no_outdated_prior(settings, tmp_path):
    def press_ctrl_c(_):
        raise KeyboardInterrupt

    lines = tmp_path / "lines.csv"
    lines.write_text(f"date,home,away,whos_favored,spread\n{DAY},ORL,TOR,home,11\n")
    with open_history(settings=settings) as history:
        store(history.connection, final())
        stored_priors.refresh(history.connection)
        [before] = best_games("2023-24", history=history).most_exciting
        with pytest.raises(KeyboardInterrupt):
            history.import_files(lines, on_file=press_ctrl_c)
        told = past_game(NBA_ID, history=history)
        assert (told.pregame.source, told.pregame.expected_margin) == ("line", 11)
        [after] = best_games("2023-24", history=history).most_exciting
        assert after.excitement == told.excitement != before.excitement


def test_each_game_that_a_replay_adds_to_an_earlier_season_moves_the_later_priors(connection):
    store(connection, final())
    stored_priors.refresh(connection)
    told = [past_game(NBA_ID, history=connection)]
    for day in (1, 3):
        old = final(f"old {day}", seed=day, origin="replay", date=dt.date(2023, 3, day), season="2022-23")
        follow(connection, replace(old, run="again"))
        told.append(past_game(NBA_ID, history=connection))
    assert len({each.pregame.expected_margin for each in told}) == 3
    stored_priors.refresh(connection)
    assert past_game(NBA_ID, history=connection) == told[-1]


def test_a_line_that_arrives_while_priors_are_rated_is_not_missed(connection, monkeypatch):
    store(connection, final())
    priors_for = stored_priors.priors_for
    with monkeypatch.context() as patch:
        patch.setattr(stored_priors, "priors_for", lambda *a: store_line(connection, 11) or priors_for(*a))
        stored_priors.refresh(connection)
    assert stored_priors.load(connection, [NBA_ID])[NBA_ID].line_margin == 11


def test_a_write_that_outdates_nothing_costs_no_rating(connection, monkeypatch):
    store(connection, final())
    stored_priors.refresh(connection)
    stored = stored_priors.load(connection, [NBA_ID])
    connection.execute("UPDATE games SET neutral = neutral")
    monkeypatch.setattr(stored_priors, "priors_for", None)
    assert stored_priors.load(connection, [NBA_ID]) == stored


def test_any_write_that_outdates_a_prior_puts_it_in_doubt(connection):
    ids, rng = ["1", "2", "3"], random.Random(0)

    def game(day, **more):
        return final(str(day), seed=day, date=DAY + dt.timedelta(day), **more)

    writes = [
        lambda day: store_line(connection, rng.randint(1, 30), DAY + dt.timedelta(day)),
        lambda day: checked_days.mark_checked(connection, DAY + dt.timedelta(day)),
        lambda day: games.store(connection, log_of(game(day)), "a log"),
        lambda day: store(connection, with_players(game(day, as_of=2.0)), source="with players"),
        lambda day: undo.remove(connection, [str(day)]),
        lambda _: undo.undo(connection),
        lambda day: connection.execute("DELETE FROM lines WHERE date >= %s", [DAY + dt.timedelta(day - 2)]),
    ]
    store(connection, *map(game, (1, 2, 3)))
    for write in writes:
        stored_priors.refresh(connection)
        write(rng.randint(1, 2))
        trusted = stored_priors._stored(connection, ids, stored_priors._TRUSTED)
        assert (stale := stored_priors.find_stale(connection))
        assert stale.keys().isdisjoint(trusted)
