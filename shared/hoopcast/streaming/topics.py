"""Lists the topics. Their creation, JSON Schemas and documentation all come from this catalogue."""

from dataclasses import dataclass
from typing import Literal

from hoopcast.game.game import Game, Tick
from hoopcast.messages.feed_status import FeedStatus
from hoopcast.messages.followed_games import FollowedGames
from hoopcast.messages.highlight_rules import HighlightState
from hoopcast.messages.internal import Forecast, GameState, Progress
from hoopcast.messages.outside import OutsideForecast
from hoopcast.messages.public import DeadLetter, Evaluation, Highlight, Update
from hoopcast.settings import Settings

MEGABYTE = 2**20
# Room for the largest legal game's forecast, and the most that Confluent Cloud's smaller clusters allow.
MAX_RECORD_BYTES = 8 * MEGABYTE
DEFAULT_RETENTION_DAYS = 7

Lifetime = Literal["days", "for good", "latest by key"]


@dataclass(frozen=True)
class Topic:
    """Says what a topic holds, who writes and reads it, and how long it is kept."""

    stem: str
    holds: str
    records: tuple[type, ...]
    producers: tuple[str, ...]
    consumers: tuple[str, ...]
    public: bool = False
    kept: Lifetime = "days"
    gzipped: bool = False
    timed_by_broker: bool = False  # so that a writer cannot backdate a record

    def name(self, settings: Settings) -> str:
        return f"{settings.topic_prefix}.{self.stem}.v1"

    def config(self, settings: Settings) -> dict[str, str]:
        days = settings.topic_retention_days or DEFAULT_RETENTION_DAYS
        lifetime: dict[Lifetime, dict[str, object]] = {
            "days": {"retention.ms": days * 86_400_000},
            "for good": {"retention.ms": -1},
            "latest by key": {
                "cleanup.policy": "compact",
                # Only closed segments are compacted. Confluent Cloud allows none smaller than this.
                "segment.bytes": 50 * MEGABYTE,
                "segment.ms": 6 * 3_600_000,
                "min.compaction.lag.ms": 300_000,
            },
        }
        config = {"cleanup.policy": "delete", "max.message.bytes": MAX_RECORD_BYTES} | lifetime[self.kept]
        if self.timed_by_broker:
            config["message.timestamp.type"] = "LogAppendTime"
        return {name: str(value) for name, value in config.items()}


PLAYS = Topic(
    "plays",
    "Games so far, and ticks. Write here to forecast games from a feed of your own.",
    (Game, Tick),
    producers=("ingest",),
    consumers=("snapshot-state", "evaluator"),
    public=True,
)
SNAPSHOTS = Topic(
    "snapshots",
    "What is new or changed in a game, numbered.",
    (Progress,),
    producers=("snapshot-state",),
    consumers=("predictor",),
)
GAME_STATE = Topic(
    "game-state",
    "What snapshot-state remembers of each game, keyed by run and game, on the partition of its plays.",
    (GameState,),
    producers=("snapshot-state",),
    consumers=(),  # read back by partition, outside the group
    kept="latest by key",
)
PROBABILITIES = Topic(
    "probabilities",
    "One self-contained update for each play, correction, change of status and heartbeat.",
    (Update,),
    producers=("predictor",),
    consumers=("gateway",),
    public=True,
)
HIGHLIGHTS = Topic(
    "highlights",
    "Moments worth telling someone about, each with a sentence, and their withdrawals.",
    (Highlight,),
    producers=("predictor",),
    consumers=("gateway",),
    public=True,
)
HIGHLIGHT_STATE = Topic(
    "highlight-state",
    "Each game's highlights so far, keyed by run and game, on the partition of its snapshots.",
    (HighlightState,),
    producers=("predictor",),
    consumers=(),  # read back by partition, outside the group
    kept="latest by key",
)
FORECASTS = Topic(
    "forecasts",
    "The published updates, and every model's probability for each closed second.",
    (Forecast,),
    producers=("predictor",),
    consumers=("evaluator",),
)
EVALUATIONS = Topic(
    "evaluations",
    "A settled game's scores and the rolling scores, for each model.",
    (Evaluation,),
    producers=("evaluator",),
    consumers=("gateway",),
    public=True,
)
OUTSIDE_FORECASTS = Topic(
    "outside-forecasts",
    "Other people's probabilities. Write here to have a source shown and scored beside hoopcast.",
    (OutsideForecast,),
    producers=(),
    consumers=("evaluator", "gateway"),
    public=True,
    timed_by_broker=True,
)
DEAD_LETTERS = Topic(
    "dead-letters",
    "What could not be handled: the bytes, where they came from, and why.",
    (DeadLetter,),
    producers=("snapshot-state", "predictor", "evaluator"),
    consumers=(),
    public=True,
    kept="for good",
    gzipped=True,  # which takes back the third that base64 adds to a record
)
FEED_STATUS = Topic(
    "feed-status",
    "Whether live ingest has games to follow, and a feed that answers.",
    (FeedStatus,),
    producers=("ingest",),
    consumers=("gateway",),
)
FOLLOWED_GAMES = Topic(
    "followed-games",
    "Which feed each live game comes from and under which id, for an ingest that restarts on a new disk.",
    (FollowedGames,),
    producers=("ingest",),
    consumers=(),  # read back at the start, outside any group
    kept="latest by key",
)

CATALOGUE = (
    PLAYS,
    SNAPSHOTS,
    GAME_STATE,
    PROBABILITIES,
    HIGHLIGHTS,
    HIGHLIGHT_STATE,
    FORECASTS,
    EVALUATIONS,
    OUTSIDE_FORECASTS,
    DEAD_LETTERS,
    FEED_STATUS,
    FOLLOWED_GAMES,
)


def group_name(service: str, settings: Settings) -> str:
    return f"{settings.topic_prefix}.{service}"
