"""The people whom no comparison includes: excluded, of no known group, or in a group too small."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.counting.fields import decision_field
from evenhand.core.counting.outcomes import NEGATIVE, POSITIVE
from evenhand.core.judging.answers import widest_gap
from evenhand.core.measuring.breakdown import Breakdown, dimension_fields
from evenhand.core.measuring.describe import with_interval
from evenhand.core.measuring.labels import cautious_rate
from evenhand.core.statistics.intervals import difference
from evenhand.core.tables import people as people_in
from evenhand.core.tables import tally_by
from evenhand.core.wording import about_data, checks
from evenhand.core.wording.notes import Note
from evenhand.core.wording.phrases import Share
from evenhand.schemas.result import Excluded, UnknownRate

UNEVENLY_EXCLUDED = 0.05


@dataclass(frozen=True)
class LeftOut:
    everyone: int
    unknown: int
    small: int
    in_words: str

    @property
    def compared_share(self) -> float:
        return 1 - (self.unknown + self.small) / self.everyone


def left_out(breakdown: Breakdown, excluded: list[Excluded]) -> LeftOut:
    groups, everyone = breakdown.groups, breakdown.counts.people - breakdown.counts.weightless
    unknown, small = everyone - round(groups.people.sum()), round(groups.people[~groups.compared].sum())
    names, by = [groups.names[at] for at in np.flatnonzero(~groups.compared)], dict(breakdown.spec.small_groups)
    return LeftOut(everyone, unknown, small, checks.left_out(excluded, unknown, small, names, by))


def _favourable(breakdown: Breakdown) -> tuple[Floats, Floats] | None:
    """Tallies of the favourable decisions and of all decisions, in each group and lastly among the unknown."""
    schema = breakdown.spec.context_schema
    if not schema.has_decision or schema.has_classes:
        return None
    field, code = decision_field(schema), NEGATIVE if schema.positive_is == "adverse" else POSITIVE
    grid, size = breakdown.grid(field), len(breakdown.groups) + 1
    table = breakdown.counts.table((*dimension_fields(breakdown.attributes, ()), field))
    unknown = table.where(~breakdown.known(table) & breakdown.has(table, field))
    group = np.concatenate([grid.group[grid.cell_of_row], np.full(len(unknown), size - 1)])
    tally = np.concatenate([grid.table.tally, unknown.tally], axis=1)
    favoured = np.concatenate([grid.table[field], unknown[field]]) == code
    return tally_by(group, tally * favoured, size), tally_by(group, tally, size)


def unknown_rates(breakdowns: list[Breakdown]) -> dict[str, UnknownRate]:
    rates = {}
    for breakdown in breakdowns:
        if (tallies := _favourable(breakdown)) and (size := int(people_in(tallies[1])[-1])):
            estimate = cautious_rate(tallies[0][:, -1:, None], tallies[1][:, -1:, None], breakdown.counts)
            value, interval = with_interval(estimate, breakdown.spec.alpha)
            rates[" × ".join(breakdown.attribute_names)] = UnknownRate(n=size, value=value, interval=interval)
    return rates


def doubts(breakdown: Breakdown) -> Iterator[Note]:
    """People who are left out, and who fare significantly worse than every compared group."""
    groups, tallies = breakdown.groups, _favourable(breakdown)
    if not tallies:
        return
    hits, total = (np.column_stack([tally, tally[:, :-1][:, ~groups.compared].sum(1)]) for tally in tallies)
    sizes, small = people_in(total), np.flatnonzero(~groups.compared).tolist()
    excused = {at: [groups.names[at]] for at in small}
    if len(small) > 1:
        excused[len(groups) + 1] = [groups.names[at] for at in small]
    if len(breakdown.attributes) == 1:
        excused[len(groups)] = []
    excused = {at: whom for at, whom in excused.items() if sizes[at]}
    compared = np.flatnonzero(groups.compared & (sizes[: len(groups)] > 0))
    if not excused or not len(compared):
        return
    rates = cautious_rate(hits[:, :, None], total[:, :, None], breakdown.counts)
    gaps = difference(rates[np.repeat(list(excused), len(compared))], rates[np.tile(compared, len(excused))])
    worse = (gaps.bounds(breakdown.spec.alpha / len(excused))[1] < 0).reshape(len(excused), -1).all(1)
    for at in np.array(list(excused))[worse]:
        rate, lowest = rates.value[at, 0], rates.value[compared].min()
        yield about_data.excused_group_is_worse(breakdown.attribute_names, excused[at], int(sizes[at]), rate, lowest)


def about_exclusions(excluded: list[Excluded], alpha: float) -> Iterator[Note]:
    for one in (one for one in excluded if one.people):
        yield about_data.rows_excluded(one.column, one.people, one.reason)
        for attribute in dict.fromkeys(group.attribute for group in one.groups):
            groups = [group for group in one.groups if group.attribute == attribute and group.of]
            part, whole = np.array([(group.people, group.of) for group in groups], float).reshape(-1, 2).T
            if attribute != one.column and (pair := widest_gap(part, whole, UNEVENLY_EXCLUDED, alpha)):
                most, least = (Share(part[at] / whole[at], [groups[at].group]) for at in pair)
                yield about_data.exclusion_uneven(one.column, [attribute], most, least)
