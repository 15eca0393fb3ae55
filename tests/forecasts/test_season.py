import datetime as dt
import gzip
import json
import time
from dataclasses import replace
from itertools import permutations

import msgspec
import numpy as np
import polars as pl
import pytest

import hoopcast
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.bracket import seeds_on
from hoopcast.forecasts.season.odds import forecast_season
from hoopcast.forecasts.season.outlook import playoff_stakes, simulations_on, team_odds
from hoopcast.forecasts.season.remaining import remaining_games
from hoopcast.forecasts.series import SeriesScore, forecast_bracket, forecast_series
from hoopcast.game.game import Game, Header
from hoopcast.game.league import NBA
from hoopcast.history import games, schedules
from hoopcast.publishing.publisher import Publisher
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import begun_series
from hoopcast.rating.playoffs.standings import Records, home_court_first, standings
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.sources.files import read_each
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.schedule import SCHEDULE
from tests.forecasts.test_no_looking_ahead import changed_from
from tests.support.feed_server import Reply, feed_server
from tests.support.injuries import DAY, SHAI, report
from tests.support.pipeline import updates_of
from tests.support.plays_topic import published
from tests.support.schedule import game, schedule
from tests.support.simulated import simulate_game

TEAMS = sorted(NBA.teams.codes)
MIDSEASON = dt.date(2024, 1, 15)


def simulation_on(day, known):
    return next(simulations_on([day], PlayerRater(known), SCHEDULE.to_frame()))


@pytest.fixture(scope="module")
def midseason(two_seasons):
    return simulation_on(MIDSEASON, two_seasons)


@pytest.fixture(scope="module")
def before_it_began(data):
    return data.parent / "recent/schedules/2023-24_before_it_began.json.gz"


@pytest.fixture(scope="module")
def old_schedule(before_it_began):
    (reading,) = read_each(before_it_began)
    return reading.tables.schedule


