import bz2
import gzip
import io
import json
import lzma
import shutil

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources.files import read, read_each
from tests.support.workbooks import workbook

CLOCK = pl.col("PCTIMESTRING")


def parquet(rows):
    rows.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


SAVED_AS = {
    "parquet with numbers": lambda rows: parquet(
        pl.read_csv(rows.write_csv().encode(), infer_schema_length=None)
    ),
    "stats reply": lambda rows: {"resultSets": [{"headers": rows.columns, "rowSet": rows.rows()}]},
    "JSON records": lambda rows: rows.write_json(),
    "JSON records with NaN": lambda rows: json.dumps(rows.to_dicts(), indent=1).replace("null", "NaN"),
    "JSON records under a name": lambda rows: {
        "PlayByPlay": rows.to_dicts(),
        "AvailableVideo": [{"FLAG": 1}],
    },
    "JSON lines": lambda rows: rows.write_ndjson(),
    "JSON columns": lambda rows: {column.name: dict(enumerate(column)) for column in rows},
    "JSON split": lambda rows: {"columns": rows.columns, "index": [], "data": rows.rows()},
    "workbook": lambda rows: workbook([["Plays"], [], rows.columns, *rows.rows()]),
    "dotted headings": lambda rows: rows.rename(lambda name: name.replace("_", ".")),
    "gzip": lambda rows: gzip.compress(rows.write_csv().encode()),
    "bzip2": lambda rows: bz2.compress(rows.write_csv().encode(), compresslevel=1),
    "xz": lambda rows: lzma.compress(rows.write_csv().encode()),
    "semicolons": lambda rows: rows.write_csv(separator=";", include_bom=True, line_terminator="\r\n"),
    "tabs": lambda rows: rows.write_csv(separator="\t", line_terminator="\r"),
    "old line endings, and a cell of two lines": lambda rows: rows.with_columns(
        note=pl.lit("two\nlines")
    ).write_csv(line_terminator="\r"),
    "title and blank rows": lambda rows: f"Plays, exported\n\n{rows.write_csv()}\n,,,\n",
    "lower case": lambda rows: rows.rename(str.lower),
    "words run together": lambda rows: rows.rename(lambda name: name.title().replace("_", "")),
    "an id under two names": lambda rows: rows.with_columns(gameId="GAME_ID"),
    "ids as floats": lambda rows: rows.with_columns(pl.col("GAME_ID", "EVENTNUM", "PLAYER1_ID").cast(float)),
    "clock as a time of day": lambda rows: rows.with_columns(CLOCK + ":00"),
    "clock as a duration": lambda rows: rows.with_columns("00:" + CLOCK.str.zfill(5)),
    "shuffled": lambda rows: rows.sample(fraction=1, shuffle=True, seed=1),
}


@pytest.fixture
def rows(v2_rows):
    return v2_rows("0021600001")


def lines(*dates, game="gs;utah;Away;1,5"):
    return "date;home;away;whos_favored;spread\n" + "".join(f"{day};{game}\n" for day in dates)


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(rows, v2_game, reading, way):
    told = reading(SAVED_AS[way](rows))
    assert (told.format, told.notes) == ("NBA play-by-play V2", [])
    assert told.tables.games.select("game_id", "home_score").rows() == [("0021600001", 117)]
    assert told.tables.plays.equals(v2_game("0021600001").plays)


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_descriptions_mean_the_same_in_any_letter_case(data, v2_rows, reading, case):
    with_missi = "0022400017"  # whose name begins like a miss
    v3 = pl.scan_parquet(data / "plays_v3/2024-25.parquet").filter(gameId=with_missi).collect()
    for rows in (v2_rows(with_missi), v3):
        clean, told = reading(rows), reading(case(rows.write_csv()))
        assert told.tables.plays.drop("text").equals(clean.tables.plays.drop("text"))


def test_letters_that_were_not_saved_in_utf_8_are_noted(rows, reading):
    told = reading(rows.write_csv().replace("Irving", "Schröder").encode("cp1252", "replace"))
    assert "not saved in UTF-8" in told.notes[0]
    assert told.tables.games["home_score"].item() == 117


def test_a_row_of_totals_is_set_aside_with_one_note_however_short_the_file(reading):
    told = reading(lines("2007-10-30") + "Total;;;all;1,5\n")
    assert told.notes == ["set aside, rows that cannot be read: 1 ('Total' in column date is not a date)"]
    assert told.tables.lines.height == 1


def test_a_line_that_would_fit_no_game_or_no_side_says_why(reading):
    assert "team that is not known" in reading(lines("2007-10-30", game="Oakland;utah;away;1")).notes[0]
    with pytest.raises(HoopcastError, match="'utah' in column whos_favored is not a home or away side"):
        reading(lines("2007-10-30", game="gs;utah;utah;1"))


def test_a_logs_absurd_minutes_are_unknown(data, reading):
    log = pl.read_csv(data / "game_logs/2023-24.csv", n_rows=2).with_columns(MIN=10**12)
    assert reading(log).tables.box_scores["minutes"].to_list() == [None, None]


def test_a_log_with_a_blank_match_up_does_not_swap_the_sides(data, reading):
    log = pl.read_csv(data / "game_logs/2023-24.csv", n_rows=2)
    told = reading(log.with_columns(pl.col("MATCHUP").replace("DEN vs. LAL", None)))
    assert told.tables.games.is_empty()
    assert "do not say who was at home" in told.notes[0]


