"""Gives every figure the same look, and saves one as a picture."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError
from hoopcast.scoring import ReliabilityBins

WIDE, HALF = (10, 5), (5.4, 4.6)
GUIDE = "#8a8f98"

_FORMATS = (".png", ".svg", ".pdf")


def one_plot(size: tuple[float, float], across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    return figure, plain(figure.add_subplot(xlabel=across, ylabel=up))


def legend(figure: Figure, columns: int) -> None:
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize="small")


def plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=GUIDE, alpha=0.25, linewidth=0.6)
    return axes


def reliability_diagram(
    bins: Mapping[str, ReliabilityBins],
    across: str = "Forecast for the home team",
    up: str = "Share that the home team won",
) -> Figure:
    figure, axes = one_plot(HALF, across, up)
    axes.plot([0, 1], [0, 1], color=GUIDE, linewidth=0.8, linestyle="--")
    for model, its_bins in bins.items():
        axes.plot(*its_bins.curve(), label=model, marker="o", markersize=4, linewidth=1.1)
    legend(figure, columns=2)
    return figure


def require_picture(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise HoopcastError(f"cannot tell what to draw in {path}: end its name in {', '.join(_FORMATS)}")


def save(figure: Figure, path: Path) -> None:
    require_picture(path)
    with atomic_write(path) as draft:
        figure.savefig(draft, dpi=150)
