"""Publishes one game from the replies that are believed, with its confirmed score and its line."""

import asyncio

from msgspec.structs import replace

from hoopcast.game.game import Game
from hoopcast.game.plays import OTHER_SIDE
from hoopcast.messages.followed_games import FollowedGame
from hoopcast.publishing import Line
from hoopcast.publishing.conventions import Stopwatch
from hoopcast.sources.polling.http import PollError
from hoopcast_ingest.backoff import grace_period
from hoopcast_ingest.live.live_score import LiveScore
from hoopcast_ingest.live.poll_context import PollContext
from hoopcast_ingest.live.stale_filter import StaleFilter

# A basket that only the scoreboard has is believed after this part of the grace period: 3 s of 30.
_SCORE_GRACE = 1 / 10


class GamePublisher:
    """Publishes a game under one id and one home team, whichever feed its replies come from."""

    def __init__(self, followed: FollowedGame, context: PollContext) -> None:
        self._followed, self._publisher = followed, context.publisher
        self._stopwatch, self._grace = Stopwatch(context.now), grace_period(context.interval)
        self._line: Line | None = None
        self.filter = StaleFilter(self._grace)
        self.reset_score()

    def reset_score(self) -> None:
        """Forget which baskets the plays lack, as another feed's plays may have them."""
        self.score = LiveScore(_SCORE_GRACE * self._grace)

    def take_line(self, game: Game) -> None:
        if self._line is None or not self._followed.started:
            self._line = _line_for(self._followed.home_team, game) or self._line

    def consider(self, reply: Game, listed: Game) -> Game:
        """Return the game to publish for a feed's reply and listing, or raise `PollError` to hold it back."""
        followed = self._followed
        just_restarted = self.filter.believed is None and self._stopwatch() < self._grace
        if just_restarted and followed.status == "final" and reply.status != "final":
            raise PollError("older", "the reply is older than the final")
        # A suspended game stays so until it is played again, even if it is listed for another day.
        in_play = reply.status == "live" and reply.plays
        suspended = followed.started and followed.status == "postponed" and not in_play
        if reply.status != "final" and (suspended or listed.status == "postponed"):
            reply = replace(reply, status="postponed")
        elif followed.started and not reply.plays and reply.status != "postponed":
            raise PollError("empty", "the reply has no plays, and the last one had")
        return self.filter.consider(_hosted_by(followed.home_team, reply), self._stopwatch())

    async def publish(self, game: Game, listed: Game, fetched_at: float | None = None) -> None:
        """Send the game under its listing's header, which knows more of the occasion than its own."""
        followed = self._followed
        game, listed = _hosted_by(followed.home_team, game), _hosted_by(followed.home_team, listed)
        home_score, away_score = game.home_score, game.away_score
        if game.status == "live":
            home_score, away_score = self.score.confirmed(game, listed, self._stopwatch())
        await asyncio.to_thread(
            self._publisher.publish,
            followed.game_id,
            replace(listed.header, prior=None),
            game.status,
            game.plays,
            home_score=home_score,
            away_score=away_score,
            players=game.players,
            box_scores=game.box_scores,
            line=self._line,
            fetched_at=fetched_at,
        )
        followed.status, followed.started = game.status, followed.started or bool(game.plays)


def _hosted_by(home_team: str, game: Game) -> Game:
    """Give the game with `home_team` at home. On a neutral court, a feed may have it as the visitors."""
    header = game.header
    if header.away_team != home_team:
        return game
    plays = [
        replace(
            play,
            side=play.side and OTHER_SIDE[play.side],
            home_score=play.away_score,
            away_score=play.home_score,
            provider_p_home=None if play.provider_p_home is None else 1 - play.provider_p_home,
        )
        for play in game.plays
    ]
    return replace(
        game,
        header=replace(header, home_team=home_team, away_team=header.home_team, prior=None),
        plays=plays,
        home_score=game.away_score,
        away_score=game.home_score,
        players=[replace(player, side=OTHER_SIDE[player.side]) for player in game.players],
        box_scores=[replace(box, side=OTHER_SIDE[box.side]) for box in game.box_scores],
    )


def _line_for(home_team: str, game: Game) -> Line | None:
    """Give the game's line, with a margin that is positive when `home_team` is favoured."""
    prior = game.header.prior
    if prior is None:
        return None
    turned = game.header.away_team == home_team and prior.line_margin
    return Line(-turned if turned else prior.line_margin, prior.line_total)
