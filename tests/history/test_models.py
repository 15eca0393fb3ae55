import json
from dataclasses import replace

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.history import model_versions
from hoopcast.models import versions
from hoopcast.models.versions import SHIPPED, shipped

HOOPCAST, SNAPSHOT, LEADER = (shipped(name).ref for name in SHIPPED)


def trained(connection, name, season="2016-17"):
    version = replace(shipped(name), seasons=(season,))
    model_versions.save(connection, version)
    return version.ref


def upgrade(monkeypatch):
    """As a new release would, ship other versions of every model."""
    read = versions._read_shipped
    monkeypatch.setattr(versions, "_read_shipped", lambda *key: replace(read(*key), seasons=("2030-31",)))


def test_the_shipped_models_run_until_one_is_promoted(connection):
    trained(connection, "hoopcast")
    assert model_versions.promoted(connection) == (HOOPCAST, SNAPSHOT, LEADER)


def test_a_name_means_the_promoted_else_the_last_trained_else_the_shipped_version(connection):
    assert model_versions.load(connection, "leader").ref == LEADER
    older, newer = trained(connection, "leader", "2001-02"), trained(connection, "leader", "2002-03")
    assert model_versions.load(connection, "leader").ref == newer
    model_versions.promote(connection, older, "challenger")
    assert model_versions.load(connection, "leader").ref == older
    assert [model_versions.load(connection, ref).ref for ref in (newer, LEADER)] == [newer, LEADER]


@pytest.mark.parametrize(
    ("ref", "advice"),
    [("bayes", "hoopcast train"), ("leader:0000", "models list"), ("oracle", "choose from")],
)
def test_a_version_that_does_not_exist_is_an_error_with_a_way_out(connection, ref, advice):
    with pytest.raises(HoopcastError, match=advice):
        model_versions.load(connection, ref)


def test_rollback_undoes_one_choice_at_a_time(connection):
    new, leader = trained(connection, "hoopcast"), trained(connection, "leader")
    model_versions.promote(connection, "hoopcast", "challenger")
    model_versions.promote(connection, new)
    model_versions.promote(connection, new)
    model_versions.stop(connection, "snapshot")
    model_versions.promote(connection, "leader")
    for expected in [
        (leader, new),
        (new, LEADER),
        (new, SNAPSHOT, LEADER),
        (HOOPCAST, SNAPSHOT, LEADER, new),
    ]:
        assert model_versions.promoted(connection) == expected
        model_versions.rollback(connection)
    assert model_versions.promoted(connection) == (HOOPCAST, SNAPSHOT, LEADER)
    with pytest.raises(HoopcastError, match="no promotion"):
        model_versions.rollback(connection)


def test_neither_training_nor_an_upgrade_undoes_the_users_choice(connection, monkeypatch):
    model_versions.promote(connection, HOOPCAST)
    model_versions.stop(connection, "snapshot")
    trained(connection, "hoopcast")
    upgrade(monkeypatch)
    assert model_versions.promoted(connection) == (HOOPCAST, shipped("leader").ref)
    assert model_versions.load(connection, "hoopcast").ref == HOOPCAST


def test_the_default_cannot_be_stopped_or_be_its_own_challenger(connection):
    with pytest.raises(HoopcastError, match="not among the challengers"):
        model_versions.stop(connection, HOOPCAST)
    with pytest.raises(HoopcastError, match="is the default"):
        model_versions.promote(connection, HOOPCAST, "challenger")


def test_no_more_models_run_than_a_header_holds(connection, monkeypatch):
    monkeypatch.setattr(model_versions, "MAX_MODELS", len(SHIPPED))
    with pytest.raises(HoopcastError, match="at most 3"):
        model_versions.promote(connection, trained(connection, "hoopcast"), "challenger")


def test_the_papers_table_of_past_snapshots_can_be_queried(connection):
    model_versions.save_shipped(connection)
    model_versions.save_shipped(connection)
    version = shipped("snapshot")
    query = "SELECT second, lead, games, home_wins FROM past_snapshots WHERE version = %s ORDER BY 1, 2"
    rows = connection.execute(query, [version.version]).fetchall()
    assert rows == list(zip(*(column.tolist() for column in version.model.table().values()), strict=True))
    ((games,),) = {
        connection.execute("SELECT sum(games) FROM past_snapshots WHERE second = %s", [second]).fetchone()
        for second in (0, 1440, 2879)
    }
    assert games > 25_000


def test_the_commands_promote_list_and_roll_back(database, run):
    def models(*arguments):
        return json.loads(run("models", *arguments, "--json"))

    leader = trained(database, "leader")
    assert models("promote", "leader", "--force") == {
        "default": leader,
        "challengers": [HOOPCAST, SNAPSHOT],
        "comparison": None,
    }
    roles = {version["ref"]: version["role"] for version in models("list")}
    assert roles == {leader: "default", HOOPCAST: "challenger", SNAPSHOT: "challenger", LEADER: None}
    assert models("rollback")["default"] == HOOPCAST
