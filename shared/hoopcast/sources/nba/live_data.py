"""Reads the replies of cdn.nba.com: the day's scoreboard, and a game's box score and play-by-play."""

import re
from operator import attrgetter
from typing import Annotated, Any, Generic

from msgspec import Meta, Raw, field

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game, Header, Name, Status
from hoopcast.game.league import League
from hoopcast.game.occasions import number_by_id
from hoopcast.game.plays import Kind, Play, Score, Side, Timestamp
from hoopcast.sources.nba import game_ids
from hoopcast.sources.nba.plays import REPEATED_ACTIONS, SECOND_PLAYERS, pair_substitutions, play_meaning
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.polling import responses
from hoopcast.sources.polling.responses import Camel, Report, RosterEntry, Shape
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast.sources.translation.parsers import Cell, count, integer, play_id, player_id, seconds, timestamp

_second_players = attrgetter(*SECOND_PLAYERS)
_STATUSES: dict[int, Status] = {1: "scheduled", 2: "live", 3: "final"}
_LONGEST_GAME = 6000  # seconds
_CALLED_OFF = ("ppd", "postponed", "cancel", "cncl", "susp")
_BOX_COUNTS = {
    "fgm": "fieldGoalsMade",
    "fga": "fieldGoalsAttempted",
    "fg3m": "threePointersMade",
    "fg3a": "threePointersAttempted",
    "ftm": "freeThrowsMade",
    "fta": "freeThrowsAttempted",
    "oreb": "reboundsOffensive",
    "dreb": "reboundsDefensive",
    "ast": "assists",
    "stl": "steals",
    "blk": "blocks",
    "tov": "turnoversTotal",
    "pf": "foulsPersonal",
}


class _PlayerStatistics(Camel):
    minutes: Cell = None


class _Player(Camel):
    person_id: int
    name: str
    starter: bool = False
    statistics: _PlayerStatistics = field(default_factory=_PlayerStatistics)


class _Team(Camel):
    team_tricode: Name
    score: Score | None = None
    players: list[_Player] = field(default_factory=list)
    statistics: dict[str, Any] = field(default_factory=dict)


class _Game(Camel, kw_only=True):
    game_id: str
    game_status: Annotated[int, Meta(ge=1, le=3)]
    game_status_text: str = ""
    starts_at: Timestamp = field(name="gameTimeUTC")
    is_neutral: bool = False
    period: int = 0
    home_team: _Team
    away_team: _Team


class _Day(Camel):
    games: list[Raw]


class _Scoreboard(Camel):
    scoreboard: _Day


class _BoxScore(Camel):
    game: _Game


class _Action(Camel):
    action_number: Cell
    order_number: Cell
    period: Cell
    action_type: str | None
    clock: Cell = None
    sub_type: str | None = None
    descriptor: str | None = None
    shot_result: str | None = None
    team_tricode: str | None = None
    score_home: Cell = None
    score_away: Cell = None
    description: str | None = None
    time_actual: str | None = None
    person_id: Cell = None
    assist_person_id: Cell = None
    block_person_id: Cell = None
    steal_person_id: Cell = None
    foul_drawn_person_id: Cell = None
    jump_ball_won_person_id: Cell = None
    jump_ball_lost_person_id: Cell = None


class _Actions(Camel, Generic[Shape]):
    game_id: str
    actions: list[Shape]


class _PlayByPlay(Camel, Generic[Shape]):
    game: _Actions[Shape]


def scoreboard(reply: bytes, league: League) -> Scoreboard:
    day = responses.decode(reply, _Scoreboard, "the NBA's scoreboard").scoreboard
    return Scoreboard.from_entries(day.games, _Game, lambda game: _listing(game, league))


def actions(reply: bytes, league: League, shape: Any = Raw) -> _Actions[Any]:
    """Read a play-by-play reply, with each action as a `shape`. stats.nba.com's V3 has the same outline."""
    decoded = responses.decode(reply, _PlayByPlay[shape], "the NBA's play-by-play").game
    game_ids.require_league([decoded.game_id], league)
    if not decoded.actions:
        raise responses.EmptyReplyError("the NBA's play-by-play is empty: it lists no plays")
    return decoded


def game(play_by_play: bytes | None, box_score: bytes, league: League) -> Report:
    """Read one game, whose box score tells the sides, the status and the official score."""
    box = responses.decode(box_score, _BoxScore, "the NBA's box score").game
    listed, notes = _listing(box, league), ImportWarnings()
    plays = [] if play_by_play is None else _plays(actions(play_by_play, league, _Action), listed, notes)
    teams: dict[Side, _Team] = {"home": box.home_team, "away": box.away_team}
    roster = (_roster_entry(player, side) for side, team in teams.items() for player in team.players)
    counts = ((side, _counts(team)) for side, team in teams.items())
    return responses.report(listed, plays, roster, counts, max(box.period, 1), notes)