def round_robin(day):
    """Every team at home to every other on `day` or a later one, with Boston against New York first."""
    pairs = sorted(permutations(TEAMS, 2), key=lambda pair: pair != ("BOS", "NYK"))
    season = NBA.calendar.season_of(day)
    rows = [(season, day + dt.timedelta((place + 7) // 8), *pair, False) for place, pair in enumerate(pairs)]
    return pl.DataFrame(rows, SCHEDULE, orient="row")


def test_the_tie_breaks_give_every_real_series_its_home_court(logs):
    for (season,), series in begun_series(logs.games, NBA).group_by("season"):
        records = standings(logs.games, season, NBA)
        for home, away in series.select("home_team", "away_team").iter_rows():
            assert home_court_first((away, home), records) == (home, away), season


def test_many_seasons_at_once_are_ranked_as_each_is_alone():
    listed = round_robin(dt.date(2030, 11, 1))
    margins = np.random.default_rng(0).normal(size=(listed.height, 12))
    none = Records.from_results(schedule(), NBA.seeding("2030-31"), TEAMS)
    together = none.after(listed, margins)
    for season in range(margins.shape[1]):
        alone = none.after(listed, margins[:, [season]])
        assert together.rank[:, season].tolist() == alone.rank[:, 0].tolist()
        for rows in together.conferences.values():
            assert sorted(alone.rank[rows, 0]) == [*range(15)]
            assert (np.diff(alone.wins[rows[alone.rank[rows, 0].argsort()], 0]) <= 0).all()


def test_the_chances_add_up_and_a_seed_repeats_them(midseason):
    rows = team_odds(midseason, 3000, 7)
    assert rows == team_odds(midseason, 3000, 7) != team_odds(midseason, 3000, 8)
    totals = np.sum(
        [(r.p_play_in, r.p_playoffs, *r.p_rounds.values(), r.p_title, *r.p_seeds) for r in rows], 0
    )
    assert totals == pytest.approx([8, 16, 8, 4, 2, 1, *[2] * 8], abs=1e-4)
    assert sum(row.wins for row in rows) == pytest.approx(1230, abs=0.1)
    assert all(row.won <= row.wins_low < row.wins < row.wins_high <= 82 - row.lost for row in rows)
    assert (rows[0].team, rows[0].won, rows[0].lost) == ("BOS", 30, 9)


def test_the_odds_know_no_later_result(two_seasons, midseason):
    def odds(changed):
        return team_odds(simulation_on(MIDSEASON, changed_from(changed, two_seasons)), 200, 0)

    assert odds(MIDSEASON) == team_odds(midseason, 200, 0) != odds(MIDSEASON - dt.timedelta(1))


def test_a_weakened_team_wins_less(midseason):
    change = pl.when(home_team="BOS").then(-5.0).when(away_team="BOS").then(5.0).otherwise(0)
    weakened = replace(midseason, remaining=midseason.remaining.with_columns(margin_change=change))
    whole, short = ({row.team: row.wins for row in team_odds(each, 500, 0)} for each in (midseason, weakened))
    assert 4 < whole["BOS"] - short["BOS"] < 8


def test_an_injury_report_lowers_a_teams_odds_and_is_named():
    listed = round_robin(DAY)
    reports = report("OKC", {SHAI: "out"}, DAY, returns=DAY + dt.timedelta(60))
    fit, hurt = (
        forecast_season(DAY, PlayerRater(known), listed, 300)
        for known in (GameTables(), GameTables(injuries=reports))
    )
    before, after = (next(row.wins for row in each.rows if row.team == "OKC") for each in (fit, hurt))
    assert after < before - 1
    assert (fit.absences, [each.name for each in hurt.absences]) == ([], [SHAI])


def test_play_in_games_that_were_played_stand(two_seasons):
    play_in = schedule(game("2023-04-11", "MIA", "ATL", won_by=-11, stage="play_in"))
    known = replace(two_seasons, games=pl.concat([two_seasons.games, play_in]))
    rows = {row.team: row for row in team_odds(simulation_on(dt.date(2023, 4, 12), known), 500, 0)}
    assert (rows["ATL"].p_seeds[6], rows["MIL"].p_seeds[0], rows["IND"].p_playoffs) == (1, 1, 0)
    assert 0.4 < rows["MIA"].p_seeds[7] == rows["MIA"].p_playoffs < 0.8


@pytest.mark.parametrize("day", ["2023-10-01", "2023-12-01", "2024-01-15", "2024-04-10"])
def test_an_old_schedule_without_the_cups_games_leaves_each_team_82(two_seasons, old_schedule, day):
    day = dt.date.fromisoformat(day)
    known = two_seasons.where(pl.col("date") < day)
    left = remaining_games(day, known, old_schedule)
    both = pl.concat([left, known.games.filter(season="2023-24")], how="diagonal")
    assert pl.concat([both["home_team"], both["away_team"]]).unique_counts().to_list() == [82] * 30
    assert left["date"].min() >= day


def test_espns_schedule_is_kept_without_what_is_called_off_or_has_no_teams(data, tmp_path):
    rows = pl.read_csv(data.parent / "samples/files/sportsdataverse_schedule.csv.gz", infer_schema=False)
    (finished,) = read_each(data.parent / "samples/files/sportsdataverse_schedule.csv.gz")
    cut = str(finished.tables.schedule["date"].median().date())
    later = (pl.col("game_date") > cut) & (pl.col("status_type_name") == "STATUS_FINAL")
    to_come = {"status_type_name": "STATUS_SCHEDULED", "status_type_completed": "false", "home_score": "0"}
    rows = rows.with_columns(pl.when(later).then(pl.lit(v)).otherwise(k).alias(k) for k, v in to_come.items())
    unnamed = rows.filter(pl.col("game_date") > cut, season_type="2").head(1)
    unnamed = unnamed.with_columns(game_id=pl.lit("401999999"), home_abbreviation=pl.lit("TBD"))
    pl.concat([rows, unnamed]).write_csv(tmp_path / "schedule.csv")
    (reading,) = read_each(tmp_path / "schedule.csv")
    assert reading.tables.schedule.sort(pl.all()).equals(finished.tables.schedule.sort(pl.all()))
    assert reading.tables.schedule.height == 1230
    assert str(reading.tables.games["date"].max()) <= cut


def test_a_schedule_is_imported_and_undone_or_else_fetched_once(
    run, database, settings, two_seasons, before_it_began, monkeypatch
):
    games.store(database, GameTables(two_seasons.games.filter(pl.col("date") < dt.date(2023, 11, 8))))
    asked = ("season", "--date", "2023-11-08", "--simulations", "300")
    with hoopcast.open_history() as history:
        history.import_files(before_it_began)
        forecast = hoopcast.season(dt.date(2023, 11, 8), simulations=300, history=history)
        assert json.loads(run(*asked, "--json")) == json.loads(msgspec.json.encode(forecast))
        assert forecast.games_left + sum(row.won for row in forecast.rows) == 1230
        days = {point.date for point in hoopcast.season_trend("2023-24", history=history).rows}
        assert [day.day for day in sorted(days)] == [24, 31, 7]
        history.undo()
    with pytest.raises(SystemExit, match=r"no schedule of 2023-24, and none could be fetched \(NBA.com"):
        run(*asked)
    with feed_server() as server:
        monkeypatch.setenv("HOOPCAST_NBA_URL", server.as_feeds_of(settings).nba_url)
        server.serve(
            "/staticData/scheduleLeagueV2.json", Reply(gzip.decompress(before_it_began.read_bytes()))
        )
        assert f"{forecast.rows[0].wins_low}-{forecast.rows[0].wins_high}" in run(*asked)
    assert "Seed 8" in run(*asked, "--seeds")
    with pytest.raises(HoopcastError, match="from 1 to 1,000,000 seasons"):
        hoopcast.season(dt.date(2023, 11, 8), simulations=0)


def test_series_and_season_agree_before_the_playoffs_and_in_them(database, two_seasons):
    games.store(database, GameTables(two_seasons.games.filter(season="2023-24")))
    for day, simulations in (dt.date(2024, 4, 10), 20_000), (dt.date(2024, 5, 10), 10):
        titles = {row.team: row.p_title for row in hoopcast.season(day, simulations=simulations).rows}
        assert all(each.p_title == titles[each.team] for each in hoopcast.bracket(date=day).teams)
    assert titles["MIL"] == titles["DET"] == 0 < titles["BOS"]


def test_the_trend_of_a_historys_first_season_starts_once_there_are_ratings(database, two_seasons):
    first = two_seasons.games.filter(season="2023-24")
    games.store(database, GameTables(first.filter(pl.col("date") < dt.date(2023, 11, 1))))
    schedules.store(database, first.filter(stage="regular").select(SCHEDULE.names()))
    assert {point.date.day for point in hoopcast.season_trend("2023-24").rows} == {31, 1}


def test_a_games_stakes_average_to_the_odds_and_need_the_latest_results(midseason):
    stakes = playoff_stakes(midseason, MIDSEASON)
    assert len(stakes) == 11
    lakers = stakes[MIDSEASON, "LAL", "OKC"]
    now = next(row.p_playoffs for row in team_odds(midseason, 3000, 1) if row.team == "LAL")
    assert lakers.p_home_after_loss + 0.02 < now < lakers.p_home_after_win - 0.02
    behind = replace(midseason, remaining=midseason.remaining.with_columns(overdue=True))
    assert playoff_stakes(behind, MIDSEASON) == {}


@pytest.mark.usefixtures("kafka")
def test_live_updates_carry_the_chance_of_the_playoffs(settings, database):
    today, plays = NBA.calendar.today(), simulate_game(1).plays
    schedules.store(database, round_robin(today))
    header, deadline = Header("BOS", "NYK", "live", today), time.monotonic() + 60
    with Publisher(settings) as publisher:
        while not publisher._defaults._stakes._stakes and time.monotonic() < deadline:
            time.sleep(0.1)
        publisher.publish("game", header, "live", plays[:40])
        publisher.publish("other", Header("NYK", "BOS", "live", today), "live", plays[:1])
    updates = updates_of(published(settings))
    assert {update.playoffs for update in updates if update.game_id == "other"} == {None}
    updates = [update for update in updates if update.game_id == "game"]
    for update in updates:
        for team, p_win in (update.playoffs.home, update.p_home), (update.playoffs.away, update.p_away):
            assert team.p_after_loss < team.p_now < team.p_after_win
            assert team.p_now == pytest.approx(
                np.interp(p_win, [0, 1], [team.p_after_loss, team.p_after_win]), abs=2e-5
            )
    assert len({update.playoffs.home.p_now for update in updates}) > 5


def test_one_game_has_one_chance_in_series_pregame_and_the_stream(database, logs):
    known, day = GameTables(logs.games.filter(season="2015-16")), dt.date(2016, 6, 19)
    games.store(database, known)
    p_home = hoopcast.pregame("GSW", "CLE", date=day).p_home
    assert hoopcast.series("CLE", "GSW", date=day).p_series == pytest.approx(1 - p_home, abs=1e-6)
    (prior,) = priors_from_table(priors_for(known.games.filter(date=day), known, "rating"))
    header = Header("GSW", "CLE", "replay", day, stage="playoffs", prior=prior)
    (update,) = updates_of([Game(game_id="7", header=header, status="scheduled", as_of=1, plays=[])])
    assert update.series.p_home == pytest.approx(p_home, abs=1e-4)
    game_six = day - dt.timedelta(3)
    p_closing = hoopcast.series("GSW", "CLE", date=game_six).endings["4-2"]
    assert p_closing == pytest.approx(1 - hoopcast.pregame("CLE", "GSW", date=game_six).p_home)


def test_the_history_decides_home_court_and_who_is_out(logs):
    players = PlayerRater(GameTables(logs.games.filter(season="2015-16")))
    opening, may = dt.date(2016, 4, 16), dt.date(2016, 5, 5)
    assert forecast_series(("BOS", "ATL"), opening, None, players).home_court == "ATL"
    with pytest.raises(HoopcastError, match=r"BOS is out .* it lost to ATL"):
        forecast_series(("CLE", "BOS"), may, None, players)
    for day in opening - dt.timedelta(1), may:
        with pytest.raises(HoopcastError, match=r"CHI is out .* it did not qualify"):
            forecast_series(("CHI", "CLE"), day, None, players)
    seeds = seeds_on(opening, players.known.games, NBA)
    with pytest.raises(HoopcastError, match="GSW is in the West, but is among the seeds of the East"):
        forecast_bracket([seeds[8], *seeds[1:8], seeds[0], *seeds[9:]], opening, players)
    assert SeriesScore(1, "ATL", "BOS", 4, 2) in forecast_bracket(seeds, may, players).series
