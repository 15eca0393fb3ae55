"""The `highlights` records that follow from a game's updates."""

from hoopcast.messages.highlight_records import highlight_record
from hoopcast.messages.highlight_rules import HighlightState, Matchup, advance
from hoopcast.messages.internal import Progress
from hoopcast.messages.public import Highlight, Update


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
