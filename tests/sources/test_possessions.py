import numpy as np
import polars as pl

from hoopcast.game.seconds import every_second
from hoopcast.sources.files import read

COLUMNS = [
    "team",
    "PERIOD",
    "STARTTIME",
    "ENDTIME",
    "STARTSCOREDIFFERENTIAL",
    "FG2M",
    "FG3M",
    "SHOOTINGFOULSDRAWN",
]


def backwards(*rows):
    table = pl.DataFrame(rows, COLUMNS, orient="row").reverse()
    return table.with_columns(
        GAMEID=20500001, GAMEDATE=pl.lit("2005-11-01"), HTM=pl.lit("PHI"), VTM=pl.lit("MIL")
    )


def scoring(tables):
    return tables.plays.filter(pl.col("points") > 0).select("clock", "side", "points").rows()


def test_free_throws_are_what_field_goals_leave_of_the_next_margin(reading):
    table = backwards(("PHI", 1, "12:00", "11:40", 0, 1, 0, 1), ("MIL", 1, "11:40", "11:20", -3, 0, 1, 0))
    assert scoring(reading(table).tables) == [(700, "home", 3), (680, "away", 3)]


def test_a_repeated_possession_counts_once(reading):
    basket = ("PHI", 1, "12:00", "11:40", 0, 1, 0, 0)
    table = backwards(basket, basket, ("MIL", 1, "11:40", "11:20", -2, 0, 0, 0))
    assert scoring(reading(table).tables) == [(700, "home", 2)]


def test_points_of_an_unlisted_possession_count_only_once_they_are_known(reading):
    table = backwards(("PHI", 1, "12:00", "11:40", 0, 1, 0, 0), ("MIL", 1, "11:00", "10:50", -4, 0, 0, 0))
    assert scoring(reading(table).tables) == [(700, "home", 2), (660, "home", 2)]


def test_a_possession_with_another_quarters_margin_is_set_aside(reading):
    told = reading(
        backwards(
            ("PHI", 1, "12:00", "11:40", 0, 1, 0, 0),
            ("MIL", 1, "11:50", "11:45", 25, 0, 0, 0),
            ("MIL", 1, "11:40", "11:20", -2, 0, 0, 0),
        )
    )
    assert scoring(told.tables) == [(700, "home", 2)]
    assert "set aside, possessions with a wrong clock: 1 (0020500001)" in told.notes


def test_a_game_that_unseen_last_free_throws_could_decide_has_no_final(reading):
    def final(fouls):
        table = backwards(
            ("PHI", 4, "00:30", "00:10", 0, 0, 0, 1), ("MIL", 4, "00:10", "00:01", -1, 0, 0, fouls)
        )
        return reading(table).tables.games["home_score"].item()

    assert (final(fouls=0), final(fouls=1)) == (1, None)


def test_the_lead_is_pbpstats_margin_as_each_real_possession_starts(data):
    path = data / "possessions/2011-12.parquet"
    tables = read([path])
    seconds = every_second(tables.fold())
    minutes, rest = (pl.col("STARTTIME").str.split(":").list[n].cast(float) for n in (0, 1))
    starts = (
        pl.read_parquet(path)
        .filter(pl.col("STARTTIME") != pl.col("ENDTIME"))
        .select(
            game=("00" + pl.col("GAMEID")).cast(pl.Enum(tables.games["game_id"])).to_physical().cast(int),
            period=pl.col("PERIOD").cast(int),
            clock=minutes * 60 + rest,
            margin=pl.col("STARTSCOREDIFFERENTIAL").cast(int)
            * (2 * (pl.col("team") == pl.col("HTM")).cast(int) - 1),
        )
    )
    ours = pl.DataFrame({name: getattr(seconds, name) for name in ("game", "period", "clock", "lead")})
    both = starts.join(ours.cast({"game": int, "period": int}), on=["game", "period", "clock"])
    assert both.height > 180_000
    assert np.mean((both["lead"] == both["margin"]).to_numpy()) > 0.999


def test_a_game_whose_margin_jumps_has_no_result_of_its_own(reading):
    def told(lead):
        opening = [("PHI", period, "12:00", "00:00", 0, 0, 0, 0) for period in (1, 2, 3)]
        last = [("MIL", 4, "12:00", "11:40", 0, 1, 0, 0), ("PHI", 4, "01:00", "00:40", lead, 0, 0, 0)]
        return reading(backwards(*opening, *last, ("MIL", 4, "00:40", "00:00", -lead, 0, 0, 0)))

    assert told(lead=4).tables.games.select("home_score", "away_score").row(0) == (6, 2)
    jumped = told(lead=9)
    assert jumped.tables.games["home_score"].item() is None
    assert "the margin jumps" in jumped.notes[0]
