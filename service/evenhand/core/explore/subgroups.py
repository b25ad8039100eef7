"""Searches conjunctions of values for those treated worst, and corrects for having searched (Bonferroni)."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import gammaln, ndtr, rel_entr

from evenhand.core.arrays import Floats, Ints
from evenhand.core.catalog import CATALOG
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import Category, Fields, category, decision_field, label_field
from evenhand.core.counting.outcomes import MISSING, POSITIVE
from evenhand.core.measuring.quantities import Rate
from evenhand.core.statistics.confusion import FN, FP, TN, TP
from evenhand.core.tables import Table, number_combinations, people, total_by
from evenhand.schemas.result import Subgroup, SubgroupRanking
from evenhand.schemas.spec import Spec, SubgroupSearch

# Subgroups are ranked by a likelihood ratio, and this many more than are listed get the exact test.
SHORTLIST_MARGIN = 20
STRATUM, SUCCESSES = "stratum", "successes"
# Smaller p-values are lost in the transform's rounding, and are reported as this.
SMALLEST_P = 1e-12
# With a larger standard deviation, the normal curve is as good, far into the tail.
NORMAL_FROM = 200


@dataclass(frozen=True)
class Candidate:
    evidence: float
    values: dict[Category, int]
    strata: Ints
    sizes: Floats
    successes: Floats


def need(spec: Spec, search: SubgroupSearch) -> Fields:
    schema = spec.context_schema
    label = (label_field(schema),) if "label" in CATALOG[search.metric].inputs else ()
    return (*_context(spec, search), *map(category, search.columns), decision_field(schema), *label)


def _rate(search: SubgroupSearch) -> Rate:
    (rate,) = CATALOG[search.metric].quantities
    assert isinstance(rate, Rate)
    return rate


def _context(spec: Spec, search: SubgroupSearch) -> list[Category]:
    return [category(context) for context in spec.context_schema.contexts if context.column in search.context]


def search(spec: Spec, search: SubgroupSearch, counts: Summaries) -> SubgroupRanking:
    table = _outcomes(spec, search, counts)
    totals = total_by(table[STRATUM], people(table.tally), 0), total_by(table[STRATUM], table[SUCCESSES], 0)
    fields = [category(dimension) for dimension in search.columns if dimension.column not in search.context]
    shortlist: list[Candidate] = []
    searched, wanted = 0, search.top + SHORTLIST_MARGIN
    for depth in range(1, search.depth + 1):
        for chosen in combinations(fields, depth):
            tested, best = _best(table, chosen, totals, counts, wanted)
            searched += tested
            new = [candidate for candidate in best if not any(_same_people(candidate, old) for old in shortlist)]
            shortlist = heapq.nlargest(wanted, [*shortlist, *new], key=lambda candidate: candidate.evidence)
    listed = sorted(_tested(shortlist, totals, searched, spec, counts), key=lambda subgroup: subgroup.p_value)
    if _rate(search).benefit(spec.context_schema.positive_is == "adverse") < 0:
        # The search followed those who fared well, whom this rate does not count.
        for subgroup in listed:
            subgroup.rate, subgroup.others_rate, subgroup.gap = (
                1 - subgroup.rate,
                1 - subgroup.others_rate,
                -subgroup.gap,
            )
    flagged, worst = any(subgroup.flagged for subgroup in listed), listed[: search.top]
    return SubgroupRanking(
        metric=search.metric, context=search.context, searched=searched, flagged=flagged, worst=worst
    )


def _outcomes(spec: Spec, search: SubgroupSearch, counts: Summaries) -> Table:
    """The people in the rate's denominator, with their stratum and how many of them fared well."""
    schema, table = spec.context_schema, counts.table(need(spec, search))
    # With no label, the last field is the decision again, which serves since both sides of the label then count.
    decision, label = table[decision_field(schema)], table[need(spec, search)[-1]]
    rate, part = _rate(search), np.array([[TN, FN], [FP, TP]])[(decision == POSITIVE) * 1, (label == POSITIVE) * 1]
    enters = (decision != MISSING) & (label != MISSING) & np.isin(part, rate.among)
    success = np.isin(part, rate.hits) ^ (schema.positive_is == "adverse" and rate.better != "higher")
    stratum, _ = number_combinations([table[field] for field in _context(spec, search)], len(table))
    columns = {**table.columns, STRATUM: stratum, SUCCESSES: people(table.tally) * success}
    return Table(columns, table.tally).where(enters)


