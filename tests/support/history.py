"""Small archives as each kind of provider gives them, and a look at what the history holds."""

import datetime as dt
from dataclasses import replace
from functools import cache

import polars as pl
from msgspec import structs

from hoopcast.game.game import Header, Player
from hoopcast.game.plays import Kind, Play
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import BOX_SCORES, GameTables
from tests.support.simulated import simulate_game

DAY = dt.date(2024, 3, 17)
NBA_ID, ESPN_ID = "0022300979", "401585607"

_simulated = cache(simulate_game)


def final(game_id=NBA_ID, *, seed=1, as_of=1.0, **header):
    """A whole game that passes for a real one."""
    facts = {"home_team": "ORL", "away_team": "TOR", "origin": "live", "date": DAY, "season": "2023-24"}
    header = Header(**facts | {"provider": "nba"} | header)
    return structs.replace(_simulated(seed), game_id=game_id, header=header, as_of=as_of)


def log_of(game):
    """The game as a log has it: a date, a result and a box score, and no plays."""
    teams = [game.header.home_team, game.header.away_team]
    points = [game.home_score, game.away_score]
    rows = [
        {"game_id": game.game_id, "team": team, "pts": pts} for team, pts in zip(teams, points, strict=True)
    ]
    return GameTables(games=tables_from_games([game]).games, box_scores=pl.DataFrame(rows, BOX_SCORES))


def four_plays(game):
    """The final that someone sends to try the pipeline out: 9-8, with one play in each quarter."""
    baskets = [(1, 4, "home"), (2, 4, "away"), (3, 4, "away"), (4, 5, "home")]
    plays = [Play(str(period), period, 0.0, Kind.SHOT, points, side=side) for period, points, side in baskets]
    return structs.replace(game, plays=plays, home_score=9, away_score=8)


def with_players(game):
    """The game with five players a side, who take turns at its plays."""
    first = {"home": 1, "away": 11}
    plays = [
        structs.replace(play, player=first[play.side] + number % 5) if play.side else play
        for number, play in enumerate(game.plays)
    ]
    players = [
        Player(one + n, f"Player {one + n}", side, True) for side, one in first.items() for n in range(5)
    ]
    return structs.replace(game, plays=plays, players=players)


def undated(tables):
    return replace(tables, games=tables.games.with_columns(date=pl.lit(None, pl.Date)))


def row_versions(connection):
    """Changes whenever a row of a game or a line is written, even with the values it had."""
    tables = ("games", "game_plays", "box_scores", "players", "lines")
    query = "SELECT xmin::text, count(*) FROM {} GROUP BY 1 ORDER BY 1"
    return [connection.execute(query.format(table)).fetchall() for table in tables]
