"""What the API hands to a child process to draw or export. Some imports are local, so that only the child pays."""

import csv
import io
import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

from evenhand.core.arrays import Json
from evenhand.core.catalog import CATALOG
from evenhand.core.wording.phrases import Subject, capital
from evenhand.errors import ProblemError, visible
from evenhand.schemas.audit import Shown
from evenhand.schemas.headline import Comparison, FigureChoice, FigureName
from evenhand.schemas.monitor import Point
from evenhand.schemas.tidy import columns, tidy_rows

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|\t")
# Where decimals take a comma, a spreadsheet splits a line at semicolons, whatever the quotes around the cell.
_AFTER_A_SPLIT = re.compile(r'(?<=[;\t\n])(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
_NUMBER = re.compile(r"-[0-9]*\.?[0-9]+")


def report(audit: str, spec: Json, review: Json | None, zone: str) -> str:
    from evenhand.report.page import render_report

    return render_report(json.loads(audit), spec, review, zone)


def summary(audit: str, spec: Json, period: tuple[datetime, datetime] | None) -> str:
    from evenhand.report.page import render_summary

    return render_summary(json.loads(audit), spec, period)


def table(audit: str, shown: Shown) -> str:
    return render_csv(_trimmed(audit, shown)["result"], bool(shown.curves))


def shorter(audit: str, shown: Shown) -> str:
    return json.dumps(_trimmed(audit, shown), separators=(",", ":"))


def _trimmed(audit: str, shown: Shown) -> Json:
    whole: Json = json.loads(audit)
    for measurement in (whole["result"] or {}).get("measurements", ()):
        measurement["strata"] = measurement["strata"] if shown.strata else []
        if shown.curves is False and (sweep := measurement.get("sweep")):
            sweep |= {name: [] for name in ("thresholds", "values", "lower", "upper", "groups", "pairs")}
    return whole


def series_chart(points: list[Point], choice: FigureChoice, zone: str) -> Callable[[], str]:
    """The points hold only the figures that match. The latest point that has any decides which is drawn."""
    latest = next((point.figures for point in reversed(points) if point.figures), None)
    if latest is None:
        if any(point.people is not None for point in points):
            raise _no_such_figure()
        return partial(_draw_series, "", [], choice.width, [], zone)
    chosen = min(latest, key=lambda figure: figure.verdict is None)
    drawn = [
        (point.at.isoformat(), next((f.model_dump() for f in point.figures if _name(f) == _name(chosen)), None))
        for point in points
    ]
    alerts = [point.state == "alerting" for point in points]
    return partial(_draw_series, _title(chosen), drawn, choice.width, alerts, zone)


def comparison_chart(comparison: Comparison, choice: FigureChoice) -> Callable[[], str]:
    """The comparison holds only the figures that match."""
    if not comparison.figures:
        raise _no_such_figure()
    place, chosen = min(enumerate(comparison.figures), key=lambda item: not item[1].has_rule)
    models = [
        {"name": " ".join(filter(None, (model.model or model.audit_id, model.model_version)))}
        | model.model_dump(include={"accuracy", "accuracy_interval"})
        | model.figures[place].model_dump()
        for model in comparison.models
    ]
    return partial(_draw_comparison, _title(chosen), chosen.direction, models, choice.width)


def _no_such_figure() -> ProblemError:
    advice = "Ask for JSON without them to see the figures that there are."
    return ProblemError("unknown_figure", f"No figure matches `metric`, `attributes`, `context` and `field`. {advice}")


def _name(figure: FigureName) -> tuple[object, ...]:
    return figure.metric, figure.attributes, figure.context, figure.class_, figure.field


def _title(figure: FigureName) -> str:
    title = CATALOG[figure.metric].title if figure.metric in CATALOG else figure.metric
    return capital(str(Subject(title, figure.metric, figure.attributes, figure.context, figure.class_, figure.field)))


def _draw_series(title: str, points: list[tuple[str, Json | None]], width: int, alerts: list[bool], zone: str) -> str:
    from evenhand.report.drawing import draw_series

    return draw_series(title, points, width, alerts, zone)


def _draw_comparison(title: str, direction: str, models: list[Json], width: int) -> str:
    from evenhand.report.drawing import draw_comparison

    return draw_comparison(title, direction, models, width)


def render_csv(result: Json, curves: bool = False) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(heads := columns(curves))
    writer.writerows([_inert(row[column]) for column in heads] for row in tidy_rows(result, curves))
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that opens like a formula, so it gets an apostrophe before it."""
    if not isinstance(cell, str):
        return cell
    return "'" * bool(_FORMULA.match(cell) and not _NUMBER.fullmatch(cell)) + _AFTER_A_SPLIT.sub("'", visible(cell))
