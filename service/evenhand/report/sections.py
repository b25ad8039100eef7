"""One section of the report for each protected column and intersection, and what is shown in it."""

from collections.abc import Iterator
from dataclasses import dataclass

from evenhand.core.wording.phrases import crossed
from evenhand.report import panels
from evenhand.report.audited import Audited, Measure
from evenhand.report.forest import Forest
from evenhand.report.gaps import leading, main_gap
from evenhand.report.heat import HeatMap, heat_map
from evenhand.report.lines import Chart, reliability_chart, sweep_charts
from evenhand.report.opening import Story, story
from evenhand.report.rates import has_rates
from evenhand.schemas.result import Measurement

# These bound the time that a report takes, and its size, whatever the spec asks for.
MOST_CHARTS = 24
MOST_MARKS = 6000
MOST_OPEN_STRATA = 2


@dataclass(frozen=True)
class Detail:
    measure: Measure
    unfolded: bool
    forests: list[Forest]
    strata: list[tuple[str, Forest, bool]]
    charts: list[tuple[str, list[Chart]]]
    left_out: bool


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    story: Story
    # Whether its story is told at the top of the page.
    opens: bool
    measures: list[Measure]
    contexts: list[list[str]]
    heat_map: HeatMap | None
    details: list[Detail]


@dataclass
class _Allowance:
    charts: int = MOST_CHARTS
    marks: int = MOST_MARKS


def sections(audited: Audited) -> list[Section]:
    leads = {attributes: leading(audited, measures) for attributes, measures in audited.measures.items()}
    stories = {key: story(audited, leads[key], measures) for key, measures in audited.measures.items()}
    every = [
        (measure, measure is leads[key], _unfolded(audited, measure, leads[key], stories[key]))
        for key, measures in audited.measures.items()
        for measure in measures
    ]
    allowance, details = _Allowance(), {}
    for measure, is_lead, unfolded in sorted(every, key=lambda item: (item[0].urgency > 0, not item[2], not item[1])):
        details[id(measure)] = _detail(audited, measure, is_lead, unfolded, allowance)
    found = []
    for place, (attributes, measures) in enumerate(audited.measures.items(), 1):
        lead = leads[attributes]
        gap = main_gap(audited, lead) if has_rates(lead) else None
        contexts = {str(taken.context): taken.context for measure in measures for taken in measure.measurements}
        found.append(
            Section(
                f"groups-{place}",
                f"By {crossed(attributes)}" if attributes else "Everyone together",
                stories[attributes],
                bool(attributes) or len(leads) == 1,
                measures,
                list(contexts.values()),
                heat_map(audited, lead, gap.of_two if gap else None),
                sorted((details[id(measure)] for measure in measures), key=lambda detail: not detail.unfolded),
            )
        )
    return found


def _unfolded(audited: Audited, measure: Measure, lead: Measure, told: Story) -> bool:
    """Only what is unfolded is printed, so that includes every measure that the opening cites."""
    cited = measure is lead or measure.key in told.cites or bool(measure.checks)
    tested = any(pair.tests for pair in measure.raw.pairs)
    return cited or tested or measure.is_disparity or bool(reliability_chart(audited, measure))


def _detail(audited: Audited, measure: Measure, is_lead: bool, unfolded: bool, allowance: _Allowance) -> Detail:
    if allowance.marks <= 0:
        return Detail(measure, False, [], [], [], True)
    forests = list(panels.of_groups(audited, measure))
    strata = list(_strata(audited, measure, is_lead)) if unfolded else []
    allowance.marks -= sum(len(forest.marks) for forest in (*forests, *(forest for _, forest, _ in strata)))
    charts, left_out = [], False
    for title, own in _charts(audited, measure):
        if len(own) > allowance.charts:
            left_out = True
            break
        allowance.charts -= len(own)
        charts.append((title, own))
    return Detail(measure, unfolded, forests, strata, charts, left_out)


def _strata(audited: Audited, measure: Measure, is_lead: bool) -> Iterator[tuple[str, Forest, bool]]:
    gap = main_gap(audited, measure) if has_rates(measure) else None
    few = is_lead and len(measure.conditioned) <= MOST_OPEN_STRATA
    for measurement in panels.shown_contexts(measure)[1:]:
        if forest := panels.of_controls(measurement, gap):
            yield f"What the controls of {crossed(measurement.context)} account for", forest, True
        elif forest := panels.of_strata(audited, measure, measurement, gap):
            ruled = bool(measure.checks_on(measurement, "value", *measurement.forms))
            yield f"Each {crossed(measurement.context)} on its own", forest, few or ruled


def _charts(audited: Audited, measure: Measure) -> Iterator[tuple[str, list[Chart]]]:
    if chart := reliability_chart(audited, measure):
        yield "", [chart]
    if measure.raw.sweep and measure.raw.sweep.defined:
        contexts: list[Measurement | None] = [*panels.shown_contexts(measure)[1:]]
        for conditioned in contexts or [None]:
            title = f"{audited.basis(conditioned.context)}, across thresholds" if conditioned else "Across thresholds"
            yield title, sweep_charts(audited, measure, conditioned)
