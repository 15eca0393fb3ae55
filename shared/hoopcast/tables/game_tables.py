"""Holds many games as tables. Files and the history are both read into this one shape."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

import numpy as np
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.fold import fold
from hoopcast.game.game import COUNTED_STAGES, Stage, TeamBox
from hoopcast.game.league import InLeague
from hoopcast.game.plays import AWAY, HOME, KIND_BY_CODE, NEITHER, NOT_SHOWN, OTHER_SIDE, PlayColumns, Side
from hoopcast.game.snapshots import Snapshots
from hoopcast.tables.injuries import INJURIES

KIND = pl.Enum([kind.value for kind in KIND_BY_CODE])
SIDE = pl.Enum(get_args(Side))
STAGE = pl.Enum(get_args(Stage))

# These columns name one game, whatever id a provider gives it.
MATCH_UP = ("date", "home_team", "away_team")
# This names the two teams of a game, whichever is at home.
TEAM_PAIR = pl.format(
    "{} {}", pl.min_horizontal("home_team", "away_team"), pl.max_horizontal("home_team", "away_team")
)
# A game whose stage is unknown counts.
IS_COUNTED = pl.col("stage").is_in(COUNTED_STAGES).fill_null(True)

# Teams are always the franchise's code of today, and dates US Eastern.
GAMES = pl.Schema(
    {
        "game_id": pl.String(),
        "provider": pl.String(),  # whose ids these are: "nba", "espn", or a user's own
        "season": pl.String(),
        "stage": STAGE,
        "date": pl.Date(),  # null where only plays were given
        "home_team": pl.String(),
        "away_team": pl.String(),
        "neutral": pl.Boolean(),
        "home_score": pl.Int16(),  # the official final, else the last play's; null until the game is over
        "away_score": pl.Int16(),
    }
)

# `game_id`, then the fields of `Play`. A game's rows are together, in the order they happened.
PLAYS = pl.Schema(
    {
        "game_id": pl.String(),
        "id": pl.String(),
        "period": pl.Int8(),
        "clock": pl.Float64(),
        "kind": KIND,
        "points": pl.Int8(),
        "side": SIDE,
        "home_score": pl.Int16(),
        "away_score": pl.Int16(),
        "shot_value": pl.Int8(),
        "free_throws_left": pl.Int8(),
        "text": pl.String(),
        "player": pl.Int32(),
        "second_player": pl.Int32(),
        "third_player": pl.Int32(),
        "happened_at": pl.Datetime("us", "UTC"),
        "provider_p_home": pl.Float64(),
    }
)

BOX_COUNTS = TeamBox.__struct_fields__[2:]  # all but `side` and `minutes`

# A row for each team. `minutes` is the game's length: 48, or more with overtime.
BOX_SCORES = pl.Schema(
    {"game_id": pl.String(), "team": pl.String(), "minutes": pl.Int16()}
    | dict.fromkeys(BOX_COUNTS, pl.Int16())
)

# Everyone named in a game, under the provider's id. `starter` and `minutes` need a box score.
PLAYERS = pl.Schema(
    {
        "game_id": pl.String(),
        "player": pl.Int32(),
        "name": pl.String(),
        "side": SIDE,
        "starter": pl.Boolean(),
        "minutes": pl.Float64(),
    }
)

LINES = pl.Schema(
    {
        "date": pl.Date(),
        "home_team": pl.String(),
        "away_team": pl.String(),
        "line_margin": pl.Float64(),  # positive when `home_team` is favoured
        "line_total": pl.Float64(),
    }
)


def game_number(game_ids: pl.Series, *, strict: bool = True) -> pl.Expr:
    """Give the place of each row's `game_id` in `game_ids`. An absent one is an error, or else null."""
    return pl.col("game_id").cast(pl.Enum(game_ids), strict=strict).to_physical().cast(pl.Int32)


