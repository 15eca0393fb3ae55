"""Every public call that takes `history=` takes the same things."""

import inspect

import pytest

import hoopcast
from hoopcast import database
from hoopcast.errors import HoopcastError
from hoopcast.models.versions import shipped

CALLS = {
    name: call
    for name in hoopcast.__all__
    if inspect.isfunction(call := getattr(hoopcast, name)) and "history" in inspect.signature(call).parameters
}
ARGUMENTS = {
    **dict.fromkeys(["season", "seasons", "test"], "2023-24"),
    **dict.fromkeys(["home", "team"], "BOS"),
    **dict.fromkeys(["away", "opponent"], "NYK"),
    **{"home_score": 50, "away_score": 40, "period": 3, "clock": 300},
    **{"game_id": "1", "model": "leader", "folder": "export", "path": "leader.model", "output": "plays.csv"},
}
ALSO_NEEDED = {
    "backtest": ["test"],
    "chart": ["game_id"],
    "highlights": ["seasons"],
    "win_probabilities": ["seasons"],
    "wpa": ["season"],
}


def outcome(name, history):
    """The type of the call's result, or its refusal."""
    parameters = inspect.signature(CALLS[name]).parameters.values()
    needed = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
    try:
        return type(
            CALLS[name](**{n: ARGUMENTS[n] for n in needed + ALSO_NEEDED.get(name, [])}, history=history)
        )
    except HoopcastError as error:
        return str(error)


def test_a_connection_serves_as_its_history_does_and_anything_else_is_refused(
    settings, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "leader.model").write_bytes(shipped("leader").to_bytes())
    assert len(CALLS) > 30
    with hoopcast.open_history(settings=settings) as history:
        monkeypatch.setattr(database, "open_history", lambda **_: pytest.fail("another history was opened"))
        for name in CALLS:
            expected = outcome(name, history)
            history.connection.execute("DELETE FROM promotions")
            assert outcome(name, history.connection) == expected, name
            assert "history must come from" in outcome(name, settings.postgres_dsn), name
