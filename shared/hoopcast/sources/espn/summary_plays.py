"""Reads the plays of ESPN's summary. From one poll of a game to the next, nearly all are the same bytes."""

from msgspec import Raw, Struct

from hoopcast.game.clock import GameClock
from hoopcast.game.plays import Kind, Play, Side
from hoopcast.sources.espn import schema
from hoopcast.sources.espn.plays import THREE_POINTER, period_start, play_meaning
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.polling import responses
from hoopcast.sources.translation.parsers import count, play_id, player_id, seconds, timestamp

Sides = dict[object, Side]  # by ESPN's id of the team

# Looking a member up on its enum is slow enough to show in a whole game.
_PERIOD_START, _SUBSTITUTION = Kind.PERIOD_START, Kind.SUBSTITUTION


class _Row(Struct, gc=False):
    """A play, and what the checks of a whole list need of its source."""

    play: Play
    espn_id: str
    team: str | None
    clock: str | None
    forecast: float | None


class SummaryPlays:
    """Translates one game's plays at each poll, but for those that the last poll had in the same place."""

    def __init__(self) -> None:
        self._last: tuple[Sides, list[Raw], list[_Row]] = {}, [], []

    def read(self, told: schema.Summary, sides: Sides, clock: GameClock, notes: ImportWarnings) -> list[Play]:
        """Give the plays in the order listed, after the starts of their periods."""
        rows = self._rows(told, sides)
        if responses.are_another_games([row.team for row in rows], sides):
            notes.add("set aside, plays that are another game's", [told.header.id] * len(rows))
            return []
        responses.check_clocks([row.clock for row in rows], notes)
        plays = responses.without_repeats(told.header.id, [row.play for row in rows], notes)
        started = {play.period for play in plays if play.kind is _PERIOD_START}
        return [period_start(period, clock) for period in {play.period for play in plays} - started] + plays

    def _rows(self, told: schema.Summary, sides: Sides) -> list[_Row]:
        forecasts = {forecast.play_id: forecast.home_win_percentage for forecast in told.winprobability}
        sides_before, before, rows = self._last
        rows = rows[: len(told.plays)] if sides == sides_before else []
        changed = [
            number
            for number, (now, was, row) in enumerate(zip(told.plays, before, rows, strict=False))
            if now != was or row.forecast != forecasts.get(row.espn_id)
        ]
        unread = [told.plays[number] for number in changed] + told.plays[len(rows) :]
        decoded = responses.decode(b"[%b]" % b",".join(unread), list[schema.Play], "a play of ESPN's summary")
        new = [_row(play, sides, forecasts.get(play.id)) for play in decoded]
        for number, row in zip(changed, new, strict=False):
            rows[number] = row
        rows += new[len(changed) :]
        self._last = sides, told.plays, rows
        return rows


def _row(told: schema.Play, sides: Sides, p_home: float | None) -> _Row:
    """Translate a play. With no number, period or clock, it gets an impossible one."""
    text = " ".join((told.text or "").split())
    three = (told.shooting_play or told.scoring_play) and THREE_POINTER in text.lower()
    kind, points, shot_value, free_throws_left = play_meaning(
        told.type.text, told.scoring_play, told.shooting_play, told.score_value, told.points_attempted, three
    )
    people = told.participants
    first = player_id(people[0].athlete.id) if people else None
    second = player_id(people[1].athlete.id) if len(people) > 1 else None
    if kind is _SUBSTITUTION:  # It names who comes in first.
        first, second = second, first
    team, clock = (told.team and told.team.id) or None, seconds(told.clock.display_value)
    play = Play(
        play_id(told.sequence_number),
        told.period.number or 0,
        -1.0 if clock is None else clock,
        kind,
        points,
        sides.get(team),
        count(told.home_score),
        count(told.away_score),
        shot_value,
        free_throws_left,
        text,
        first,
        second,
        player_id(people[2].athlete.id) if len(people) > 2 else None,
        timestamp(told.wallclock),
        p_home if p_home is None or 0 <= p_home <= 1 else None,
    )
    return _Row(play, told.id, team, told.clock.display_value, p_home)
