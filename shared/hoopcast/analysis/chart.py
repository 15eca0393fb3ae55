"""Chooses one game, from the history or from files, and has it drawn."""

import datetime as dt
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from hoopcast.analysis.chart_drawing import draw_game
from hoopcast.analysis.game_files import OnNote, Source, as_list, log_note, read_games, require_not_an_input
from hoopcast.analysis.past_games import computed_game, find_games, past_game, with_credit
from hoopcast.analysis.predict import choose_games, stored_games
from hoopcast.analysis.probability_table import with_priors
from hoopcast.analysis.situation import find_version
from hoopcast.database import History, HistoryLike, league_of, use_history
from hoopcast.errors import HoopcastError, NotFoundError, require_choice
from hoopcast.game.seasons import as_date
from hoopcast.history.stored_priors import with_stored_priors
from hoopcast.history.stored_tables import select_by_id
from hoopcast.messages.past import GameSummary, PastGame, summary_from_facts
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.priors import PriorChoice
from hoopcast.reports import figures
from hoopcast.tables.game_tables import GameTables

Models = Sequence[str | ModelVersion]


@dataclass(frozen=True)
class Chart:
    """A chart holds a game, and its picture as a matplotlib figure."""

    game: PastGame
    figure: Figure
    _inputs: Collection[Path] = field(default=(), repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a .png, .svg or .pdf file."""
        require_not_an_input(Path(path), self._inputs)
        figures.save(self.figure, Path(path))


def chart(
    game_id: str | int | None = None,
    *,
    team: str | Sequence[str] = (),
    date: dt.date | str | None = None,
    run: str | None = None,
    model: str | ModelVersion | Models = (),
    prior: PriorChoice = "line",
    files: Source | Iterable[Source] = (),
    on_note: OnNote = log_note,
    history: HistoryLike = None,
) -> Chart:
    """Draw a game, named by its id or by its date and one or both of its teams.

    The curve is that of `past_game`. With a `model`, or several, or another `prior`, it is computed anew.

    With `files` or DataFrames, read as `predict` reads them, the game comes from those and may be unfinished.
    If they hold only one, it need not be named.
    """
    require_choice("prior", prior, PriorChoice)
    models, teams, sources = as_list(model), [str(each) for each in as_list(team)], as_list(files)
    game_id = None if game_id is None else str(game_id)
    if (game_id and (date or teams)) or not (game_id or date or (sources and not teams)):
        raise HoopcastError(
            "name a game by its id, or else by its teams and date: `hoopcast games` finds them"
        )
    if run and sources:
        raise HoopcastError("a run's curve is in the history: give --run or files, and not both")
    if run and (models or prior != "line" or not game_id):
        raise HoopcastError(
            "a run's curve is drawn as it was published: give its game's id, and no model or prior"
        )

    if sources:
        known, inputs = read_games(sources, league_of(history), on_note)
        versions = [find_version(each, history, known.league, may_open=True) for each in models or [DEFAULT]]
        game_id = game_id or (_on_date(known, teams, as_date(date)) if date else _only_in(known, sources[0]))
        tables = with_priors(choose_games(known, game_id, None, "those files"), known, prior)
        return _computed(_summary(tables, tables.games.row(0, named=True)), tables, versions, inputs)

    with use_history(history) as opened:
        game_id = game_id or _only(find_games(date, teams, history=opened).rows, teams, date, "the history")
        return _from_history(opened, past_game(game_id, run, history=opened), models, prior)


def _from_history(history: History, past: PastGame, models: Models, prior: PriorChoice) -> Chart:
    game_id = past.game.game_id
    if not past.curve:
        raise HoopcastError(f"the history has no plays of game {game_id}: import or pull its play-by-play")
    if not models and prior == "line":
        return Chart(past, draw_game([past], history.league.clock))
    if prior == "line" and past.source == "computed":
        tables = with_stored_priors(history.connection, select_by_id(history.connection, [game_id]))
    else:
        tables = stored_games(history, game_id, None, prior)
    versions = [find_version(each, history) for each in models or [past.model or ""]]
    return _computed(past.game, tables, versions)


def _computed(
    game: GameSummary, tables: GameTables, versions: Sequence[ModelVersion], inputs: Collection[Path] = ()
) -> Chart:
    past = [computed_game(game, tables, version) for version in versions]
    return Chart(with_credit(past[0], tables), draw_game(past, tables.league.clock), inputs)


def _on_date(known: GameTables, teams: Sequence[str], date: dt.date | None) -> str:
    playing = {*known.games["home_team"], *known.games["away_team"]}  # which may have a new team
    codes = {known.league.teams.find(each, playing.__contains__) for each in teams}
    that_day = (_summary(known, row) for row in known.games.filter(date=date).iter_rows(named=True))
    found = [game for game in that_day if codes <= {game.home_team, game.away_team}]
    return _only(found, teams, date, "those files")


def _only_in(known: GameTables, source: Source) -> str:
    file = source if isinstance(source, str | os.PathLike) else "the DataFrame"
    game_ids = known.plays["game_id"].unique()
    if game_ids.is_empty():
        raise HoopcastError(f"{file} has no plays: give play-by-play, with any logs and lines beside it")
    if len(game_ids) > 1:
        how = f"`hoopcast chart GAME_ID {file}`" if file is source else "`game_id`"
        raise HoopcastError(f"{file} has {len(game_ids):,} games: pick one with {how}")
    return str(game_ids[0])


def _summary(tables: GameTables, row: dict[str, Any]) -> GameSummary:
    """Describe a game from files. Its score and overtimes are filled in later, from its curve."""
    facts = [row[name] for name in ("game_id", "date", "home_team", "away_team")]
    return summary_from_facts(
        tables.league, (*facts, 0, 0, row["season"], row["stage"] or "regular"), None, True
    )


def _only(games: Sequence[GameSummary], teams: Sequence[str], date: object, place: str) -> str:
    if not games:
        whose = f" of {' and '.join(teams)}" if teams else ""
        raise NotFoundError(
            f"there is no game{whose} on {date} in {place}. Games are dated in the"
            " league's time zone, and `hoopcast games --team TEAM` lists a team's"
        )
    if len(games) > 1:
        listed = ", ".join(f"{game.away_team} at {game.home_team}" for game in games)
        raise HoopcastError(f"{date} has {len(games)} games, so name a team: {listed}")
    return games[0].game_id
