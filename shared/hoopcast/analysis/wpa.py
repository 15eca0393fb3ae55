"""Lists players by win probability added, over a season or in one game."""

from collections.abc import Collection

import polars as pl

from hoopcast.analysis.credit_from_curve import ranked
from hoopcast.analysis.past_games import list_seasons, load_past_game
from hoopcast.analysis.season_tables import season_credit
from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError, NotFoundError, require_choice
from hoopcast.game.game import LIVE_RUN
from hoopcast.history.connection import Connection
from hoopcast.history.listings import longest_names
from hoopcast.messages.credit import Credit, SeasonCredit, Stages
from hoopcast.rating.players.people import full_name, is_full, with_people
from hoopcast.tables.credit import PARTS
from hoopcast.tables.game_tables import IS_COUNTED


def wpa(
    season: str | int | None = None,
    *,
    game: str | int | None = None,
    clutch: bool = False,
    stage: Stages = "regular",
    without: Collection[str] = (),
    history: HistoryLike = None,
) -> list[SeasonCredit]:
    """List players by the win probability that their shots, free throws and turnovers added, best first.

    Give a `season` such as "2024-25", or the id of one `game`; with neither it is the latest season that has
    plays. `clutch` counts only plays within five points in the last five minutes. `stage` chooses among a
    season's games, and `without` names games to leave out.

    A game is credited from its own curve. A season is priced as if the teams were equal but for home court,
    since a line already expects a star to play well.
    """
    require_choice("stage", stage, Stages)
    if season is not None and game is not None:
        raise HoopcastError("give a season or a game, not both")
    with use_history(history) as opened:
        connection = opened.connection
        if game is not None:
            return _of_game(connection, str(game), clutch)
        season = opened.league.calendar.parse_season(
            latest_season(history=opened) if season is None else season
        )
        rows = season_credit(connection, season, without).filter(
            IS_COUNTED if stage == "all" else pl.col("stage").fill_null("regular") == stage
        )
        shortened = [
            player
            for provider, player, name in rows.select("provider", "player", "name").unique().iter_rows()
            if not is_full(full_name(provider, player, name or ""))
        ]
        rows = with_people(rows.sort("date", maintain_order=True), longest_names(connection, shortened))
    players = (
        (rows.filter("clutch") if clutch else rows)
        .group_by("person")
        .agg(pl.col("name", "team").last(), pl.col(PARTS).sum(), games=pl.col("game_id").n_unique())
    )
    return [SeasonCredit(**row) for row in ranked(players.drop("person")).iter_rows(named=True)]


def latest_season(*, history: HistoryLike = None) -> str:
    """Name the latest season of which the history has plays."""
    for each in list_seasons(history=history):
        if each.games_with_plays:
            return each.season
    raise NotFoundError("the history has no plays: add some with `hoopcast history pull` or `import`")


def _of_game(connection: Connection, game_id: str, clutch: bool) -> list[SeasonCredit]:
    past = load_past_game(connection, game_id, LIVE_RUN, clutch=clutch)
    if not past.curve:
        raise NotFoundError(f"the history has the result of {game_id}, but not its plays")
    teams = {"home": past.game.home_team, "away": past.game.away_team}
    return [
        SeasonCredit(
            **{name: getattr(player, name) for name in Credit.__struct_fields__},
            team=teams[player.side],
            games=1,
        )
        for player in past.players
    ]
