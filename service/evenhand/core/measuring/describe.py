"""What a metric computes from a grid, and how that is written out as a measurement."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from evenhand.core.arrays import Flags, Floats, Ints, Json, figure, lowest, series, zero_where_undefined
from evenhand.core.measuring.adjusting.comparison import Adjusted
from evenhand.core.statistics.association import homogeneity
from evenhand.core.statistics.estimated import Estimated
from evenhand.core.statistics.grid import Grid, Groups
from evenhand.core.statistics.intervals import Estimate, p_value
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import people, weight
from evenhand.schemas.result import Interval, Measurement

LISTED_STRATA = 100
MOST_GROUPS_WITH_ALL_PAIRS = 30

Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Details:
    """The part that a sweep does not draw. `counts` holds tallies by cell."""

    counts: Mapping[str, Floats]
    cells: Estimate
    strata: Estimate
    forms: Mapping[str, Estimate] = field(default_factory=dict)
    ratios: Estimate | None = None
    cell_fields: Mapping[str, Estimate | Floats] = field(default_factory=dict)
    group_fields: Mapping[str, Estimate | Floats] = field(default_factory=dict)
    pair_fields: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    # Rates whose gaps are tested for being the same in every stratum.
    rates: tuple[Sample, ...] = ()
    why_no_group_value: str = "no_people"
    why_no_value: str = "no_comparison"


@dataclass(frozen=True)
class Figures:
    """`differences` follows `grid.groups.pairs`. `comparable` marks the cells that are compared with another."""

    value: Estimate
    groups: Estimate
    differences: Estimate | None
    comparable: Flags
    details: Callable[[], Details]
    # The value that means no gap, where there is one to test against.
    no_gap: float | None = 0.0
    curves: Mapping[str, Estimate] = field(default_factory=dict)
    # Smooth figures, the largest of which is the value; or is its negative, where higher is fairer.
    contenders: Callable[[], Estimate] | None = None
    # Each group's rate over that of the group that it is set against.
    group_ratios: Callable[[], Estimate] | None = None
    # The regressions or estimators behind it, one for each rate.
    models: Sequence[Adjusted | Estimated] = ()


class Figure(NamedTuple):
    value: float | None
    interval: Interval | None
    people: float
    stratum: list[str | None] | None = None


class Measured(Measurement):
    """A measurement, with each stratum's own figures for the rules that need them. Those are no part of a result."""

    in_strata: dict[tuple[str, str], list[Figure]] = Field(default={}, exclude=True)
    # The least share of a compared group that has the baseline's answer too.
    paired_share: float = Field(default=1, exclude=True)


def blank(people_count: float, why: str | None, coverage: float = 0.0, **members: Any) -> Measured:
    """A measurement with no figures but the `members` given. The engine fills in its metric and columns."""
    nulls = dict.fromkeys(("value", "interval", "p_value", "sweep"))
    empty: Json = {part: [] for part in ("attributes", "context", "groups", "pairs", "strata")}
    own = {"metric": "", "n": round(people_count), "coverage": coverage, "undefined": why, "strata_total": 0}
    return Measured.model_validate(nulls | empty | {"forms": {}, "form_intervals": {}} | own | members)


