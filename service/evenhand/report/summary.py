"""The summary of a bias audit that New York City has employers publish (6 RCNY 5-303)."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from evenhand.cells.text import name_key
from evenhand.core.wording.phrases import name, number, percent
from evenhand.errors import ProblemError
from evenhand.report import new_york
from evenhand.report.audited import Audited
from evenhand.report.disclosure import BOUND, Entry, withhold
from evenhand.schemas.audit import Audit
from evenhand.schemas.result import Group
from evenhand.schemas.spec import Publication

MOST_CATEGORIES = 200
WITHHELD = "Withheld †"
Cell = tuple[str | None, str | None]


@dataclass(frozen=True)
class Line:
    group: Group
    selected: str
    rate: str
    ratio: str


@dataclass(frozen=True)
class Summary:
    date: str
    facts: dict[str, str | None]
    tables: list[tuple[new_york.Table, list[Line]]]
    # The reason for each category that has no impact ratio.
    left_out: dict[str, str | None]
    lacking: list[str]
    withholds: bool


def summarise(audited: Audited, audit: Audit, period: tuple[datetime, datetime] | None) -> Summary:
    tables, words, zone = new_york.tables(audited), audited.spec.publication or Publication(), audited.schema.time_zone
    if len(tables) != 3 or sum(len(table.groups) for table in tables) > MOST_CATEGORIES:
        detail = (
            f"A summary needs the preset nyc_ll144, one positive decision, and at most {MOST_CATEGORIES} categories."
        )
        raise ProblemError("not_applicable", detail)
    dates = period and f"{_day(period[0], zone)} to {_day(max(period[0], period[1] - timedelta(seconds=1)), zone)}"
    facts = {
        "tool": ("Tool", words.tool or " ".join(filter(None, (audit.model, audit.model_version)))),
        "auditor": ("Independent auditor", words.auditor),
        "distribution_date": ("Distribution date of the tool", words.distribution_date),
        "data_source": ("Source of the data", words.data_source),
        "data_period": ("Period of the data", words.data_period or dates),
        "data_explanation": ("Explanation of the data", words.data_explanation),
    }
    given = {name_key(category): reason.strip() for category, reason in words.left_out.items()}
    left_out = {
        name(group.group): next(
            filter(None, (given.get(name_key(key)) for key in (" / ".join(group.group), *group.group, "*"))), None
        )
        for table in tables
        for group in table.groups
        if not group.compared
    }
    lacking = [field for field, (_, text) in facts.items() if not (text or "").strip()] + ["left_out"] * (
        None in left_out.values()
    )
    lines = list(_lines(tables))
    withholds = any("†" in line.rate + line.ratio for own in lines for line in own)
    shown = {title: (text or "").strip() or None for title, text in facts.values()}
    return Summary(
        _day(audit.finished_at or audit.created_at, zone),
        shown,
        list(zip(tables, lines, strict=True)),
        left_out,
        lacking,
        withholds,
    )


def _day(moment: datetime, zone: str) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    return f"{local.day} {local:%B %Y}"


def _cell(table: new_york.Table, group: Group) -> Cell:
    values = dict(zip(table.heads, group.group, strict=True))
    return values.get("Sex"), values.get("Race/ethnicity")


def _lines(tables: list[new_york.Table]) -> Iterator[list[Line]]:
    """A category's people of unknown sex, or of unknown race, are a cell too, since subtraction gives their rate."""
    counts = {
        _cell(table, group): np.array([group.n, group.counts["numerator"]])
        for table in tables
        for group in table.groups
    }
    inner = [cell for cell in counts if None not in cell]
    cells = list(counts)

    def parts(whole: Cell) -> list[Cell]:
        return [cell for cell in inner if None in whole and (cell[0] == whole[0] or cell[1] == whole[1])]

    people, selected = (
        np.array([counts[cell] - sum(counts[part] for part in parts(cell)) for cell in cells]).reshape(-1, 2).T
    )
    entries = [
        Entry(
            at,
            np.array([cell in (own, *parts(own)) for cell in cells]),
            group.n,
            group.counts["numerator"],
            group.compared,
        )
        for at, table in enumerate(tables)
        for group in table.groups
        for own in [_cell(table, group)]
    ]
    hidden, place = withhold(entries, people, selected), 0
    for at, table in enumerate(tables):
        own = range(place, place := place + len(table.groups))
        yield [
            _line(group, entries[row], row in hidden.entries, at in hidden.ratios)
            for row, group in zip(own, table.groups, strict=True)
        ]


def _line(group: Group, entry: Entry, is_hidden: bool, no_ratios: bool) -> Line:
    ratio = "N/A *" if not group.compared else WITHHELD if is_hidden or no_ratios else number(group.ratio)
    if not is_hidden:
        return Line(group, f"{entry.selected:,}", percent(group.value), ratio)
    bound = entry.bounds and (f"{BOUND:.0%} or less †" if entry.bounds[0] == 0 else f"{1 - BOUND:.0%} or more †")
    return Line(group, WITHHELD, bound or WITHHELD, ratio)
