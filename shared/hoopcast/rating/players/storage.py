"""Reads and writes player ratings as files of arrays, such as those that come with the package."""

import datetime as dt
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from hoopcast.atomic_write import atomic_write
from hoopcast.game.league import LEAGUES, League
from hoopcast.rating.cache import Arrays
from hoopcast.rating.players.features import CAREER
from hoopcast.rating.players.identity import PlayerIndex
from hoopcast.rating.players.player_ratings import PlayerRatings
from hoopcast.rating.players.plus_minus import PlusMinus
from hoopcast.rating.players.rotation import Rotation
from hoopcast.rating.players.settings import SETTINGS
from hoopcast.rating.rated_games import shipped_files


def shipped_paths(league: League) -> tuple[Path, Path]:
    return shipped_files(Path(__file__).with_name("players.npz"), league)


@cache
def shipped_players(league: League) -> list[PlayerRatings]:
    """Return a league's ratings in the package, oldest first."""
    return [read(path) for path in shipped_paths(league)]


def write(ratings: PlayerRatings, path: Path) -> None:
    """Save half of the covariance to three figures, which is a quarter the size with the same margins."""
    half = np.tril(ratings.values.covariance).astype(np.float16)
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **{**to_arrays(ratings), "covariance": half})


def read(path: Path) -> PlayerRatings:
    with np.load(path) as saved:
        half = saved["covariance"].astype(np.float32)
        return from_arrays({**saved, "covariance": half + np.tril(half, -1).T})


def to_arrays(ratings: PlayerRatings) -> Arrays:
    return {
        "day": ratings.day.toordinal(),
        "league": ratings.league.name,
        "teams": ratings.teams,
        "people": np.frombuffer(msgspec.json.encode(ratings.people), np.uint8),
        "careers": ratings.careers,
        "mean": ratings.values.mean,
        "covariance": ratings.values.covariance,
        "rotation": ratings.rotation.moments,
        "last_played": ratings.last_played,
        "in_playoffs": ratings.in_playoffs,
        "coverage": ratings.coverage,
    }


def from_arrays(saved: Arrays) -> PlayerRatings:
    league, teams = LEAGUES[str(saved["league"])], tuple(map(str, saved["teams"]))
    return PlayerRatings(
        day=dt.date.fromordinal(int(saved["day"])),
        league=league,
        teams=teams,
        people=msgspec.json.decode(saved["people"].tobytes(), type=PlayerIndex),
        careers=saved["careers"].view(CAREER),
        values=PlusMinus(saved["mean"], saved["covariance"], SETTINGS[league], len(teams)),
        rotation=Rotation(saved["rotation"]),
        last_played=saved["last_played"],
        in_playoffs=saved["in_playoffs"],
        coverage=saved["coverage"],
    )
