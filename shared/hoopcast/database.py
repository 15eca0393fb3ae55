"""Opens the history from Python. Each `hoopcast history` command is one method of `History`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League, choose_league
from hoopcast.game.seasons import Seasons
from hoopcast.history import (
    backups,
    coverage,
    games,
    imports,
    migrations,
    model_versions,
    stored_priors,
    undo,
)
from hoopcast.history.connection import (
    Connection,
    connect,
    connected_league,
    is_connection,
    reaching_postgres,
)
from hoopcast.history.coverage import Status
from hoopcast.history.games import PlayDetail
from hoopcast.history.imports import Imported
from hoopcast.history.stored_lineups import load_player_rater
from hoopcast.history.undo import Change, Effects
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.servers.home import folder_in_home
from hoopcast.servers.runtimes import postgres_programs
from hoopcast.servers.sharing import with_server
from hoopcast.settings import Settings
from hoopcast.sources.espn.downloads import OnProgress
from hoopcast.tables.game_tables import GameTables

Result = TypeVar("Result")
OnFile = Callable[[Imported], object]


class History:
    """Holds the games, lines, models and scores of one database. `open_history` gives one."""

    def __init__(self, settings: Settings, open_connection: Callable[[], Connection]) -> None:
        self.settings, self._connect, self._closed = settings, cache(open_connection), False

    @property
    def league(self) -> League:
        """Give the league whose games these are."""
        return self.settings.league

    @property
    def connection(self) -> Connection:
        """Give the connection. Its first use migrates the tables, which a backup does not."""
        self._require_open()
        return self._connect()

    def games(self, seasons: Seasons | None = None, *, plays: PlayDetail = "none") -> GameTables:
        """Load the finished games of `seasons`, or of all, with their box scores, and every line."""
        return games.load(self.connection, seasons, plays=plays)

    def player_rater(self) -> PlayerRater:
        """Make a rater that knows every game. It reads line-ups on demand, so use it before closing."""
        return load_player_rater(self.connection, self.games())

    def import_files(
        self, *paths: str | Path | Iterable[str | Path], on_file: OnFile = lambda _: None
    ) -> list[Imported]:
        """Add files and folders. Each file stays stored whatever happens to the next."""
        listed = _each(paths, str | PathLike, "the paths of files or folders (save a table as CSV first)")
        return self._import(imports.import_files(self.connection, listed), on_file)

    def pull(
        self,
        seasons: Seasons,
        *,
        on_file: OnFile = lambda _: None,
        on_progress: OnProgress = lambda *_: None,
    ) -> list[Imported]:
        """Download and add ESPN's archives of a season, such as "2023-24", or of "2019-20:2023-24"."""
        wanted = self.league.calendar.parse_seasons(seasons)
        folder_in_home(self.settings, "archives")
        return self._import(imports.pull(self.connection, self.settings, wanted, on_progress), on_file)

    def status(self) -> Status:
        """Count what each season has, and list the games that are left out."""
        return coverage.status(self.connection)

    def log(self) -> list[Change]:
        """List the imports, pulls and removals that can be undone, newest first."""
        return undo.list_changes(self.connection)

    def remove(self, *game_ids: str | Iterable[str], dry_run: bool = False) -> Effects:
        """Take games out, with their scores. Only an import or an undo brings them back."""
        listed = _each(game_ids, str, "each game's id as text")
        return self._changed(undo.remove(self.connection, listed, dry_run=dry_run), dry_run)

    def undo(self, number: int | None = None, *, dry_run: bool = False) -> Effects:
        """Take back the change with this number in `log`, or else the latest that a user made."""
        return self._changed(undo.undo(self.connection, number, dry_run=dry_run), dry_run)

    def backup(self, path: str | Path, *, replace: bool = False) -> None:
        """Save everything to one file, which must be new unless `replace` is true."""
        self._require_open()
        backups.backup(self.settings, Path(path), postgres_programs(), replace=replace)

    def restore(self, path: str | Path, *, replace: bool = False) -> None:
        """Fill the database from a backup, all or nothing. It must be empty unless `replace` is true."""
        self._require_open()
        backups.restore(self.settings, Path(path), postgres_programs(), replace=replace)
        stored_priors.refresh(self.connection)  # Another version of hoopcast may have worked them out.

    def _import(self, files: Iterable[Imported], on_file: OnFile) -> list[Imported]:
        done = []
        try:
            for file in files:
                done.append(file)
                on_file(file)
        except HoopcastError:
            if done:  # The files before the one that failed stay stored.
                stored_priors.refresh(self.connection)
            raise
        return self._changed(done)

    def _changed(self, result: Result, dry_run: bool = False) -> Result:
        if not dry_run:
            stored_priors.refresh(self.connection)
        return result

    def _require_open(self) -> None:
        if self._closed:
            raise HoopcastError("the history is closed: use it inside its `with open_history()` block")


