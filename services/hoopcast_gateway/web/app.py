"""The web application joins the endpoints, the pages and the OpenAPI document."""

from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import Any

from litestar import Litestar, MediaType, Request, Router, get
from litestar.config.cors import CORSConfig
from litestar.di import Provide
from litestar.exceptions import HTTPException
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Parameter, Server
from litestar.response import File
from litestar.static_files import create_static_files_router
from litestar.types import ASGIApp

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.settings import Settings
from hoopcast_gateway.endpoints import games, league, runs, seasons
from hoopcast_gateway.endpoints.arguments import Context
from hoopcast_gateway.web.errors import error_response
from hoopcast_gateway.web.headers import EMBED_PATH, with_headers

PAGE = Path(__file__).parents[1] / "page"
_VIEWER = Path(str(files("swagger_ui") / "static"))
_FILES = {
    "/": PAGE / "index.html",
    EMBED_PATH: PAGE / "embed.html",
    "/docs": PAGE / "docs.html",
    "/viewer/swagger-ui-bundle.js": _VIEWER / "swagger-ui-bundle.js",
    "/viewer/swagger-ui.css": _VIEWER / "swagger-ui.css",
}
# Every handler in these modules is served, under this heading of the OpenAPI document.
_ENDPOINTS = {"Games and runs": [games, runs, league], "Seasons": [seasons]}

AnyRequest = Request[Any, Any, Any]


def application(settings: Settings, context: Context) -> ASGIApp:
    async def admit(request: AnyRequest) -> None:
        path = request.scope["path_template"]
        _check_names(request, _parameter_names(app, path))
        if not context.store.caught_up and path != runs.EVENTS_PATH:
            raise UnavailableError("the gateway is still reading the topics")

    routers = [
        Router("/", route_handlers=_handlers_in(modules), before_request=admit, tags=[tag])
        for tag, modules in _ENDPOINTS.items()
    ]
    app = Litestar(
        [
            *routers,
            *(_file_handler(path, file) for path, file in _FILES.items()),
            create_static_files_router("/page", [PAGE], include_in_schema=False),
        ],
        dependencies={"context": Provide(lambda: context, sync_to_thread=False)},
        exception_handlers={Exception: error_response, HTTPException: error_response},
        cors_config=_cors(settings.origins),
        openapi_config=OpenAPIConfig(
            "hoopcast gateway",
            version("hoopcast"),
            description=f"{settings.league.title} win probabilities, for tonight's games and past ones.",
            path="/openapi.json",
            servers=[Server(".", "This gateway")],  # which holds under any path prefix
            use_handler_docstrings=True,
            operation_id_creator=lambda handler, *_: handler.handler_name,
            render_plugins=[JsonRenderPlugin(path="/", media_type=MediaType.JSON)],
        ),
        logging_config=None,
    )
    for operation in (item.get for item in (app.openapi_schema.paths or {}).values() if item.get):
        operation.summary, _, operation.description = (operation.description or "").partition("\n")
    return with_headers(app, settings.origins)


def _handlers_in(modules: list[ModuleType]) -> list[HTTPRouteHandler]:
    return [
        each for module in modules for each in vars(module).values() if isinstance(each, HTTPRouteHandler)
    ]


def _file_handler(path: str, file: Path) -> HTTPRouteHandler:
    @get(path, include_in_schema=False)
    async def serve() -> File:
        return File(file, filename=file.name, content_disposition_type="inline")

    return serve


def _cors(origins: list[str]) -> CORSConfig | None:
    return CORSConfig(origins, allow_methods=["GET"], allow_headers=["Last-Event-ID"]) if origins else None


@cache
def _parameter_names(app: Litestar, path: str) -> list[str]:
    operation = (app.openapi_schema.paths or {})[path].get
    parameters = (operation.parameters or []) if operation else []
    return [each.name for each in parameters if isinstance(each, Parameter) and each.param_in == "query"]


def _check_names(request: AnyRequest, known: list[str]) -> None:
    """Refuse what Litestar would pass over: a misspelt `delay` must not spoil a game."""
    for name in request.query_params:
        if name not in known:
            raise HoopcastError(f"there is no parameter {name[:100]!r} here: it takes {', '.join(known)}")
        if len(request.query_params.getall(name)) > 1:
            raise HoopcastError(f"the parameter {name!r} is given more than once")
