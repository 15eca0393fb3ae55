"""Finds finished games, and describes each. Everything here only reads."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hoopcast.game.occasions import SeriesGame, place_by_id, places_by_counting
from hoopcast.history.connection import Connection, connected_league
from hoopcast.messages.past import GameList, GameSummary, SeasonSummary, summary_from_facts

_COLUMNS = """game_id, date, home_team, away_team, home_score, away_score, season, stage,
    coalesce(
        (SELECT max(minutes) FROM box_scores WHERE game_id = games.game_id),
        (SELECT max(length) FROM game_copies WHERE game_id = games.game_id AND gives_plays)
    ),
    EXISTS (SELECT FROM game_plays WHERE game_id = games.game_id)"""
_STORED_AS = "SELECT stored_as FROM game_copies WHERE game_id = ANY(%(without)s) AND stored_as IS NOT NULL"
_DAYS_BEFORE_THE_PLAYOFFS = 10  # since the regular season's last game, at most


@dataclass(frozen=True)
class GameFilter:
    """Says which finished games are wanted. A game must meet every part that is given."""

    date: dt.date | None = None
    teams: Sequence[str] = ()
    season: str | None = None
    since: dt.date | None = None
    game_ids: Sequence[str] | None = None
    without: Collection[str] = ()  # ids of games to leave out, under any of their ids

    def condition(self) -> str:
        """Give the SQL for `games`, whose parameters are `self.params`."""
        parts = {
            "date": "date = %(date)s",
            "teams": "ARRAY[home_team, away_team] @> %(teams)s::text[]",
            "season": "season = %(season)s",
            "since": "date >= %(since)s",
            "game_ids": "game_id = ANY(%(game_ids)s)",
            "without": f"game_id NOT IN ({_STORED_AS})",
        }
        given = (sql for name, sql in parts.items() if self.params[name] is not None)
        return " AND ".join(["games.home_score IS NOT NULL", *given])

    @property
    def params(self) -> Mapping[str, Any]:
        ids = None if self.game_ids is None else list(self.game_ids)
        return vars(self) | {
            "teams": list(self.teams) or None,
            "without": list(self.without) or None,
            "game_ids": ids,
        }


def summaries(
    connection: Connection, wanted: GameFilter, limit: int | None = None, offset: int = 0
) -> list[GameSummary]:
    """Describe the wanted games, in order of date."""
    rows = connection.execute(
        f"""SELECT {_COLUMNS} FROM (
            SELECT * FROM games WHERE {wanted.condition()}
            ORDER BY date, game_id LIMIT %(limit)s OFFSET %(offset)s
        ) AS games ORDER BY date, game_id""",
        {**wanted.params, "limit": limit, "offset": offset},
    )
    league, found = connected_league(connection), []
    counted: dict[str, dict[str, SeriesGame]] = {}
    for *facts, minutes, has_plays in rows.fetchall():
        game_id, *_, season, stage = facts
        place = None
        if stage == "playoffs" and not (place := place_by_id(league, game_id)) and season:
            if season not in counted:
                counted[season] = _counted_places(connection, season)
            place = counted[season].get(game_id)
        extra = minutes and max(60 * minutes - league.clock.regulation, 0) // league.clock.overtime_seconds
        found.append(summary_from_facts(league, facts, extra, has_plays, place))
    return found


def page(connection: Connection, wanted: GameFilter, limit: int | None, offset: int) -> GameList:
    """List some of the wanted games. The neighbouring days are those that meet the rest of the filter."""
    others = replace(wanted, date=None).condition()
    [(total, before, after)] = connection.execute(
        f"""SELECT (SELECT count(*) FROM games WHERE {wanted.condition()}),
            (SELECT max(date) FROM games WHERE {others} AND date < %(date)s::date),
            (SELECT min(date) FROM games WHERE {others} AND date > %(date)s::date)""",
        wanted.params,
    )
    rows = summaries(connection, wanted, limit, offset)
    return GameList(rows, total, offset + len(rows) if offset + len(rows) < total else None, before, after)


def seasons(connection: Connection, wanted: GameFilter) -> list[SeasonSummary]:
    """List the seasons that have a finished game, the newest first."""
    rows = connection.execute(
        f"""SELECT season, count(*), count(game_plays.game_id), min(date), max(date)
        FROM games LEFT JOIN game_plays USING (game_id)
        WHERE {wanted.condition()} AND season IS NOT NULL GROUP BY season ORDER BY season DESC""",
        wanted.params,
    )
    return [SeasonSummary(*row) for row in rows]


def stored_id(connection: Connection, game_id: str) -> str | None:
    """Give the id under which a finished game is stored, for any id that a copy of it has had."""
    row = connection.execute(
        """SELECT game_id FROM games JOIN (
            SELECT %(id)s::text AS game_id, 0 AS rank
            UNION ALL SELECT stored_as, 1 FROM game_copies WHERE game_id = %(id)s
        ) AS named USING (game_id) WHERE home_score IS NOT NULL ORDER BY rank, date DESC LIMIT 1""",
        {"id": game_id},
    ).fetchone()
    return row[0] if row else None


def find_team(connection: Connection, typed: str) -> str:
    """Give the code of the team that a person means, which may be one that only the stored games know."""

    def is_stored(code: str) -> bool:
        query = "SELECT FROM games WHERE %s IN (home_team, away_team) LIMIT 1"
        return code.isprintable() and bool(connection.execute(query, [code]).rowcount)

    return connected_league(connection).teams.find(typed, is_stored)


def longest_names(connection: Connection, players: Sequence[int]) -> dict[tuple[str, int], str]:
    """Give the longest name that any game has for each of these ids, by provider and id."""
    if not players:
        return {}
    rows = connection.execute(
        """SELECT DISTINCT provider, player, name, length(name) FROM players JOIN games USING (game_id)
           WHERE player = ANY(%s) AND name IS NOT NULL ORDER BY length(name), name""",
        [list(players)],
    )
    return {(provider, player): name for provider, player, name, _ in rows}


def was_removed(connection: Connection, game_id: str) -> bool:
    query = "SELECT FROM game_copies WHERE game_id = %s AND removed_by IS NOT NULL"
    return bool(connection.execute(query, [game_id]).rowcount)


def season_digest(connection: Connection, season: str) -> str | None:
    """Give a value that changes whenever a finished game of the season, its plays or its prior does."""
    [(digest,)] = connection.execute(
        """SELECT current_database() || sum(hashtextextended(
            (games.*, games.xmin, game_plays.xmin, game_priors.prior)::text, 0
        )) || ARRAY(
            SELECT id FROM prior_invalidations WHERE date <= max(coalesce(games.date, 'infinity')) ORDER BY id
        )::text FROM games LEFT JOIN game_plays USING (game_id) LEFT JOIN game_priors USING (game_id)
        WHERE season = %s AND games.home_score IS NOT NULL""",
        [season],
    )
    return None if digest is None else str(digest)


def _counted_places(connection: Connection, season: str) -> dict[str, SeriesGame]:
    """Count a season's rounds and games, unless its playoffs are not stored from their start."""
    league = connected_league(connection)
    if not league.rounds(season):
        return {}
    rows = connection.execute(
        """SELECT game_id, home_team, away_team,
            date - (SELECT max(date) FROM games WHERE season = %(season)s AND stage = 'regular')
        FROM games WHERE season = %(season)s AND stage = 'playoffs' AND home_score IS NOT NULL
            AND date IS NOT NULL ORDER BY date""",
        {"season": season},
    ).fetchall()
    has_every_team = len({team for row in rows for team in row[1:3]}) == league.seeding(season).playoff_teams
    follows_the_season = bool(rows) and (rows[0][3] or 99) <= _DAYS_BEFORE_THE_PLAYOFFS
    return (
        places_by_counting(league, season, (row[:3] for row in rows))
        if has_every_team or follows_the_season
        else {}
    )
