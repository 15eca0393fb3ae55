"""Stored games: finding them, and telling each the same however it came."""

import datetime as dt
from dataclasses import replace as changed

import polars as pl
import pytest
from msgspec.structs import asdict, replace

from hoopcast.analysis.past_games import find_games, list_seasons, past_game
from hoopcast.analysis.season_tables import best_games, season_credit
from hoopcast.errors import HoopcastError, NotFoundError
from hoopcast.game.league import WNBA
from hoopcast.game.occasions import occasion, place_by_id, places_by_counting
from hoopcast.game.prior import Prior, Series
from hoopcast.history import games, stored_priors, undo
from hoopcast.history.predictions import PREGAME_COLUMNS
from hoopcast.messages.curve import game_story
from hoopcast.messages.highlight_records import make_highlights
from hoopcast.tables.game_tables import LINES, GameTables
from tests.past.storing import follow, store
from tests.support.history import DAY, ESPN_ID, NBA_ID, final, log_of, with_players
from tests.support.pipeline import forecasts_of, record_forecast, updates_of
from tests.support.plays_topic import progress_of
from tests.support.simulated import overtime_game, so_far


def ids(found):
    return [game.game_id for game in found.rows]


def test_games_are_found_by_date_team_and_season_in_pages(connection):
    later, long_ago = DAY + dt.timedelta(days=3), dt.date(2005, 1, 5)
    store(
        connection,
        final("a"),
        final("b", seed=2, home_team="BOS", away_team="MIA"),
        replace(overtime_game(), game_id="c", header=final(date=later, away_team="BOS").header),
        final("d", seed=4, home_team="OKC", date=long_ago, season="2004-05"),
    )
    day = find_games(str(DAY), history=connection)
    assert (ids(day), day.previous_date, day.next_date) == (["a", "b"], long_ago, later)
    assert [game.overtimes for game in find_games(team="celtics", history=connection).rows] == [0, 1]
    assert ids(find_games(team=["BOS", "Orlando"], history=connection)) == ["c"]
    assert find_games(DAY, "MIA", history=connection).next_date is None

    first = find_games(season="2023-24", limit=2, history=connection)
    second = find_games(season="2023-24", limit=2, offset=first.next_offset, history=connection)
    assert (ids(first), ids(second), second.total, second.next_offset) == (["a", "b"], ["c"], 3, None)
    assert ids(find_games(season="2023-24", without=["a"], history=connection)) == ["b", "c"]
    seasons = list_seasons(history=connection)
    assert [(each.season, each.games) for each in seasons] == [("2023-24", 3), ("2004-05", 1)]

    [seattle] = find_games(team="Seattle", history=connection).rows
    assert (seattle.home_team, seattle.home_name.code) == ("OKC", "SEA")
    assert (seattle.home_name.name, seattle.occasion) == ("Seattle SuperSonics", "2004-05 regular season")


@pytest.mark.parametrize("asked", [{"date": "soon"}, {"team": "Los Angeles"}, {"season": "16"}, {"limit": 0}])
def test_a_bad_filter_is_refused(connection, asked):
    with pytest.raises(HoopcastError, match=r"not a date|more than one|not a season|limit must"):
        find_games(**asked, history=connection)


def test_a_playoff_game_is_placed_by_its_id_or_by_counting_and_never_by_guessing(connection):
    def playoff(game_id, days, away_team):
        return final(game_id, date=DAY + dt.timedelta(days), stage="playoffs", away_team=away_team)

    def occasions():
        return [game.occasion for game in find_games(history=connection).rows if game.stage == "playoffs"]

    store(connection, playoff("x", 4, "TOR"), playoff("y", 6, "TOR"), playoff("0042300407", 60, "DAL"))
    assert occasions() == ["2024 playoffs", "2024 playoffs", "2024 Finals, game 7"]
    store(connection, final(), source="the regular season")
    assert occasions()[:2] == ["2024 first round, game 1", "2024 first round, game 2"]


def test_a_computed_curve_is_the_one_that_would_have_been_published(connection):
    game = with_players(final())
    store(connection, game)
    told = past_game(NBA_ID, history=connection)
    [prior] = stored_priors.load(connection, [NBA_ID]).values()
    updates = updates_of([replace(game, header=replace(game.header, prior=prior))])
    live = game_story(updates)

    def plays(story):
        return [replace(point, seq=0, received_at=None) for point in story.curve if point.kind == "play"]

    assert (told.source, told.model) == ("computed", updates[0].model)
    assert plays(told) == plays(live)
    assert (told.excitement, told.comeback) == (live.excitement, live.comeback)
    [best] = best_games("2023-24", history=connection).most_exciting
    assert (best.excitement, best.comeback) == (live.excitement, live.comeback)
    assert told.player_of_the_game.name in season_credit(connection, "2023-24")["name"]
    assert season_credit(connection, "2023-24", without=[NBA_ID]).is_empty()


