"""The replies of ESPN's site API: the day's scoreboard, and a game's summary."""

import re

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import PLAYS
from hoopcast.game.prior import HIGHEST_TOTAL, LARGEST_MARGIN, LOWEST_TOTAL, Prior
from hoopcast.game.record import Game, Header, Status
from hoopcast.game.seasons import game_date
from hoopcast.game.teams import team_code
from hoopcast.sources import espn_shapes as shapes
from hoopcast.sources import espn_tables, replies
from hoopcast.sources.assemble import game_length
from hoopcast.sources.notes import Notes
from hoopcast.sources.replies import Report
from hoopcast.sources.scoreboard import Scoreboard

_NAMED_ALIKE = (
    "text",
    "home_score",
    "away_score",
    "scoring_play",
    "shooting_play",
    "score_value",
    "points_attempted",
    "wallclock",
)


def scoreboard(reply: bytes) -> Scoreboard:
    """A line is the header's prior."""
    events = replies.decode(reply, shapes.Day, "ESPN's scoreboard").events
    return Scoreboard.of(events, shapes.Event, _listing_if_known)


def summary(reply: bytes) -> Report:
    told = replies.decode(reply, shapes.Summary, "ESPN's summary")
    listed, notes = _listing(told.header, told.pickcenter), Notes()
    plays = PLAYS.to_frame()
    if told.plays:
        plays = espn_tables.translate_plays(espn_tables.PLAYS.parse(_flattened(told), notes), notes)
    box = _totals(told).with_columns(minutes=game_length(pl.lit(plays["period"].max())))
    return replies.report(listed, plays, _players(told), box, notes)


def _team(competitor: shapes.Competitor) -> str:
    return team_code(competitor.team.abbreviation)


def _listing_if_known(event: shapes.Event) -> Game | None:
    """A playoff game is listed before its teams are known, with one placeholder on both sides."""
    game = event.competitions[0]
    return _listing(event, game.odds or []) if len(set(map(_team, game.competitors))) == 2 else None


def _listing(event: shapes.Event, odds: list[shapes.Odds]) -> Game:
    game = event.competitions[0]
    home, away, day = game.sides["home"], game.sides["away"], game_date(game.starts_at)
    if _team(home) == _team(away):
        raise HoopcastError(f"ESPN has not named the teams of game {event.id}")
    headline = " ".join([event.game_note, *(note.headline for note in game.notes)])
    season, stage, neutral = espn_tables.meaning(day, event.season.type, {_team(home), _team(away)}, headline)
    header = Header(
        home_team=_team(home),
        away_team=_team(away),
        origin="live",
        date=day,
        season=season,
        stage=stage,
        neutral=neutral or game.neutral_site,
        starts_at=game.starts_at,
        provider="espn",
        prior=_line(odds),
    )
    return replies.listing(event.id, header, _status(game.status.type), home.score, away.score)


def _status(status: shapes.StatusType) -> Status:
    if status.completed and "FINAL" in status.name:
        return "final"
    if re.search("POSTPONED|CANCEL|SUSPENDED|FORFEIT", status.name):
        return "postponed"
    return "scheduled" if status.state == "pre" else "live"


def _line(odds: list[shapes.Odds]) -> Prior | None:
    for offer in odds:
        if offer.spread is not None and abs(offer.spread) <= LARGEST_MARGIN:
            total = offer.over_under if LOWEST_TOTAL <= (offer.over_under or 0) <= HIGHEST_TOTAL else None
            margin = 0.0 - offer.spread
            return Prior(margin, "line", expected_total=total, line_margin=margin, line_total=total)
    return None


def _flattened(told: shapes.Summary) -> pl.DataFrame:
    """The plays as a season file has them, in the order listed."""
    forecasts = {forecast.play_id: forecast.home_win_percentage for forecast in told.winprobability}
    plays = [
        {
            "game_play_number": play.sequence_number,
            "type_text": play.type.text,
            "period_number": play.period.number,
            "clock_display_value": play.clock.display_value,
            "team_id": play.team and play.team.id,
            "provider_p_home": forecasts.get(play.id),
            **{name: getattr(play, name) for name in _NAMED_ALIKE},
            **{f"athlete_id_{n}": person.athlete.id for n, person in enumerate(play.participants, 1)},
        }
        for play in told.plays
    ]
    sides = told.header.competitions[0].sides
    return replies.table(
        plays, game_id=told.header.id, home_team_id=sides["home"].team.id, away_team_id=sides["away"].team.id
    )


def _players(told: shapes.Summary) -> pl.DataFrame:
    side_of = {competitor.team.id: side for side, competitor in told.header.competitions[0].sides.items()}
    players = [
        {
            "player": listed.athlete.id,
            "name": listed.athlete.display_name,
            "side": side_of.get(roster.team.id),
            "starter": int(listed.starter),
            "minutes": dict(zip(group.names, listed.stats, strict=False)).get("MIN", 0),
        }
        for roster in told.boxscore.players
        for group in roster.statistics
        for listed in group.athletes
    ]
    table = replies.table(players, game_id=told.header.id)
    return table.with_columns(pl.col("^starter$") == "1")


def _totals(told: shapes.Summary) -> pl.DataFrame:
    """A statistic may hold two counts: `fieldGoalsMade-fieldGoalsAttempted` is `37-84`."""
    scores = {competitor.team.id: competitor.score for competitor in told.header.competitions[0].competitors}
    rows = [
        {"team": team_code(totals.team.abbreviation), "team_score": scores.get(totals.team.id)}
        | {
            re.sub("([A-Z])", r"_\1", name): count
            for statistic in totals.statistics
            for name, count in zip(
                statistic.name.split("-"), (statistic.display_value or "").split("-"), strict=False
            )
        }
        for totals in told.boxscore.teams
        if totals.statistics
    ]
    return espn_tables.box_counts(replies.table(rows, game_id=told.header.id))
