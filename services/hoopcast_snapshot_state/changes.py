"""Tells new plays from changes to those already published."""

from dataclasses import dataclass, field
from math import ceil

import numpy as np

from hoopcast.messages.internal import GameState, PlayHashes
from hoopcast_snapshot_state.game_view import GameView
from hoopcast_snapshot_state.play_hashes import Rows, hash_rows, published_hashes

SCORE_CORRECTED = "Score corrected to match the scoreboard"

_FEWEST_PLAYS_TO_REPLACE = 4
# Two feeds of one game share nearly all of its scores, and two games almost none.
_SCORES_SHARED = 0.75


@dataclass(frozen=True)
class Changes:
    """Says how a record's plays differ from those that were published."""

    kept: int  # this many plays stand exactly as they were published
    first_new: int  # this play and all after it are new, and those from `kept` up to it are revised
    correction: str | None = None  # what changed, in words
    withdrawn: list[str] = field(default_factory=list)
    reopens_from: int | None = None  # the first second that turns out not to have happened
    replaces_most: bool = False


def compare(state: GameState | None, game: GameView) -> Changes:
    """Find the new plays, which come after all seen before. One slipped in earlier is a correction."""
    if state is None:
        return Changes(0, 0)
    published = published_hashes(state, game.hashes)
    if published is None:
        return _with_only_a_digest(state, game)
    if game.hashes.rows.startswith(published.rows):
        return Changes(len(published.ids), len(published.ids))

    old, new = hash_rows(published), hash_rows(game.hashes)
    shared = min(len(old), len(new))
    kept = int(np.append(old[:shared] != new[:shared], True).argmax())
    place = {play_id: number for number, play_id in enumerate(game.hashes.ids)}
    withdrawn = [play_id for play_id in published.ids if play_id not in place]
    if len(old) >= _FEWEST_PLAYS_TO_REPLACE and np.isin(old["hash"], new["hash"]).mean() < 0.5:
        if _is_the_same_game(old, new):
            return _restated(game, kept, withdrawn, old["elapsed"][-1])
        return _started_again(game, kept, withdrawn)

    stand = np.array([(n, place[each]) for n, each in enumerate(published.ids) if each in place], dtype=int)
    was, is_now = stand.reshape(-1, 2).T
    first_new = int(is_now.max(initial=-1)) + 1
    # A second has happened only if a play that closed it still stands, and at that time or later.
    said = old["elapsed"][was]
    reached = said[new["elapsed"][is_now] >= said].max(initial=0)
    reopens_from = ceil(reached) if reached < old["elapsed"][-1] else None
    return Changes(kept, first_new, _describe(published, game, first_new, withdrawn), withdrawn, reopens_from)


def _with_only_a_digest(state: GameState, game: GameView) -> Changes:
    """Publish all the plays again, since something changed in a game whose hashes are gone."""
    reached = float(state.last_snapshots.last(1).unpack(state.header.rules).elapsed[0])
    return _restated(game, 0, [], reached) if game.elapsed >= reached / 2 else _started_again(game, 0, [])


def _restated(game: GameView, kept: int, withdrawn: list[str], reached: float) -> Changes:
    """Take the plays as the same game in other words, of which those after `reached` are new."""
    elapsed = game.snapshots.elapsed
    first_new = int(np.searchsorted(elapsed[1:], reached, side="right"))
    reopens_from = ceil(elapsed[-1]) if game.elapsed < reached else None
    return Changes(kept, first_new, "The plays were restated", withdrawn, reopens_from, replaces_most=True)


def _started_again(game: GameView, kept: int, withdrawn: list[str]) -> Changes:
    reopens_from = ceil(game.snapshots.elapsed[kept])
    return Changes(kept, kept, "The game was taken back to be played again", withdrawn, reopens_from, True)


def _is_the_same_game(old: Rows, new: Rows) -> bool:
    """Tell whether `new` has come about as far as `old`, and through the same scores."""
    if not len(new) or new["elapsed"][-1] < old["elapsed"][-1] / 2:
        return False
    scores = ["home_score", "away_score"]
    overlap = (old["elapsed"] >= new["elapsed"][0]) & (old["elapsed"] <= new["elapsed"][-1])
    before = set(old[overlap][scores].tolist())
    return len(before & set(new[scores].tolist())) >= _SCORES_SHARED * len(before)


def _describe(published: PlayHashes, game: GameView, first_new: int, withdrawn: list[str]) -> str:
    """Name the change that matters most: points that came off the board, then any other."""
    if any(play_id in game.held_plays for play_id in withdrawn):
        return "The clock was corrected"
    old, new = hash_rows(published), hash_rows(game.hashes)[:first_new]
    edited = [game.plays[row] for row in np.flatnonzero(~np.isin(new["hash"], old["hash"])).tolist()]
    after = game.after(first_new)
    if after.home_score[0] < old["home_score"][-1] or after.away_score[0] < old["away_score"][-1]:
        for play_id, (points, text) in published.baskets.items():
            if text and game.hashes.baskets.get(play_id, (0, ""))[0] < points:
                return f"Overturned: {text}"
    if withdrawn and len(new) < len(old):
        return "A play was removed"
    if edited:
        return edited[0].text
    in_the_same_order = np.array_equal(old[["hash", "elapsed"]], new[["hash", "elapsed"]])
    return SCORE_CORRECTED if in_the_same_order else "Plays were put in order"
