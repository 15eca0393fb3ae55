"""Works out when each player was on the floor. Feeds list substitutions, but not who opens a period.

Every function here takes the plays that `timed` gives.
"""

import polars as pl

from hoopcast.game.clock import GameClock
from hoopcast.game.plays import FREE_THROWS, PERSONAL_FOULS, Kind
from hoopcast.tables.game_tables import SIDE, game_number

ROLES = ("player", "second_player", "third_player")
FIVE = 5
UNNAMED = 0  # a substitute whom the feed does not identify

# Not technical fouls or ejections, which a player can earn from the bench.
_NEEDS_THE_FLOOR = pl.col("kind").is_in(
    [Kind.SHOT, *FREE_THROWS, *PERSONAL_FOULS, Kind.REBOUND, Kind.TURNOVER, Kind.JUMP_BALL]
)
_SUBSTITUTION = pl.col("kind") == Kind.SUBSTITUTION
_PLAYER_PERIOD = ["game", "period", "player"]
_SIDE_PERIOD = ["game", "period", "side"]


def period_end(clock: GameClock, period: pl.Expr) -> pl.Expr:
    return pl.lit(pl.Series(clock.period_end, dtype=pl.Float64)).gather(period)


def timed(plays: pl.DataFrame, game_ids: pl.Series, clock: GameClock) -> pl.DataFrame:
    """Keep the plays on a period's clock, and add `elapsed` seconds and `game`, a row of `game_ids`."""
    period = pl.col("period")
    return (
        plays.with_columns(game=game_number(game_ids, strict=False))
        .filter(period.is_between(1, clock.max_periods), pl.col("game").is_not_null())
        .with_columns(elapsed=(period_end(clock, period) - pl.col("clock")).round(1))
        .filter(pl.col("elapsed").is_between(period_end(clock, period - 1), period_end(clock, period)))
    )


def starters(plays: pl.DataFrame) -> pl.DataFrame:
    """List each `game`, `side` and `player` that opened it: the first five named without having come in.

    No later play changes them, and a side that has yet to name five has none.
    """
    plays = plays.filter(period=1)
    came_in = _changes(plays).filter(pl.col("change") > 0).group_by("game", "player").agg(pl.min("elapsed"))
    named = pl.concat([_named(plays), plays.filter(_SUBSTITUTION).select(*_PLAYER_PERIOD, "elapsed")])
    opened = (
        named.group_by("game", "player")
        .agg(named=pl.min("elapsed"))
        .join(came_in, on=["game", "player"], how="left")
        .filter(pl.col("named") < pl.col("elapsed").fill_null(float("inf")))
        .join(_sides(plays), on=["game", "player"])
    )
    first_five = opened.sort("named", "player").group_by("game", "side").head(FIVE)
    return first_five.filter(pl.len().over("game", "side") == FIVE).select("game", "side", "player")


def time_on_court(plays: pl.DataFrame, clock: GameClock) -> pl.DataFrame:
    """List each `player`'s unbroken stays within a `period` of a `game`, from `start` to `finish`.

    A player opened the period if his first substitution takes him out, or if he has none and plays a part.
    """
    changes = _changes(plays)
    named = _named(plays).select(_PLAYER_PERIOD).unique()
    openers = pl.concat(
        [
            changes.unique(_PLAYER_PERIOD, keep="first").filter(pl.col("change") < 0).select(_PLAYER_PERIOD),
            named.join(changes, on=_PLAYER_PERIOD, how="anti"),
        ]
    ).join(_sides(plays), on=["game", "player"])
    following = pl.col("elapsed").shift(-1).over(_PLAYER_PERIOD)
    stays = (
        pl.concat([_at_the_opening(openers, clock), changes], how="diagonal_relaxed")
        .with_columns(finish=pl.when(pl.col("player") != UNNAMED).then(following))
        .filter(pl.col("change") > 0)
    )
    stays = pl.concat(
        [stays, _at_the_opening(_unlisted_openers(stays, openers), clock)], how="diagonal_relaxed"
    )
    finish = pl.col("finish").fill_null(period_end(clock, pl.col("period")))
    return stays.select(*_SIDE_PERIOD, "player", finish, start="elapsed")


def _named(plays: pl.DataFrame) -> pl.DataFrame:
    on_the_floor = plays.filter(_NEEDS_THE_FLOOR)
    return pl.concat(
        on_the_floor.select("game", "period", pl.col(role).alias("player"), "elapsed").drop_nulls()
        for role in ROLES
    )


def _sides(plays: pl.DataFrame) -> pl.DataFrame:
    """Find the side on which each player is most often listed. A jump ball gives only its winner's."""
    plays = plays.filter(_NEEDS_THE_FLOOR | _SUBSTITUTION, pl.col("kind") != Kind.JUMP_BALL)
    team_mate = _SUBSTITUTION | (pl.col("points") > 0)
    second_side = pl.when(team_mate == (pl.col("side") == "home")).then(pl.lit("home", SIDE))
    sided = plays.drop_nulls("side")
    listed = pl.concat(
        [
            sided.select("game", "player", "side"),
            sided.select("game", player="second_player", side=second_side.otherwise(pl.lit("away", SIDE))),
        ]
    )
    counts = listed.drop_nulls().group_by("game", "player", "side").len()
    return counts.sort("len", "side").unique(["game", "player"], keep="last").drop("len")


def _changes(plays: pl.DataFrame) -> pl.DataFrame:
    """List in order +1 for coming in and -1 for leaving. Doing both at one stoppage is no change."""
    stoppage = [*_SIDE_PERIOD, "elapsed"]
    swaps = plays.filter(_SUBSTITUTION).drop_nulls("side")
    moves = pl.concat(
        swaps.select(*stoppage, player=pl.col(role), change=pl.lit(change)).drop_nulls()
        for role, change in (("player", -1), ("second_player", 1))
    )
    net = moves.group_by(*stoppage, "player").agg(pl.sum("change")).filter(pl.col("change") != 0)
    unnamed = swaps.filter(pl.col("second_player").is_null()).select(
        *stoppage, player=pl.lit(UNNAMED), change=pl.lit(1)
    )
    return pl.concat([net, unnamed]).sort("game", "period", "elapsed")


def _unlisted_openers(stays: pl.DataFrame, openers: pl.DataFrame) -> pl.DataFrame:
    """Where a side opens a period short, list those who closed the last one and have not been named since."""
    short = openers.group_by(_SIDE_PERIOD).len().filter(pl.col("len") < FIVE)
    closers = stays.filter(pl.col("finish").is_null()).select("game", pl.col("period") + 1, "side", "player")
    return closers.join(short, on=_SIDE_PERIOD, how="semi").join(stays, on=_PLAYER_PERIOD, how="anti")


def _at_the_opening(players: pl.DataFrame, clock: GameClock) -> pl.DataFrame:
    return players.with_columns(elapsed=period_end(clock, pl.col("period") - 1), change=pl.lit(1))
