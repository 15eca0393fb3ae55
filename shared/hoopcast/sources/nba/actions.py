"""Reads the play-by-play of cdn.nba.com, as one game's reply or flattened into a `cdnnba` season file."""

from datetime import timedelta

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.game.plays import Kind
from hoopcast.sources.nba import game_ids
from hoopcast.sources.nba.plays import REPEATED_ACTIONS, SECOND_PLAYERS, pair_substitutions, play_meaning
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import labels, parsers
from hoopcast.sources.translation.assemble import (
    ID_BY_DATE,
    AwaitingTeams,
    players_in,
    require_league_by_teams,
    side_of,
    tables_from_plays,
    with_seasons_by_date,
    with_todays_codes,
)
from hoopcast.tables.game_tables import GameTables

_SECOND_PLAYERS = [name.replace("_", "") for name in SECOND_PLAYERS]

LAYOUT = parsers.Layout(
    required={
        "gameid": parsers.game_id,
        "actionnumber": parsers.whole_number,
        "ordernumber": parsers.whole_number,
        "period": parsers.whole_number,
        "clock": parsers.clock,
        "actiontype": parsers.word,
        "subtype": parsers.word,
        "shotresult": parsers.word,
        "teamtricode": parsers.team,
        "scorehome": parsers.whole_number,
        "scoreaway": parsers.whole_number,
    },
    optional={
        "descriptor": parsers.word,
        **dict.fromkeys(["description", "playernamei", "timeactual"], parsers.text),
        **dict.fromkeys(["personid", "jumpballwonpersonid", *_SECOND_PLAYERS], parsers.whole_number),
    },
)
# A reply's `actions`, saved alone, lose the id that stood beside them.
WITHOUT_GAME_ID = parsers.Layout(
    required={name: parser for name, parser in LAYOUT.required.items() if name != "gameid"}
    | {"timeactual": parsers.text},
    optional={**LAYOUT.optional, "teamid": parsers.whole_number},
)

_LONGEST_GAME = timedelta(hours=8)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Give the games of the actions. If they end before a basket tells the sides, another file has to."""
    plays = _plays(rows, notes)

    def with_teams(teams: pl.DataFrame) -> GameTables:
        return _with_sides(plays, game_ids.classify_games(teams, notes, league), notes, league)

    def with_teams_from_elsewhere(teams: pl.DataFrame) -> GameTables:
        teams = plays.select("game_id").unique().join(teams, on="game_id", how="left")
        too_early = "plays that end before they tell who is at home: give the game's box score with them"
        return with_teams(notes.set_aside(teams, pl.col("home_team").is_null(), too_early))

    if (teams := _teams_by_their_baskets(plays))["home_team"].count():
        return with_teams(teams)
    game_ids.require_league(plays["game_id"].unique(), league)
    return AwaitingTeams(finish=with_teams_from_elsewhere, league=league)


def translate_without_game_id(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Name each game for its date and teams. Several may follow one another in the file."""
    if not rows["teamid"].drop_nulls().is_in([0, *(team.nba_id for team in league.teams)]).all():
        require_league_by_teams(rows["teamid"].cast(pl.String), league)
        raise HoopcastError(f"it has no gameId, and a teamId of no {league.title} team")
    opening = (pl.col("period") == 1) & (pl.col("actiontype") == "period") & (pl.col("subtype") == "start")
    several = pl.col("timeactual").filter(opening).n_unique() > 1
    number = pl.when(several).then(opening.fill_null(False).cum_sum()).otherwise(1)
    rows = rows.with_columns(gameid=pl.format("game {}", number), time=parsers.timestamps("timeactual"))
    games = _dated_games(rows, league)
    plays = _plays(rows, notes)
    games = games.join(_teams_by_their_baskets(plays), on="game_id", how="left")
    if games["home_team"].has_nulls() or games["away_team"].has_nulls():
        raise HoopcastError("it has no gameId, and ends before a basket tells who is at home")
    games = with_todays_codes(games, league, "date", "home_team", "away_team")
    games = games.with_columns(named=ID_BY_DATE).sort("game_id").unique("named", keep="last")
    plays = plays.join(games.select("game_id", "named"), on="game_id", maintain_order="left")
    games, plays = (table.with_columns(game_id="named").drop("named") for table in (games, plays))
    notes.add("games with no id, taken as regular-season games unless a log tells", games["game_id"])
    return _with_sides(plays, with_seasons_by_date(games, "nba", league), notes, league)


