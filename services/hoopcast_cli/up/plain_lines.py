"""Writes the scoreboard as plain lines, for a pipe or a file."""

from contextlib import suppress

from hoopcast.game.game import is_counted
from hoopcast.game.league import LEAGUES, NBA
from hoopcast.messages.feed_status import FeedStatus
from hoopcast.messages.public import Evaluation, Update
from hoopcast_cli.up.board import BoardRecord, RunSummary, default_first

MOST_NAMED = 5


def milestone(record: BoardRecord) -> str:
    if isinstance(record, FeedStatus):
        return record.message
    game = f"{record.away_team} {record.away_score} at {record.home_team} {record.home_score}"
    if isinstance(record, Update):
        chance = f"{record.home_team} {percent(record.p_home)} to win"
        return f"{clock_label(record):9} {game:20} {chance} ({record.origin})"
    line = f"{ending(record):9} {game:20} {verdict(record)}"
    lately = next((score for score in default_first(record) if score.window == "last_100"), None)
    if record.scores and lately:
        line += f"; over the last {lately.games}, {lately.brier.mean:.4f}"
    return line


def ending(evaluation: Evaluation) -> str:
    """Label a game's end. An evaluation without scores may withdraw a final, so it is not called one."""
    return "Final" if evaluation.scores else "Unscored"


def verdict(evaluation: Evaluation) -> str:
    if not evaluation.scores:
        return f"not scored: {evaluation.not_scored}"
    uncounted = "" if is_counted(evaluation.stage) else ", not counted"
    return f"Brier {evaluation.scores[0].brier:.4f}{uncounted}"


def clock_label(update: Update) -> str:
    if update.status == "live":
        return LEAGUES.get(update.league, NBA).clock.describe(update.period, update.clock)
    if update.status == "scheduled" and update.pregame.starts_at:
        with suppress(OverflowError, ValueError):  # Some feeds write the year 1 for a time that is not set.
            return f"{update.pregame.starts_at.astimezone():%a %H:%M}"
    if update.status == "postponed" and update.elapsed:
        return "Suspended"
    return update.status.capitalize()


def percent(p: float) -> str:
    """Write a percentage. Only a final is certain, so nothing else is rounded to 0% or 100%."""
    return f"{p if p in (0, 1) else min(max(p, 0.001), 0.999):.1%}"


def closing(summary: RunSummary) -> list[str]:
    lines = [f"Run {summary.run}: {summary.games:,} scored, {len(summary.unscored):,} not scored."]
    lines += [f"  Brier {brier:.4f}  {model}" for model, brier in summary.brier_by_model.items()]
    for reason in dict.fromkeys(game.reason for game in summary.unscored):
        games = [game.game_id for game in summary.unscored if game.reason == reason]
        more = f" and {len(games) - MOST_NAMED:,} more" if len(games) > MOST_NAMED else ""
        lines.append(f"  {', '.join(games[:MOST_NAMED])}{more}: {reason}")
    return lines