def _best(
    table: Table, chosen: tuple[Category, ...], totals: tuple[Floats, Floats], counts: Summaries, wanted: int
) -> tuple[int, list[Candidate]]:
    cells = table.add_up([*chosen, STRATUM, SUCCESSES])
    usable = people(cells.tally) < totals[0][cells[STRATUM]]
    for field in chosen:
        usable &= cells[field] != counts.meanings.codings[field].missing
    cells = cells.where(usable)
    subgroup, examples = number_combinations([cells[field] for field in chosen], len(cells))
    sizes, strata = people(cells.tally), cells[STRATUM]
    parts = (sizes, cells[SUCCESSES], *moments(sizes, totals[0][strata], totals[1][strata]))
    size, seen, expected, variance = (total_by(subgroup, part, len(examples)) for part in parts)
    divergence = rel_entr(seen, expected) + rel_entr(size - seen, size - expected)
    evidence = divergence * expected * (1 - expected / size) / variance
    worse = np.flatnonzero((variance > 0) & (seen < expected - 1e-9))
    best = []
    for at in worse[np.argsort(-evidence[worse], kind="stable")[:wanted]]:
        own = slice(*np.searchsorted(subgroup, [at, at + 1]))
        values = {field: int(cells[field][examples[at]]) for field in chosen}
        best.append(
            Candidate(evidence[at], values, strata[own].copy(), sizes[own].copy(), cells[SUCCESSES][own].copy())
        )
    return int((variance > 0).sum()), best


def _same_people(longer: Candidate, shorter: Candidate) -> bool:
    return longer.evidence == shorter.evidence and shorter.values.items() <= longer.values.items()


def _tested(
    shortlist: list[Candidate], totals: tuple[Floats, Floats], searched: int, spec: Spec, counts: Summaries
) -> Iterator[Subgroup]:
    for candidate in shortlist:
        sizes, everyone, successes = candidate.sizes, totals[0][candidate.strata], totals[1][candidate.strata]
        p_value = lower_tail(candidate.successes.sum(), sizes, everyone, successes)
        rate = float(candidate.successes.sum() / sizes.sum())
        others = float(np.average((successes - candidate.successes) / (everyone - sizes), weights=sizes))
        codings = counts.meanings.codings
        yield Subgroup(
            values={field.dimension.column: str(codings[field].name(code)) for field, code in candidate.values.items()},
            n=int(sizes.sum()),
            rate=rate,
            others_rate=others,
            gap=rate - others,
            p_value=p_value,
            adjusted_p_value=min(p_value * searched, 1.0),
            flagged=p_value * searched <= spec.alpha,
        )


def moments(size: Floats, everyone: Floats, successes: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of the successes among `size` people drawn from `everyone`."""
    rate = successes / everyone
    return size * rate, size * rate * (1 - rate) * (everyone - size) / np.maximum(everyone - 1, 1)


def lower_tail(observed: float, size: Floats, everyone: Floats, successes: Floats) -> float:
    """Fisher's test over strata: the chance of at most `observed` successes, drawing `size` people from each."""
    means, variances = moments(size, everyone, successes)
    centre, deviation = means.sum(), np.sqrt(variances.sum())
    if deviation > NORMAL_FROM or everyone.max() > 1e9:
        return max(float(ndtr((observed + 0.5 - centre) / deviation)), SMALLEST_P)
    reach = int(10 * deviation) + 32
    if observed < centre - reach:
        return SMALLEST_P
    kinds, repeats = np.unique(np.stack([size, everyone, successes], axis=1), axis=0, return_counts=True)
    size, everyone, successes = (column[:, None] for column in kinds.T)
    anchors = np.rint(size * successes / everyone)
    steps = np.fft.ifftshift(np.arange(-reach, reach + 1))
    # Each stratum's distribution lies on a circle around its mean, and their sum's transform is the product.
    drawn = anchors + steps
    table = np.stack([drawn, size - drawn, successes - drawn, everyone - successes - size + drawn])
    log_chance = np.where((table >= 0).all(axis=0), -gammaln(np.maximum(table, 0) + 1).sum(axis=0), -np.inf)
    chance = np.exp(log_chance - log_chance.max(axis=1, keepdims=True))
    transform = (np.fft.rfft(chance / chance.sum(axis=1, keepdims=True)) ** repeats[:, None]).prod(axis=0)
    drift = round(centre) - int(anchors[:, 0] @ repeats)
    total = np.roll(np.fft.irfft(transform, len(steps)), -drift)
    return float(np.clip(total[round(centre) + steps <= observed].sum(), SMALLEST_P, 1))