def _dated_games(rows: pl.DataFrame, league: League) -> pl.DataFrame:
    """Date each game by its first play. Its length leaves out the last few, which may be added late."""
    time = pl.col("time")
    games = rows.group_by(game_id="gameid").agg(
        date=time.min().dt.convert_time_zone(league.calendar.time_zone).dt.date(),
        length=time.quantile(0.98, "lower") - time.min(),
        teams=pl.col("teamtricode").drop_nulls().n_unique(),
    )
    if games["date"].has_nulls():
        raise HoopcastError("it has no gameId, and no timeActual like 2022-10-31T01:10:28Z to date it by")
    if ((games["length"] > _LONGEST_GAME) | (games["teams"] > 2)).any():
        raise HoopcastError("it mixes the plays of several games: add a column gameId")
    return games.select("game_id", "date")


def _teams_by_their_baskets(plays: pl.DataFrame) -> pl.DataFrame:
    """Give each game's two teams. The home team is the one whose baskets raise the home score."""
    gain = (pl.col("home_score") - pl.col("away_score")).diff().over("game_id") * pl.col("points").sign()
    gains = plays.with_columns(gain=gain).group_by("game_id", "team").agg(pl.col("gain").sum(), pl.len())
    teams = gains.drop_nulls("team").sort("len", "team").group_by("game_id").tail(2)
    told_apart = pl.col("gain").max() > pl.col("gain").min()
    side = pl.when(pl.col("gain") == pl.col("gain").max()).then(pl.lit("home")).otherwise(pl.lit("away"))
    return game_ids.teams_by_side(teams.with_columns(side=pl.when(told_apart).then(side).over("game_id")))


def _with_sides(
    plays: pl.DataFrame, games: pl.DataFrame, notes: ImportWarnings, league: League
) -> GameTables:
    plays = plays.join(games, on="game_id", maintain_order="left")
    plays = with_todays_codes(plays, league, "season", "team").with_columns(side=side_of("team"))
    ended = plays.filter(actiontype="game", subtype="end")["game_id"]
    return tables_from_plays(games, plays, players_in(plays), notes, league, ended)


def _plays(rows: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    """Make plays with their `team`, but no side."""
    rows = rows.rename({"gameid": "game_id", "actionnumber": "id", "teamtricode": "team"})
    rows = notes.without_repeats(rows, "id").sort("game_id", "ordernumber", "id")
    rows = rows.filter(~pl.col("actiontype").is_in(REPEATED_ACTIONS))
    jump_ball = pl.when(kind=Kind.JUMP_BALL)
    plays = labels.with_meanings(rows, play_meaning, "actiontype", "subtype", "descriptor", "shotresult")
    plays = plays.with_columns(
        clock=pl.col("clock").forward_fill().over("game_id", "period"),
        text="description",
        name="playernamei",
        home_score="scorehome",
        away_score="scoreaway",
        player=jump_ball.then("jumpballwonpersonid").otherwise("personid"),
        second_player=pl.coalesce(_SECOND_PLAYERS),
        third_player=jump_ball.then("personid"),
        happened_at=parsers.timestamps("timeactual"),
    )
    return _with_substitutions_paired(plays)


def _with_substitutions_paired(plays: pl.DataFrame) -> pl.DataFrame:
    stoppage = pl.struct("game_id", "period", "clock", "team").rank("dense")
    listed = plays.with_row_index().filter(actiontype="substitution").select("index", stoppage, "subtype")
    pairs = pair_substitutions(listed.iter_rows())
    partner = pl.int_range(pl.len()).replace_strict(pairs, default=None, return_dtype=pl.Int64)
    plays = plays.with_columns(partner=partner, dropped=pl.int_range(pl.len()).is_in(list(pairs.values())))
    arrival = {name: pl.col(name).gather(pl.col("partner")) for name in ("player", "name", "text")}
    comes_in = pl.when(actiontype="substitution", subtype="in")
    return plays.with_columns(
        player=comes_in.then(None).otherwise("player"),
        second_player=pl.coalesce(comes_in.then("player"), arrival["player"], "second_player"),
        second_name=comes_in.then("name").otherwise(arrival["name"]),
        text=pl.concat_str("text", arrival["text"], separator="; ", ignore_nulls=True),
    ).filter(~pl.col("dropped"))
