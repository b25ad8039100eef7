"""The people whom no comparison includes: excluded, of no known group, or in a group too small."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evenhand.core.arrays import Floats, Json
from evenhand.core.counting.fields import decision_field
from evenhand.core.counting.outcomes import NEGATIVE, POSITIVE
from evenhand.core.doubts import Doubt
from evenhand.core.judging.answers import widest_gap
from evenhand.core.measuring.breakdown import Breakdown, dimension_fields
from evenhand.core.measuring.describe import with_intervals
from evenhand.core.sentences import columns, finding, listing, name, people, percent
from evenhand.core.statistics.intervals import difference
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import people as people_in
from evenhand.core.tables import tally_by
from evenhand.errors import quote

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


def left_out(breakdown: Breakdown, excluded: list[Json]) -> LeftOut:
    groups, everyone = breakdown.groups, breakdown.counts.people - breakdown.counts.weightless
    unknown, small = everyone - int(groups.people.sum()), int(groups.people[~groups.compared].sum())
    parts = [f"{people(one['people'])} by `exclude` on {quote(one['column'])}" for one in excluded if one["people"]]
    if unknown:
        parts.append(f"{people(unknown)} of no known group, by a blank or by `unknown`")
    if small:
        names = listing([name(groups.names[at]) for at in np.flatnonzero(~groups.compared)])
        settings = [f"`small_groups.{key}` of {value:g}" for key, value in breakdown.spec.small_groups if value]
        parts.append(f"{people(small)} in {names}, by {' and '.join(settings)}")
    return LeftOut(everyone, unknown, small, f"Left out: {'; '.join(parts)}." if parts else "")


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


def unknown_rates(breakdowns: list[Breakdown]) -> Json:
    rates = {}
    for breakdown in breakdowns:
        if (tallies := _favourable(breakdown)) and (size := int(people_in(tallies[1])[-1])):
            estimate = Sample(*(tally[:, -1:, None] for tally in tallies)).estimate()
            (value,), (interval,) = with_intervals(estimate, breakdown.spec.alpha, np.arange(1))
            rates[" × ".join(breakdown.attribute_names)] = {"n": size, "value": value, "interval": interval}
    return rates


def doubts(breakdown: Breakdown) -> Iterator[Doubt]:
    """People who are left out, and who fare significantly worse than every compared group."""
    groups, tallies = breakdown.groups, _favourable(breakdown)
    if not tallies:
        return
    hits, total = (np.column_stack([tally, tally[:, :-1][:, ~groups.compared].sum(1)]) for tally in tallies)
    sizes, small = people_in(total), np.flatnonzero(~groups.compared).tolist()
    excused = {at: f"group {name(groups.names[at])}, which is too small to compare" for at in small}
    if len(small) > 1:
        excused[len(groups) + 1] = "the groups that are too small to compare"
    if len(breakdown.attributes) == 1:
        excused[len(groups)] = "no known group"
    excused = {at: whom for at, whom in excused.items() if sizes[at]}
    compared = np.flatnonzero(groups.compared & (sizes[: len(groups)] > 0))
    if not excused or not len(compared):
        return
    rates = Sample(hits[:, :, None], total[:, :, None]).estimate()
    gaps = difference(rates[np.repeat(list(excused), len(compared))], rates[np.tile(compared, len(excused))])
    worse = (gaps.bounds(breakdown.spec.alpha / len(excused))[1] < 0).reshape(len(excused), -1).all(1)
    for at in np.array(list(excused))[worse]:
        yield Doubt(
            "excused_group_is_worse",
            "nothing",
            f"by {columns(breakdown.attribute_names)}, {percent(rates.value[at, 0])} of the {people(int(sizes[at]))} in "
            f"{excused[at]} got the favourable decision, and at least {percent(rates.value[compared].min())} of "
            "every compared group",
            "That is more than chance, and no check covers these people.",
            attributes=breakdown.attribute_names,
        )


def about_exclusions(excluded: list[Json], alpha: float) -> Iterator[Json]:
    for one in excluded:
        if not one["people"]:
            continue
        left = f"`exclude` on {quote(one['column'])} leaves out"
        yield finding(
            "rows_excluded", f"{left} {people(one['people'])}. The reason given: {quote(one['reason'])}", "info"
        )
        for attribute in dict.fromkeys(group["attribute"] for group in one["groups"]):
            groups = [group for group in one["groups"] if group["attribute"] == attribute and group["of"]]
            part, whole = (np.array([group[key] for group in groups], float) for key in ("people", "of"))
            if attribute != one["column"] and (pair := widest_gap(part, whole, UNEVENLY_EXCLUDED, alpha)):
                most, least = (f"{percent(part[at] / whole[at])} of group {quote(groups[at]['group'])}" for at in pair)
                message = f"{left} {most} in {quote(attribute)}, and {least}. That can hide a gap."
                yield finding("exclusion_uneven", message, "warning", None, [attribute])
