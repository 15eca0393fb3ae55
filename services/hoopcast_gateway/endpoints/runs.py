"""These endpoints describe the runs in memory: their highlights, scores and events, and the live feed."""

from typing import Annotated, get_args

from litestar import get
from litestar.openapi import ResponseSpec
from litestar.params import HeaderParameter
from litestar.response import Stream

from hoopcast.messages.feed_status import FeedStatus
from hoopcast.messages.public import Highlight
from hoopcast_gateway.delay import latest_moment
from hoopcast_gateway.endpoints.arguments import At, Delay, InjectedContext, RunName
from hoopcast_gateway.tonight.accuracy import Scores
from hoopcast_gateway.tonight.broadcast import Event, event_name
from hoopcast_gateway.tonight.run import RunSummary
from hoopcast_gateway.web.errors import problems


@get("/api/highlights", responses=problems(404))
async def highlights(
    context: InjectedContext, run: RunName = None, delay: Delay = 0, at: At = None
) -> list[Highlight]:
    """List the highlights that stand in tonight's games, the earliest first."""
    moment = latest_moment(delay, at)
    found = context.store.known_run(run, moment)
    return found.highlights(found.tonight(moment), moment) if found else []


@get("/api/scores", responses=problems(404))
async def scores(context: InjectedContext, run: RunName = None, delay: Delay = 0, at: At = None) -> Scores:
    """Give a run's rolling scores and reliability diagrams."""
    moment = latest_moment(delay, at)
    found = context.store.known_run(run, moment)
    return found.scores(moment) if found else Scores([], [])


@get("/api/runs", responses=problems())
async def runs(context: InjectedContext, delay: Delay = 0) -> list[RunSummary]:
    """List the runs that the gateway holds, the newest first."""
    return context.store.summaries()


@get("/api/feed", responses=problems())
async def feed(context: InjectedContext, delay: Delay = 0) -> FeedStatus | None:
    """Say if there are games today, and a feed that answers. It is null unless live ingest is running."""
    return context.store.feed_status()


EVENTS_PATH = "/api/events"
_EVENT_STREAM = "text/event-stream"
_EVENTS = ResponseSpec(
    Event,
    description="A stream without end. The schema is that of the data of its events: "
    + ", ".join(f"`{event_name(kind)}`" for kind in get_args(Event)),
    media_type=_EVENT_STREAM,
    generate_examples=False,
)


@get(EVENTS_PATH, responses={200: _EVENTS, 400: problems()[400]})
async def events(
    context: InjectedContext,
    last_id: Annotated[
        str,
        HeaderParameter(name="Last-Event-ID", description="Resume after this event, or else get the state"),
    ] = "",
    run: RunName = None,
    delay: Delay = 0,
) -> Stream:
    """Server-sent events."""
    # The header stops nginx from holding events back.
    frames = context.broadcast.frames(run, last_id, delay)
    return Stream(frames, media_type=_EVENT_STREAM, headers={"X-Accel-Buffering": "no"})
