"""The two ways in which a game reaches the history."""

from hoopcast.history import finals, games
from hoopcast.tables.convert import tables_from_games
from tests.support.pipeline import forecasts_of, record_forecast


def store(connection, *stored, source="feed"):
    games.store(connection, tables_from_games(list(stored)), source)


def follow(connection, *records):
    """Do what the evaluator does with these records, and give the last evaluation."""
    evaluations = [record_forecast(connection, forecast) for forecast in forecasts_of(records)]
    finals.add_final(connection, records[-1])
    return evaluations[-1]
