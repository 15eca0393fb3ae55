"""Reads files and folders as games, and sets aside the files that hold none."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA, League
from hoopcast.sources.containers.unpacking import members
from hoopcast.sources.formats import UnknownFormatError, translate
from hoopcast.sources.merge import merge
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError
from hoopcast.sources.translation.assemble import AwaitingTeams
from hoopcast.tables.game_tables import GameTables

log = logging.getLogger(__name__)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_Finals = dict[str, dict[str, int | None]]  # each team's points by game id, the home team's first


@dataclass(frozen=True)
class Reading:
    """This is what one file holds, and what was repaired or set aside in it."""

    path: Path
    format: str | None  # None for a file that was set aside
    tables: GameTables
    notes: ImportWarnings
    refusal: HoopcastError | None = None  # why it was set aside

    @classmethod
    def from_refusal(cls, path: Path, error: HoopcastError) -> Self:
        error.__context__ = error.__traceback__ = None  # They would keep the file's contents in memory.
        reason = error.brief if isinstance(error, UnknownFormatError) else error
        return cls(path, None, GameTables(), ImportWarnings([f"set aside: {reason}"]), error)


def read(paths: Paths, league: League = NBA) -> GameTables:
    """Read and merge all the files. Plays get dates, finals and neutral courts from logs given with them."""
    return merge([reading.tables for reading in read_each(paths, league) if reading.format])


def read_each(paths: Paths, league: League = NBA) -> Iterator[Reading]:
    """Read one file at a time, so that memory stays that of the largest."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return cross_check(chain.from_iterable([read_path(Path(path), league) for path in listed]))


def read_path(path: Path, league: League) -> Iterator[Reading]:
    """Read one path. A bad file is an error, but in a folder or an archive is set aside, unless all are."""
    return _readings(path, _files_at(path), league)


def in_their_league(
    read_as: Callable[[League], Iterable[Reading]], preferred: League
) -> tuple[League, list[Reading]]:
    """Read files as the `preferred` league's, unless that finds no plays and some are another league's."""
    try:
        readings = list(read_as(preferred))
    except HoopcastError as error:
        if not (other := _league_shown(error)):
            raise
        try:
            return other, list(read_as(other))
        except HoopcastError as second:
            if _league_shown(second):
                raise HoopcastError(
                    f"the files are of two leagues, so give each one's apart: {error}"
                ) from None
            raise
    other = next(filter(None, (_league_shown(reading.refusal) for reading in readings)), None)
    has_plays = (isinstance(each.tables, AwaitingTeams) or each.tables.plays.height for each in readings)
    if other and not any(has_plays):
        return other, list(read_as(other))
    return preferred, readings


def _league_shown(error: BaseException | None) -> League | None:
    """Give the league that a file was refused for, if it is one of ours."""
    if isinstance(error, OtherLeagueError):
        return error.league
    return _league_shown(error.__cause__) if error else None


def cross_check(readings: Iterable[Reading]) -> Iterator[Reading]:
    """Note where the readings disagree, and give teams to plays that need another reading's."""
    finals: _Finals = {}
    left_for_last = []
    for reading in readings:
        if reading.refusal and not isinstance(reading.refusal, UnknownFormatError):
            log.warning("set aside %r: %s", reading.path.name, reading.refusal)
        if isinstance(reading.tables, AwaitingTeams):
            left_for_last.append((reading, reading.tables.finish))
        else:
            _note_conflicts(reading, finals)
            yield reading
    rows = [(game_id, *final) for game_id, final in finals.items()]
    teams = pl.DataFrame(rows, dict.fromkeys(["game_id", "home_team", "away_team"], str), orient="row")
    for reading, finish in left_for_last:
        yield replace(reading, tables=finish(teams))


def _note_conflicts(reading: Reading, finals: _Finals) -> None:
    """Note where its games are at odds with the `finals` of earlier files, and add the new ones to those."""
    other_teams, other_final = [], []
    results = reading.tables.games.select("game_id", "home_team", "home_score", "away_team", "away_score")
    for game_id, home_team, home_score, away_team, away_score in results.iter_rows():
        final = {home_team: home_score, away_team: away_score}
        earlier = finals.setdefault(game_id, final)
        if earlier.keys() != final.keys():
            other_teams.append(game_id)
        elif earlier != final and None not in (earlier[home_team], home_score):
            other_final.append(game_id)
    reading.notes.add("ids with other teams in an earlier file (the dated copy is kept)", other_teams)
    reading.notes.add("finals that differ from an earlier file's (the official one decides)", other_final)


def _files_at(path: Path) -> list[Path]:
    """Give the file itself, or those in the folder that are not hidden."""
    if path.is_dir():
        return [file for file in sorted(path.rglob("*")) if file.is_file() and not _hidden(file, path)]
    if not path.exists():
        raise HoopcastError(f"cannot read {path}: there is no such file or folder")
    return [path]


def _hidden(file: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in file.relative_to(folder).parts)


def _readings(path: Path, files: list[Path], league: League) -> Iterator[Reading]:
    """Read the files, and hold back refusals until one is read, so that a folder of none gives one error."""
    any_read, held_back = False, []
    for file in files:
        for member, content in members(file):
            held_back.append(reading := _read_member(member, content, file, league))
            if reading.refusal and member == path:
                raise HoopcastError(f"cannot read {path}: {reading.refusal}") from reading.refusal
            if any_read := any_read or not reading.refusal:
                yield from held_back
                held_back = []
    if held_back:
        nearest = max(held_back, key=lambda reading: _nearness(reading.refusal))
        reason = f"{nearest.path.name!r}: {nearest.refusal}"
        raise HoopcastError(f"cannot read {path}: {reason}") from nearest.refusal
    if not any_read:
        raise HoopcastError(f"cannot read {path}: it holds no plays, results or lines, as it has no files")


def _nearness(error: HoopcastError | None) -> float:
    """Tell how near a file came to being read."""
    return error.resemblance if isinstance(error, UnknownFormatError) else 1 + bool(_league_shown(error))


def _read_member(member: Path, content: bytes | HoopcastError, file: Path, league: League) -> Reading:
    if isinstance(content, HoopcastError):
        return Reading.from_refusal(member, content)
    notes, names = ImportWarnings(), " ".join(reversed(member.relative_to(file.parent).parts))
    try:
        return Reading(member, *translate(content, notes, league, names), notes)
    except HoopcastError as error:
        return Reading.from_refusal(member, error)
