"""Decides whether a finished game may be kept, be it from a file, a feed or a user's record.

A game passes whole if it is the league's, its date and score are possible, and its plays cover it and add up
to its result. Only such a game is scored or trained on.
"""

import datetime as dt
from collections.abc import Iterator
from enum import StrEnum
from typing import Literal, NamedTuple

import numpy as np

from hoopcast.game.game import Game, Header, Stage, is_counted
from hoopcast.game.league import League
from hoopcast.game.plays import Kind
from hoopcast.game.snapshots import TIP_OFF, Snapshots

# In seconds of game time. The longest gap in 25 seasons of plays and possessions is 134.
LONGEST_GAP = 150
# Plays that stop earlier than this before the buzzer cannot be trusted to name the winner.
LONGEST_LAST_GAP = 48
# A team's folded score may be this far from its result, since scorers do lose a basket.
POINTS_ASTRAY = 4
# Its plays' own points, which the scores shown have not corrected, may be this far from it.
POINTS_UNACCOUNTED = 20

# These providers' readers have already told the league, by ids that no other league uses.
_NAME_THEIR_LEAGUE = ("espn", "nba")
_PLACEHOLDERS = {"HOME", "AWAY", "TBD"}
_ORDINALS = ("first", "second", "third", "fourth")
_TEN_MINUTES = 600
_TOO_MANY_FOR_CHANCE = 100
_TIME_ZONES = dt.timedelta(days=1)

Keeps = Literal["whole", "result", "nothing"]


class Fault(StrEnum):
    """Names each kind of reason to set a game aside, in words that can head a list of games."""

    OTHER_LEAGUE = "games of another league"
    IMPOSSIBLE = "games with an impossible date or score"
    INCOMPLETE = "plays that do not cover their game"
    INCONSISTENT = "plays that do not add up to their game's result"


class Verdict(NamedTuple):
    """Says how much of a game may be kept, and why the rest may not."""

    keeps: Keeps
    reason: str | None = None
    fault: Fault | None = None


class GameFacts(NamedTuple):
    """This is what a source says of a game, apart from its fold. Only a finished one has a score."""

    home_team: str
    away_team: str
    stage: Stage
    season: str | None
    date: dt.date | None
    home_score: int | None
    away_score: int | None
    official: bool  # the score was not just read off the plays
    by_possession: bool | None  # None with no plays
    home_shown: int | None  # the last score that the plays show
    away_shown: int | None
    home_points: int  # the plays' own points, added up
    away_points: int
    provider: str | None
    made_up: bool
    league: League


class PlayCoverage(NamedTuple):
    """Measures how much of a game its folded plays span, and what they add up to."""

    plays: int
    first_period: int
    last_period: int
    gap: float  # the longest time with no play, up to the final buzzer
    gap_period: int
    gap_clock: float
    last_gap: float
    early_plays: int  # those with more than ten minutes left in a quarter that has begun
    home_score: int
    away_score: int


def is_made_up(header: Header) -> bool:
    """Tell whether a record is simulated, or replayed with teams of its own. Such a game is never stored."""
    teams = header.rules.teams
    named = {teams.code(team, header.date) for team in (header.home_team, header.away_team)}
    counted = is_counted(header.stage) and _may_have_newcomers(
        header.rules, header.provider, header.known_season
    )
    return header.origin == "simulated" or (
        header.origin == "replay" and not (named <= teams.codes or counted)
    )


def _may_have_newcomers(league: League, provider: str | None, season: str | None) -> bool:
    """Tell whether a team that is not listed is taken to have joined the league."""
    return provider in _NAME_THEIR_LEAGUE and (season or "") > league.teams.complete_until


def impossible_date(header: Header, today: dt.date | None) -> str | None:
    """Say why a finished game cannot have this header's date, or its season if it has no date."""
    return _impossible_date(header.rules, header.date, None if header.date else header.season, today)


def judge_game(game: Game, folded: Snapshots, today: dt.date | None) -> Verdict:
    """Judge a final record, given the fold of its plays. With no `today`, no date is too late.

    A made-up game may have any teams, a low score and as few plays as one in each quarter.
    """
    header, [coverage] = game.header, coverage_of(folded)
    facts = GameFacts(
        header.rules.teams.code(header.home_team, header.date),
        header.rules.teams.code(header.away_team, header.date),
        header.stage,
        None if header.date else header.season,
        header.date,
        *(game.official_score or (coverage.home_score, coverage.away_score)),
        game.official_score is not None,
        any(play.kind is Kind.POSSESSION for play in game.plays),
        next((play.home_score for play in reversed(game.plays) if play.home_score is not None), None),
        next((play.away_score for play in reversed(game.plays) if play.away_score is not None), None),
        sum(play.points for play in game.plays if play.side == "home"),
        sum(play.points for play in game.plays if play.side == "away"),
        header.provider,
        is_made_up(header),
        header.rules,
    )
    return judge(facts, coverage, today)


def judge(game: GameFacts, plays: PlayCoverage | None, today: dt.date | None) -> Verdict:
    if not game.made_up and (reason := _other_league(game, plays)):
        return Verdict("nothing", reason, Fault.OTHER_LEAGUE)
    begun = plays is not None or game.home_score is not None
    if reason := _impossible_date(game.league, game.date, game.season, today if begun else None):
        return Verdict("nothing", reason, Fault.IMPOSSIBLE)
    if game.home_score is None or game.away_score is None:
        return Verdict("whole")

    impossible = _impossible_score(game, game.home_score, game.away_score)
    if plays and (plays.home_score, plays.away_score) != (game.home_score, game.away_score):
        game = game._replace(official=True)  # it cannot have been read off these plays
    # A result that was only read off faulty plays falls with them.
    remains: Keeps = "result" if game.official and not impossible else "nothing"
    if plays and not (game.official and impossible) and (reason := _incomplete(game, plays)):
        return Verdict(remains, reason, Fault.INCOMPLETE)
    if impossible:
        return Verdict("nothing", impossible, Fault.IMPOSSIBLE)
    if plays is None:
        return Verdict("result")
    if not game.by_possession and (reason := _inconsistent(game, plays)):
        return Verdict(remains, reason, Fault.INCONSISTENT)
    return Verdict("whole")


