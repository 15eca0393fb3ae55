import csv
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hoopcast
from hoopcast.analysis.probability_table import probabilities, with_priors
from hoopcast.analysis.scorecards import score
from hoopcast.analysis.table_writer import writer_for
from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA
from hoopcast.models.versions import shipped
from hoopcast_cli.output import progress
from tests.support.samples import simulated_sample, simulated_season

THREE_OVERTIMES = "0022100748"


@pytest.fixture
def game_files(data):
    return [data / f"feeds/nba_live/{part}_{THREE_OVERTIMES}.json" for part in ("playbyplay", "boxscore")]


@pytest.fixture
def no_server(monkeypatch, nowhere):
    monkeypatch.setenv("HOOPCAST_POSTGRES_DSN", f"postgresql://{nowhere}/none")


def table(tables, every):
    return pl.concat(probabilities(with_priors(tables, tables, "line"), shipped("hoopcast"), every))


@pytest.mark.parametrize("every", ["play", "second"])
def test_a_game_is_certain_only_in_its_final_row(run, no_server, game_files, every):
    run("predict", *game_files, "-o", "out.csv", "--every", every)
    run("predict", *game_files, "-o", "out.parquet", "--every", every)
    rows = pl.read_parquet("out.parquet")
    final = rows["status", "period", "elapsed", "home_score", "away_score", "p_home"].row(-1)
    assert final == ("final", 7, 3780, 120, 124, 0)
    assert rows["p_home"][:-1].is_between(0.0001, 0.9999).all()
    assert rows["p_home"][0] + rows["p_change"].sum() == pytest.approx(0)
    assert_frame_equal(pl.read_csv("out.csv", schema=rows.schema), rows)
    assert_frame_equal(hoopcast.win_probabilities(*game_files, every=every), rows)
    if every == "second":
        assert rows["elapsed"].to_list() == list(range(3781))


def test_every_second_has_the_probability_that_the_backtest_scores():
    error = (pl.col("p_home") - pl.col("p_home").last()) ** 2
    briers = (
        table(simulated_season("2002-03"), "second")
        .group_by("game_id", maintain_order=True)
        .agg(error.head(pl.len() - 1).mean())
    )
    scored = score(shipped("hoopcast"), [simulated_sample("2002-03")])
    assert briers["p_home"].to_list() == pytest.approx(scored.games["brier"].to_list())


def test_seconds_that_no_play_covers_get_no_probability():
    season = simulated_season("2002-03")
    games = season.games.head(1).with_columns(pl.when(False).then(pl.col("home_score", "away_score")))
    third_quarter = season.plays.filter(game_id=games["game_id"][0], period=3)
    rows = table(replace(season, games=games, plays=third_quarter), "second")
    assert rows["elapsed"].to_list() == list(range(1440, 2161))
    assert set(rows["status"]) == {"live"}


def test_plays_that_stop_early_leap_to_the_official_final():
    season = simulated_season("2002-03")
    games = season.games.head(1)
    first_half = season.plays.filter(pl.col("period") <= 2, game_id=games["game_id"][0])
    rows = table(replace(season, games=games, plays=first_half), "second")
    assert rows["elapsed"].to_list() == [*range(1441), 2880]
    assert rows["status"][-1] == "final"


def test_a_table_in_memory_takes_its_prior_from_the_logs_and_lines_given_with_it(data):
    plays = pl.read_parquet(data / "plays_v2/2016-17.parquet", n_rows=3000)
    beside = data / "game_logs/2016-17.csv", data / "lines.csv"
    assert set(hoopcast.win_probabilities(plays)["prior"]) == {"home_court"}
    assert set(hoopcast.win_probabilities(plays, *beside)["prior"]) == {"line"}
    assert set(hoopcast.win_probabilities(plays, *beside, prior="none")["prior"]) == {"home_court"}
    with pytest.raises(HoopcastError, match="every must be one of play, second"):
        hoopcast.win_probabilities(plays, every="minute")


def test_python_callers_hear_of_rows_set_aside_and_of_a_source_that_is_no_table(data, caplog):
    plays = pl.read_parquet(data / "plays_v2/2016-17.parquet", n_rows=100)
    hoopcast.win_probabilities(pl.concat([plays, plays.tail(3)]))
    assert "a DataFrame: set aside, repeated rows: 3" in caplog.text
    with pytest.raises(HoopcastError, match="cannot read a list"):
        hoopcast.win_probabilities([plays])


