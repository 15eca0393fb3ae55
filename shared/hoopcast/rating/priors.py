"""Works out what was known of each game before tip-off. Ingest and the backtest both ask here."""

import datetime as dt
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import msgspec
import polars as pl

from hoopcast.game.game import Header, Player
from hoopcast.game.prior import HIGHEST_TOTAL, LARGEST_MARGIN, LOWEST_TOTAL, Prior, PriorSource
from hoopcast.rating.cache import RatingCache
from hoopcast.rating.gaps import complete_until
from hoopcast.rating.pace import era_totals, expected_totals
from hoopcast.rating.pie import running_net_pie
from hoopcast.rating.players.injuries import EFFECT
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import played_series
from hoopcast.rating.playoffs.series_rules import hosts_next
from hoopcast.rating.playoffs.stakes import series_before, why_no_series
from hoopcast.rating.team_ratings import rate, ratings_before, shipped_days
from hoopcast.tables.game_tables import GAMES, MATCH_UP, GameTables

PriorChoice = Literal["line", "rating", "none"]

_NEUTRAL = pl.col("neutral").fill_null(False)
_BY_TEAMS = pl.Schema({"margin": pl.Float64(), "last_game": pl.Date()})
_BY_PACE = pl.Schema({"total": pl.Float64()})

log = logging.getLogger(__name__)


def priors_for(
    games: pl.DataFrame,
    known: GameTables,
    prior: PriorChoice = "line",
    players: PlayerRater | None = None,
    starters: Sequence[Player] = (),
    totals: bool = True,
) -> pl.DataFrame:
    """Give each of `games` the fields of `Prior`, from the games of `known` dated before it.

    `prior` is the best source allowed: a game with no line gets the rating of its `players`, or with no
    recent plays that of its teams, or else the court. A game's lines are given whatever the source, for the
    chances of beating them. A rating is dated by the last game before its oldest gap. `starters` are
    those announced for the one game that has no `game_id`. Without `totals`, a game with no line has none.
    """
    lines = lines_for(games, known.lines)
    expectations, expectation = [], partial(_expectation, known.league.calendar.time_zone)
    total = rated_margin = pl.Series(dtype=pl.Float64).clear(games.height)
    injuries = pl.lit(None, EFFECT)
    if prior == "line":
        total = lines["line_total"]
        expectations.append(expectation("line", lines["line_margin"], games["date"]))
    if prior != "none":
        players = players or PlayerRater(known)
        by_teams = partial(rate, known=known.games, league=known.league, cache=players.cache)
        rated = RatingCache(players.cache, "teams", known.games).answers(games, _BY_TEAMS, by_teams)
        wanted = _wants_players(games, lines, known) if prior == "line" else pl.lit(True)
        team_margin = lines.select(pl.when(wanted).then(rated["margin"])).to_series()
        by_players = players.rate(games, team_margin, starters)
        dated = partial(complete_until, games=known.games, checked=players.checked, league=known.league)
        reported = by_players["injuries"].struct.field("margin_change").fill_null(0)
        expectations.append(expectation("players", by_players["margin"], dated(by_players["last_game"])))
        expectations.append(expectation("rating", rated["margin"] + reported, dated(rated["last_game"])))
        # A report is about one game, so it says nothing of the rest of a series.
        rated_margin = (by_players["margin"] - reported).fill_null(rated["margin"])
        has_line = lines["line_margin"].is_not_null() & (prior == "line")
        injuries = pl.when(~has_line).then(by_players["injuries"])
        if totals and (lacking := total.is_null().arg_true()).len():
            cache = RatingCache(players.cache, "totals", known.games, [known.box_scores])
            paced = cache.answers(games[lacking], _BY_PACE, partial(expected_totals, known=known))
            total = total.clone().scatter(lacking, paced["total"])
    if totals:
        total = total.fill_null(era_totals(games["season"], known.league))
    court = pl.struct(
        expected_margin=pl.when(_NEUTRAL).then(0.0).otherwise(known.league.home_court_points),
        source=pl.when(_NEUTRAL).then(pl.lit("neutral_court")).otherwise(pl.lit("home_court")),
        as_of=pl.lit(None, pl.Datetime("us", "UTC")),
    )
    return games.select(
        pl.coalesce(*expectations, court).struct.unnest(),
        net_pie=running_net_pie(games, known),
        expected_total=total,
        line_margin=lines["line_margin"],
        line_total=lines["line_total"],
        series=series_before(games, known.games, rated_margin, known.league),
        injuries=injuries,
    )