def _each(arguments: Iterable[object], kind: type | UnionType, what: str) -> list[Any]:
    """List arguments that came one by one or in lists, and refuse any that is not of this `kind`."""
    each: list[Any] = []
    for argument in arguments:
        each += argument if isinstance(argument, list | tuple | set | Iterator) else [argument]
    if wrong := [type(one).__name__ for one in each if not isinstance(one, kind)]:
        raise HoopcastError(f"give {what}, and not a value of the type {wrong[0]}")
    return each


# Every public call's `history` takes these. None stands for the one that `open_history` opens.
HistoryLike = History | Connection | None


@dataclass(frozen=True)
class Migrated:
    """Tells which models and topics the servers are ready for."""

    models: tuple[str, ...]  # those that new games get, the default first
    topic_prefix: str | None  # None if no broker is named, in which case no topics were made


@contextmanager
def open_history(
    dsn: str | None = None, *, league: League | str | None = None, settings: Settings | None = None
) -> Iterator[History]:
    """Open the database of `dsn` or HOOPCAST_POSTGRES_DSN, or else start or share the local one.

    Each league has its own history there. This is that of `league`, or else of HOOPCAST_LEAGUE.
    """
    settings = settings or Settings.from_environment(league)
    settings = replace(
        settings, postgres_dsn=dsn or settings.postgres_dsn, league=choose_league(league or settings.league)
    )
    with with_server(settings) as served, reaching_postgres(), ExitStack() as cleanup:

        def open_migrated() -> Connection:
            connection = cleanup.enter_context(connect(served))
            migrations.migrate(connection)
            return connection

        history = History(served, open_migrated)
        try:
            yield history
        finally:
            history._closed = True


@contextmanager
def use_history(history: HistoryLike, league: League | str | None = None) -> Iterator[History]:
    """Use the caller's history or connection and leave it open, or else open the usual one meanwhile."""
    league = league_of(history, league)
    if history is None:
        with open_history(league=league) as opened:
            yield opened
    else:
        with reaching_postgres():
            if isinstance(history, History):
                yield history
            else:
                yield History(replace(Settings.from_environment(league), postgres_dsn=None), lambda: history)


def league_of(history: HistoryLike, named: League | str | None = None) -> League:
    """Give the league that `use_history` would use, without opening anything. A `named` one must agree."""
    if history is None:
        return choose_league(named)
    if isinstance(history, History):
        return choose_league(named, held=history.league)
    if is_connection(history):
        return choose_league(named, held=connected_league(history))
    kind = type(history).__name__
    raise HoopcastError(f"history must come from `with hoopcast.open_history()`, and not be a {kind}")


def migrate(
    *, league: League | str | None = None, on_rating: Callable[[int], object] = lambda _: None
) -> Migrated:
    """Create or upgrade the tables and the topics, and store the shipped models. It is safe to repeat.

    If stored games must be rated again, which can take a minute, `on_rating` is first told how many.
    """
    with open_history(league=league) as history:
        connection, settings = history.connection, history.settings
        model_versions.save_shipped(connection)
        stored_priors.refresh(connection, on_rating)
        models = model_versions.promoted(connection)
    if not settings.kafka_brokers:
        return Migrated(models, None)
    from hoopcast.streaming.admin import create_topics  # The history alone needs no Kafka client.

    create_topics(settings)
    return Migrated(models, settings.topic_prefix)
