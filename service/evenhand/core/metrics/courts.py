"""What courts and regulators ask of a selection and of a data set: tests of adverse impact, and representation."""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from evenhand.core.arrays import Floats, Ints, figure
from evenhand.core.counting.fields import category
from evenhand.core.counting.misreadings import is_slip
from evenhand.core.declarations import declared_names, invalid_spec
from evenhand.core.measuring import decisions
from evenhand.core.measuring.describe import Measured, blank, records, with_interval, with_intervals
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import SELECTION, Quantity
from evenhand.core.measuring.rates import dependence_of
from evenhand.core.metrics.parity import IMPACT
from evenhand.core.statistics import court_tests, intervals
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import people
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.schemas.base import ColumnName, Input, Name
from evenhand.schemas.result import Tests
from evenhand.schemas.spec import Spec

# Published shares are rounded.
SHARES_WITHIN = 0.02


def measure_adverse_impact(asked: ToMeasure) -> Measured:
    measurement = IMPACT.measure(asked)
    if not measurement.pairs or asked.breakdown.adjustment or not asked.breakdown.counts.real:
        return measurement
    decided = decisions.decided(asked)
    grid, sample = decided.grid, SELECTION.sample(decided.confusion())
    cells = {tuple(name): np.flatnonzero(grid.group == at) for at, name in enumerate(grid.groups.names)}
    places = {name: at for at, name in enumerate(cells)}
    repeats = dependence_of(SELECTION, grid, decided.confusion()) if grid.parts else None
    for pair in measurement.pairs:
        effect = None if repeats is None else repeats.of_gap(places[tuple(pair.a)], places[tuple(pair.b)]).item()
        a, b = cells[tuple(pair.a)], cells[tuple(pair.b)]
        _, in_a, in_b = np.intersect1d(grid.stratum[a], grid.stratum[b], return_indices=True)
        pair.tests = _tests(sample, np.array([a[in_a], b[in_b]]), effect) if len(in_a) else None
    return measurement


def _tests(sample: Sample, cells: Ints, effect: float | None) -> Tests:
    """With weights or a design effect, the tests take the effective numbers of people, and none is exact."""
    rate, everyone, size, mass = (
        part[cells, 0] for part in (sample.value, people(sample.total), sample.size, sample.base)
    )
    z, p = court_tests.mantel_haenszel(rate * size, size, effect or 1)
    size, is_weighted = size / max(effect or 1, 1), len(sample.total) > 1 or effect is not None
    return Tests(
        exact_p=None if is_weighted else figure(court_tests.exact_p(people(sample.hits)[cells, 0], everyone)),
        shortfall=figure(court_tests.shortfall(rate * mass, mass) * everyone[0].sum() / mass[0].sum()),
        z=figure(z),
        p=figure(p),
        odds_ratio=figure(court_tests.odds_ratio(rate * mass, mass)),
        breslow_day_p=figure(court_tests.breslow_day_p(rate * size, size)),
    )


class Population(Input):
    attribute: ColumnName = Field(description="The protected column whose groups `shares` names.")
    shares: dict[Name, Annotated[float, Field(gt=0, le=1)]] = Field(
        min_length=1, max_length=1000, description="By group: its share of the population, from 0 to 1."
    )

    @model_validator(mode="after")
    def _no_more_than_everyone(self) -> Self:
        if sum(self.shares.values()) > 1 + SHARES_WITHIN:
            raise ValueError("the `shares` add up to more than 1")
        return self


def _require_attribute(spec: Spec, options: Population) -> None:
    (options.attribute,) = declared_names(
        [options.attribute], spec.context_schema.protected, "`attribute`", "protected"
    )


