"""Where a file is at odds with an earlier one, so that an import can say what merging will decide."""

import polars as pl

from hoopcast.sources.notes import Notes


class Disagreements:
    def __init__(self) -> None:
        self._finals: dict[str, dict[str, int | None]] = {}

    def notes_on(self, games: pl.DataFrame) -> Notes:
        other_teams, other_final = [], []
        results = games.select("game_id", "home_team", "home_score", "away_team", "away_score")
        for game_id, home_team, home_score, away_team, away_score in results.iter_rows():
            final = {home_team: home_score, away_team: away_score}
            earlier = self._finals.setdefault(game_id, final)
            if earlier.keys() != final.keys():
                other_teams.append(game_id)
            elif earlier != final and None not in (earlier[home_team], home_score):
                other_final.append(game_id)
        notes = Notes()
        notes.add("ids with other teams in an earlier file (the dated copy is kept)", pl.Series(other_teams))
        notes.add(
            "finals that differ from an earlier file's (the official one decides)", pl.Series(other_final)
        )
        return notes
