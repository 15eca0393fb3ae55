"""Finds any game in the history, and describes it from its curve."""

import datetime as dt
import re
from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import asdict, replace

from hoopcast.analysis.credit_from_curve import game_credit
from hoopcast.analysis.game_files import as_list
from hoopcast.analysis.probability_table import as_updates, probabilities
from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError, NotFoundError
from hoopcast.game.game import LIVE_RUN
from hoopcast.game.seasons import as_date
from hoopcast.history import listings, model_versions, published, stored_tables
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.listings import GameFilter
from hoopcast.history.predictions import RunGame, curve_updates
from hoopcast.history.stored_priors import with_stored_priors
from hoopcast.messages.curve import CurveUpdate, game_story
from hoopcast.messages.highlight_records import changes_in, highlight_record
from hoopcast.messages.highlight_rules import Matchup
from hoopcast.messages.past import GameList, GameSummary, PastGame, SeasonSummary, summary_from_update
from hoopcast.messages.public import Pregame
from hoopcast.models.resolver import is_shipped
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.players.people import full_name
from hoopcast.tables.convert import games_from_tables
from hoopcast.tables.game_tables import GAMES, GameTables

_LARGEST_COUNT = 10**9
_stored_versions: dict[str, ModelVersion] = {}


def find_games(
    date: dt.date | str | None = None,
    team: str | Sequence[str] | None = None,
    season: str | int | None = None,
    *,
    limit: int | None = None,
    offset: int = 0,
    without: Collection[str] = (),
    history: HistoryLike = None,
) -> GameList:
    """List the finished games of a date, a team or a season, or those that meet all that are given.

    `team` is a code, a city or a name, or two of them for their meetings. `limit` and `offset` give a page,
    and `without` names games to leave out.
    """
    if not (0 <= offset <= _LARGEST_COUNT and (limit is None or 1 <= limit <= _LARGEST_COUNT)):
        raise HoopcastError(f"the limit must be from 1, and the offset from 0, to {_LARGEST_COUNT:,}")
    with use_history(history) as opened:
        teams = [listings.find_team(opened.connection, str(each)) for each in as_list(team)]
        season = None if season is None else opened.league.calendar.parse_season(season)
        wanted = GameFilter(as_date(date), teams, season, without=as_list(without))
        return listings.page(opened.connection, wanted, limit, offset)


def list_seasons(*, without: Collection[str] = (), history: HistoryLike = None) -> list[SeasonSummary]:
    """List the seasons that the history has games of, the newest first."""
    with use_history(history) as opened:
        return listings.seasons(opened.connection, GameFilter(without=as_list(without)))


def past_game(game_id: str | int, run: str | None = None, *, history: HistoryLike = None) -> PastGame:
    """Describe a game, by any id that it has had: its curve, biggest plays, excitement, comeback and players.

    The curve is the one that was published if the game was followed live to its result, and otherwise the
    default model's on the stored plays. With the `run` of a replay or demo, it is the one that run published.
    """
    with use_history(history) as opened:
        return load_past_game(opened.connection, str(game_id), str(run or LIVE_RUN))


def load_past_game(connection: Connection, game_id: str, run: str, *, clutch: bool = False) -> PastGame:
    """Describe a game as `past_game` does. With `clutch`, players get credit only for plays in the clutch."""
    missing = f"the history has no game {game_id[:64]!r}" + (f" in the run {run[:64]!r}" * (run != LIVE_RUN))
    if not (game_id + run).isprintable():
        raise NotFoundError(missing)
    with stored_tables.snapshot(connection):
        if stored := _stored_game(connection, game_id) if run == LIVE_RUN else None:
            followed = published.live_game(connection, stored.game_id)
        elif run == LIVE_RUN and listings.was_removed(connection, game_id):
            raise NotFoundError(f"the game {game_id} was removed from the history")
        else:
            followed = published.run_game(connection, run, game_id)
        # Another feed's plays have other ids.
        same_plays = stored and (not followed or followed.game_id == stored.game_id)
        tables = stored_tables.select_by_id(connection, [stored.game_id] if stored and same_plays else [])
        if followed:
            past = _as_published(connection, followed, stored)
        elif not stored:
            raise NotFoundError(missing)
        elif stored.has_plays:
            past = computed_game(stored, with_stored_priors(connection, tables), default_version(connection))
        else:
            return PastGame(stored, "final")
    return with_credit(past, tables, clutch=clutch)