def test_a_game_followed_live_is_told_as_it_was_published_under_each_of_its_ids(connection):
    prior = Prior(-9.0, "line", line_margin=-9.0, line_total=210.0, series=Series(1, 2, 0.4, 0.1))
    game = with_players(final(ESPN_ID, provider="espn", prior=prior, as_of=900))
    game = replace(game, run="live", received_at=dt.datetime(2024, 3, 18, tzinfo=dt.UTC))
    early = so_far(game, 60)
    mistaken = replace(early, as_of=61, plays=early.plays[:50] + early.plays[51:])

    record_forecast(connection, *forecasts_of([early]))
    assert past_game(ESPN_ID, history=connection).latest == updates_of([early])[-1]

    evaluation, updates = follow(connection, early, mistaken, game), updates_of([early, mistaken, game])
    games.store(connection, log_of(replace(game, game_id=NBA_ID, header=final().header)), "a log")
    for game_id in (ESPN_ID, NBA_ID):
        told = past_game(game_id, history=connection)
        assert (told.source, told.run, told.latest) == ("published", "live", updates[-1])
        assert asdict(game_story(updates)).items() <= asdict(told).items()
        assert told.evaluation == replace(evaluation, rolling=[])
    assert {point.received_at for point in told.curve} == {game.received_at}
    assert best_games("2023-24", history=connection).comebacks[0].comeback == told.comeback


def test_a_replay_has_its_own_curve_and_changes_no_other_link(connection):
    store(connection, final())
    before = past_game(NBA_ID, history=connection)
    follow(connection, replace(final(origin="replay", prior=Prior(20.0, "line")), run="again"))
    replayed = past_game(NBA_ID, "again", history=connection)
    assert (replayed.source, replayed.origin, replayed.pregame.expected_margin) == ("published", "replay", 20)
    assert past_game(NBA_ID, history=connection) == before
    for game_id, run in [(NBA_ID, "never"), ("nothing", None), ("nul\0", None)]:
        with pytest.raises(NotFoundError, match="has no game"):
            past_game(game_id, run, history=connection)


def test_pages_and_tables_follow_imports_removals_and_undos(connection):
    def most_exciting():
        return [game.excitement for game in best_games("2023-24", history=connection).most_exciting]

    games.store(connection, log_of(final()), "a log")
    told = past_game(NBA_ID, history=connection)
    assert (told.game.has_plays, told.source, told.curve, most_exciting()) == (False, None, [], [])

    store(connection, final())
    assert [stored_priors.refresh(connection), stored_priors.refresh(connection)] == [1, 0]
    without_a_line = most_exciting()
    line = pl.DataFrame([(DAY, "ORL", "TOR", 15.0, 200.0)], LINES, orient="row")
    games.store(connection, changed(GameTables(), lines=line), "lines")
    assert stored_priors.refresh(connection) == 1
    told = past_game(NBA_ID, history=connection)
    assert (told.pregame.source, told.pregame.expected_margin) == ("line", 15)
    assert most_exciting() == [told.excitement] != without_a_line

    undo.remove(connection, [NBA_ID])
    with pytest.raises(NotFoundError, match="was removed"):
        past_game(NBA_ID, history=connection)
    with pytest.raises(NotFoundError, match="no game of 2023-24"):
        most_exciting()
    undo.undo(connection)
    assert past_game(NBA_ID, history=connection) == told


def test_a_feed_with_codes_of_its_own_still_has_its_published_curve(connection):
    follow(connection, replace(final("mine", home_team="PHO", away_team="BRK"), run="live"))
    told = past_game("mine", history=connection)
    assert (told.source, told.game.home_team, told.game.away_name.nickname) == ("published", "PHX", "Nets")


def test_updates_that_the_first_release_stored_still_give_a_curve(connection):
    follow(connection, replace(final(), run="live"))
    whole = past_game(NBA_ID, history=connection)
    added = ", ".join(f"{name} = NULL" for name in [*PREGAME_COLUMNS, "play_number", "play_id", "play_kind"])
    connection.execute(f"UPDATE run_updates SET {added}; DELETE FROM run_evaluations")
    told = past_game(NBA_ID, history=connection)
    assert (told.source, told.latest, told.evaluation) == ("published", None, None)
    assert (told.excitement, len(told.curve)) == (whole.excitement, len(whole.curve))


def test_a_basket_that_was_taken_back_is_listed(connection):
    game = replace(final(), run="live")
    count = next(number for number, play in enumerate(game.plays, 1) if play.points and play.side == "home")
    for forecast in forecasts_of([so_far(game, count), replace(so_far(game, count - 1), as_of=count + 1)]):
        record_forecast(connection, forecast)
    [correction] = past_game(NBA_ID, history=connection).corrections
    assert (correction.home_points, correction.away_points) == (-game.plays[count - 1].points, 0)


def test_a_published_game_keeps_the_highlights_that_the_stream_told(connection):
    game = replace(overtime_game(), run="demo")
    follow(connection, game)
    [progress] = progress_of([game])
    told, _ = make_highlights(None, progress, updates_of([game]))
    assert {"overtime", "final"} <= {highlight.kind for highlight in told}
    assert past_game(game.game_id, "demo", history=connection).highlights == told


@pytest.mark.parametrize("season", ["2015", "2019", "2023"])
def test_counting_places_the_wnbas_playoff_games_as_their_ids_do_with_byes_or_without(wnba_season, season):
    playoffs = wnba_season(season).games.filter(stage="playoffs").sort("date")
    counted = places_by_counting(WNBA, season, playoffs.select("game_id", "home_team", "away_team").rows())
    assert counted == {game_id: place_by_id(WNBA, game_id) for game_id in playoffs["game_id"]}
    assert occasion(WNBA, season, "playoffs", max(counted.values())).startswith(f"{season} Finals, game")


def test_a_team_that_only_the_stored_games_know_can_be_asked_for(connection):
    store(connection, final(away_team="XYZ", date=dt.date(2026, 11, 1), season="2026-27"))
    [game] = find_games(team="xyz", history=connection).rows
    assert game.away_name.name == "XYZ"