def _other_league(game: GameFacts, plays: PlayCoverage | None) -> str | None:
    league = game.league
    strangers = [team for team in (game.away_team, game.home_team) if team not in league.teams.codes]
    season = league.calendar.season_of(game.date) if game.date else game.season
    if _may_have_newcomers(league, game.provider, season):
        strangers = [team for team in strangers if team in _PLACEHOLDERS]
    if len(strangers) > {"all_star": 2, "preseason": 1}.get(game.stage, 0):
        return f"{strangers[0]} is not {league.article} {league.title} team" + (
            f" on {game.date}" if game.date else ""
        )
    if game.home_team == game.away_team:
        return f"{game.home_team} cannot play itself"
    telling = plays and plays.plays >= _TOO_MANY_FOR_CHANCE and plays.last_period > plays.first_period
    too_short = plays and not plays.early_plays and league.clock.period_seconds > _TEN_MINUTES
    if telling and too_short and game.stage != "all_star":
        return "its quarters last ten minutes, as in the WNBA, FIBA and women's college basketball"
    return None


def _impossible_date(
    league: League, date: dt.date | None, season: str | None, today: dt.date | None
) -> str | None:
    if date is None:
        too_late = today and season and season > league.calendar.season_of(today)
        return f"its season, {season}, has not begun" if too_late else None
    if date < league.calendar.first_game:
        return f"its date, {date}, is before the {league.title}'s first game"
    if today and date > today + _TIME_ZONES:
        return f"its date, {date}, is in the future"
    if season not in (None, league.calendar.season_of(date)):
        return f"its date, {date}, is not in its season, {season}"
    return None


def _impossible_score(game: GameFacts, home: int, away: int) -> str | None:
    league = game.league
    # Some All-Star games are played to 40.
    fewest = 0 if game.made_up or game.stage == "all_star" else league.possible_scores.start
    if home == away:
        return f"its score, {away}-{home}, has no winner"
    if min(home, away) < fewest or max(home, away) >= league.possible_scores.stop:
        return f"its score, {away}-{home}, is not possible in {league.article} {league.title} game"
    return None


def _incomplete(game: GameFacts, plays: PlayCoverage) -> str | None:
    clock = game.league.clock
    if plays.first_period > 1 or plays.last_period < clock.periods:
        return (
            f"its plays do not run from the first {clock.period_name} to the {_ORDINALS[clock.periods - 1]}"
        )
    if game.made_up:
        return None
    if plays.gap > LONGEST_GAP:
        since = clock.describe(plays.gap_period, plays.gap_clock)
        return f"it has no plays for {plays.gap / 60:.0f} minutes after {since}"
    if plays.last_gap > LONGEST_LAST_GAP and not game.official:
        return f"its plays stop {plays.last_gap:.0f} seconds before the end, and it has no official score"
    return None


def _score_to_match(game: GameFacts, plays: PlayCoverage) -> tuple[int, int]:
    """Give the official score, or else the last one shown, which may be stale and counts only if higher."""
    if game.official:
        return game.home_score or 0, game.away_score or 0
    home, away = game.home_shown or 0, game.away_shown or 0
    stale = home < plays.home_score or away < plays.away_score
    return (plays.home_score, plays.away_score) if stale else (home, away)


def _inconsistent(game: GameFacts, plays: PlayCoverage) -> str | None:
    home, away = _score_to_match(game, plays)
    unaccounted = max(abs(game.home_points - home), abs(game.away_points - away))
    if unaccounted > POINTS_UNACCOUNTED and not game.made_up:
        return f"its plays add up to {game.away_points}-{game.home_points}, but its result is {away}-{home}"
    astray = max(abs(plays.home_score - home), abs(plays.away_score - away))
    other_winner = (plays.home_score - plays.away_score) * (home - away) <= 0
    if astray > POINTS_ASTRAY or other_winner:
        return f"its plays add up to {plays.away_score}-{plays.home_score}, but its result is {away}-{home}"
    return None


def coverage_of(folded: Snapshots) -> Iterator[PlayCoverage]:
    first, last = np.flatnonzero(folded.play == TIP_OFF), folded.last_rows
    elapsed = folded.elapsed
    until = np.append(elapsed[1:], 0)
    until[last] = folded.lengths
    waits = until - elapsed
    gaps = np.maximum.reduceat(waits, first)
    gap_rows = np.maximum.reduceat(np.arange(len(folded)) * (waits == gaps[folded.game]), first)
    early = (folded.clock > _TEN_MINUTES) & (folded.clock < folded.league.clock.period_seconds)
    columns = (
        last - first,
        folded.period[np.minimum(first + 1, last)],
        folded.period[last],
        gaps,
        folded.period[gap_rows],
        folded.clock[gap_rows],
        waits[last],
        np.add.reduceat(early, first),
        folded.home_score[last],
        folded.away_score[last],
    )
    return map(PlayCoverage._make, zip(*(column.tolist() for column in columns), strict=True))
