"""stats.nba.com's LeagueGameLog: a row for each team in each game, with the date and the box score."""

import polars as pl

from hoopcast.game.archive import BOX_COUNTS, Archive
from hoopcast.sources import cells, nba_ids
from hoopcast.sources.assemble import game_length, of_results, pair_up
from hoopcast.sources.notes import Notes

LAYOUT = cells.Layout(
    required={
        "game_id": cells.game_id,
        "game_date": cells.date,
        "team_abbreviation": cells.team,
        "matchup": cells.word,
        "pts": cells.whole_number,
    },
    optional={"min": cells.number} | dict.fromkeys(BOX_COUNTS, cells.whole_number),
)

_LONGEST_GAME = 100  # minutes; a greater figure adds up five players' time


def translate(rows: pl.DataFrame, notes: Notes) -> Archive:
    minutes = pl.when(pl.col("min") > _LONGEST_GAME).then(pl.col("min") / 5).otherwise("min")
    rows = rows.with_columns(
        team="team_abbreviation",
        date="game_date",
        at_home=~pl.col("matchup").str.contains("@"),
        minutes=game_length(4 + ((minutes - 48) / 5).round()),
    )
    games, box_scores = pair_up(rows, notes)
    archive = of_results(nba_ids.described(games, notes), box_scores, notes)
    notes.add("games on a neutral court", archive.games.filter("neutral")["game_id"])
    return archive
