"""Reads stats.nba.com's PlayByPlayV3."""

import polars as pl

from hoopcast.game.league import League
from hoopcast.game.plays import Kind
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import labels, parsers
from hoopcast.sources.translation.assemble import tables_from_plays
from hoopcast.tables.game_tables import GameTables

LAYOUT = parsers.Layout(
    required={
        "gameid": parsers.game_id,
        "actionid": parsers.whole_number,
        "period": parsers.whole_number,
        "clock": parsers.clock,
        "actiontype": parsers.word,
        "subtype": parsers.word,
        "description": parsers.text,
        "location": parsers.home_or_away_side,
        "teamtricode": parsers.team,
        "scorehome": parsers.whole_number,
        "scoreaway": parsers.whole_number,
    },
    optional={"personid": parsers.whole_number, "playername": parsers.text, "playernamei": parsers.text},
)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    rows = rows.rename({"gameid": "game_id", "actionid": "id", "description": "text", "teamtricode": "team"})
    rows = notes.without_repeats(rows, "id").sort("game_id", "id")
    text = pl.col("text")
    made, worth = labels.described_as_made(text, pl.col("scorehome")), labels.described_value(text)
    rows = labels.with_meanings(rows, _meaning, "actiontype", "subtype", made, worth).with_columns(
        side="location",
        # Teams, coaches and referees have ids too, but no team code beside them.
        player=pl.when(pl.col("team").is_not_null()).then("personid"),
    )
    players = rows.drop_nulls(["player", "side"]).unique(["game_id", "player"], keep="first")
    plays = _with_others_named(_plays(rows), _spellings(rows, players))
    unknown = (pl.col("kind") == Kind.SUBSTITUTION) & pl.col("second_player").is_null()
    notes.add("substitutes known only by surname", plays.filter(unknown)["game_id"])
    players = players.with_columns(name=pl.coalesce("playernamei", "playername"))
    games = game_ids.classify_games(game_ids.teams_by_side(rows), notes, league)
    return tables_from_plays(games, plays, players, notes, league)


def _meaning(action: str | None, subtype: str | None, made: bool | None, worth: int | None) -> labels.Meaning:
    return labels.meaning(action, subtype, made=made, worth=worth)


def _plays(rows: pl.DataFrame) -> pl.DataFrame:
    """Join each block or steal, which has an unlabelled row of its own, to the play before it."""
    text = pl.col("text")
    unlabelled = pl.col("actiontype").is_null() & pl.col("subtype").is_null()
    credit = (unlabelled & text.str.contains("(?i)BLOCK|STEAL")).fill_null(False)
    credited = pl.when(credit.shift(-1))
    return rows.with_columns(
        text=credited.then(text + "; " + text.shift(-1)).otherwise(text),
        second_player=credited.then(pl.col("player").shift(-1)),
        home_score="scorehome",
        away_score="scoreaway",
    ).filter(~rows.select(credit).to_series())


def _spellings(rows: pl.DataFrame, players: pl.DataFrame) -> pl.DataFrame:
    """Tell how descriptions spell each player: `Doncic`, or `Ja. Green` beside a team-mate of that name."""
    in_own_plays = pl.col("text").str.extract(
        r"(?i)^(?:SUB: .* FOR |MISS )?(.+?)(?: REBOUND| Free Throw| \d+' |$)"
    )
    own_plays = rows.filter(
        pl.col("kind").is_in([Kind.SUBSTITUTION, Kind.REBOUND, Kind.FREE_THROW, Kind.SHOT])
    )
    unaccented = pl.col("playername", "playernamei").str.normalize("NFKD").str.replace_all(r"\p{M}", "")
    known = ["game_id", "side", "player"]
    listed = players.select(*known, unaccented).unpivot(index=known, value_name="spelling").drop("variable")
    return pl.concat([own_plays.select(*known, spelling=in_own_plays), listed]).drop_nulls().unique()


def _with_others_named(plays: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """Look up in the game whoever comes in, assists, jumps or takes the tip, as they are only named."""

    def look_up(pattern: str, *among: str) -> pl.DataFrame:
        keys = [*among, "spelling"]
        unambiguous = spellings.unique(keys, keep="none")
        named = plays.select(*among, spelling=pl.col("text").str.extract(f"(?i){pattern}"))
        return named.join(unambiguous, on=keys, how="left", maintain_order="left")

    substitute = look_up(r"^SUB: (.+) FOR ", "game_id", "side")
    assist = look_up(r"\(([^()]+) \d+ AST\)", "game_id", "side")
    jumper = look_up(r" vs\. (.+):", "game_id")
    tip = look_up(r": Tip to (.+)", "game_id")
    return plays.with_columns(
        second_player=pl.coalesce("second_player", substitute["player"], assist["player"], jumper["player"]),
        third_player=tip["player"],
        side=pl.when(kind=Kind.JUMP_BALL).then(tip["side"]).otherwise("side"),
    )
