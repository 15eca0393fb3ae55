"""Converts games between tables and records."""

from collections.abc import Iterable, Iterator

import polars as pl
from msgspec.structs import astuple

from hoopcast.game.game import Game, Header, Origin, Player
from hoopcast.game.league import NBA
from hoopcast.game.plays import KIND_BY_CODE, Play
from hoopcast.tables.game_tables import BOX_SCORES, GAMES, LINES, PLAYERS, PLAYS, GameTables

_PLAY_FIELDS = Play.__struct_fields__


def games_from_tables(tables: GameTables, origin: Origin) -> Iterator[Game]:
    """Make a record for each row of `games`, final if it has a score. `as_of` counts its plays."""
    plays, players = _by_game(tables.plays), _by_game(tables.players)
    for game in tables.games.iter_rows(named=True):
        game_id, home_score, away_score = game.pop("game_id"), game.pop("home_score"), game.pop("away_score")
        its_plays = _plays_of(plays[game_id]) if game_id in plays else []
        yield Game(
            game_id=game_id,
            header=Header(origin=origin, league=tables.league.name, **game),
            status="final" if home_score is not None else "live" if its_plays else "scheduled",
            as_of=float(len(its_plays)),
            plays=its_plays,
            home_score=home_score,
            away_score=away_score,
            players=_players_of(players[game_id]) if game_id in players else [],
        )


def tables_from_games(games: Iterable[Game]) -> GameTables:
    """Put all that the records carry into tables. A final with no official score gets its last play's."""
    games = list(games)
    plays = [(game.game_id, *astuple(play)) for game in games for play in game.plays]
    players = [(game.game_id, *astuple(player)) for game in games for player in game.players]
    tables = GameTables(
        league=games[0].header.rules if games else NBA,
        games=pl.DataFrame([_game_row(game) for game in games], GAMES),
        # For one game, polars takes columns three times as fast as rows.
        plays=pl.DataFrame(list(zip(*plays, strict=True)), PLAYS, orient="col"),
        players=pl.DataFrame(list(zip(*players, strict=True)), PLAYERS, orient="col"),
        box_scores=pl.DataFrame([row for game in games for row in _box_rows(game)], BOX_SCORES, orient="row"),
        lines=pl.DataFrame([row for game in games if (row := _line_row(game.header))], LINES, orient="row"),
    )
    return tables.settled(over=pl.Series([game.status == "final" for game in games], dtype=pl.Boolean))


def _by_game(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Give a view of each game's rows, which are together."""
    runs = table["game_id"].rle().struct.unnest().with_columns(end=pl.col("len").cum_sum())
    return {game_id: table.slice(end - rows, rows) for rows, game_id, end in runs.iter_rows()}


def _plays_of(table: pl.DataFrame) -> list[Play]:
    columns = {name: table[name].to_list() for name in _PLAY_FIELDS if name != "kind"}
    columns["kind"] = [KIND_BY_CODE[code] for code in table["kind"].to_physical().to_list()]
    return list(map(Play, *(columns[name] for name in _PLAY_FIELDS)))


def _players_of(table: pl.DataFrame) -> list[Player]:
    rows = table.drop("game_id").with_columns(pl.col("starter").fill_null(False))
    return [Player(*row) for row in rows.iter_rows()]


def _game_row(game: Game) -> dict[str, object]:
    home_score, away_score = (game.status == "final" and game.official_score) or (None, None)
    return {name: getattr(game.header, name, None) for name in GAMES} | {
        "game_id": game.game_id,
        "season": game.header.known_season,
        "home_score": home_score,
        "away_score": away_score,
    }


def _box_rows(game: Game) -> list[tuple[object, ...]]:
    """List both teams' rows, or none unless their points are the official result."""
    boxes = sorted(game.box_scores, key=lambda box: box.side, reverse=True)
    points = {box.side: box.pts for box in boxes}
    if game.status != "final" or (points.get("home"), points.get("away")) != game.official_score:
        return []
    teams = game.header.home_team, game.header.away_team
    return [(game.game_id, team, *astuple(box)[1:]) for team, box in zip(teams, boxes, strict=True)]


def _line_row(header: Header) -> tuple[object, ...] | None:
    line = (header.prior.line_margin, header.prior.line_total) if header.prior else (None, None)
    return (
        (header.date, header.home_team, header.away_team, *line)
        if header.date and line != (None, None)
        else None
    )
