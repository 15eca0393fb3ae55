"""Credits each play's change in the chance of winning to its players, as win probability added."""

import polars as pl

from hoopcast.game.league import League
from hoopcast.game.plays import FREE_THROWS, Kind

# A play's swing counts once in the headline. An assist, steal or block counts that swing again.
HEADLINE = ("shots", "free_throws", "turnovers")
REST = ("rebounds", "assists", "steals", "blocks")
PARTS = (*HEADLINE, *REST)
TOTALS = {"wpa": pl.sum_horizontal(HEADLINE), "rest": pl.sum_horizontal(REST)}

# The league's own statistics call it clutch time within five points in the last five minutes.
CLUTCH_SECONDS = 300
CLUTCH_LEAD = 5

_KIND, _SIDE = pl.col("kind"), pl.col("side")
_LEAD = pl.col("home_score") - pl.col("away_score")
_SHOT, _AT_THE_LINE = _KIND == Kind.SHOT, _KIND.is_in([Kind.FREE_THROW, Kind.FLAGRANT_FREE_THROW])
_DEFENSIVE_FOUL = _KIND.is_in([Kind.FOUL, Kind.SHOOTING_FOUL, Kind.FLAGRANT_FOUL])


def credit_by_game(plays: pl.DataFrame, league: League) -> pl.DataFrame:
    """Give `PARTS`, in wins, for each `game_id`, `player` and `side`, in the `clutch` and outside it.

    `plays` has the plays that stand, in order, with `game_id`, `period`, `clock`, `kind`, `side`, `player`,
    `second_player`, the `home_score` and `away_score` after each, and its `p_change`.
    """
    lead_before = pl.when(pl.col("game_id") == pl.col("game_id").shift()).then(_LEAD.shift()).otherwise(0)
    late = (pl.col("period") >= league.clock.periods) & (pl.col("clock") <= CLUTCH_SECONDS)
    marked = plays.lazy().with_columns(
        clutch=late & (lead_before.abs() <= CLUTCH_LEAD),
        scored=lead_before != _LEAD,
        shooter=_shooter(),
        other_side=pl.when(side="home").then(pl.lit("away")).when(side="away").then(pl.lit("home")),
        own_side=_SIDE.cast(pl.String),
    )

    def share(part: str, when: pl.Expr, player: str = "player", side: str = "own_side") -> pl.LazyFrame:
        gain = pl.when(pl.col(side) == "home").then("p_change").otherwise(-pl.col("p_change"))
        return marked.filter(when).select(
            "game_id", "clutch", player=player, side=side, part=pl.lit(PARTS.index(part)), gain=gain
        )

    shares = [
        share("shots", _SHOT),
        share("free_throws", _KIND.is_in(FREE_THROWS)),
        # Most of a trip to the line is won when the foul is called.
        share("free_throws", _DEFENSIVE_FOUL, "shooter", "other_side"),
        # The ball is lost with an offensive foul, before the turnover that records it.
        share("turnovers", _KIND.is_in([Kind.TURNOVER, Kind.OFFENSIVE_FOUL])),
        share("rebounds", _KIND == Kind.REBOUND),
        share("assists", _SHOT & pl.col("scored"), "second_player"),
        share("steals", _KIND == Kind.TURNOVER, "second_player", "other_side"),
        share("blocks", _SHOT & ~pl.col("scored"), "second_player", "other_side"),
    ]
    sums = {part: (pl.col("gain") * (pl.col("part") == number)).sum() for number, part in enumerate(PARTS)}
    credited = pl.concat(shares).drop_nulls(["player", "side"])
    return credited.group_by("game_id", "player", "side", "clutch", maintain_order=True).agg(**sums).collect()


def _shooter() -> pl.Expr:
    """Name, on a foul, whoever takes the free throws for it: the next ones, before any other foul."""
    row = pl.int_range(pl.len())
    following = pl.when(_AT_THE_LINE | _DEFENSIVE_FOUL).then(row).backward_fill().shift(-1)
    at_once = pl.all_horizontal(
        pl.col(name).gather(following) == pl.col(name) for name in ("game_id", "period", "clock")
    )
    for_it = at_once & _AT_THE_LINE.gather(following) & (_SIDE.gather(following) != _SIDE)
    return pl.when(for_it).then(pl.col("player").gather(following))
