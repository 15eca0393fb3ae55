"""hoopcast's fold and default model on Quix Streams, with a record for each play.

`count` and `guess` stand in for `fold` and `forecast`, to show what Quix could do if those cost nothing.
"""

import sys
from datetime import datetime
from typing import Self

import msgspec
import numpy as np
from quixstreams import Application, State
from quixstreams.sinks import BatchingSink, SinkBatch

from benchmarks.client import CONSUMER, PRODUCER
from benchmarks.records import OnePlay
from hoopcast import scoring
from hoopcast.game import fold as folding
from hoopcast.game.league import NBA
from hoopcast.game.plays import PlayColumns
from hoopcast.game.prior import Prior
from hoopcast.game.seconds import every_second
from hoopcast.history.connection import connect
from hoopcast.messages.packed import PackedSnapshots
from hoopcast.models.interface import PriorColumns
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import shipped
from hoopcast.settings import Settings
from hoopcast.streaming.topics import PLAYS, PROBABILITIES, SNAPSHOTS, group_name

COLUMN_TYPES = {name: column.dtype for name, column in vars(PlayColumns.from_plays([], NBA)).items()}


class Snapshot(msgspec.Struct, gc=False):
    game_id: str
    number: int
    received_at: datetime
    prior: Prior
    home_won: bool | None
    moment: PackedSnapshots | None = None
    seconds: PackedSnapshots | None = None  # the whole game's, on its last play

    @classmethod
    def of(cls, record: OnePlay, *moments: PackedSnapshots | None) -> Self:
        return cls(record.game_id, record.number, record.received_at, record.prior, record.home_won, *moments)


class Probability(msgspec.Struct, gc=False):
    game_id: str
    number: int
    received_at: datetime
    p_home: float
    brier: float | None


encode = msgspec.json.Encoder().encode
decode_play = msgspec.json.Decoder(OnePlay).decode
decode_snapshot = msgspec.json.Decoder(Snapshot).decode
decode_probability = msgspec.json.Decoder(Probability).decode


def fold(value: bytes, state: State) -> bytes:
    """The state is the columns of the game so far, as bytes, so that no earlier play is parsed again."""
    record = decode_play(value)
    columns = msgspec.msgpack.decode(state.get_bytes("plays", b"\x80"))  # an empty map
    for name, column in vars(PlayColumns.from_plays([record.play], NBA)).items():
        columns[name] = columns.get(name, b"") + column.tobytes()
    state.set_bytes("plays", msgspec.msgpack.encode(columns))
    arrays = {name: np.frombuffer(columns[name], kind) for name, kind in COLUMN_TYPES.items()}
    plays = PlayColumns(**arrays, league=NBA)
    snapshots = folding.fold(plays)
    seconds = None if record.home_won is None else PackedSnapshots.pack(every_second(snapshots))
    return encode(Snapshot.of(record, PackedSnapshots.pack(snapshots[-1:]), seconds))


def forecast(value: bytes) -> bytes:
    record, model = decode_snapshot(value), shipped(DEFAULT)
    priors = PriorColumns.from_priors(record.prior)
    assert record.moment is not None
    (p_home,) = model.p_home(record.moment.unpack(NBA), priors).tolist()
    brier = None
    if record.seconds is not None and record.home_won is not None:
        brier = scoring.brier(model.p_home(record.seconds.unpack(NBA), priors), record.home_won)
    return encode(Probability(record.game_id, record.number, record.received_at, p_home, brier))


def count(value: bytes, state: State) -> bytes:
    state.set("plays", state.get("plays", 0) + 1)
    return encode(Snapshot.of(decode_play(value)))


def guess(value: bytes) -> bytes:
    record = decode_snapshot(value)
    brier = None if record.home_won is None else 0.25
    return encode(Probability(record.game_id, record.number, record.received_at, 0.5, brier))


class Store(BatchingSink):
    """A COPY at each checkpoint, which is quicker than the INSERTs of Quix's own Postgres sink."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._connection = connect(settings)

    def write(self, batch: SinkBatch) -> None:
        records = [decode_probability(item.value) for item in batch]
        with self._connection.transaction(), self._connection.cursor() as cursor:
            with cursor.copy("COPY quix_predictions FROM STDIN") as copy:
                for record in records:
                    copy.write_row((record.game_id, record.number, record.p_home))
            scores = [(record.game_id, record.brier) for record in records if record.brier is not None]
            cursor.executemany("INSERT INTO quix_scores VALUES (%s, %s)", scores)


def serve(settings: Settings, stage: str, linger_ms: int) -> None:
    app = Application(
        broker_address=settings.kafka_brokers,
        consumer_group=group_name(stage, settings),
        auto_offset_reset="earliest",
        state_dir=settings.home / "state",
        # Long checkpoints save work. The last stage's are short, or its last scores would wait for one.
        commit_interval=0.5 if stage == "store" else 5.0,
        consumer_poll_timeout=0.1,
        consumer_extra_config=CONSUMER,
        producer_extra_config=PRODUCER | {"linger.ms": linger_ms},
    )
    plays, snapshots, probabilities = (
        app.topic(topic.name(settings), value_deserializer="bytes", value_serializer="bytes")
        for topic in (PLAYS, SNAPSHOTS, PROBABILITIES)
    )
    step = {"fold": fold, "count": count, "forecast": forecast, "guess": guess}.get(stage)
    if step in (fold, count):
        app.dataframe(plays).apply(step, stateful=True).to_topic(snapshots)
    elif step:
        app.dataframe(snapshots).apply(step).to_topic(probabilities)
    else:
        app.dataframe(probabilities).sink(Store(settings))
    app.run()


if __name__ == "__main__":
    serve(Settings.from_environment(), sys.argv[1], int(sys.argv[2]))
