"""From a provider's translated rows to an `Archive`: the steps that every provider shares."""

import polars as pl

from hoopcast.game import clock
from hoopcast.game.archive import GAMES, PLAYERS, PLAYS, Archive
from hoopcast.game.plays import Kind
from hoopcast.sources.notes import Notes

_DEFAULTS = {"kind": Kind.OTHER.value, "points": 0, "shot_value": 0, "free_throws_left": 0, "text": ""}
_PEOPLE = ("player", "second_player", "third_player")


def conform(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """The schema's columns, null where `rows` has none or a value does not fit."""
    return rows.select(
        (pl.col(name) if name in rows else pl.lit(None)).cast(dtype, strict=False).alias(name)
        for name, dtype in schema.items()
    )


def kind_when(*rules: tuple[pl.Expr, Kind]) -> pl.Expr:
    """The kind of the first rule that holds."""
    return pl.coalesce(pl.when(holds).then(pl.lit(kind.value, PLAYS["kind"])) for holds, kind in rules)


def side_of(team: str | pl.Expr, home: str = "home_team", away: str = "away_team") -> pl.Expr:
    """A team of neither side gives null."""
    team = pl.col(team) if isinstance(team, str) else team
    return pl.when(team == pl.col(home)).then(pl.lit("home")).when(team == pl.col(away)).then(pl.lit("away"))


def assemble(games: pl.DataFrame, plays: pl.DataFrame, players: pl.DataFrame, notes: Notes) -> Archive:
    """Games with no score of their own are settled from their plays, if those reach the final horn."""
    games = notes.set_aside(
        conform(games, GAMES), pl.col("home_team") == pl.col("away_team"), "games without two teams"
    )
    plays = conform(plays, PLAYS).with_columns(
        *(pl.col(name).fill_null(default) for name, default in _DEFAULTS.items()),
        pl.when(pl.col(_PEOPLE) > 0).then(pl.col(_PEOPLE)),
    )
    on_the_clock = pl.col("period").is_between(1, clock.MAX_PERIODS) & pl.col("clock").is_between(
        0, clock.QUARTER
    )
    plays = notes.set_aside(plays, ~on_the_clock, "plays with no possible period or clock")
    players = conform(players, PLAYERS).drop_nulls(["player", "name", "side"])
    archive = Archive(
        games=games.sort("game_id"),
        plays=plays.sort("game_id", "period", "clock", descending=[False, False, True], maintain_order=True),
        players=players.unique(["game_id", "player"], keep="first").sort("game_id", "player"),
    ).where(pl.lit(True))
    horn = (pl.col("kind") == Kind.PERIOD_END) & (pl.col("period") >= clock.QUARTERS)
    in_play = ~pl.col("kind").is_in([Kind.PERIOD_START.value, Kind.OTHER.value])
    last_periods = archive.plays.group_by("game_id").agg(
        over=pl.col("period").filter(horn).max() >= pl.col("period").filter(in_play).max()
    )
    return archive.settled(archive.games["game_id"].is_in(last_periods.filter("over")["game_id"].implode()))