def default_version(connection: Connection) -> ModelVersion:
    """Give the version that a new game would get. A stored one is read once, as it never changes."""
    ref = model_versions.promoted(connection)[0]
    if is_shipped(ref) or ref not in _stored_versions:
        _stored_versions[ref] = model_versions.load(connection, ref, "shipped")
    return _stored_versions[ref]


def computed_game(game: GameSummary, tables: GameTables, version: ModelVersion) -> PastGame:
    """Describe the one game of `tables`, which carries its prior, by this model, but without its players."""
    [table] = probabilities(tables, version, "play")
    rows = as_updates(table).with_columns(received_at=None, revision=None)
    updates = msgspec.convert(rows.select(CurveUpdate.__struct_fields__).rows(), list[CurveUpdate])
    prior, league = tables.games.row(0, named=True), tables.league
    as_of = prior["as_of"]
    age = (game.date - league.calendar.game_date(as_of)).days if game.date and as_of else None
    pregame = Pregame(updates[0].p_home, round(prior["expected_margin"], 2), prior["source"], age, None)
    last = updates[-1]
    game = replace(game, home_score=last.home_score, away_score=last.away_score)
    if game.overtimes is None:
        game.overtimes = max(last.period - league.clock.periods, 0)
    past = PastGame(game, table["status"][-1], source="computed", model=version.ref, pregame=pregame)
    return replace(past, **asdict(game_story(updates)))


def with_credit(past: PastGame, tables: GameTables, *, clutch: bool = False) -> PastGame:
    """Add the players. The game in `tables`, if it has one, names who assisted, stole and blocked."""
    if not past.curve:
        return past
    as_imported = tables.with_games(tables.games.select(GAMES.names()))
    plays, players = [], []
    if game := next(games_from_tables(as_imported, "replay"), None):
        plays = game.plays
        players = [
            replace(each, name=full_name(game.header.provider, each.id, each.name)) for each in game.players
        ]
    return replace(past, **asdict(game_credit(past.curve, tables.league, plays, players, clutch=clutch)))


def _stored_game(connection: Connection, game_id: str) -> GameSummary | None:
    stored_id = listings.stored_id(connection, game_id)
    if stored_id is None and re.fullmatch(r"\d{8}", game_id):  # Spreadsheets drop the NBA's leading zeros.
        stored_id = listings.stored_id(connection, game_id.zfill(10))
    wanted = GameFilter(game_ids=[stored_id] if stored_id else [])
    live = None if stored_id else published.run_game(connection, LIVE_RUN, game_id)
    if live and live.origin == "live" and live.date:  # The history may have it under another feed's id alone.
        wanted = GameFilter(live.date, [live.home_team, live.away_team])
    return next(iter(listings.summaries(connection, wanted)), None)


def _as_published(connection: Connection, followed: RunGame, game: GameSummary | None) -> PastGame:
    updates = curve_updates(connection, followed)
    latest = published.update(connection, followed, followed.seq)
    league = connected_league(connection)
    game = game or summary_from_update(latest, league)
    game.has_plays = any(update.kind in ("play", "correction") for update in updates)
    past = PastGame(game, followed.status, followed.run, followed.origin, "published", latest.model)
    if latest.pregame:
        past.pregame, past.latest = latest.pregame, latest
    past.corrections = published.corrections(connection, followed)
    past.evaluation = published.evaluation(connection, followed)
    if game.has_plays:
        past = replace(past, **asdict(game_story(updates)))
    if past.pregame:
        matchup = Matchup(
            league, followed.home_team, followed.away_team, past.pregame.p_home, date=followed.date
        )
        past.highlights = [
            highlight_record(matchup, change, published.update(connection, followed, change.seq))
            for change in changes_in(past.curve, past.status, matchup)
        ]
    return past
