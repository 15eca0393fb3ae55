"""Reads NBA.com's ids: `0021600001` is an NBA regular-season game of 2016-17, and `102...` a WNBA one."""

from collections.abc import Iterable

import polars as pl

from hoopcast.game.game import Stage
from hoopcast.game.league import LEAGUES, League
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError, name_of
from hoopcast.sources.translation.assemble import with_seasons

# By an id's first two digits, the stage that each third digit stands for, from 1.
_STAGES: dict[str, tuple[Stage, ...]] = {
    "00": ("preseason", "regular", "all_star", "playoffs", "play_in", "cup_final"),
    "10": ("preseason", "regular", "all_star", "playoffs", "cup_final"),
}
_LEAGUES = (
    {league.nba_id: name_of(league) for league in LEAGUES.values()}
    | {"20": "the G League"}
    | dict.fromkeys(["13", "14", "15", "16"], "the Summer League")
)
_FIRST_SEASON = 1946
_FIRST_IN_THE_BUBBLE = {"2019-20": "0021901231", "2020": "1022000001"}
_NEARLY_WHOLE = 0.95
_DIGITS = 10


def classify(game_id: str, league: League) -> tuple[str, Stage, bool]:
    """Give a game's season and stage, and whether they make its court neutral."""
    season = league.calendar.season_starting(_FIRST_SEASON + (int(game_id[3:5]) - _FIRST_SEASON) % 100)
    stage = _STAGES[league.nba_id][int(game_id[2]) - 1]
    in_the_bubble = season in _FIRST_IN_THE_BUBBLE and game_id >= _FIRST_IN_THE_BUBBLE[season]
    return season, stage, in_the_bubble or league.calendar.is_neutral(stage, season)


def pattern(league: League) -> str:
    """Give what the ids of the league's games match."""
    return rf"^{league.nba_id}[1-{len(_STAGES[league.nba_id])}]\d{{7}}$"


def require_league(ids: Iterable[str | None], league: League) -> None:
    """Refuse ids that are all of other leagues' games."""
    others = [_other_league(game_id, league) for game_id in sorted(filter(None, set(ids)))]
    if others and all(others):
        raise OtherLeagueError(str(others[0]), league)


def classify_games(games: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Keep the league's games, with what their ids tell. It is an error if all are another league's."""
    leagues = [_other_league(game_id or "", league) for game_id in games["game_id"]]
    games = notes.without_other_leagues(games, leagues, league)
    malformed = ~pl.col("game_id").str.contains(pattern(league))
    games = notes.set_aside(games, malformed, f"ids of no {league.title} game")
    _note_missing(games["game_id"], notes)
    return with_seasons(games, "nba", [classify(game_id, league) for game_id in games["game_id"]], league)


def teams_by_side(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each game's two teams, from rows with a `team` and a `side`. A few rows may name the wrong one."""
    team = {side: pl.col("team").filter(side=side).drop_nulls().mode().min() for side in ("home", "away")}
    return rows.group_by("game_id").agg(home_team=team["home"], away_team=team["away"])


def _other_league(game_id: str, league: League) -> str | None:
    """Give the league that an id's first two digits name, if that is not this one."""
    is_an_id = len(game_id) == _DIGITS and game_id.isdigit()
    return _LEAGUES.get(game_id[:2]) if is_an_id and game_id[:2] != league.nba_id else None


def _note_missing(game_ids: pl.Series, notes: ImportWarnings) -> None:
    """Note the gaps in a nearly whole regular season, whose games are numbered from 1."""
    present = {game_id for game_id in game_ids if game_id[2] == "2"}
    for last in {game_id[:5]: game_id for game_id in sorted(present)}.values():
        expected = {f"{last[:5]}{number:05}" for number in range(1, int(last[5:]) + 1)}
        if len(expected & present) >= _NEARLY_WHOLE * len(expected):
            notes.add("games missing from the season, or never played", list(expected - present))