@dataclass(frozen=True)
class GameTables(InLeague):
    """Holds a league's games, with what is known of their plays, box scores, players, lines and injuries."""

    games: pl.DataFrame = field(default_factory=GAMES.to_frame().clone)
    plays: pl.DataFrame = field(default_factory=PLAYS.to_frame().clone)
    box_scores: pl.DataFrame = field(default_factory=BOX_SCORES.to_frame().clone)
    players: pl.DataFrame = field(default_factory=PLAYERS.to_frame().clone)
    lines: pl.DataFrame = field(default_factory=LINES.to_frame().clone)
    injuries: pl.DataFrame = field(default_factory=INJURIES.to_frame().clone)

    def where(self, condition: pl.Expr) -> Self:
        """Keep the games that meet `condition`, with their plays, box scores and players, and all lines."""
        return self.with_games(self.games.filter(condition))

    def with_games(self, games: pl.DataFrame) -> Self:
        """Put these `games` in place of its own, and keep only their plays, box scores and players."""
        kept = pl.col("game_id").is_in(games["game_id"].implode())
        return replace(
            self,
            games=games,
            plays=self.plays.filter(kept),
            box_scores=self.box_scores.filter(kept),
            players=self.players.filter(kept),
        )

    def in_batches(self, size: int) -> Iterator[Self]:
        """Yield what `with_games` gives for `size` games at a time, but with one pass over each table."""
        tables = {"plays": self.plays, "box_scores": self.box_scores, "players": self.players}
        rows = {
            name: table.select(batch=game_number(self.games["game_id"], strict=False) // size)
            .with_row_index()
            .partition_by("batch", as_dict=True, include_key=False)
            for name, table in tables.items()
        }
        for number, games in enumerate(self.games.iter_slices(size)):
            parts: dict[str, Any] = {
                name: table[rows[name][number,]["index"]] if (number,) in rows[name] else table.clear()
                for name, table in tables.items()
            }
            yield replace(self, games=games, **parts)

    def official(self) -> pl.Series:
        """Tell whether each result is a provider's own: it came with a box score, or with no plays."""
        ids = self.games["game_id"]
        boxed = ids.is_in(self.box_scores["game_id"].implode())
        return self.games["home_score"].is_not_null() & (boxed | ~self.has_plays())

    def has_plays(self) -> pl.Series:
        """Tell whether each game has any plays."""
        return self.games["game_id"].is_in(self.plays["game_id"].unique().implode())

    def with_sides_swapped(self, game_ids: pl.Series) -> Self:
        """Exchange home and away in these games."""
        swapped = pl.when(pl.col("game_id").is_in(game_ids.implode()))

        def exchanged(*names: str) -> dict[str, pl.Expr]:
            return {
                f"{side}_{name}": swapped.then(f"{other}_{name}").otherwise(f"{side}_{name}")
                for name in names
                for side, other in OTHER_SIDE.items()
            }

        side = swapped.then(pl.col("side").replace(OTHER_SIDE)).otherwise("side")
        p_home = swapped.then(1 - pl.col("provider_p_home")).otherwise("provider_p_home")
        return replace(
            self,
            games=self.games.with_columns(**exchanged("team", "score")),
            plays=self.plays.with_columns(**exchanged("score"), side=side, provider_p_home=p_home),
            players=self.players.with_columns(side=side),
        )

    def settled(self, over: pl.Series) -> Self:
        """Give each game that is `over` and has no official score its last play's. A tie settles nothing."""
        games = self.games
        if (unscored := over & games["home_score"].is_null()).any():
            snapshots = self.fold()
            last = snapshots[snapshots.last_rows]
            games = games.with_columns(
                home_score=pl.when(unscored).then(pl.Series(last.home_score)).otherwise("home_score"),
                away_score=pl.when(unscored).then(pl.Series(last.away_score)).otherwise("away_score"),
            )
        if (undecided := (games["home_score"] == games["away_score"]).fill_null(True)).any():
            games = games.with_columns(pl.when(~undecided).then(pl.col("home_score", "away_score")))
        return replace(self, games=games)

    def fold(self) -> Snapshots:
        """Fold the plays into snapshots whose `game` is a row of `games`, and `play` a row of `plays`."""
        season = str(self.games["season"].max() or "")
        if season and not self.league.calendar.writes_seasons_like(season):
            raise HoopcastError(
                f"{season} is no season of the {self.league.title}: give the tables their league"
            )
        sign = pl.when(side="home").then(HOME).when(side="away").then(AWAY).otherwise(NEITHER)
        columns = self.plays.select(
            "period",
            "clock",
            "points",
            "free_throws_left",
            pl.col("kind").to_physical(),
            pl.col("home_score", "away_score").fill_null(NOT_SHOWN),
            has_second_player=pl.col("second_player").is_not_null(),
            game=game_number(self.games["game_id"]),
            side=sign.cast(pl.Int8),
        )
        plays = PlayColumns(**{column.name: np.asarray(column) for column in columns}, league=self.league)
        return fold(plays, self.games.height, self.games["season"].to_list())
