"""Chooses the games of a replay or a demo, and gives each its prior and model versions."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.history.connection import Connection, connect, reaching_postgres
from hoopcast.history.games import load
from hoopcast.history.stored_lineups import load_player_rater
from hoopcast.publishing.conventions import new_run
from hoopcast.publishing.header_defaults import running_models
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.settings import Settings
from hoopcast.sources import files
from hoopcast.sources.merge import merge
from hoopcast.tables.convert import games_from_tables
from hoopcast.tables.game_tables import GameTables
from hoopcast_ingest.replay.plan import Pace, Plan, require_own_topics
from hoopcast_ingest.simulator.night import simulate_night

_MOST_SIMULATED_GAMES = 5000

# A game takes just under a minute, and another tips off every three seconds.
_DEMO_GAMES = 12
_DEMO_PACE = Pace(speed=50, tip_offs_over=1800)


def plan_replay(
    settings: Settings, paths: Sequence[Path], *, games: int | None = None, speed: float = 1.0
) -> Plan:
    """Plan the first `games` whose plays are in the files. The history supplies what the files lack."""
    _require_playable(settings, games)
    pace = Pace(speed)
    with _database(settings) as connection:
        models = running_models(connection, settings)
        given = files.read(paths, settings.league)
        stored = load(connection, plays="none") if connection else GameTables(league=settings.league)
        known = merge([stored, given])
        with_plays = known.games.join(given.plays, on="game_id", how="semi", maintain_order="left")
        if with_plays.is_empty():
            raise HoopcastError(f"there are no plays to replay in {', '.join(map(str, paths))}")
        chosen = known.with_games(with_plays[:games])
        players = load_player_rater(connection, known) if connection else None
        priors = priors_from_table(priors_for(chosen.games, known, "line", players))
    records = (
        replace(game, header=replace(game.header, prior=prior, models=models))
        for game, prior in zip(games_from_tables(chosen, "replay"), priors, strict=True)
    )
    run = new_run("replay")
    return Plan.create(settings.replay or settings.home / "replays" / run, run, records, pace)


def plan_demo(settings: Settings, *, games: int | None = None, speed: float | None = None) -> Plan:
    """Plan a simulated night, a new one each time."""
    _require_playable(settings, games)
    if games and games > _MOST_SIMULATED_GAMES:
        raise HoopcastError(f"a demo has at most {_MOST_SIMULATED_GAMES:,} games")
    pace = _DEMO_PACE if speed is None else Pace(speed)
    with _database(settings) as connection:
        models = running_models(connection, settings)
    games = games or min(_DEMO_GAMES, len(settings.league.teams.codes) // 2)
    night = simulate_night(secrets.randbelow(10**6), games, settings.league)
    records = (replace(game, header=replace(game.header, models=models)) for game in night)
    run = new_run("simulated")
    return Plan.create(settings.replay or settings.home / "replays" / run, run, records, pace)


def _require_playable(settings: Settings, games: int | None) -> None:
    require_own_topics(settings)
    if games is not None and games < 1:
        raise HoopcastError(f"cannot play {games} games: ask for one or more")


@contextmanager
def _database(settings: Settings) -> Iterator[Connection | None]:
    with reaching_postgres(), connect(settings) if settings.postgres_dsn else nullcontext() as connection:
        yield connection
