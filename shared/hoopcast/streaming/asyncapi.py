"""Prints the public topics as AsyncAPI: `python -m hoopcast.streaming.asyncapi > docs/asyncapi.json`."""

import json
from typing import Any

import msgspec

from hoopcast.game.game import Id, Tick
from hoopcast.settings import Settings
from hoopcast.streaming.topics import CATALOGUE, DEAD_LETTERS, OUTSIDE_FORECASTS, PLAYS, Topic

Json = dict[str, Any]


def asyncapi() -> Json:
    defaults = Settings()
    topics = [topic for topic in CATALOGUE if topic.public]
    _, schemas = msgspec.json.schema_components(
        [record for topic in topics for record in topic.records], ref_template="#/components/schemas/{name}"
    )
    # Unknown fields are allowed, so without this any broken game would pass for a tick.
    schemas[Tick.__name__]["not"] = {"anyOf": [{"required": ["plays"]}, {"required": ["as_of"]}]}
    document = {
        "asyncapi": "3.0.0",
        "info": {
            "title": "hoopcast",
            "version": "1",
            "description": "NBA and WNBA win probabilities. HOOPCAST_TOPIC_PREFIX replaces `hoopcast` in "
            "addresses, and the WNBA's add `-wnba` to it.",
        },
        "defaultContentType": "application/json",
        "servers": {"local": {"host": defaults.brokers[0], "protocol": "kafka"}},
        "channels": {topic.stem: _channel(topic, defaults) for topic in topics},
        "operations": {topic.stem: _operation(topic) for topic in topics},
        "components": {"schemas": schemas},
    }
    # JSON Schema's patterns are JavaScript's, where the end of the text is `$`.
    portable: Json = json.loads(json.dumps(document).replace(r'\\Z"', '$"'))
    return portable


def _channel(topic: Topic, settings: Settings) -> Json:
    key = (
        {"description": "That of the record that failed"}
        if topic is DEAD_LETTERS
        else {"description": "The `game_id`", **msgspec.json.schema(Id)}
    )
    config = {
        name: int(value) if name != "cleanup.policy" else [value]
        for name, value in topic.config(settings).items()
        if name != "message.timestamp.type"  # AsyncAPI's Kafka binding has no such field.
    }
    return {
        "address": topic.name(settings),
        "description": topic.holds,
        "messages": {
            record.__name__: {
                "payload": {"$ref": f"#/components/schemas/{record.__name__}"},
                "bindings": {"kafka": {"key": key}},
            }
            for record in topic.records
        },
        "bindings": {"kafka": {"topicConfiguration": config}},
    }


def _operation(topic: Topic) -> Json:
    """Describe the topic from hoopcast's side, as AsyncAPI does: it receives what users send."""
    from_users = topic in (PLAYS, OUTSIDE_FORECASTS)
    action, verb, services = (
        ("receive", "Read", topic.consumers) if from_users else ("send", "Written", topic.producers)
    )
    return {
        "action": action,
        "summary": f"{verb} by {', '.join(services)}",
        "channel": {"$ref": f"#/channels/{topic.stem}"},
    }


if __name__ == "__main__":
    print(json.dumps(asyncapi(), indent=2))
