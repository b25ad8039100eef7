"""Drawing with matplotlib: a report's curves, and the charts of series and comparisons."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import matplotlib as mpl
import matplotlib.dates as mdates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evenhand.core.arrays import Json
from evenhand.core.wording.phrases import FAIRER, capital
from evenhand.errors import visible
from evenhand.report.lines import COLOURS, Chart, Line

INK, FAINT, BAND = "#1d2433", "#dfe3ea", "#e4efe2"
MARKERS = ("o", "s", "^", "D", "v", "P")
# SVG counts in points, 72 to the inch, and a browser shows 96 pixels to the inch.
PIXELS_AN_INCH = 96
_STYLE: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "evenhand",
    # Text is left to the reader's fonts, which cover scripts that matplotlib's do not.
    "svg.fonttype": "none",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a93a3",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
VERDICTS = {
    "pass": ("Pass", "o", "#1a7a45"),
    "fail": ("Fail", "X", "#b3261e"),
    "inconclusive": ("Inconclusive", "D", "#9a6700"),
    None: ("No rule", "o", COLOURS[0]),
}
# For ticks that are years, months, days, hours, minutes and seconds apart; and what is written once beside them.
DATE_FORMATS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S"]
DATE_OFFSETS = ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%d %b %Y, %H:%M"]
MARKED: dict[str, Json] = {
    "fail": {"facecolor": "#f6d9d6", "edgecolor": "#e3a39d", "linewidth": 0.6, "alpha": 0.7},
    "pass": {"facecolor": BAND, "edgecolor": "#9dc298", "linewidth": 0.6, "hatch": "//"},
    "own": {"edgecolor": INK, "linewidth": 1},
}
PIXELS_A_LETTER = 8
MOST_NAMED_MODELS = 12


@contextmanager
def canvas(width: int, height: int, layout: Any = None) -> Iterator[Figure]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        yield Figure(figsize=(width / PIXELS_AN_INCH, height / PIXELS_AN_INCH), layout=layout)


def as_svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]


def label(text: str, longest: int) -> str:
    text = " ".join(visible(text).split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def draw_chart(chart: Chart) -> str:
    """Draws the chart without its key, which the page sets as text so that it can wrap."""
    with canvas(420, 290) as figure:
        axes = figure.add_axes((0.15, 0.16, 0.82, 0.81))
        axes.set(xlabel=label(chart.x_label, 50), ylabel=label(chart.y_label, 36))
        axes.locator_params(nbins=5)
        if chart.tolerance:
            axes.axhspan(*chart.tolerance, color=BAND, zorder=0, linewidth=0)
            for edge in chart.tolerance:
                axes.axhline(edge, color="#4d7a48", linewidth=0.8, linestyle=":")
        if chart.diagonal:
            axes.plot([0, 1], [0, 1], color=INK, linewidth=0.8, linestyle=":")
        else:
            axes.axhline(0, color=INK, linewidth=0.6)
        for kind, runs in chart.marked.items():
            for low, high in runs:
                axes.axvspan(low, high, zorder=0.5, **MARKED[kind])
        for line in chart.lines:
            _draw_line(axes, line, chart.diagonal)
        if not chart.diagonal:
            _fit_to_lines(axes, chart)
        return as_svg(figure)


def _draw_line(axes: Axes, line: Line, every_point: bool) -> None:
    x, y, colour = np.array(line.x), np.array(line.y, float), COLOURS[line.style]
    if line.band:
        low, high = np.array(line.band, float)
        if every_point:
            axes.vlines(x, low, high, color=colour, linewidth=0.8, alpha=0.5)
        else:
            axes.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0)
    known = np.flatnonzero(np.isfinite(y))
    step = 1 if every_point else max(len(known) // 6, 1)
    axes.plot(
        x,
        y,
        color=colour,
        linewidth=1.1 if line.dashed else 1.6,
        linestyle=(0, (3, 2)) if line.dashed else "-",
        marker=MARKERS[line.style],
        markersize=4.5,
        markerfacecolor="white" if line.dashed else colour,
        markevery=known[step // (2 + line.dashed) :: step].tolist(),
    )


def _fit_to_lines(axes: Axes, chart: Chart) -> None:
    """Bands flare at the far thresholds, where few people are on one side, and would flatten the curves."""
    values = [value for line in chart.lines for value in line.y if value is not None] + [0, *(chart.tolerance or ())]
    margin = max(max(values) - min(values), 0.1) * 0.12
    axes.set_ylim(min(values) - margin, max(values) + margin)


def draw_series(
    title: str, points: list[tuple[str, Json | None]], width: int, alerts: Sequence[bool] = (), zone: str = "UTC"
) -> str:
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
        if len(alerting := times[np.flatnonzero(alerts)]):
            along = axes.get_xaxis_transform()
            axes.plot(alerting, [0.97] * len(alerting), "v", color="#b3261e", transform=along, label="Alerting")
            axes.margins(y=0.12)
        _draw_limits(axes, times, figures)
        _label_times(axes, times, width, zone)
        figure.legend(loc="outside lower center", ncols=min(width // 130, 8))
        return as_svg(figure)


def _draw_limits(axes: Axes, times: Any, figures: list[Json]) -> None:
    """Limits are drawn as steps, since a monitor's spec may have changed between runs."""
    for end, words in (("min", "Minimum"), ("max", "Maximum")):
        limits = np.array([found.get(end) for found in figures], float)
        distinct = np.unique(limits[np.isfinite(limits)])
        style: Json = {"color": "#b3261e", "linestyle": "--", "linewidth": 1.1}
        if len(distinct) == 1 and all(found[end] is not None for found in figures if found):
            axes.axhline(distinct[0], label=f"{words} {distinct[0]:g}", **style)
        elif len(distinct):
            axes.step(times, limits, where="mid", marker="_", label=words, **style)


def _label_times(axes: Axes, times: Any, width: int, zone: str) -> None:
    dates: Any = mdates
    locator = dates.AutoDateLocator(ZoneInfo(zone), minticks=2, maxticks=max(width // 90, 5))
    axes.xaxis.set(
        major_locator=locator,
        major_formatter=dates.ConciseDateFormatter(
            locator, ZoneInfo(zone), formats=DATE_FORMATS, offset_formats=DATE_OFFSETS
        ),
    )
    margin = (times[-1] - times[0]) * 0.04 or 1
    axes.set(xlim=(times[0] - margin, times[-1] + margin), xlabel=f"Time ({zone})")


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
