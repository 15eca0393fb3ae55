import gzip
import io
import lzma
import shutil

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources import packing
from hoopcast.sources.files import read, read_each

CLOCK = pl.col("PCTIMESTRING")


def parquet(rows):
    rows.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


SAVED_AS = {
    "parquet with numbers": lambda rows: parquet(
        pl.read_csv(rows.write_csv().encode(), infer_schema_length=None)
    ),
    "stats reply": lambda rows: {"resultSets": [{"headers": rows.columns, "rowSet": rows.rows()}]},
    "gzip": lambda rows: gzip.compress(rows.write_csv().encode()),
    "xz": lambda rows: lzma.compress(rows.write_csv().encode()),
    "semicolons": lambda rows: rows.write_csv(separator=";", include_bom=True, line_terminator="\r\n"),
    "tabs": lambda rows: rows.write_csv(separator="\t", line_terminator="\r"),
    "title and blank rows": lambda rows: f"Plays, exported\n\n{rows.write_csv()}\n,,,\n",
    "lower case": lambda rows: rows.rename(str.lower),
    "ids as floats": lambda rows: rows.with_columns(pl.col("GAME_ID", "EVENTNUM", "PLAYER1_ID").cast(float)),
    "clock as a time of day": lambda rows: rows.with_columns(CLOCK + ":00"),
    "clock as a duration": lambda rows: rows.with_columns("00:" + CLOCK.str.zfill(5)),
    "shuffled": lambda rows: rows.sample(fraction=1, shuffle=True, seed=1),
}


@pytest.fixture
def rows(v2_rows):
    return v2_rows("0021600001")


def lines(*dates):
    return "date;home;away;whos_favored;spread\n" + "".join(f"{day};gs;utah;Away;1,5\n" for day in dates)


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(rows, reading, way):
    clean, told = reading(rows), reading(SAVED_AS[way](rows))
    assert (told.format, told.notes) == ("NBA play-by-play V2", [])
    assert told.archive.games.select("game_id", "home_score").rows() == [("0021600001", 117)]
    assert told.archive.plays.equals(clean.archive.plays)


@pytest.mark.parametrize(
    "spelling",
    ["2007-10-30 00:00:00", "20071030", "10/30/2007", "30.10.2007", "10/30/07", "OCT 30, 2007", "30-Oct-07"],
)
def test_a_date_is_read_however_it_is_spelled(reading, spelling):
    assert reading(lines(spelling)).archive.lines.cast({"date": str}).rows() == [
        ("2007-10-30", "GSW", "UTA", -1.5, None)
    ]


def test_a_date_that_could_be_two_is_refused_unless_its_column_tells_which(reading):
    with pytest.raises(HoopcastError, match="'02/11/2007' could be two dates"):
        reading(lines("02/11/2007"))
    assert str(reading(lines("02/11/2007", "30/11/2007")).archive.lines["date"][0]) == "2007-11-02"


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar"])
def test_an_archive_is_read_like_a_folder(rows, saved, tmp_path, kind):
    saved("About these games", "season/README")
    folder = saved(rows, "season/plays.csv").parent
    readings = read_each([shutil.make_archive(str(tmp_path / "packed"), kind, folder)])
    assert {told.path.name: told.archive.games.height for told in readings} == {"README": 0, "plays.csv": 1}


def test_in_a_folder_other_files_are_set_aside_with_a_note_and_hidden_ones_skipped(data, rows, saved, caplog):
    saved(rows, "folder/.backup")
    saved(parquet(rows)[:5000], "folder/cut.parquet")
    folder = saved(rows, "folder/plays.csv").parent
    shutil.copy(data / "benchmarks/fivethirtyeight_pregame.csv", folder / "forecasts.csv")
    cut, forecasts, plays = read_each([folder])
    assert (cut.format, forecasts.format, plays.archive.games.height) == (None, None, 1)
    assert "holds no plays" in forecasts.notes[0]
    assert "cut.parquet': the table is damaged" in caplog.text


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: b"", "holds no plays"),
        (lambda rows: rows.write_csv().encode("utf-16"), "UTF-8"),
        (lambda rows: rows.clear(), "a header and no rows"),
        (lambda rows: rows.drop("PERIOD"), "as NBA play-by-play V2, it lacks the column period"),
        (lambda rows: rows.with_columns(period=1), "two columns named period"),
        (lambda rows: rows.with_columns(CLOCK + " PM"), "'12:00 PM' in column pctimestring is not a clock"),
        (lambda rows: rows.with_columns(GAME_ID=pl.lit("2.16E+07")), "is not a game id"),
        (lambda rows: gzip.compress(rows.write_csv().encode())[:3000], "cannot be unpacked"),
        (lambda rows: {"resultSets": [{"headers": rows.columns, "rowSet": []}]}, "the reply is empty"),
    ],
)
def test_a_named_file_that_cannot_be_read_is_an_error_naming_the_cause(rows, saved, spoil, cause):
    with pytest.raises(HoopcastError, match=rf"cannot read .*spoiled: .*{cause}"):
        read([saved(spoil(rows), "spoiled")])


def test_a_missing_path_is_an_error_before_anything_is_read(rows, saved, tmp_path):
    with pytest.raises(HoopcastError, match="typo: there is no such file"):
        next(read_each([saved(rows), tmp_path / "typo"]))


def test_a_folder_with_no_games_is_an_error(data):
    with pytest.raises(HoopcastError, match="benchmarks: it holds no plays"):
        read([data / "benchmarks"])


@pytest.mark.parametrize("kind", ["zip", "gztar", "gzip"])
def test_a_file_that_unpacks_past_the_limit_is_refused(saved, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(packing, "LARGEST_FILE", 100_000)
    large = saved(b"x" * 100_001, "folder/large")
    packed = (
        saved(gzip.compress(large.read_bytes()))
        if kind == "gzip"
        else shutil.make_archive(str(tmp_path / "packed"), kind, large.parent)
    )
    with pytest.raises(HoopcastError, match="more than 100,000 bytes"):
        read([packed])
