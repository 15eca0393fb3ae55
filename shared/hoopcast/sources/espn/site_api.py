"""Reads the replies of ESPN's site API: the day's scoreboard, and a game's summary."""

import re
from collections.abc import Iterator
from operator import attrgetter

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game, Header, Status
from hoopcast.game.league import League
from hoopcast.game.plays import Side
from hoopcast.game.prior import LARGEST_MARGIN, Prior
from hoopcast.sources.espn import classify, schema
from hoopcast.sources.espn.plays import BOX_COUNTS
from hoopcast.sources.espn.summary_plays import SummaryPlays
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError
from hoopcast.sources.polling import responses
from hoopcast.sources.polling.responses import Report
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast.sources.translation.parsers import count


def scoreboard(reply: bytes, league: League) -> Scoreboard:
    """Read a day's games, each with its line as its header's prior."""
    day = responses.decode(reply, schema.Day, "ESPN's scoreboard")
    for named in day.leagues[:1]:
        _require_league(schema.Identity(league=named), league)
    return Scoreboard.from_entries(
        day.events, schema.Event, lambda event: _listing(event, event.competitions[0].odds or [], league)
    )


def summary(reply: bytes, league: League, polled: SummaryPlays | None = None) -> Report:
    """Read one game, with its plays unless they are another's. Give each poll of it the same `polled`."""
    try:
        decoded = responses.decode(reply, schema.Summary, "ESPN's summary")
    except HoopcastError:
        # Another sport's summary may have another shape, and is refused for its league.
        _require_league(responses.decode(reply, schema.AnySummary, "ESPN's summary").header, league)
        raise
    listed, notes = _listing(decoded.header, decoded.pickcenter, league), ImportWarnings()
    if not listed:
        raise HoopcastError(f"ESPN has not named the teams of game {decoded.header.id}")
    if listed.header.stage != "all_star":
        _require_periods(decoded.format.regulation, league)
    sides: dict[object, Side] = {
        each.team.id: each.home_away for each in decoded.header.competitions[0].competitors
    }
    plays = (polled or SummaryPlays()).read(decoded, sides, league.clock, notes)
    periods = max(map(attrgetter("period"), plays), default=0)
    return responses.report(listed, plays, _roster(decoded, sides), _counts(decoded), periods, notes)


def _require_league(event: schema.Identity, league: League) -> None:
    league_id = classify.league_id(event.uid) or event.league.id
    name = event.league.name or event.league.abbreviation
    if league_id and (other := classify.name_unless_ours(league, league_id, name)):
        raise OtherLeagueError(other, league)


def _require_periods(regulation: schema.Regulation, league: League) -> None:
    clock = league.clock
    periods, length = regulation.periods or clock.periods, regulation.clock or clock.period_seconds
    if (periods, length) != (clock.periods, clock.period_seconds):
        raise OtherLeagueError(f"a league that plays {periods} periods of {length / 60:g} minutes", league)


def _listing(event: schema.Event, odds: list[schema.Odds], league: League) -> Game | None:
    """Give the event's game, or None for a playoff game that has one placeholder on both sides."""
    _require_league(event, league)
    game = event.competitions[0]
    home, away, day = game.sides["home"], game.sides["away"], league.calendar.game_date(game.starts_at)
    home_team, away_team = (league.teams.code(side.team.abbreviation, day) for side in (home, away))
    if home_team == away_team:
        return None
    headline = " ".join([event.game_note, *(note.headline for note in game.notes)])
    entry = classify.EspnGame(
        day,
        event.season.type,
        {home_team: home.team.id, away_team: away.team.id},
        headline,
        event.league.id or classify.league_id(event.uid or home.team.uid),
        league,
        game.type.abbreviation if game.type else None,
    )
    if other := entry.other_league():
        raise OtherLeagueError(other, league)
    season, stage, neutral = entry.classify()
    number = re.search(r"\bGame ([1-7])\b", headline)
    header = Header(
        home_team=home_team,
        away_team=away_team,
        origin="live",
        date=day,
        season=season,
        stage=stage,
        neutral=neutral or game.neutral_site,
        starts_at=game.starts_at,
        provider="espn",
        prior=_line(odds, league),
        league=league.name,
        series_game=int(number[1]) if number and stage == "playoffs" else None,
    )
    return responses.listing(event.id, header, _status(game.status.type), home.score, away.score)


def _status(status: schema.StatusType) -> Status:
    if status.completed and "FINAL" in status.name:
        return "final"
    if re.search("POSTPONED|CANCEL|SUSPENDED|FORFEIT", status.name):
        return "postponed"
    return "scheduled" if status.state == "pre" else "live"


def _line(odds: list[schema.Odds], league: League) -> Prior | None:
    for offer in odds:
        if offer.spread is not None and abs(offer.spread) <= LARGEST_MARGIN:
            totals = league.possible_totals
            total = offer.over_under if totals[0] <= (offer.over_under or 0) <= totals[-1] else None
            margin = 0.0 - offer.spread
            home, away = bool(offer.home_team_odds.favorite), bool(offer.away_team_odds.favorite)
            if home != away and margin and (margin > 0) != home:  # the named favourite outranks the sign
                margin = -margin
            return Prior(margin, "line", expected_total=total, line_margin=margin, line_total=total)
    return None


def _roster(decoded: schema.Summary, sides: dict[object, Side]) -> Iterator[responses.RosterEntry]:
    for roster in decoded.boxscore.players:
        for group in roster.statistics:
            for entry in group.athletes:
                minutes = count(dict(zip(group.names, entry.stats, strict=False)).get("MIN", 0))
                athlete = entry.athlete
                yield athlete.id, athlete.display_name, sides.get(roster.team.id), entry.starter, minutes


def _counts(decoded: schema.Summary) -> Iterator[responses.Counts]:
    """Read each team's score and other counts. `fieldGoalsMade-fieldGoalsAttempted` holds two: `37-84`."""
    statistics = {totals.team.id: totals.statistics for totals in decoded.boxscore.teams}
    for side, competitor in decoded.header.competitions[0].sides.items():
        given = {"team_score": competitor.score}
        for statistic in statistics.get(competitor.team.id, []):
            names = re.sub("([A-Z])", r"_\1", statistic.name).lower().split("-")
            given |= zip(names, map(count, (statistic.display_value or "").split("-")), strict=False)
        found = {
            ours: [n for n in map(given.get, names) if n is not None] for ours, names in BOX_COUNTS.items()
        }
        yield side, {ours: max(values, default=None) for ours, values in found.items()}
