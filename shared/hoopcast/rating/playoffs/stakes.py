"""A playoff game's stakes are the series' score, and its chances after a win and after a loss."""

import polars as pl

from hoopcast.game.league import League
from hoopcast.game.occasions import number_by_id
from hoopcast.rating.playoffs.series_results import series_so_far
from hoopcast.rating.playoffs.series_rules import WINS_NEEDED, hosts_next, p_wins, with_format
from hoopcast.rating.playoffs.strength import shipped_strength, with_differences
from hoopcast.rating.rated_games import latest_before, team_games

# The fields of `Series`.
SERIES = pl.Struct(
    {
        "home_wins": pl.Int64,
        "away_wins": pl.Int64,
        "p_home_after_win": pl.Float64,
        "p_home_after_loss": pl.Float64,
    }
)

# No wait has been longer, in days: between two games of a series, and before a series' first.
_LONGEST_BREAK, _LONGEST_REST = 6, 12
_USUAL_BREAK = 3  # a longer one has room for a game that the history lacks


def series_before(games: pl.DataFrame, known: pl.DataFrame, margin: pl.Series, league: League) -> pl.Series:
    """Give a `Series` for each playoff game with a `margin`, from the `known` games of earlier days.

    It is null where those may not be all that were played, since the score would be wrong. A game's number
    in its series settles that, and is read from a `series_game` column or else from its id.
    """
    asked = games.with_row_index("row").with_columns(margin=margin).filter(stage="playoffs")
    asked = asked.drop_nulls(["margin", "season", "date"])
    if asked.is_empty():
        return pl.Series(dtype=SERIES).clear(games.height)
    series = _checked_series(asked, known, league).filter(pl.col("doubt").is_null())
    chances = shipped_strength(league).chances(series)
    won, lost = (
        pl.Series(p_wins(series.with_columns(pl.col(score) + 1), chances)) for score in ("wins", "losses")
    )
    stakes = series.select(
        "row",
        series=pl.struct(
            home_wins=_if_hosting("wins", "losses"),
            away_wins=_if_hosting("losses", "wins"),
            p_home_after_win=_if_hosting(won, 1 - lost).round(5),
            p_home_after_loss=_if_hosting(lost, 1 - won).round(5),
        ).cast(SERIES),
    )
    return games.with_row_index("row").join(stakes, on="row", how="left", maintain_order="left")["series"]


def why_no_series(game: pl.DataFrame, known: pl.DataFrame, league: League) -> str:
    """Say why `series_before` gives nothing for one dated playoff game."""
    doubts = _checked_series(game.with_columns(row=0, margin=0.0), known, league)["doubt"]
    return next(iter(doubts), "the playoff rules have no such round") or "its teams have no ratings"


def _checked_series(asked: pl.DataFrame, known: pl.DataFrame, league: League) -> pl.DataFrame:
    """Make a table of series `with_differences`, each with any reason to `doubt` its score."""
    if "series_game" not in asked:
        numbers = [number_by_id(league, game_id) for game_id in asked["game_id"]]
        asked = asked.with_columns(series_game=pl.Series(numbers, dtype=pl.Int64))
    series = _standing(asked, known.filter(pl.col("season").is_in(asked["season"].implode())), league)
    series = with_differences(series, series["rating"], known, league)
    played, number = pl.col("wins") + pl.col("losses"), pl.col("series_game")
    doubts = {
        "its number does not follow the games of the series that the history has": number != played + 1,
        "the history does not lead up to it": ~pl.col("follows_on"),
        "the history has its series as over": pl.max_horizontal("wins", "losses") >= WINS_NEEDED,
        "the games in the history would put it at the other court": (
            ~pl.col("neutral") & (pl.col("hosting") != pl.Series(hosts_next(series)))
        ),
        "the courts of the series' earlier games show that one is missing": (
            number.is_null() & pl.col("skips_a_game")
        ),
        "a first game would be at the court of the better record": (played == 0) & (pl.col("win_rate") < 0),
    }
    return series.with_columns(doubt=pl.coalesce(pl.when(it).then(pl.lit(why)) for why, it in doubts.items()))


def _standing(asked: pl.DataFrame, known: pl.DataFrame, league: League) -> pl.DataFrame:
    """Make a table of series, with whether home court is `hosting`, and whether each game `follows_on`."""
    keys = ("season", "team", "date")
    results, so_far = team_games(known, league), series_so_far(known, league)
    played, _ = latest_before(asked, results.select(*keys, last_played="date"))
    # The format says whether the team with home court was to host each game, from the score before it.
    so_far = so_far.with_columns(to_host=pl.Series(hosts_next(so_far.with_columns(pl.col("wins") - 1))))
    misplaced = ((pl.col("at_home") == pl.col("has_court")) != pl.col("to_host")) & ~pl.col("neutral")
    so_far = so_far.select(
        *(*keys, "opponent", "round", "wins", "losses", "has_court"),
        through=pl.col("wins") == WINS_NEEDED,
        skips_a_game=misplaced.fill_null(False).cum_sum().over("season", "team", "opponent") > 0,
    )
    home, away = latest_before(asked, so_far)
    begun = pl.col("opponent").eq_missing(pl.col("away_team"))
    waited = (pl.col("date") - pl.col("last_played")).dt.total_days()
    passed = pl.DataFrame({"home": home["round"], "away": away["round"]}).fill_null(0)
    latest, earliest = passed.max_horizontal(), passed.min_horizontal()
    rounds = (league.rounds(season)[:done] for season, done in zip(asked["season"], latest, strict=True))
    had_byes = pl.Series([all(round.byes for round in each) for each in rounds]) & (earliest == 0)
    same_round = (latest == earliest) | had_byes
    both_through = same_round & (home["through"] & away["through"]).fill_null(True)
    may_begin = both_through & (waited <= _LONGEST_REST)
    reaches_last_night = (pl.col("date") - pl.lit(results["date"].max(), pl.Date)).dt.total_days() <= 1
    may_go_on = waited <= pl.when(reaches_last_night).then(_LONGEST_BREAK).otherwise(_USUAL_BREAK)
    neutral = pl.col("neutral").fill_null(False)
    # These are as tonight's home team sees them.
    series = asked.with_columns(*home, *played, latest=latest).with_columns(
        neutral,
        (pl.col("wins", "losses") * begun).fill_null(0),
        pl.col("skips_a_game") & begun,
        follows_on=pl.when(begun).then(may_go_on).otherwise(may_begin).fill_null(False),
        hosting=~begun | pl.col("has_court"),
        round=pl.when(begun).then("round").otherwise(pl.col("latest") + 1),
        rating=pl.col("margin") - league.home_court_points * ~neutral,
    )
    return with_format(series, league).with_columns(
        home_team=_if_hosting("home_team", "away_team"),
        away_team=_if_hosting("away_team", "home_team"),
        wins=_if_hosting("wins", "losses"),
        losses=_if_hosting("losses", "wins"),
        rating=_if_hosting("rating", -pl.col("rating")),
    )


def _if_hosting(then: str | pl.Series, otherwise: str | pl.Series | pl.Expr) -> pl.Expr:
    """Turn between the view of tonight's home team and that of the team with home court."""
    return pl.when("hosting").then(then).otherwise(otherwise)
