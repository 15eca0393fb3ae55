"""Stores what the predictor published. Storing a forecast twice, or out of order, changes nothing."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import astuple, replace
from psycopg.rows import class_row

from hoopcast.game.arrays import Floats
from hoopcast.game.game import Origin, Stage, Status, is_counted
from hoopcast.history.connection import Connection, first_column, lock
from hoopcast.messages.curve import CurveUpdate
from hoopcast.messages.internal import Forecast, StoredUpdate
from hoopcast.messages.packed import unpack_probabilities
from hoopcast.messages.public import Evaluation, Revision

_LONGEST_RETENTION_DAYS = 365_000  # Nothing stored is older, and Postgres's calendar has a beginning.
_PLAIN_COLUMNS = {
    "seq": "int4",
    "kind": "text",
    "status": "text",
    "period": "int2",
    "clock": "float8",
    "elapsed": "float8",
    "home_score": "int2",
    "away_score": "int2",
    "possession": "text",
    "p_home": "float8",
    "p_change": "float8",
    "leverage": "float8",
    "model": "text",
    "published_at": "timestamptz",
    "play_number": "int2",
    "play_kind": "text",
    "side": "text",
    "feed_p_home": "float8",
    "free_throws": "int2",
    "happened_at": "timestamptz",
    "received_at": "timestamptz",
}
# Each has a column for every field of its part of an update, in the same order, but for `Pregame.injuries`.
PREGAME_COLUMNS = {
    "pregame_p_home": "float8",
    "expected_margin": "float8",
    "prior": "text",
    "prior_age_days": "int4",
    "starts_at": "timestamptz",
}
PROJECTION_COLUMNS = dict.fromkeys(
    [f"projected_{name}{end}" for name in ("margin", "total") for end in ("", "_low", "_high")]
    + ["line_margin", "p_home_covers", "line_total", "p_over"],
    "float8",
)
SERIES_COLUMNS = {"series_home_wins": "int2", "series_away_wins": "int2", "series_p_home": "float8"}
_NO_PREGAME, _NO_PROJECTION, _NO_SERIES = (
    (None,) * len(columns) for columns in (PREGAME_COLUMNS, PROJECTION_COLUMNS, SERIES_COLUMNS)
)
# These are in the order of `_row`. Binary `json` is just its bytes.
_UPDATE_COLUMNS = (
    {"run_game": "int8", "provider": "text", "stale": "bool"}
    | PREGAME_COLUMNS
    | PROJECTION_COLUMNS
    | SERIES_COLUMNS
    | _PLAIN_COLUMNS
    | {"text": "text", "play_id": "text", "player": "text", "other_models": "bytea", "revision": "bytea"}
    | {"playoffs": "bytea"}
)
_plain_fields = attrgetter(*_PLAIN_COLUMNS)
_encode = msgspec.json.Encoder().encode


@dataclass(frozen=True)
class RunGame:
    """This is a row of `run_games`: a game in a run, as its latest update left it."""

    id: int
    run: str
    game_id: str
    origin: Origin
    date: dt.date | None
    season: str | None
    home_team: str
    away_team: str
    seq: int
    status: Status
    home_score: int
    away_score: int
    joined_late: bool
    length: int | None
    feed_p_home: bytes | None
    default_p_home: bytes | None
    updated_at: dt.datetime
    epoch: int
    stage: Stage | None
    not_scored: str | None
    counted: bool
    provider: str | None

    @property
    def home_won(self) -> bool:
        return self.home_score > self.away_score


@dataclass(frozen=True)
class ClosedSeconds:
    """Holds one model's probability for each second of a game that has closed."""

    model: str
    trained_on_game: bool
    p_home: Floats  # from second 0 to the first that is missing


