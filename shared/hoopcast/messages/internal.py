"""Defines the records that pass between the services. They are no part of the public interface."""

from typing import ClassVar

import msgspec
from msgspec import Struct, field

from hoopcast.game.game import Header, Status
from hoopcast.game.plays import Kind, Side, Timestamp
from hoopcast.game.status import has_started
from hoopcast.messages.format_numbers import FORMAT, decoder
from hoopcast.messages.packed import PackedSnapshots
from hoopcast.messages.public import PlayoffOdds, Pregame, Revision, SeriesOdds, UpdateKind


class Event(Struct, array_like=True, omit_defaults=True, gc=False):
    """Says why a snapshot is published."""

    seq: int
    kind: UpdateKind
    status: Status
    text: str = ""
    happened_at: Timestamp | None = None
    play_number: int | None = None
    play_id: str | None = None
    play_kind: Kind | None = None
    side: Side | None = None
    player: str | None = None
    feed_p_home: float | None = None


class Restatement(Struct):
    """Holds the plays that a correction replaces, which the predictor turns into a `Revision`."""

    seq: int  # of the correction
    plays_kept: int
    withdrawn: list[str]
    plays: list[Event]
    # The game after the plays that are kept, and then after each of these.
    snapshots: PackedSnapshots = field(name="moments")


class FeedForecasts(Struct):
    """Holds the feed's own probabilities, and the plays it gave them for."""

    p_home: list[float]
    snapshots: PackedSnapshots = field(name="moments")


class Progress(Struct, kw_only=True):
    """This `snapshots` record says what is new or changed in a game."""

    # The rows of `snapshots`. They are one table since a call of a model costs more than its rows.
    TIP_OFF_ROW: ClassVar[int] = 0
    PREVIOUS_ROW: ClassVar[int] = 1  # the game as last published
    EVENT_ROWS: ClassVar[slice] = slice(2, None)

    format: int = FORMAT
    game_id: str
    run: str
    epoch: int = 0
    header: Header
    events: list[Event]
    snapshots: PackedSnapshots = field(name="moments")
    restatements: list[Restatement] = []  # one for each correction
    was_final: bool = False
    first_second: int = 0
    seconds: PackedSnapshots | None = None  # those that have just closed
    length: int | None = None  # in seconds, of a final whose plays are whole
    not_scored: str | None = None  # why a final has no length
    feed_forecasts: FeedForecasts | None = None
    joined_late: bool = False
    stale: bool = False
    received_at: Timestamp | None = None


class PlayHashes(Struct, array_like=True):
    """Holds what is remembered of the published plays, in their order."""

    ids: list[str]
    rows: bytes  # each play's hashes, time and score, packed
    baskets: dict[str, tuple[int, str]]  # the points and text of each play that scored, by id


class ScoreGap(Struct, array_like=True):
    """Holds the points that the official score has and the plays lack."""

    first_row: int  # of the snapshots that get them
    points: tuple[int, int]  # home and away


class Arrival(Struct, array_like=True):
    """Holds the clock of a play that jumped ahead, and the id of the play that it came after."""

    period: int
    clock: float
    after: str


class GameState(Struct, kw_only=True, omit_defaults=True):
    """Holds all that snapshot-state remembers of a game."""

    format: int
    epoch: int = 0  # as in `Forecast`
    version: int = 0  # how many records have changed this state
    header: Header
    as_of: float | None = None  # of the latest copy whose time was believable
    future_as_of: float | None = None  # of the latest copy from the future
    last_event: Event
    # The last two published, for a heartbeat to repeat; after the final, one.
    last_snapshots: PackedSnapshots = field(name="last_moments")
    follows_final: bool = False  # whether the first of those two was published as a final
    closed_seconds: int
    digest: int  # of all the plays; 0 for none
    hashes: PlayHashes | None = field(default=None, name="ledger")
    held_plays: dict[str, float] = {}  # the elapsed time of each play whose clock is in doubt, by id
    arrivals: dict[str, Arrival] = {}
    score_gaps: list[ScoreGap] = []
    has_unnumbered_plays: bool = False  # so the next correction must tell the whole game again
    joined_late: bool = False

    @property
    def status(self) -> Status:
        return self.last_event.status

    @property
    def has_plays(self) -> bool:
        return self.digest != 0

    @property
    def has_started(self) -> bool:
        return has_started(self.status, self.has_plays)


class ModelSeconds(Struct):
    """Holds one model's probability for each of the seconds that a record closed."""

    model: str
    trained_on_game: bool
    p_home: bytes  # packed


class FeedComparison(Struct):
    """Holds the feed's probabilities and the default model's, on the same plays."""

    feed_p_home: bytes  # packed
    default_p_home: bytes


class StoredUpdate(Struct, array_like=True, gc=False):
    """Holds what the history keeps of an `Update`, in a fifth of the bytes."""

    seq: int
    kind: UpdateKind
    status: Status
    period: int
    clock: float
    elapsed: float
    home_score: int
    away_score: int
    possession: Side | None
    p_home: float
    p_change: float
    leverage: float
    model: str
    published_at: Timestamp
    text: str
    other_models: dict[str, float]
    play_number: int | None = None
    play_id: str | None = None
    play_kind: Kind | None = None
    side: Side | None = None
    player: str | None = None
    revision: Revision | None = None
    feed_p_home: float | None = None
    free_throws: int | None = None
    happened_at: Timestamp | None = None
    received_at: Timestamp | None = None
    series: SeriesOdds | None = None
    playoffs: PlayoffOdds | None = None
    projection: tuple[float | None, ...] | None = None  # the fields of `Projection`, without their names


class Forecast(Struct, kw_only=True):
    """This `forecasts` record says what the predictor made of one `Progress`."""

    format: int = FORMAT
    game_id: str
    run: str
    epoch: int = 0  # when this numbering began, in Unix milliseconds. `seq` starts again if the state is lost
    header: Header
    joined_late: bool
    updates: list[StoredUpdate]
    first_second: int  # `seconds` replace any from here on that came with a lower `seq`
    seconds: list[ModelSeconds]  # the default model first
    length: int | None
    feed_comparison: FeedComparison | None
    not_scored: str | None = None  # why a final has no length
    was_final: bool = False
    pregame: Pregame | None = None  # This and `stale` are the same in all of `updates`.
    stale: bool | None = None
    late: bool = False  # It repeats a forecast only to add the seconds of a slow challenger.


def _state_of_format_1(encoded: bytes) -> GameState:
    """Read a state without its hashes of the plays, since the digest is enough to find the plays again."""
    fields = msgspec.json.decode(encoded, type=dict[str, object])
    return msgspec.convert(fields | {"format": FORMAT, "has_unnumbered_plays": True}, GameState)


decode_state = decoder(GameState, {1: _state_of_format_1})
# In format 1, these lack only fields that have defaults.
decode_progress = decoder(Progress)
decode_forecast = decoder(Forecast)