def describe(
    figures: Figures, details: Details, grid: Grid, alpha: float, conditioned: bool, **members: Any
) -> Measured:
    overall, by_group = coverage(figures.comparable, grid)
    if overlaps := [one.overlap for one in figures.models if one.overlap]:
        overall, by_group = (np.minimum.reduce(part) for part in zip(*overlaps, strict=True))
    if figures.models:
        members |= max(figures.models, key=lambda one: bool(one.why)).members()
    value, interval = with_interval(figures.value, alpha)
    if interval and figures.no_gap is not None:
        members["p_value"] = p_value(figures.value, figures.no_gap, alpha, grid.size * len(grid.groups))
    forms = {name: with_interval(form, alpha) for name, form in details.forms.items()}
    for at, part in enumerate(("forms", "form_intervals")):
        members[part] = {name: both[at] for name, both in forms.items()}
    if has_groups := grid.groups.names != [[]]:
        counts = {name: grid.by_group(tally) for name, tally in details.counts.items()}
        columns = group_sizes(grid, by_group[:, 0])
        columns |= _figures(figures.groups, counts, {**figures.curves, **details.group_fields}, alpha, slice(None))
        why_no_figure = next((one.why for one in figures.models if one.why), details.why_no_group_value)
        members["groups"] = _with_reasons(records(columns), why_no_figure)
        members["pairs"] = _pairs(figures, details, grid.groups, alpha)
    else:
        members["missing"] = int(grid.groups.people.sum() - grid.people.sum())
    if conditioned:
        members |= {"strata": _strata(details, grid, alpha, has_groups), "strata_total": grid.strata}
        members |= {"homogeneity": homogeneity(details.rates, grid)} if details.rates else {}
    unfit = next((one.why for one in figures.models if one.why), None)
    why = (unfit or _why_no_value(grid, details)) if value is None else None
    return _compact(blank(grid.people.sum(), why, float(overall[0]), value=value, interval=interval, **members))


def _compact(measurement: Measured) -> Measured:
    """Each cell's own record of which fields it has would take a third of a large result's memory."""
    cells = [cell for stratum in measurement.strata for cell in stratum.groups]
    for cell in cells:
        object.__setattr__(cell, "__pydantic_fields_set__", cells[0].model_fields_set)
    return measurement


def coverage(comparable: Flags, grid: Grid) -> tuple[Floats, Floats]:
    """The share of people in strata where groups can be compared: overall and in each group, at every threshold."""
    mass = grid.mass[:, None]
    strata = grid.by_stratum(mass)
    overall = (strata * (grid.by_stratum(comparable) > 0)).sum(axis=0) / strata.sum(axis=0)
    by_group = grid.by_group(mass * comparable) / grid.by_group(mass)
    return np.minimum(zero_where_undefined(overall), 1), np.minimum(zero_where_undefined(by_group), 1)


def strata_coverage(comparable: Flags, grid: Grid) -> Floats:
    """Coverage counted in strata and not people: the least of the measurement's and each compared group's."""
    overall = (grid.by_stratum(comparable) > 0).sum(axis=0) / grid.strata
    by_group = grid.by_group(comparable) / grid.by_group(np.ones((grid.size, 1)))
    return zero_where_undefined(np.fmin(overall, lowest(by_group[grid.groups.compared])))


def group_sizes(grid: Grid, coverages: Floats) -> Columns:
    sizes = grid.by_group(grid.people[:, None])[:, 0]
    return {
        "group": grid.groups.names,
        "n": _whole(sizes),
        "missing": _whole(grid.groups.people - sizes),
        "compared": grid.groups.compared.tolist(),
        "coverage": coverages.tolist(),
    }


def listed_pairs(groups: Groups, gaps: Floats) -> Ints:
    """With many groups, only the pairs with the reference, and the widest."""
    _, b = groups.pairs
    if len(groups) <= MOST_GROUPS_WITH_ALL_PAIRS or not len(b):
        return np.arange(len(b))
    return np.union1d(np.flatnonzero(b == groups.reference), [np.argmax(np.fmax(np.abs(gaps), 0))])


def with_intervals(estimate: Estimate, alpha: float, rows: Any = slice(None)) -> tuple[list[Any], list[Any]]:
    if estimate.part:
        estimate, rows = estimate[rows], slice(None)
    low, high = estimate.bounds(alpha)
    value = estimate.value[rows, 0]
    # Rounding must never put a value outside its own interval.
    values, lows, highs = map(series, (value, np.minimum(low[rows, 0], value), np.maximum(high[rows, 0], value)))
    ends = zip(values, lows, highs, strict=True)
    return values, [None if value is None or low is None else [low, high] for value, low, high in ends]


def with_interval(estimate: Estimate, alpha: float) -> tuple[float | None, Interval | None]:
    value, low, high = (part.item() for part in (estimate.value, *estimate.bounds(alpha)))
    if not (math.isfinite(value) and math.isfinite(low := min(low, value))):
        return figure(value), None
    return figure(value), [figure(low), figure(max(high, value))]