@pytest.mark.parametrize(
    "spelling",
    [
        *["2007-10-30 00:00:00", "20071030", "10/30/2007", "30.10.2007", "10/30/07"],
        *["OCT 30, 2007", "30-Oct-07", "Tue, Oct 30, 2007"],
    ],
)
def test_a_date_is_read_however_it_is_spelled(reading, spelling):
    assert reading(lines(spelling)).tables.lines.cast({"date": str}).rows() == [
        ("2007-10-30", "GSW", "UTA", -1.5, None)
    ]


def test_a_date_that_could_be_two_is_refused_unless_its_column_tells_which(reading):
    with pytest.raises(HoopcastError, match="'02/11/2007' could be two dates"):
        reading(lines("02/11/2007"))
    assert str(reading(lines("02/11/2007", "30/11/2007")).tables.lines["date"][0]) == "2007-11-02"


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar"])
def test_an_archive_is_read_like_a_folder(rows, saved, tmp_path, kind):
    saved("About these games", "season/README")
    folder = saved(rows, "season/plays.csv").parent
    readings = read_each([shutil.make_archive(str(tmp_path / "packed"), kind, folder)])
    assert {told.path.name: told.tables.games.height for told in readings} == {"README": 0, "plays.csv": 1}


def test_in_a_folder_other_files_are_set_aside_with_a_note_and_hidden_ones_skipped(data, rows, saved, caplog):
    saved(rows, "folder/.backup")
    saved(parquet(rows)[:5000], "folder/cut.parquet")
    folder = saved(rows, "folder/plays.csv").parent
    shutil.copy(data / "benchmarks/fivethirtyeight_pregame.csv", folder / "forecasts.csv")
    cut, forecasts, plays = read_each([folder])
    assert (cut.format, forecasts.format, plays.tables.games.height) == (None, None, 1)
    assert "holds no plays" in forecasts.notes[0]
    assert "cut.parquet': the table is damaged" in caplog.text


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: b"", "holds no plays"),
        (lambda rows: rows.write_csv().encode("utf-16"), "UTF-8"),
        (lambda rows: rows.clear(), "a header and no rows"),
        (lambda rows: rows.drop("PERIOD"), "as NBA play-by-play V2, it lacks the column period"),
        (lambda rows: rows.with_columns(HOMEDESCRIPTION=pl.lit("")), "homedescription is blank in every row"),
        (lambda rows: rows.with_columns(period=1), "two columns named period"),
        (lambda rows: rows.write_csv().replace("WCTIMESTRING", "PERIOD"), "two columns named period"),
        (lambda rows: rows.with_columns(CLOCK + " PM"), "'12:00 PM' in column pctimestring is not a clock"),
        (lambda rows: rows.with_columns(CLOCK.str.replace(":", ".")), "is not a clock"),
        (lambda rows: rows.with_columns(PLAYER1_ID=pl.lit("201.143")), "is not a whole number"),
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
    with pytest.raises(HoopcastError, match=r"benchmarks: '.*csv': it holds no plays"):
        read([data / "benchmarks"])


def test_paths_may_be_strings_and_one_may_be_given_alone(saved):
    path = saved(lines("2007-10-30"))
    assert [read(given).lines.height for given in (path, str(path), [str(path)])] == [1, 1, 1]


def test_each_sheet_of_a_workbook_is_read_like_a_file_in_a_folder(saved):
    table = [line.split(";") for line in lines("2007-10-30").splitlines()]
    saved(workbook([["About these lines"]], [], table), "folder/book.xlsx")
    folder = saved(workbook(table), "folder/other.xlsx").parent
    packed = shutil.make_archive(str(folder), "zip", folder)
    for path in (folder, packed):
        found = {told.path.name: told.tables.lines.height for told in read_each(path)}
        assert found == {"Sheet1": 0, "Sheet3": 1, "other.xlsx": 1}


def test_a_folder_of_unknown_files_gives_one_message_about_the_nearest(saved, caplog):
    saved("About these games", "folder/README")
    for name in "abc":
        folder = saved("date,period,team,points,event\n", f"folder/{name}.csv").parent
    with pytest.raises(HoopcastError) as refusal:
        read(folder)
    assert str(refusal.value).endswith(
        "'a.csv': it holds no plays, results or lines in a known layout."
        " It is a table with the columns 'date', 'period', 'team', 'points', 'event'."
        " The nearest layout is 'plain plays', for which it lacks home_team, away_team, clock, kind."
        " docs/reference/data-formats.md lists the formats, and a plain layout to convert others to"
    )
    assert not caplog.text


@pytest.mark.parametrize(
    ("content", "seen"),
    [
        ("", "It is empty"),
        ("<html>", "a web page"),
        (b"\xd0\xcf\x11\xe0", "saved as .xlsx"),
        (b"\x89PNG\0,\0", "neither a table nor JSON"),
        ("[]", "a JSON list"),
        ("[1, 2]", "a JSON list"),
        ('[{"shot": 1}]', "records with the fields 'shot'"),
        ('{"g": {}}', "JSON with the fields 'g'"),
        ('[{"period": 1}, 2]', "wrong shape"),
        ('{"period": 1}\n{"period"', "not whole JSON"),
        ({"columns": ["period", "clock"], "data": [[1]]}, "a row with another number of values"),
        (workbook([]), "the workbook is empty"),
    ],
)
def test_any_other_file_is_described(saved, content, seen):
    with pytest.raises(HoopcastError, match=seen):
        read(saved(content))
