"""Reads stats.nba.com's first PlayByPlay, which is V2 without the columns that name players and teams."""

import polars as pl

from hoopcast.game.league import League
from hoopcast.sources.nba import game_ids, playbyplay_v2
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import AwaitingTeams
from hoopcast.tables.game_tables import GameTables

LAYOUT = parsers.Layout(
    required={name: parser for name, parser in playbyplay_v2.LAYOUT.required.items() if "1" not in name},
    optional={name: playbyplay_v2.LAYOUT.optional[name] for name in ("score", "neutraldescription")},
)

UNNAMED = {"home_team": "HOME", "away_team": "AWAY"}

_HOME, _AWAY = 2, 3  # as V2's PERSONnTYPE
_DESCRIPTIONS = {"home_team": "homedescription", "away_team": "visitordescription"}
_TEAM_PLAY = r"(?i)^(.+?) (?:rebound$|timeout:|turnover:)"  # such as `Warriors Rebound`


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Give the games of the plays. If they end before both teams are named, another file may name them."""
    game_ids.require_league(rows["game_id"].unique(), league)
    named, unnamed = _teams_named(rows, league), pl.any_horizontal(pl.col(_DESCRIPTIONS).is_null())

    def with_teams_from_elsewhere(teams: pl.DataFrame) -> GameTables:
        games = named.join(teams, on="game_id", how="left", suffix="_elsewhere")
        games = games.select("game_id", *(pl.coalesce(name, f"{name}_elsewhere") for name in _DESCRIPTIONS))
        notes.add(
            "games with a team that the plays never name, shown as HOME or AWAY: give the game log with them",
            games.filter(unnamed)["game_id"],
        )
        games = games.with_columns(pl.col(side).fill_null(name) for side, name in UNNAMED.items())
        return _as_v2(rows, games, notes, league)

    if named.filter(unnamed).is_empty():
        return _as_v2(rows, named, notes, league)
    return AwaitingTeams(finish=with_teams_from_elsewhere, league=league)


def _teams_named(rows: pl.DataFrame, league: League) -> pl.DataFrame:
    """Give each game's teams, as they are named in their own rebounds, timeouts and turnovers."""
    # The Hornets were New Orleans' team from 2002-03 to 2012-13, and Charlotte's before and after.
    in_new_orleans = pl.col("game_id").str.slice(3, 2).is_between(pl.lit("02"), pl.lit("12"))
    codes = {}
    for side, description in _DESCRIPTIONS.items():
        nickname = pl.col(description).str.extract(_TEAM_PLAY).str.to_lowercase()
        code = nickname.replace_strict(league.teams.by_nickname, default=None, return_dtype=pl.String)
        codes[side] = pl.when(in_new_orleans & (nickname == "hornets")).then(pl.lit("NOP")).otherwise(code)
    named = rows.select("game_id", **codes)
    return named.group_by("game_id").agg(pl.col(_DESCRIPTIONS).drop_nulls().mode().min())


def _as_v2(rows: pl.DataFrame, games: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    home, away = (pl.col(description) for description in _DESCRIPTIONS.values())
    # A block or a steal is described in the other side's column, on the same row.
    by_home, by_away = (~text.str.contains(r"(?i)\(\d+ (BLK|STL)\)") for text in (home, away))
    rows = rows.with_columns(person1type=pl.when(by_home).then(_HOME).when(by_away).then(_AWAY))
    rows = _with_tips(rows)
    absent = {name: parser for name, parser in playbyplay_v2.LAYOUT.optional.items() if name not in rows}
    blank = pl.Series(dtype=pl.String).clear(rows.height)
    rows = rows.with_columns(parser(blank).alias(name) for name, parser in absent.items())
    return playbyplay_v2.translate_games(rows, games, notes, league)


def _with_tips(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the side of whoever took each jump ball's tip, which their own shots and rebounds tell."""
    text = pl.when(person1type=_HOME).then("homedescription").otherwise("visitordescription")
    name = text.str.extract(r"(?i)^(?:MISS )?(.+?)(?: REBOUND| Free Throw| \d+' )")
    sides = rows.select("game_id", name=name, person3type="person1type").drop_nulls().unique()
    tips = rows.with_columns(name=text.str.extract(r"(?i): Tip to (.+)"))
    unambiguous = sides.unique(["game_id", "name"], keep="none")
    return tips.join(unambiguous, on=["game_id", "name"], how="left", maintain_order="left")
