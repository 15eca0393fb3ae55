"""Renders a web page that needs no other file and no network."""

import base64
import io
from collections.abc import Mapping

import jinja2
from matplotlib.figure import Figure

from hoopcast.game.seasons import describe_seasons


def render(template: str, figures: Mapping[str, Figure], **values: object) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("hoopcast", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters["seasons"] = describe_seasons
    embedded = {name: _embedded(figure) for name, figure in figures.items()}
    return pages.get_template(template).render(figures=embedded, **values)


def _embedded(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
