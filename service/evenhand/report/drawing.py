"""matplotlib, set up to write SVG in which users' text stays text. It is not thread-safe, and slow to import."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
    """Without its key, which the page sets as text that can wrap."""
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