def records(columns: Columns) -> list[Json]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _figures(
    estimate: Estimate, counts: Mapping[str, Floats], more: Mapping[str, Estimate | Floats], alpha: float, rows: Any
) -> Columns:
    columns: Columns = {}
    columns["value"], columns["interval"] = with_intervals(estimate, alpha, rows)
    empty: list[Any] = [{}] * len(columns["value"])
    columns["counts"] = records({name: _whole(people(tally)[rows, 0]) for name, tally in counts.items()}) or empty
    if any(len(tally) > 1 for tally in counts.values()):
        columns["weighted_counts"] = records({name: weight(tally)[rows, 0].tolist() for name, tally in counts.items()})
    for name, values in more.items():
        if isinstance(values, Estimate):
            columns[name], columns[f"{name}_interval"] = with_intervals(values, alpha, rows)
        else:
            columns[name] = series(values[rows, 0])
    return columns


def _with_reasons(groups: list[Json], why: str) -> list[Json]:
    for group in groups:
        group["undefined"] = None if group["value"] is not None else why if group["n"] else "no_people"
    return groups


def _pairs(figures: Figures, details: Details, groups: Groups, alpha: float) -> list[Json]:
    if figures.differences is None:
        return []
    rows = listed_pairs(groups, figures.differences.value[:, 0])
    a, b = groups.pairs
    columns: Columns = {"a": [groups.names[at] for at in a[rows]], "b": [groups.names[at] for at in b[rows]]}
    columns["difference"], columns["interval"] = with_intervals(figures.differences, alpha, rows)
    nothing = [None] * len(rows)
    ratios = with_intervals(details.ratios, alpha, rows) if details.ratios else (nothing, nothing)
    columns["ratio"], columns["ratio_interval"] = ratios
    columns["undefined"] = ["no_comparison" if value is None else None for value in columns["difference"]]
    columns |= {name: values[rows, 0].tolist() for name, values in details.pair_fields.items()}
    pairs = records(columns)
    for pair, sides in zip(pairs, zip(a[rows], b[rows], strict=True), strict=True):
        if figures.models:
            pair |= figures.models[pair.get("rate") == "false_positive_rate"].about_pair(*sides)
        pair |= {name: figure(pair[name]) for name in details.pair_fields if isinstance(pair[name], float)}
    return pairs


def _strata(details: Details, grid: Grid, alpha: float, has_groups: bool) -> list[Json]:
    sizes, values = grid.by_stratum(grid.people[:, None])[:, 0], details.strata.value[:, 0]
    worst = [] if np.isnan(values).all() else [int(np.nanargmax(values))]
    listed = np.union1d(np.argsort(-sizes, kind="stable")[:LISTED_STRATA], worst).astype(np.intp)
    columns: Columns = {"stratum": [grid.name_stratum(place) for place in listed], "n": _whole(sizes[listed])}
    columns["value"], columns["interval"] = with_intervals(details.strata, alpha, listed)
    strata: dict[int, Json] = {
        place: stratum | {"groups": []} for place, stratum in zip(listed.tolist(), records(columns), strict=True)
    }
    if has_groups:
        cells = np.flatnonzero(np.bincount(listed, minlength=grid.strata)[grid.stratum])
        columns = {"group": [grid.groups.names[at] for at in grid.group[cells]], "n": _whole(grid.people[cells])}
        columns |= _figures(details.cells, details.counts, details.cell_fields, alpha, cells)
        groups = _with_reasons(records(columns), details.why_no_group_value)
        for place, group in zip(grid.stratum[cells].tolist(), groups, strict=True):
            strata[place]["groups"].append(group)
    return list(strata.values())


def _why_no_value(grid: Grid, details: Details) -> str:
    if not grid.size:
        return "no_people"
    if grid.groups.names != [[]] and len(np.unique(grid.group[grid.compared[:, 0]])) < 2:
        return "too_few_groups"
    return details.why_no_value


def _whole(values: Floats) -> list[int]:
    return list(np.rint(values).astype(np.int64).tolist())
