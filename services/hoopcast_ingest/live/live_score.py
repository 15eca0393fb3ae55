"""Works out the score of a game whose plays lack a basket that its scoreboard has."""

from collections import deque

from hoopcast.game.fold import fold
from hoopcast.game.game import Game
from hoopcast.game.plays import PlayColumns

# More than this is a mistyped score, or plays that have stopped.
_MOST_POINTS_MISSING = 20


class LiveScore:
    """Adds missing points once they have lasted, so a scoreboard a poll ahead or behind changes nothing."""

    def __init__(self, confirm_after: float) -> None:
        self._home, self._away = _TeamScore(confirm_after), _TeamScore(confirm_after)

    @property
    def in_doubt(self) -> bool:
        """Tell whether the next polls will decide if a basket is missing."""
        return self._home.in_doubt or self._away.in_doubt

    def confirmed(self, game: Game, listed: Game, now: float) -> tuple[int, int] | tuple[None, None]:
        """Give the home and away scores, unless they are what the plays add up to."""
        played = _score_of_plays(game)
        score = (
            self._home.update(played[0], game.home_score or 0, listed.home_score or 0, now),
            self._away.update(played[1], game.away_score or 0, listed.away_score or 0, now),
        )
        return (None, None) if score == played else score


def _score_of_plays(game: Game) -> tuple[int, int]:
    """Give the plays' score. They are folded only if their points, last row and scoreboard disagree."""
    baskets = [play for play in game.plays if play.points]
    home, away = (sum(play.points for play in baskets if play.side == side) for side in ("home", "away"))
    if (
        baskets
        and (home, away) == (game.plays[-1].home_score, game.plays[-1].away_score) == game.official_score
    ):
        return home, away
    folded = fold(PlayColumns.from_plays(game.plays, game.header.rules))
    return int(folded.home_score[-1]), int(folded.away_score[-1])


class _TeamScore:
    def __init__(self, confirm_after: float) -> None:
        self._confirm_after = confirm_after
        self._gaps: deque[tuple[float, int]] = deque()
        self._missing = self._highest_told = 0

    @property
    def in_doubt(self) -> bool:
        return bool(self._gaps) and self._gaps[-1][1] != self._missing

    def update(self, played: int, told: int, listed: int, now: float) -> int:
        """Give the score to publish. `told` is from the game's own reply, `listed` from the scoreboard."""
        # The day's scoreboard is cached for longer, and may still count a basket that was overturned.
        self._highest_told = max(self._highest_told, told)
        shown = listed if listed > self._highest_told else told
        gap = shown - played if 0 < shown - played <= _MOST_POINTS_MISSING else 0
        self._gaps.append((now, gap))
        while len(self._gaps) > 1 and now - self._gaps[1][0] >= self._confirm_after:
            self._gaps.popleft()
        if now - self._gaps[0][0] >= self._confirm_after:
            recent = [each for _, each in self._gaps]
            self._missing = min(max(self._missing, min(recent)), max(recent))
        return played + min(self._missing, gap)
