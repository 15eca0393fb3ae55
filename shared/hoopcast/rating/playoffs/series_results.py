"""Reads from the games which series were played, and how they stand."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.game.seeding import Seeding
from hoopcast.rating.playoffs.pairings import possible_series
from hoopcast.rating.playoffs.series_rules import WINS_NEEDED, with_format
from hoopcast.rating.playoffs.standings import home_court_first, is_final, seeding_order, standings
from hoopcast.rating.rated_games import team_games
from hoopcast.tables.game_tables import TEAM_PAIR

WINNER = pl.when("won").then("home_team").otherwise("away_team")  # of one of `played_series`
_SERIES = ("season", "team", "opponent")


def series_so_far(games: pl.DataFrame, league: League) -> pl.DataFrame:
    """List each playoff game for each team, with `round`, `format`, the score after, and who `has_court`."""
    playoffs = team_games(games.filter(stage="playoffs"), league)
    scores = playoffs.with_columns(
        round=pl.Series(_rounds(playoffs, league), dtype=pl.Int64),
        wins=pl.col("won").cum_sum().over(_SERIES),
        losses=pl.col("won").not_().cum_sum().over(_SERIES),
        has_court=pl.first("at_home").over(_SERIES),
        began=pl.first("date").over(_SERIES),
    )
    return with_format(scores, league)


def _rounds(playoffs: pl.DataFrame, league: League) -> list[int]:
    """Number the round of each of the playoffs' `team_games`, from the series that came before it."""
    rounds: dict[tuple[str, str, str], int] = {}
    latest: Counter[tuple[str, str]] = Counter()
    for season, team, opponent in playoffs.select(_SERIES).unique(maintain_order=True).iter_rows():
        rules, theirs = league.rounds(season), rounds.get((season, opponent, team))
        number = latest[season, team] + 1
        if any(each.byes for each in rules):  # A team with a bye joins the round of its opponent.
            number = theirs or max(number, latest[season, opponent] + 1)
        rounds[season, team, opponent] = latest[season, team] = min(number, len(rules))
    return [rounds[series] for series in playoffs.select(_SERIES).iter_rows()]


def begun_series(games: pl.DataFrame, league: League) -> pl.DataFrame:
    """Return a table of series at their latest scores, each dated by its first game."""
    latest = series_so_far(games, league).filter("has_court", pl.struct(_SERIES).is_last_distinct())
    about = ("season", "round", "format", "neutral", "wins", "losses")
    return latest.select(*about, date="began", home_team="team", away_team="opponent").sort(
        "date", "home_team"
    )


def played_series(games: pl.DataFrame, league: League) -> pl.DataFrame:
    """Return the finished series as they stood at 0-0, with whether the team with home court `won`."""
    finished = begun_series(games, league).filter(pl.max_horizontal("wins", "losses") == WINS_NEEDED)
    return finished.with_columns(won=pl.col("wins") > pl.col("losses"), wins=0, losses=0)


def champions(games: pl.DataFrame, league: League) -> dict[str, str]:
    """Give the winner of each season whose Finals are over."""
    winners = played_series(games, league).select("season", "round", WINNER).iter_rows()
    return {season: team for season, round, team in winners if round == len(league.rounds(season))}


def as_they_stand(
    pairs: Sequence[tuple[int, str, str]], day: dt.date, games: pl.DataFrame, league: League
) -> pl.DataFrame:
    """Make a table of series on the morning of `day` from each round and teams, home court first.

    One that has begun in that round takes its score and its home court from `games`.
    """
    season, neutral = league.calendar.season_of(day), league.calendar.in_the_bubble(day)
    keys = [pl.col("round"), TEAM_PAIR]
    begun = begun_series(games.filter(pl.col("date") < day, season=season), league)
    asked = pl.DataFrame(pairs, ["round", "home_team", "away_team"], orient="row")
    found = asked.join(begun, on=keys, how="left", maintain_order="left")
    series = found.select(
        "round",
        pl.col("wins", "losses").fill_null(0).cast(pl.Int64),
        home_team=pl.coalesce("home_team_right", "home_team"),
        away_team=pl.coalesce("away_team_right", "away_team"),
        season=pl.lit(season),
        date=day,
        neutral=neutral,
    )
    return with_format(series, league)


def series_between(pair: tuple[str, str], day: dt.date, games: pl.DataFrame, league: League) -> pl.DataFrame:
    """Return the series that these teams have begun, or else the next that they could play.

    Home court is the first team's, until the regular season is over and the standings decide it.
    """
    season = league.calendar.season_of(day)
    earlier = games.filter(pl.col("date") < day, season=season)
    records = standings(earlier, season, league)
    rules, conferences = records.rules, {*map(records.rules.conference_of, pair)}
    if over := is_final(records, season, league):
        pair = home_court_first(pair, records)
    is_seeded = over or (have_begun(day, games, league) and len(records.teams) >= rules.places)
    theirs = series_so_far(earlier, league).filter(team=pair[0])
    if (met := theirs.filter(opponent=pair[1])).height:
        round = met["round"][0]
    elif len(conferences) > 1:
        round = len(rules.rounds)
    elif len(rules.conferences) == 1 and is_seeded:
        # The rounds differ in length, so the seeds must say in which these two can meet.
        seeds = seeding_order(records, conferences.pop(), earlier, league)
        round = _next_meeting(pair, seeds, series_so_far(earlier, league), rules)
    else:
        last = len(rules.rounds) - (len(rules.conferences) > 1)
        round = min(1 + theirs.filter(pl.col("wins") == WINS_NEEDED).height, last)
    return as_they_stand([(round, *pair)], day, games, league)


def _next_meeting(pair: tuple[str, str], seeds: list[str], so_far: pl.DataFrame, rules: Seeding) -> int:
    """Give the first round in which two of `seeds` can still meet, or the last if there is none."""
    won = so_far.filter(pl.col("wins") == WINS_NEEDED, pl.col("team").is_in(pair))
    passed = max(won["round"], default=0)
    rounds = (
        round
        for round, one, other in possible_series(rules)
        if round > passed and {seeds[one], seeds[other]} == {*pair}
    )
    return next(rounds, len(rules.rounds))


def have_begun(day: dt.date, games: pl.DataFrame, league: League) -> bool:
    """Tell whether the playoffs of the season of `day` began on that day or before it."""
    playoffs = games.filter(pl.col("date") <= day, season=league.calendar.season_of(day), stage="playoffs")
    return not playoffs.is_empty()


def first_day(games: pl.DataFrame, season: str) -> dt.date:
    """Return the date of the season's first playoff game."""
    dates = games.filter(season=season, stage="playoffs")["date"].drop_nulls().sort()
    if dates.is_empty():
        raise HoopcastError(f"the history has no playoff game of {season}: import its logs, or give --date")
    day: dt.date = dates[0]
    return day
