"""The highlights that the predictor's pure steps give, and what a consumer makes of them."""

from hoopcast.messages.highlight_records import make_highlights
from hoopcast.models.versions import shipped
from tests.support.pipeline import predict
from tests.support.plays_topic import progress_of


def batches_of(records):
    """Each `snapshots` record but the heartbeats, with its updates."""
    news = [progress for progress in progress_of(records) if progress.events[0].kind != "heartbeat"]
    return [(progress, predict(progress, [shipped("hoopcast")])[0]) for progress in news]


def highlights_from(batches):
    states, published = {}, []
    for progress, updates in batches:
        highlights, state = make_highlights(states.get(progress.game_id), progress, updates)
        states[progress.game_id] = state or states.get(progress.game_id)
        published += highlights
    return published


def highlights_of(records):
    return highlights_from(batches_of(records))


def standing(highlights):
    withdrawn = {each.id for each in highlights if each.withdrawn}
    return [each for each in highlights if each.id not in withdrawn]
