"""stats.nba.com's LeagueGameLog: a row for each team in each game, with the date and the box score."""

import polars as pl

from hoopcast.game.archive import BOX_COUNTS, BOX_SCORES, GAMES, Archive
from hoopcast.sources import cells, nba_ids
from hoopcast.sources.assemble import conform
from hoopcast.sources.notes import Notes

REQUIRED: cells.Layout = {
    "game_id": cells.game_id,
    "game_date": cells.date,
    "team_abbreviation": cells.team,
    "matchup": cells.word,
    "pts": cells.whole_number,
}
OPTIONAL: cells.Layout = {"min": cells.number} | dict.fromkeys(BOX_COUNTS, cells.whole_number)

_LONGEST_GAME = 100  # minutes; a greater figure adds up five players' time


def translate(rows: pl.DataFrame, notes: Notes) -> Archive:
    rows = rows.rename({"team_abbreviation": "team"})
    rows = notes.set_aside(rows, ~pl.struct("game_id", "team").is_first_distinct(), "repeated rows")
    rows = notes.set_aside(rows, pl.len().over("game_id") != 2, "rows of games without exactly two teams")
    at_home, team, points = pl.col("at_home"), pl.col("team"), pl.col("pts")
    rows = rows.with_columns(at_home=~pl.col("matchup").str.contains("@")).sort("game_id", "at_home", "team")
    games = rows.group_by("game_id", maintain_order=True).agg(
        date=pl.col("game_date").first(),
        neutral=at_home.sum() != 1,
        away_team=team.first(),
        away_score=points.first(),
        home_team=team.last(),
        home_score=points.last(),
    )
    games = notes.set_aside(games, pl.col("home_score") == pl.col("away_score"), "games with no winner")
    games = nba_ids.described(games, notes)
    notes.add("games on a neutral court", games.filter("neutral")["game_id"])
    minutes = pl.when(pl.col("min") > _LONGEST_GAME).then(pl.col("min") / 5).otherwise("min")
    overtimes = ((minutes - 48) / 5).round().clip(0)
    box_scores = conform(rows.with_columns(minutes=48 + 5 * overtimes), BOX_SCORES)
    return Archive(games=conform(games, GAMES), box_scores=box_scores).where(pl.lit(True))