def test_predict_says_when_a_missing_date_cost_a_game_its_prior(run, no_server, game_files):
    plays, box_score = game_files
    with progress.capture() as undated:
        run("predict", plays, "-o", "out.csv")
    with progress.capture() as dated:
        run("predict", plays, box_score, "-o", "out.csv")
    assert "home court in 1 game.\nGames with no date, and so no line or rating: 1." in undated.get()
    assert "no date" not in dated.get()


def test_json_into_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    code = "from hoopcast_cli.output import print_json; print_json([])"
    ended = subprocess.run([sys.executable, "-c", code], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (1, b"")


def test_ctrl_c_while_a_command_loads_ends_quietly(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.delitem(sys.modules, "hoopcast_cli.commands.predict", raising=False)
    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=interrupt)])
    with pytest.raises(SystemExit, match="130"):
        run("predict")


def test_a_model_that_is_not_shipped_comes_from_the_history(run, history, game_files):
    run("train", "--model", "bayes", "--seasons", "2001-02", "--prior", "none")
    run("predict", *game_files, "-o", "out.csv", "--model", "bayes")
    assert pl.read_csv("out.csv")["model"].str.starts_with("bayes:").all()


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    part = pl.DataFrame({"text": [*risky, 'a "b", c=d'], "p_change": -0.5})
    path = tmp_path / "out.CSV"
    writer_for(path)([part[:3], part[3:]], path)
    with path.open(newline="") as file:
        _, *rows = csv.reader(file)
    assert rows == [[f"'{text}", "-0.5"] for text in risky] + [['a "b", c=d', "-0.5"]]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failure_part_way_leaves_the_old_output_and_nothing_else(tmp_path, name):
    def parts():
        yield pl.DataFrame({"p_home": [0.5]})
        raise RuntimeError("part way")

    (path := tmp_path / name).write_text("before")
    with pytest.raises(Exception, match="part way"), atomic_write(path) as draft:
        writer_for(path)(parts(), draft)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "before")]


def test_mistakes_are_refused_and_nothing_is_written(run, no_server, data, game_files):
    Path("lines.csv").write_bytes(lines := (data / "lines.csv").read_bytes())
    for arguments, cause in [
        (["predict", *game_files, "-o", "out.xlsx"], ".csv or .parquet"),
        (["predict", *game_files, "-o", "missing/out.csv"], "cannot write missing/out.csv"),
        (["predict", *game_files, "lines.csv", "-o", "./lines.csv"], "one of the inputs"),
        (["predict", "lines.csv", "-o", "out.parquet"], "no plays"),
        (["predict", "absent.csv", "-o", "out.csv"], "no such file"),
        (["chart", "123", *game_files], "no game '123' in those files"),
        (["chart", THREE_OVERTIMES, *game_files, "-o", "out.doc"], ".png, .svg, .pdf"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            run(*arguments)
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("lines.csv", lines)]


def test_a_game_is_charted_from_files_with_no_server(run, no_server, game_files):
    run("chart", THREE_OVERTIMES.lstrip("0"), *game_files, "--model", "hoopcast", "--model", "snapshot")
    assert Path("22100748.png").read_bytes().startswith(b"\x89PNG")
    run("chart", *game_files, "-o", "game.svg")
    drawn = Path("game.svg").read_text()
    assert "Toronto Raptors 124 at Miami Heat 120" in drawn
    assert "29 January 2022  ·  Final after 3 overtimes" in drawn
    run("chart", "raptors", "2022-01-29", *game_files)
    assert Path(f"{THREE_OVERTIMES}.png").exists()


def test_a_game_is_charted_from_the_history(run, history):
    game = history.games.row(50, named=True)
    run("chart", game["game_id"], "-o", "game.svg")
    assert (
        f"{NBA.teams.name_in(game['home_team'], game['season']).name} {game['home_score']} -->"
        in Path("game.svg").read_text()
    )


def test_python_writes_and_draws_from_files_and_never_over_one(no_server, game_files, tmp_path):
    wrote = hoopcast.predict(*game_files, output=tmp_path / "out.parquet")
    assert wrote == hoopcast.Predicted(shipped("hoopcast").ref, 1, {"home_court": 1}, undated=0)
    (misnamed := tmp_path / "plays.svg").write_bytes(plays := game_files[0].read_bytes())
    drawn = hoopcast.chart(files=[misnamed, game_files[1]])
    assert len(drawn.game.curve) == pl.read_parquet(tmp_path / "out.parquet").height
    assert drawn.game.player_of_the_game.side == "away"
    with pytest.raises(HoopcastError, match="one of the inputs"):
        drawn.save(misnamed)
    assert misnamed.read_bytes() == plays