def _listing(game: _Game, league: League) -> Game:
    game_ids.require_league([game.game_id], league)
    if not re.fullmatch(game_ids.pattern(league), game.game_id):
        raise HoopcastError(
            f"`gameId` {game.game_id[:20]!r} is not the id of {league.article} {league.title} game"
        )
    season, stage, neutral = game_ids.classify(game.game_id, league)
    home, away = (league.teams.code(side.team_tricode, season) for side in (game.home_team, game.away_team))
    if home == away:
        raise HoopcastError(f"in game {game.game_id}, a team cannot play itself")
    header = Header(
        home_team=home,
        away_team=away,
        origin="live",
        date=league.calendar.game_date(game.starts_at),
        season=season,
        stage=stage,
        neutral=neutral or game.is_neutral,
        starts_at=game.starts_at,
        provider="nba",
        league=league.name,
        series_game=number_by_id(league, game.game_id),
    )
    called_off = game.game_status_text.strip().lower().startswith(_CALLED_OFF)
    status = "postponed" if called_off else _STATUSES[game.game_status]
    return responses.listing(game.game_id, header, status, game.home_team.score, game.away_team.score)


def _plays(decoded: _Actions[_Action], listed: Game, notes: ImportWarnings) -> list[Play]:
    header = listed.header
    listing = [action for action in decoded.actions if action.action_type not in REPEATED_ACTIONS]
    listing.sort(key=lambda action: (integer(action.order_number) or 0, integer(action.action_number) or 0))
    written = [action.team_tricode or None for action in listing]
    codes: dict[str, Side] = {header.home_team: "home", header.away_team: "away"}
    named = {team: header.rules.teams.code(team, header.season) for team in set(written) if team}
    sides: dict[object, Side] = {team: codes[code] for team, code in named.items() if code in codes}
    if integer(decoded.game_id) != integer(listed.game_id) or responses.are_another_games(written, sides):
        teams = f"{header.away_team} at {header.home_team}"
        raise HoopcastError(f"the play-by-play is another game's, not that of {listed.game_id}, {teams}")
    responses.check_clocks([action.clock for action in listing], notes)
    clocks: dict[Cell, float] = {}  # the latest of each period
    plays = [_play(action, sides.get(action.team_tricode), clocks) for action in listing]
    kept = set(map(id, responses.without_repeats(listed.game_id, plays, notes)))
    pairs = pair_substitutions(
        (row, (play.period, play.clock, play.side), listing[row].sub_type)
        for row, play in enumerate(plays)
        if play.kind is Kind.SUBSTITUTION and id(play) in kept
    )
    for leaves, comes_in in ((plays[row], plays[partner]) for row, partner in pairs.items()):
        leaves.second_player = comes_in.second_player
        leaves.text = "; ".join(filter(None, (leaves.text, comes_in.text)))
        kept.remove(id(comes_in))
    return [play for play in plays if id(play) in kept]


def _play(action: _Action, side: Side | None, clocks: dict[Cell, float]) -> Play:
    """Make a play. With no clock it keeps the one before, and with no number or period is impossible."""
    kind, points, shot_value, free_throws_left = play_meaning(
        action.action_type, action.sub_type, action.descriptor, action.shot_result
    )
    if (clock := seconds(action.clock)) is not None:
        clocks[action.period] = clock
    player, third = player_id(action.person_id), None
    second = player_id(next(filter(None, _second_players(action)), None))
    if kind is Kind.JUMP_BALL:
        player, third = player_id(action.jump_ball_won_person_id), player
    elif kind is Kind.SUBSTITUTION and action.sub_type == "in":
        player, second = None, player
    return Play(
        play_id(action.action_number),
        count(action.period) or 0,
        -1.0 if clock is None and action.clock else clocks.get(action.period, -1.0),
        kind,
        points,
        side,
        count(action.score_home),
        count(action.score_away),
        shot_value,
        free_throws_left,
        (action.description or "").strip(),
        player,
        second,
        third,
        timestamp(action.time_actual),
    )


def _roster_entry(player: _Player, side: Side) -> RosterEntry:
    played = seconds(player.statistics.minutes)
    minutes = played / 60 if played is not None and played < _LONGEST_GAME else None
    return player.person_id, player.name, side, player.starter, minutes


def _counts(team: _Team) -> dict[str, int | None]:
    counts = {ours: count(str(team.statistics.get(name))) for ours, name in _BOX_COUNTS.items()}
    return counts | {"pts": team.score}