def store(connection: Connection, forecast: Forecast) -> RunGame | None:
    """Store a forecast and return its game, which stays locked until the caller's transaction ends.

    A later epoch starts the game afresh. A forecast of an earlier one is not stored, and gives `None`.
    """
    game = _store_game(connection, forecast)
    if game.epoch > forecast.epoch:
        return None
    if game.epoch < forecast.epoch:
        _retire(connection, game, forecast)
        game = _store_game(connection, forecast)
    _store_updates(connection, game.id, forecast)
    stretch = game.id, forecast.updates[-1].seq, forecast.first_second
    connection.cursor().executemany(
        """INSERT INTO closed_seconds (run_game, seq, first_second, rank, model, trained_on_game, p_home)
        VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
        [
            (*stretch, rank, each.model, each.trained_on_game, each.p_home)
            for rank, each in enumerate(forecast.seconds)
        ],
    )
    return game


def store_evaluations(
    connection: Connection, games: Sequence[RunGame], evaluations: Sequence[Evaluation]
) -> None:
    """Keep each game's evaluation without its rolling scores, unless one with a higher `seq` is kept."""
    if not games:
        return
    connection.cursor().executemany(
        """INSERT INTO run_evaluations SELECT id, %s, %s, %s, %s::json FROM run_games WHERE id = %s
        ON CONFLICT (run_game) DO UPDATE SET (seq, excitement, comeback, evaluation)
            = (excluded.seq, excluded.excitement, excluded.comeback, excluded.evaluation)
        WHERE excluded.seq >= run_evaluations.seq""",
        [
            (each.seq, each.excitement, each.comeback, _encode(replace(each, rolling=[])).decode(), game.id)
            for game, each in zip(games, evaluations, strict=True)
        ],
    )


def lock_scoring(connection: Connection, run: str, game_id: str) -> None:
    """Wait for any other evaluator that is scoring this game, and hold it off until the transaction ends."""
    lock(connection, f"scoring {run} {game_id}")


def closed_seconds(connection: Connection, game: RunGame) -> list[ClosedSeconds]:
    """Give each model's seconds as they last closed, the default's first."""
    rows = connection.execute(
        """SELECT seq, first_second, rank, model, trained_on_game, p_home FROM closed_seconds
        WHERE run_game = %s ORDER BY seq, first_second, rank""",
        [game.id],
        binary=True,
    )
    # The default goes by `None`, since an upgrade can change the shipped version in mid-game.
    stretches: defaultdict[tuple[int, int], dict[str | None, Floats]] = defaultdict(dict)
    models: dict[str | None, tuple[int, str, bool]] = {}
    for seq, first_second, rank, model, trained_on_game, p_home in rows:
        key = model if rank else None
        stretches[seq, first_second][key] = unpack_probabilities(p_home)
        models[key] = max(rank, models.get(key, (0,))[0]), model, trained_on_game

    seconds = dict.fromkeys(models, np.empty(0))
    for (_, first_second), stretch in stretches.items():
        for key, known in seconds.items():
            seconds[key] = known = known[:first_second]
            if len(known) == first_second and key in stretch:
                seconds[key] = np.concatenate([known, stretch[key]])
    return [ClosedSeconds(*models[key][1:], seconds[key]) for key in sorted(models, key=models.__getitem__)]


def curve_updates(connection: Connection, game: RunGame) -> list[CurveUpdate]:
    """Give the game's updates in order, for `game_story`."""
    *plain, _ = CurveUpdate.__struct_fields__
    rows = connection.execute(
        f"SELECT {', '.join(plain)}, revision::text FROM run_updates WHERE run_game = %s ORDER BY seq",
        [game.id],
        binary=True,
    )
    decoded: list[tuple[Any, ...]] = [
        (*row, revision and msgspec.json.decode(revision, type=Revision)) for *row, revision in rows
    ]
    return [CurveUpdate(*row) for row in decoded]


def delete_older_than(connection: Connection, days: int) -> int:
    """Delete the games last updated more than `days` ago, and return how many. Their scores stay."""
    is_old, days = "< now() - make_interval(days => %s)", min(days, _LONGEST_RETENTION_DAYS)
    connection.execute(f"DELETE FROM outside_forecasts WHERE arrived_at {is_old}", [days])
    return _delete_games(connection, f"updated_at {is_old}", days)


def _delete_games(connection: Connection, condition: str, value: int) -> int:
    return connection.execute(
        f"""WITH
            old AS (SELECT id FROM run_games WHERE {condition} FOR UPDATE),
            updates AS (DELETE FROM run_updates WHERE run_game IN (SELECT id FROM old)),
            seconds AS (DELETE FROM closed_seconds WHERE run_game IN (SELECT id FROM old))
        DELETE FROM run_games WHERE id IN (SELECT id FROM old)""",
        [value],
    ).rowcount


def _retire(connection: Connection, old: RunGame, forecast: Forecast) -> None:
    """Clear a game for a new epoch. A different, finished game under its id is kept, as `ID:EPOCH`."""
    new = forecast.header
    is_another = (old.date, old.home_team, old.away_team) != (new.date, new.home_team, new.away_team)
    if is_another and old.status == "final":
        connection.execute("UPDATE run_games SET game_id = game_id || ':' || epoch WHERE id = %s", [old.id])
    else:
        _delete_games(connection, "id = %s", old.id)


def _store_game(connection: Connection, forecast: Forecast) -> RunGame:
    header, latest, feed = forecast.header, forecast.updates[-1], forecast.feed_comparison
    row = {
        "run": forecast.run,
        "game_id": forecast.game_id,
        "epoch": forecast.epoch,
        "origin": header.origin,
        "date": header.date,
        "season": header.rules.calendar.season_of(header.date) if header.date else header.season,
        "stage": header.stage,
        "provider": header.provider,
        "home_team": header.home_team,
        "away_team": header.away_team,
        "seq": latest.seq,
        "status": latest.status,
        "home_score": latest.home_score,
        "away_score": latest.away_score,
        "joined_late": forecast.joined_late,
        "length": forecast.length,
        "not_scored": forecast.not_scored,
        "counted": is_counted(header.stage) and not forecast.not_scored,
        "feed_p_home": feed and feed.feed_p_home,
        "default_p_home": feed and feed.default_p_home,
    }
    columns = ", ".join(row)
    cursor = connection.cursor(row_factory=class_row(RunGame))
    cursor.execute(
        f"""INSERT INTO run_games ({columns}) VALUES ({", ".join(f"%({name})s" for name in row)})
        ON CONFLICT (run, game_id) DO UPDATE
        SET ({columns}, updated_at) = ({", ".join(f"excluded.{name}" for name in row)}, now())
        WHERE excluded.epoch = run_games.epoch AND excluded.seq > run_games.seq RETURNING *""",
        row,
    )
    if not cursor.rowcount:
        cursor.execute("SELECT * FROM run_games WHERE run = %(run)s AND game_id = %(game_id)s", row)
    return cursor.fetchall()[0]


def _store_updates(connection: Connection, run_game: int, forecast: Forecast) -> None:
    updates = forecast.updates
    pregame = astuple(forecast.pregame)[: len(PREGAME_COLUMNS)] if forecast.pregame else _NO_PREGAME
    in_every_row = (run_game, forecast.header.provider, forecast.stale, *pregame)
    # COPY has no upsert, so updates that are already there are left out.
    stored = "SELECT seq FROM run_updates WHERE run_game = %s AND seq BETWEEN %s AND %s"
    known = set(first_column(connection, stored, [run_game, updates[0].seq, updates[-1].seq]))
    statement = f"COPY run_updates ({', '.join(_UPDATE_COLUMNS)}) FROM STDIN (FORMAT BINARY)"
    with connection.cursor().copy(statement) as copy:
        copy.set_types(list(_UPDATE_COLUMNS.values()))
        for update in updates:
            if update.seq not in known:
                copy.write_row(_row(in_every_row, update))


def _row(in_every_row: tuple[object, ...], update: StoredUpdate) -> tuple[object, ...]:
    # NUL is the one character that Postgres cannot store as text.
    return (
        *in_every_row,
        *(update.projection or _NO_PROJECTION),
        *(astuple(update.series) if update.series else _NO_SERIES),
        *_plain_fields(update),
        update.text.replace("\0", " "),
        update.play_id and update.play_id.replace("\0", " "),
        update.player and update.player.replace("\0", " "),
        _encode(update.other_models),
        update.revision and _encode(update.revision),
        update.playoffs and _encode(update.playoffs),
    )
