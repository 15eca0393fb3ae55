"""Makes the public records of highlights, for the stream and for a game from the history."""

from collections.abc import Sequence

from hoopcast.game.game import Status
from hoopcast.messages.curve import Point
from hoopcast.messages.highlight_rules import Change, HighlightState, Matchup, TableUpdate, advance
from hoopcast.messages.highlight_text import is_upset, sentence, withdrawal
from hoopcast.messages.internal import Progress
from hoopcast.messages.public import Highlight, Update

_OF_THE_UPDATE = (
    *("game_id", "run", "seq", "origin", "league", "stage", "date", "home_team", "away_team"),
    *("received_at", "published_at"),
)
_OF_THE_MOMENT = (
    *("kind", "side", "home_score", "away_score", "period", "clock", "elapsed"),
    *("p_home", "p_change", "play_id"),
)


def make_highlights(
    state: HighlightState | None, progress: Progress, updates: list[Update]
) -> tuple[list[Highlight], HighlightState | None]:
    """Give the records to publish, and the game's state if it has changed."""
    header, first = progress.header, updates[0]
    matchup = Matchup(
        header.rules,
        header.home_team,
        header.away_team,
        first.pregame.p_home,
        is_live=header.origin == "live",
        joined_late=progress.joined_late,
        date=header.date,
    )
    changes, state = advance(state, matchup, updates, progress.epoch)
    return [highlight_record(matchup, change, updates[change.seq - first.seq]) for change in changes], state


def changes_in(curve: Sequence[Point], status: Status, matchup: Matchup) -> list[Change]:
    """Find the highlights that stand in the curve of a game whose latest status is `status`."""
    shared = TableUpdate.__struct_fields__[3:-1]
    updates = [
        TableUpdate(point.seq, "play", "live", *(getattr(point, name) for name in shared))
        for point in curve
        if point.kind == "play"
    ]
    if status == "final":
        updates.append(TableUpdate(curve[-1].seq, "status", status, *(getattr(curve[-1], n) for n in shared)))
    return advance(None, matchup, updates)[0] if updates else []


def highlight_record(matchup: Matchup, change: Change, update: Update) -> Highlight:
    """Make the record of a change, which the update with its `seq` caused."""
    moment = change.moment
    return Highlight(
        id=f"{update.run}/{update.game_id}/{moment.kind}/{moment.seq}.{moment.play_number}",
        withdrawn=change.withdrawn,
        text=(withdrawal if change.withdrawn else sentence)(matchup, moment),
        upset=is_upset(matchup, moment),
        pregame_p_home=matchup.pregame_p_home,
        **{name: getattr(update, name) for name in _OF_THE_UPDATE},
        **{name: getattr(moment, name) for name in _OF_THE_MOMENT},
    )
