"""What a consumer and the evaluator hold of a game once they have all its records."""

from msgspec.structs import replace

from hoopcast.game.league import NBA
from hoopcast.messages.curve import game_story
from hoopcast.messages.packed import PackedSnapshots
from tests.support.pipeline import updates_of
from tests.support.plays_topic import progress_of


def in_turn(*records):
    return [replace(record, as_of=position) for position, record in enumerate(records)]


def news_of(records):
    return [update for update in updates_of(records) if update.kind != "heartbeat"]


def corrections_of(records):
    return [update for update in updates_of(records) if update.kind == "correction"]


def curve_of(records):
    """The plays that stand. The first one's change is since an update, which need not be the tip-off."""
    plays = [replace(point, seq=0) for point in game_story(news_of(records)).curve if point.kind == "play"]
    return [replace(plays[0], p_change=0), *plays[1:]]


def seconds_of(records):
    """The closed seconds, of which each stretch replaces all from its first on."""
    seconds = PackedSnapshots(b"").unpack(NBA)
    for progress in progress_of(records):
        if progress.seconds:
            assert progress.first_second <= len(seconds)
            seconds = seconds[: progress.first_second].followed_by(progress.seconds.unpack(NBA))
    return seconds


def same_seconds(records, clean):
    return PackedSnapshots.pack(seconds_of(records)) == PackedSnapshots.pack(seconds_of([clean]))
