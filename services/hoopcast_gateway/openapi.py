"""The OpenAPI document, made from the endpoints and their types."""

from importlib.metadata import version
from typing import Any, get_args, get_type_hints

import msgspec

from hoopcast_gateway.events import Event, event_name
from hoopcast_gateway.rest import ENDPOINTS, EVENTS_PATH, OF_A_RUN, Problem

Json = dict[str, Any]


def _parameter(name: str, where: str, description: str) -> Json:
    schema = {"type": "string"}
    return {
        "name": name,
        "in": where,
        "required": where == "path",
        "description": description,
        "schema": schema,
    }


_RUN = _parameter("run", "query", "`live`, or a replay's or demo's id; by default, the most recently active")
_GAME_ID = _parameter("game_id", "path", "As in the updates")
_LAST_EVENT_ID = _parameter("Last-Event-ID", "header", "Resume after this event, or else get the state")


def openapi() -> Json:
    results = {path: get_type_hints(endpoint)["return"] for path, endpoint in ENDPOINTS.items()}
    types = [Problem, *results.values(), *get_args(Event)]
    schemas, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(types, schemas, strict=True))

    operations = {
        path: {
            "operationId": endpoint.__name__,
            "summary": endpoint.__doc__,
            "parameters": [_GAME_ID] * ("{game_id}" in path) + [_RUN] * (path in OF_A_RUN),
            "responses": {
                "200": _response("OK", schema_of[results[path]]),
                "default": _response("404: no such run or game. 503: still starting.", schema_of[Problem]),
            },
        }
        for path, endpoint in ENDPOINTS.items()
    }
    events = {"anyOf": [schema_of[kind] for kind in get_args(Event)]}
    names = ", ".join(f"`{event_name(kind)}`" for kind in get_args(Event))
    operations[EVENTS_PATH] = {
        "operationId": "events",
        "summary": f"Server-sent events: {names}. The schema is that of their data.",
        "parameters": [_RUN, _LAST_EVENT_ID],
        "responses": {"200": _response("A stream without end", events, "text/event-stream")},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "hoopcast gateway", "version": version("hoopcast")},
        "paths": {path: {"get": operation} for path, operation in operations.items()},
        "components": {"schemas": components},
    }


def _response(description: str, schema: Json, media_type: str = "application/json") -> Json:
    return {"description": description, "content": {media_type: {"schema": schema}}}
