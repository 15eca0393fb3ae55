"""Remembers the games that ingest has seen, so that each keeps one id across both feeds and a restart."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress

import msgspec
import structlog
from msgspec.structs import replace

from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.messages.followed_games import FollowedGame, FollowedGames
from hoopcast.settings import Settings
from hoopcast.sources.feed_clients import FEED_NAMES
from hoopcast.streaming.reader import read_to_end
from hoopcast.streaming.topics import FOLLOWED_GAMES

# By then no scoreboard that is read lists the game. A suspended one may be resumed months later.
_KEPT_FOR = dt.timedelta(days=3)
_SUSPENDED_KEPT_FOR = dt.timedelta(days=365)

log = structlog.get_logger(__name__)


class KnownGames:
    """Saves the games under `unsettled/`, and gives them to `on_change` for a restart on an empty disk."""

    def __init__(self, settings: Settings, on_change: Callable[[bytes], None]) -> None:
        self.games: dict[str, FollowedGame] = {}
        self._settings, self._on_change = settings, on_change
        self._path = settings.home / "unsettled" / f"{settings.topic_prefix}.json"
        self._lists = {name: self._path.with_suffix(f".{name}.json") for name in FEED_NAMES}
        self._saved = self._encoded()

    async def load(self) -> None:
        """Restore what was saved. If none of it can be read, the scoreboards still list the games."""
        saved = [record.value async for record in read_to_end(self._settings, FOLLOWED_GAMES)][-1:]
        with suppress(OSError):
            saved.append(self._path.read_bytes())
        # The file comes last, since it is written even while the broker is away.
        for encoded in saved:
            with suppress(msgspec.DecodeError):
                self._restore(msgspec.json.decode(encoded, type=FollowedGames))
        # Release 0.1.0 keeps a list of open games for each feed.
        for name, path in self._lists.items():
            with suppress(OSError, msgspec.DecodeError):
                listings = msgspec.json.decode(path.read_bytes(), type=list[Game])
                games = [first_listed(_from(name, listed), listed.game_id) for listed in listings]
                self._restore(FollowedGames(preferred_feed=name, games=games))

    def find(self, listed: Game) -> FollowedGame | None:
        """Find a game by the feed's own id, or else by its date and teams on the other feed."""
        name, games = str(listed.header.provider), self.games.values()
        for game in games:
            own = game.listings.get(name)
            if own and own.game_id == listed.game_id and (not game.started or _teams(own) == _teams(listed)):
                return game
        for game in games:
            meetings = {feed for feed, other in game.listings.items() if _same_meeting(other, listed)}
            if meetings and name not in meetings:
                return game
        return None

    def add(self, listed: Game) -> FollowedGame:
        """Add a new game. If another has had its id, it goes by `ID:DATE`."""
        taken = listed.game_id in self.games
        game = first_listed(listed, f"{listed.game_id}:{listed.header.date}" if taken else listed.game_id)
        self.games[game.game_id] = game
        return game

    def save(self, today: dt.date) -> None:
        """Forget the games that are long over, and write the rest if anything has changed."""
        self.games = {game_id: game for game_id, game in self.games.items() if _is_kept(game, today)}
        encoded = self._encoded()
        if encoded == self._saved:
            return
        self._saved = encoded
        self._on_change(encoded)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._path) as draft:
                draft.write_bytes(encoded)
            for path in self._lists.values():
                path.unlink(missing_ok=True)
        except (OSError, HoopcastError) as error:
            log.warning("the list of open games was not saved to disk", reason=str(error))

    def _restore(self, saved: FollowedGames) -> None:
        preferred = self._settings.feed
        for game in saved.games:
            if saved.preferred_feed != preferred:
                game.moving_to = preferred if game.feed != preferred else None
            self.games[game.game_id] = game

    def _encoded(self) -> bytes:
        games = list(self.games.values())
        return msgspec.json.encode(FollowedGames(preferred_feed=self._settings.feed, games=games))


def first_listed(listed: Game, game_id: str) -> FollowedGame:
    name = str(listed.header.provider)
    game = FollowedGame(game_id=game_id, feed=name, home_team=listed.header.home_team, listings={})
    note_listing(game, listed)
    return game


def note_listing(game: FollowedGame, listed: Game) -> bool:
    """Keep a game's latest listing, and tell whether it is news."""
    name = str(listed.header.provider)
    before = game.listings.get(name)
    # A live score stays out, so that there is seldom anything to save.
    kept = listed if listed.status == "final" else replace(listed, home_score=None, away_score=None)
    game.listings[name] = kept
    if name == game.feed and not game.started:
        game.home_team = listed.header.home_team
    return before is not None and _headline(before) != _headline(kept)


def _from(feed: str, listed: Game) -> Game:
    return replace(listed, header=replace(listed.header, provider=feed))


def _headline(listed: Game) -> tuple[object, ...]:
    return listed.game_id, listed.status, listed.header.starts_at, listed.home_score, listed.away_score


def _teams(listed: Game) -> set[str]:
    return {listed.header.home_team, listed.header.away_team}


def _same_meeting(one: Game, other: Game) -> bool:
    return one.header.date == other.header.date and _teams(one) == _teams(other)


def _is_kept(game: FollowedGame, today: dt.date) -> bool:
    kept_for = _SUSPENDED_KEPT_FOR if game.started and game.status == "postponed" else _KEPT_FOR
    days = [listed.header.date or today for listed in game.listings.values()]
    return not game.finished or today - max(days) <= kept_for