def match_up_prior(
    header: Header, lines: pl.DataFrame | None, starters: Sequence[Player], players: PlayerRater
) -> Prior:
    """Return the prior of a game to come, from `lines` or the history's, or else from the ratings."""
    facts = {name: getattr(header, name, None) for name in GAMES} | {"season": header.known_season}
    game = pl.DataFrame([facts], GAMES).with_columns(series_game=pl.lit(header.series_game, pl.Int64))
    known = players.known if lines is None else replace(players.known, lines=lines)
    (prior,) = priors_from_table(priors_for(game, known, "line", players, starters))
    if header.stage == "playoffs" and header.date and not prior.series:
        reason = why_no_series(game, known.games, known.league)
        log.warning("%s at %s has no series score: %s", header.away_team, header.home_team, reason)
    return prior


def series_games(series: pl.DataFrame) -> pl.DataFrame:
    """List the games by which series are rated: each on a neutral court, and then the next game of each."""
    hosting, about = pl.Series(hosts_next(series)), ("season", "date")
    next_games = series.select(
        *about,
        home_team=pl.when(hosting).then("home_team").otherwise("away_team"),
        away_team=pl.when(hosting).then("away_team").otherwise("home_team"),
        neutral=pl.col("neutral").fill_null(False),
    )
    games = pl.concat([series.select(*about, "home_team", "away_team", neutral=True), next_games])
    games = games.with_columns(stage=pl.lit("playoffs", GAMES["stage"]))
    return pl.concat([GAMES.to_frame(), games], how="diagonal")


def fill_cache(players: PlayerRater, since: dt.date) -> None:
    """Rate in one walk what backtests and forecasts of past series will ask for, from one day on."""
    known = players.known
    asked = known.games.filter(pl.col("date") >= since)
    if since <= (last := shipped_days(known.league)[0]):  # Later series are judged by the shipped weights.
        past = played_series(known.games, known.league).filter(pl.col("date") <= last)
        asked = pl.concat([asked, series_games(past)])
        ratings_before([last], known.games, known.league, players.cache)
    priors_for(asked, known, "rating", players)


def priors_from_table(frame: pl.DataFrame) -> list[Prior]:
    return msgspec.convert(frame.to_dicts(), list[Prior])


def _expectation(time_zone: str, source: PriorSource, margin: pl.Series, day: pl.Series) -> pl.Expr:
    """Give what one source expects of each game, or null where it has nothing to say."""
    as_of = day.cast(pl.Datetime("us")).dt.replace_time_zone(time_zone).dt.convert_time_zone("UTC")
    expectation = pl.struct(
        expected_margin=margin.clip(-LARGEST_MARGIN, LARGEST_MARGIN), source=pl.lit(source), as_of=as_of
    )
    return pl.when(margin.is_not_null()).then(expectation)


def _wants_players(games: pl.DataFrame, lines: pl.DataFrame, known: GameTables) -> pl.Series:
    """Choose the games to rate by players: those with no line, and those of a new playoff series.

    Before the shipped ratings, players take seconds to rebuild, so an odd game with no line goes without.
    """
    old = pl.col("date") <= shipped_days(known.league)[0]
    stray = pl.col("date").is_in(known.lines["date"].implode()) & old
    in_a_series = games["stage"].eq_missing("playoffs")
    return lines.select((pl.col("line_margin").is_null() & ~stray) | (~old & in_a_series)).to_series()


def lines_for(games: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Find each game's line either way round, as on a neutral court a bookmaker may call either team home."""
    lines = lines.with_columns(
        pl.when(pl.col("line_margin").abs() <= LARGEST_MARGIN).then("line_margin"),
        pl.when(pl.col("line_total").is_between(LOWEST_TOTAL, HIGHEST_TOTAL)).then("line_total"),
    )
    turned = lines.with_columns(
        home_team="away_team",
        away_team="home_team",
        line_margin=0 - pl.col("line_margin"),  # never -0.0
    )
    both_ways = pl.concat([turned, lines]).unique(MATCH_UP, keep="last")
    return games.select(MATCH_UP).join(both_ways, on=MATCH_UP, how="left", maintain_order="left")
