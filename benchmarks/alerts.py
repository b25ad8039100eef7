"""How often a monitor alerts in a year of daily runs on a 7-day window, with 1,000 people a day in two equal groups.

The intervals, checks, signals and states are the service's own.
"""

from functools import cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.coverage import SCHEMA, compared, grid_of
from evenhand.core.alarms import Standing, after, judge
from evenhand.core.judging.grounds import Grounds
from evenhand.core.judging.policy import run_checks
from evenhand.core.measuring.describe import blank
from evenhand.core.statistics.by_person import RatesByPerson
from evenhand.core.statistics.comparison import Comparison
from evenhand.core.statistics.confusion import FP, TN, Confusion
from evenhand.core.statistics.dependence import Powers, dependence
from evenhand.core.statistics.grid import Grid, Groups, sum_by
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import Table
from evenhand.schemas.spec import Spec
from evenhand.server.features.monitors.schedule import ticks_a_year

YEARS, DAYS, WINDOW, GROUP_A_DAY = 2000, 365, 7, 500
LIMIT, UNFAIR = 0.1, 0.2
MOST_FALSE, LEAST_CAUGHT = 0.05, 0.9
METRIC = "demographic_parity"
SPEC = Spec(context_schema=SCHEMA, metrics=[METRIC], policy=[{"metric": METRIC, "max": LIMIT}])


@np.errstate(all="ignore")
def signals(selected, often=None):
    """`selected` is [group, run]. The runs lie along the engine's threshold axis, so one call measures all."""
    selected, size = np.array(selected, float)[None], WINDOW * GROUP_A_DAY
    confusion = Confusion({FP: selected, TN: size - selected})
    return signals_of(compared(grid_of(1, 2, confusion), confusion), size, often)


@np.errstate(all="ignore")
def signals_of(comparison, size, often=None):
    gap = comparison.form("max_pairwise")
    values, intervals = gap.value.tolist(), cache(lambda level: np.array(gap.bounds(1 - level)).T.tolist())

    def measured(run, confidence):
        return [blank(2 * size, None, 1, metric=METRIC, value=values[run], interval=intervals(confidence)[run])]

    def checks(run, spec):
        return run_checks(spec, measured(run, spec.confidence), Grounds())

    def signal(run):
        return judge(SPEC, checks(run, SPEC), often or ticks_a_year("@daily"), partial(checks, run))

    return [signal(run) for run in range(len(values))]


def alerts(gaps, generator, often=None):
    """The runs at which an alert is sent. `gaps` has the true gap of each day, and run r ends with day r + 6."""
    daily = generator.binomial(GROUP_A_DAY, [0.5 + gaps / 2, 0.5 - gaps / 2])
    standing, sent = Standing("ok", []), []
    for run, found in enumerate(signals(sliding_window_view(daily, WINDOW, axis=1).sum(axis=2), often)):
        before, standing = standing.state, after(standing, found)
        if standing.state == "alerting" != before:
            sent.append(run)
    return sent


def ever_alerting(years=YEARS, often=None, seed=0):
    generator = np.random.default_rng(seed)
    return np.mean([bool(alerts(np.full(DAYS + WINDOW - 1, LIMIT), generator, often)) for _ in range(years)])


@np.errstate(all="ignore")
def returning_customers(generator, customers, by_person=True):
    """Whether a year at the limit ever alerts, where the same customers come daily, each with a rate of their own."""
    group = np.arange(customers) % 2
    mean = 0.5 + LIMIT / 2 - LIMIT * group
    daily = generator.random((customers, DAYS + WINDOW - 1)) < generator.beta(mean, 1 - mean)[:, None]
    order = np.argsort(group, kind="stable")
    hits = sliding_window_view(daily[order], WINDOW, axis=1).sum(axis=2)[None] * 1.0
    groups = Groups([["a"], ["b"]], np.ones(2), np.ones(2, bool), None, False)
    grid = Grid(Table({}, np.full((1, customers), WINDOW * 1.0)), group[order], 0 * group, groups, list, False)
    grid.split(np.arange(customers) + 1, None, np.append(1, np.full(customers, WINDOW)), 1)
    own = Sample(hits, 0 * hits + WINDOW)
    whole = own.map(lambda tally: sum_by(grid.parts.cell, 2, tally))
    comparison = (
        RatesByPerson(whole, grid, dependence(grid, Powers.of(own), True)) if by_person else Comparison(whole, grid)
    )
    return any(found.alarming for found in signals_of(comparison, WINDOW * customers // 2))


def alerting_in_time(before, years=YEARS, seed=1):
    """Run `jump` is the first to see an unfair day. A monitor that was already alerting sends nothing: a miss."""
    generator, caught = np.random.default_rng(seed), 0
    for jump in generator.integers(DAYS - WINDOW + 1, size=years):
        gaps = np.repeat([before, UNFAIR], [jump + WINDOW - 1, WINDOW])
        caught += any(run >= jump for run in alerts(gaps, generator))
    return caught / years


def main() -> bool:
    false, caught = ever_alerting(), {before: alerting_in_time(before) for before in (0, LIMIT)}
    print(f"| Share of {YEARS:,} seeded years | Measured | Target |\n| --- | --- | --- |")
    print(f"| A model at the limit ever alerts | {false:.1%} | at most {MOST_FALSE:.0%} |")
    for before, share in caught.items():
        print(f"| A jump from {before} to {UNFAIR} alerts within 7 days | {share:.1%} | at least {LEAST_CAUGHT:.0%} |")
    print(f"| A model at the limit ever fails at plain 95% (200 years) | {ever_alerting(200, often=1):.1%} | none |")
    generator = np.random.default_rng(2)
    for customers, by_person in ((30, True), (400, True), (400, False)):
        share = np.mean([returning_customers(generator, customers, by_person) for _ in range(500)])
        how, target = ("with `person`", f"at most {MOST_FALSE:.0%}") if by_person else ("without it", "none")
        print(f"| The same {customers} customers come daily, {how} (500 years) | {share:.1%} | {target} |")
        false = max(false, share * by_person)
    return bool(false <= MOST_FALSE and min(caught.values()) >= LEAST_CAUGHT)
