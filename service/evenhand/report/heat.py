"""A heat map of an intersection: one column's groups down the side, and the others' across the top."""

from collections import Counter
from dataclasses import dataclass

from evenhand.core.judging.findings import SMALL_GROUP
from evenhand.core.wording.phrases import crossed, name, number, percent
from evenhand.report.audited import Audited, Measure
from evenhand.report.meaning import direction
from evenhand.report.rates import figure_of, out_of
from evenhand.schemas.result import Group

MOST_ROWS, MOST_COLUMNS = 16, 8
SHADES = 6

Key = tuple[str, ...]


@dataclass(frozen=True)
class Cell:
    text: str
    people: int
    shade: int | None
    small: bool
    left_out: str


@dataclass(frozen=True)
class HeatMap:
    title: str
    corner: str
    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]
    left_out: int


def heat_map(audited: Audited, measure: Measure, of_two: str | None) -> HeatMap | None:
    attributes, rate = measure.raw.attributes, figure_of(audited, measure, of_two)
    field = rate.field if rate else "value"
    groups = {tuple(group.group): group for group in measure.raw.groups}
    if len(attributes) < 2 or any(len(key) != len(attributes) for key in groups):
        return None
    # The column with the most groups goes down the side, where there is room.
    side = max(range(len(attributes)), key=lambda place: len({key[place] for key in groups}))
    placed: dict[tuple[Key, Key], Group] = {
        ((key[side],), key[:side] + key[side + 1 :]): group for key, group in groups.items()
    }
    rows, columns = _largest(placed, 0, MOST_ROWS), _largest(placed, 1, MOST_COLUMNS)
    shown = [placed[row, column] for row in rows for column in columns if (row, column) in placed]
    values = [getattr(group, field) for group in shown if getattr(group, field) is not None]
    if not values:
        return None
    low, reach = min(values), max(max(values) - min(values), 0.1)

    def cell(group: Group) -> Cell:
        value = getattr(group, field)
        shade = None if value is None else min(int((value - low) / reach * SHADES), SHADES - 1)
        is_share = bool(rate and rate.is_share)
        people = out_of(group, field) if is_share else group.n
        return Cell(
            percent(value) if is_share else number(value), people, shade, people < SMALL_GROUP, audited.left_out(group)
        )

    lines = [(name(row), [cell(placed[row, c]) if (row, c) in placed else None for c in columns]) for row in rows]
    title = f"{rate.title} ({rate.plainly.rstrip(',')})" if rate else measure.title
    title += " of each combination, above the number of people that it rests on. Darker is higher."
    title += f" {direction(rate, 'That')}" if rate else ""
    return HeatMap(title, crossed([attributes[side]]), list(map(name, columns)), lines, len(groups) - len(shown))


def _largest(placed: dict[tuple[Key, Key], Group], axis: int, most: int) -> list[Key]:
    """In the order that the result lists them, which keeps bins in order."""
    people: Counter[Key] = Counter()
    for place, group in placed.items():
        people[place[axis]] += group.n
    kept = dict(people.most_common(most))
    return [key for key in people if key in kept]