def _population_shares(asked: ToMeasure) -> tuple[list[str], Floats]:
    """The groups in the data and then those that are only in `shares`, each with its share or NaN."""
    breakdown = asked.breakdown
    coding, names = breakdown.coding(category(breakdown.attributes[0])), [name for (name,) in breakdown.groups.names]
    shares: dict[str, float] = {}
    for listed, share in sorted(asked.options.shares.items()):
        if (name := listed if (code := coding.find(listed)) is None else coding.name(code)) in shares:
            raise invalid_spec(f"`shares` names the group {quote(name)} twice. List it once.")
        shares[name or listed] = share
    absent, unlisted = [name for name in shares if name not in names], [name for name in names if name not in shares]
    # Each is then likelier to be another's spelling than a group that is truly missing from the data.
    adds_up = sum(shares.values()) > 1 - SHARES_WITHIN
    if (
        absent
        and unlisted
        and (adds_up or len(absent) == len(shares) or any(is_slip(a, b) for a in absent for b in unlisted))
    ):
        detail = (
            f"`shares` lists {quote_some(absent)}, which column {quote(asked.options.attribute)} never holds, while it "
        )
        advice = "Spell the groups as the data do, or give every group in the data a share."
        raise ProblemError(
            "unknown_group", f"{detail}holds {quote_some(unlisted)}. {advice}", column=asked.options.attribute
        )
    return names + absent, np.array([shares.get(name, np.nan) for name in names + absent])[:, None]


def measure_representation(asked: ToMeasure) -> Measured:
    grid, (names, population), alpha = asked.breakdown.grid(), _population_shares(asked), asked.spec.alpha
    if not grid.size:
        return blank(0, "no_people")
    tally = np.pad(grid.by_group(grid.tally[..., None]), ((0, 0), (0, len(names) - len(grid.groups)), (0, 0)))
    shares = Sample(tally, tally.sum(axis=1, keepdims=True) + 0 * tally).estimate()
    ratios, sizes = shares.map(lambda values: values / population), people(tally)[:, 0].astype(int).tolist()
    columns = {"group": [[name] for name in names], "n": sizes, "compared": np.isfinite(population[:, 0]).tolist()}
    columns["value"], columns["interval"] = with_intervals(shares, alpha)
    columns["ratio"], columns["ratio_interval"] = with_intervals(ratios, alpha)
    columns["population_share"] = [figure(share) for share in population[:, 0]]
    same = {"undefined": None, "missing": 0, "coverage": 1.0}
    groups = [
        same | group | {"counts": {"numerator": group["n"], "denominator": sum(sizes)}} for group in records(columns)
    ]
    smallest = intervals.smallest(ratios)
    value, interval = with_interval(smallest, alpha)
    # Every group can be over its share where the shares leave some people out, and that is no gap.
    p_value = intervals.p_value(smallest.map(lambda values: np.minimum(values, 1)), 1.0, alpha, len(names))
    return blank(sum(sizes), None, 1.0, value=value, interval=interval, p_value=p_value, groups=groups)


METRICS = [
    replace(
        IMPACT,
        id="adverse_impact",
        title="Adverse impact",
        formula="Disparate impact, with the tests of each pair: Fisher's exact test, the shortfall in selections, and "
        "the number of standard deviations. Within a context they are Mantel and Haenszel's, with Breslow and Day's.",
        reading="1 is parity. Courts take a gap of over two or three standard deviations as unlikely to be chance.",
        misleads="Among very many people a trivial gap is significant, and among few a large one is not. The tests "
        "are not corrected for the number of pairs.",
        source="29 CFR 1607.4(D); Castaneda v. Partida (1977); Mantel and Haenszel (1959)",
        elsewhere={"SolasAI": "adverse_impact_ratio, segmented_adverse_impact_ratio"},
        measure=measure_adverse_impact,
        honours=("person",),
    ),
    Metric(
        id="representation",
        title="Representation",
        formula="The smallest ratio of a group's share of the data to its share of the population.",
        reading="1 means that the data mirror the population, and 0.5 that a group has half of its share.",
        misleads="It is only as good as the population that you name. A group can have its share and still be too "
        "small to learn from.",
        source="Hazelwood School District v. United States (1977)",
        direction="higher",
        bounded=False,
        inputs=(),
        options=Population,
        validate=_require_attribute,
        refuses={"context": "The population's shares are not given by stratum."},
        needs=lambda _spec, _options: [],
        measure=measure_representation,
        quantities=(Quantity(title="Share of the data", plainly="the group's share of the people", better="neither"),),
        scopes=("named",),
        per_class=False,
    ),
]
