import bz2
import gzip
import io
import lzma
import shutil
import tarfile

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources.containers import limits, unpacking
from hoopcast.sources.containers.parquet_footer import decompressed_size
from hoopcast.sources.files import read, read_each
from tests.support.workbooks import workbook

HEADER = b"date,home,away,whos_favored,spread\n"
LINE = b"2007-10-30,gs,utah,away,1.5\n"


def parquet(rows):
    rows.write_parquet(content := io.BytesIO())
    return content.getvalue()


def huge_tar_header():
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.XHDTYPE, 10**9
    return header.tobuf()


@pytest.fixture
def little_inflation(monkeypatch):
    monkeypatch.setattr(limits, "ANY_INFLATION_UP_TO", 1_000_000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: gzip.compress(HEADER) + gzip.compress(b"\n" * 10**6) * 900, "30,000,000 rows"),
        (lambda: gzip.compress(HEADER) + gzip.compress(b"\r" * 10**6) * 900, "30,000,000 rows"),
        (lambda: HEADER + b"\n" * 10**7, "lines are blank or cut short"),
        (lambda: gzip.compress(HEADER) + gzip.compress(b",,,,\n" * 10**5) * 50, "it unpacks to"),
        (lambda: gzip.compress(b"[") + gzip.compress(b"{}," * 10**6) * 10, "it unpacks to"),
        (lambda: gzip.compress(huge_tar_header()), "in a file's name or attributes"),
        (lambda: gzip.compress(HEADER) + gzip.compress(b"x" * 10**6) * 900, "a line of more than 1,000,000"),
        (lambda: gzip.compress(b"[") + gzip.compress(b"{}," * 10**6) * 300, "50,000,000 JSON values"),
        (lambda: HEADER[:-1] + b",x" * 5000 + b"\n" + LINE, "more than 2,000 columns"),
        (lambda: {"date": 1} | {str(n): n for n in range(5000)}, "more than 2,000 columns"),
        (lambda: parquet(pl.select(date=pl.repeat(True, 30_000_001))), "30,000,000 rows"),
        (lambda: workbook([], more_cells='<row><c r="XFD9"><v>1</v></c></row>'), "more than 2,000 columns"),
        (lambda: workbook([["a"]], more_cells='<row><c r="ZZ1048576"><v>1</v></c></row>'), "it unpacks to"),
        (
            lambda: workbook(
                [], shared_text="x" * 30_000, more_cells='<row><c t="s"><v>0</v></c></row>' * 10**4
            ),
            "it unpacks to",
        ),
    ],
)
def test_a_small_file_that_would_take_gigabytes_is_refused(saved, content, cause):
    with pytest.raises(HoopcastError, match=cause):
        read(saved(content()))


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, bz2.compress])
def test_a_file_that_inflates_as_no_games_do_is_refused(saved, little_inflation, compress):
    with pytest.raises(HoopcastError, match="unpacks to more than 1,000,000 bytes and 200 times"):
        read(saved(compress(HEADER + LINE * 40_000)))


@pytest.mark.parametrize("distinct", [False, True])
def test_parquet_of_huge_texts_is_refused(saved, little_inflation, distinct):
    rows = pl.DataFrame({"text": ["x" * 20_000 + str(n * distinct) for n in range(200)]})
    with pytest.raises(HoopcastError, match="it unpacks to"):
        read(saved(parquet(rows)))


def test_the_footer_tells_the_size_of_every_row_group():
    rows = pl.DataFrame({"text": [f"{n:01000}" for n in range(1000)], "number": -1.5})
    rows.write_parquet(content := io.BytesIO(), row_group_size=250)
    assert 1_000_000 < decompressed_size(content.getvalue()) < 1_100_000


@pytest.mark.parametrize("kind", ["zip", "gztar", "gzip"])
def test_a_file_that_unpacks_past_the_limit_is_refused(saved, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "LARGEST_FILE", 100_000)
    large = saved(b"x" * 100_001, "folder/large")
    packed = (
        saved(gzip.compress(large.read_bytes()))
        if kind == "gzip"
        else shutil.make_archive(str(tmp_path / "packed"), kind, large.parent)
    )
    with pytest.raises(HoopcastError, match="more than 100,000 bytes"):
        read([packed])


@pytest.mark.parametrize("kind", ["zip", "xztar"])
def test_in_an_archive_only_the_file_past_a_limit_is_set_aside(saved, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(unpacking, "_KEPT_WHILE_CHECKING", 10)  # so that each file is read twice
    saved(b"x" * (limits.LONGEST_LINE + 1), "folder/a.js")
    folder = saved(HEADER + LINE, "folder/b.csv").parent
    found = {
        told.path.name: told for told in read_each(shutil.make_archive(str(tmp_path / "p"), kind, folder))
    }
    assert "a line of more than" in found["a.js"].notes[0]
    assert found["b.csv"].tables.lines["line_margin"].to_list() == [-1.5]


@pytest.mark.parametrize("offset", [0, 1, 999_999])
def test_a_line_may_be_exactly_as_long_as_the_limit_wherever_it_begins(saved, offset):
    def unpacked(length):
        return list(unpacking.unpack(saved(b"\n" * offset + b"x" * length + b"\r\nend")))

    assert unpacked(limits.LONGEST_LINE)
    with pytest.raises(limits.TooLargeError):
        unpacked(limits.LONGEST_LINE + 1)
