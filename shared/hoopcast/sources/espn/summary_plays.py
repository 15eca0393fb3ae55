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
    """Holds a play, and those of ESPN's own values that are checked across all plays."""

    play: Play
    espn_id: str
    team: str | None
    clock: str | None
    forecast: float | None


class SummaryPlays:
    """Translates one game's plays at each poll, and reuses those that the last poll had in the same place."""

    def __init__(self) -> None:
        self._last: tuple[Sides, list[Raw], list[_Row]] = {}, [], []

    def read(self, espn: schema.Summary, sides: Sides, clock: GameClock, notes: ImportWarnings) -> list[Play]:
        """Give the plays in the order listed, after the starts of their periods."""
        rows = self._rows(espn, sides)
        if responses.are_another_games([row.team for row in rows], sides):
            notes.add("set aside, plays that are another game's", [espn.header.id] * len(rows))
            return []
        responses.check_clocks([row.clock for row in rows], notes)
        plays = responses.without_repeats(espn.header.id, [row.play for row in rows], notes)
        started = {play.period for play in plays if play.kind is _PERIOD_START}
        return [period_start(period, clock) for period in {play.period for play in plays} - started] + plays

    def _rows(self, espn: schema.Summary, sides: Sides) -> list[_Row]:
        forecasts = {forecast.play_id: forecast.home_win_percentage for forecast in espn.winprobability}
        sides_before, before, rows = self._last
        rows = rows[: len(espn.plays)] if sides == sides_before else []
        changed = [
            number
            for number, (now, was, row) in enumerate(zip(espn.plays, before, rows, strict=False))
            if now != was or row.forecast != forecasts.get(row.espn_id)
        ]
        unread = [espn.plays[number] for number in changed] + espn.plays[len(rows) :]
        decoded = responses.decode(b"[%b]" % b",".join(unread), list[schema.Play], "a play of ESPN's summary")
        new = [_row(play, sides, forecasts.get(play.id)) for play in decoded]
        for number, row in zip(changed, new, strict=False):
            rows[number] = row
        rows += new[len(changed) :]
        self._last = sides, espn.plays, rows
        return rows


def _row(espn: schema.Play, sides: Sides, p_home: float | None) -> _Row:
    """Translate a play. With no number, period or clock, it gets an impossible one."""
    text = " ".join((espn.text or "").split())
    three = (espn.shooting_play or espn.scoring_play) and THREE_POINTER in text.lower()
    kind, points, shot_value, free_throws_left = play_meaning(
        espn.type.text, espn.scoring_play, espn.shooting_play, espn.score_value, espn.points_attempted, three
    )
    people = espn.participants
    first = player_id(people[0].athlete.id) if people else None
    second = player_id(people[1].athlete.id) if len(people) > 1 else None
    if kind is _SUBSTITUTION:  # It names who comes in first.
        first, second = second, first
    team, clock = (espn.team and espn.team.id) or None, seconds(espn.clock.display_value)
    play = Play(
        play_id(espn.sequence_number),
        espn.period.number or 0,
        -1.0 if clock is None else clock,
        kind,
        points,
        sides.get(team),
        count(espn.home_score),
        count(espn.away_score),
        shot_value,
        free_throws_left,
        text,
        first,
        second,
        player_id(people[2].athlete.id) if len(people) > 2 else None,
        timestamp(espn.wallclock),
        p_home if p_home is None or 0 <= p_home <= 1 else None,
    )
    return _Row(play, espn.id, team, espn.clock.display_value, p_home)
