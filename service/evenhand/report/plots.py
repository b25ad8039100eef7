"""The charts that the API serves on their own: a monitor's series, and models side by side."""

import textwrap
from datetime import datetime
from typing import Any

import matplotlib.dates as mdates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evenhand.core.arrays import Json
from evenhand.core.wording.phrases import FAIRER, capital
from evenhand.errors import visible
from evenhand.report.drawing import INK, as_svg, canvas, label
from evenhand.report.lines import COLOURS

VERDICTS = {
    "pass": ("Pass", "o", "#1a7a45"),
    "fail": ("Fail", "X", "#b3261e"),
    "inconclusive": ("Inconclusive", "D", "#9a6700"),
    None: ("No rule", "o", COLOURS[0]),
}
# For ticks that are years, months, days, hours, minutes and seconds apart; and what is written once beside them.
DATE_FORMATS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S"]
DATE_OFFSETS = ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%d %b %Y, %H:%M"]
PIXELS_A_LETTER = 8
MOST_NAMED_MODELS = 12


def draw_series(title: str, points: list[tuple[str, Json | None]], width: int) -> str:
    """Each point is a time, and the figure at that time if there is one."""
    with canvas(width, 380, "constrained") as figure:
        axes = _titled(figure, title, width)
        if not any(found and found["value"] is not None for _, found in points):
            return _with_message(figure, axes, "No figure has been measured yet.")
        times = mdates.date2num([datetime.fromisoformat(at) for at, _ in points])  # type: ignore[no-untyped-call]
        figures = [found or {} for _, found in points]
        values = np.array([found.get("value") for found in figures], float)
        low, high = np.array([found.get("interval") or (None, None) for found in figures], float).T
        crowded = len(points) * 8 > width
        axes.vlines(times, low, high, color="#9fb4c9", linewidth=1 if crowded else 2.5, label="Interval")
        axes.plot(times, values, color="#66758a", linewidth=1)
        for verdict, (words, marker, colour) in VERDICTS.items():
            own = np.array([found.get("verdict") == verdict for found in figures]) & np.isfinite(values)
            if own.any():
                size = 3.5 if crowded else 8 if verdict == "fail" else 6
                axes.plot(times[own], values[own], marker, color=colour, markersize=size, label=words)
        if (absent := np.isnan(values)).any():
            along = axes.get_xaxis_transform()
            axes.plot(times[absent], [0.03] * absent.sum(), "|", color=INK, transform=along, label="No figure")
        _draw_limits(axes, times, figures)
        _label_times(axes, times, width)
        figure.legend(loc="outside lower center", ncols=min(width // 130, 8))
        return as_svg(figure)


def _draw_limits(axes: Axes, times: Any, figures: list[Json]) -> None:
    """As steps, since a monitor's spec may have changed."""
    for end, words in (("min", "Minimum"), ("max", "Maximum")):
        limits = np.array([found.get(end) for found in figures], float)
        distinct = np.unique(limits[np.isfinite(limits)])
        style: Json = {"color": "#b3261e", "linestyle": "--", "linewidth": 1.1}
        if len(distinct) == 1 and all(found[end] is not None for found in figures if found):
            axes.axhline(distinct[0], label=f"{words} {distinct[0]:g}", **style)
        elif len(distinct):
            axes.step(times, limits, where="mid", marker="_", label=words, **style)


def _label_times(axes: Axes, times: Any, width: int) -> None:
    dates: Any = mdates
    locator = dates.AutoDateLocator(minticks=2, maxticks=max(width // 90, 5))
    axes.xaxis.set(
        major_locator=locator,
        major_formatter=dates.ConciseDateFormatter(locator, formats=DATE_FORMATS, offset_formats=DATE_OFFSETS),
    )
    margin = (times[-1] - times[0]) * 0.04 or 1
    axes.set(xlim=(times[0] - margin, times[-1] + margin), xlabel="Time (UTC)")


def draw_comparison(title: str, direction: str, models: list[Json], width: int) -> str:
    """Each model has its `name`, `accuracy` and `accuracy_interval`, and the members of its standing on one figure."""
    placed = [model for model in models if model["accuracy"] is not None and model["value"] is not None]
    keyed = placed[:MOST_NAMED_MODELS]
    columns = max(width // 330, 1)
    with canvas(width, 400 + 20 * -(-len(keyed) // columns), "constrained") as figure:
        axes = _titled(figure, title, width)
        if not placed:
            return _with_message(figure, axes, "No model has both this figure and an accuracy, which needs a label.")
        for place, model in enumerate(models, 1):
            if any(model is other for other in placed):
                _draw_model(axes, place, model, any(model is other for other in keyed))
        left_out = f" {len(models) - len(placed)} without a figure not shown." if len(placed) < len(models) else ""
        explained = f"Filled: no other model beats it on both. Bars are intervals.{left_out}"
        # A ratio to a reference may exceed 1, and is then further from parity.
        beyond_parity = direction == "higher" and any(model["value"] > 1 for model in placed)
        fairer = "Nearer to 1 is fairer" if beyond_parity else capital(FAIRER[direction])
        axes.set(xlabel="Accuracy\n" + textwrap.fill(explained, width // 7), ylabel=fairer)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(nbins=max(width // 110, 4))
        axes.margins(0.1)
        figure.legend(loc="outside lower left", ncols=columns)
        return as_svg(figure)


def _draw_model(axes: Axes, place: int, model: Json, keyed: bool) -> None:
    x, y, colour = model["accuracy"], model["value"], COLOURS[0] if model["unbeaten"] else "#66758a"
    across, up = (np.array(model[field] or (None, None), float) for field in ("accuracy_interval", "interval"))
    axes.plot(across, [y, y], [x, x], up, color=colour, linewidth=1, alpha=0.6)
    face = colour if model["unbeaten"] else "white"
    named = f"{place}. {label(model['name'], 38)}" if keyed else None
    axes.plot(x, y, "o", color=colour, markerfacecolor=face, markersize=8, label=named, zorder=3)
    axes.annotate(str(place), (x, y), (6, 6), textcoords="offset points", fontweight="bold")


def _titled(figure: Figure, title: str, width: int) -> Axes:
    wrapped = textwrap.fill(visible(title), width // PIXELS_A_LETTER, max_lines=3, placeholder="…")
    figure.suptitle(wrapped, x=0.01, horizontalalignment="left", fontweight="bold", fontsize=10.5)
    return figure.add_subplot()


def _with_message(figure: Figure, axes: Axes, message: str) -> str:
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(message, 40), horizontalalignment="center", verticalalignment="center")
    return as_svg(figure)
