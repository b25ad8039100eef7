"""Choosing a model: coverage for the change from a baseline and for exposure, and the cost of searches and lists."""

from functools import partial

import numpy as np
import pyarrow as pa

from benchmarks.adjusted import LEAST_COVERAGE, covers
from benchmarks.in_memory import audit
from benchmarks.measuring import RATES, Row, job_spec, job_table, medians, ratio, report

DRAWS = 1000
# The people in each group, each group's rate under the baseline and under the model, and how often the two draw apart.
CHANGES = {
    "A clear gap that grows": (1000, (0.4, 0.5), (0.37, 0.5), 0.1),
    "Both gaps are 0": (1000, (0.5, 0.5), (0.5, 0.5), 0.1),
    "Both near 0, on opposite sides": (1000, (0.495, 0.5), (0.505, 0.5), 0.02),
    "Nearly the same model": (200, (0.4, 0.5), (0.39, 0.5), 0.0),
    "Small groups, unrelated models": (30, (0.3, 0.5), (0.5, 0.5), 1.0),
    "Four groups, all near 0": (500, (0.5, 0.51, 0.49, 0.5), (0.49, 0.5, 0.5, 0.52), 0.1),
}
# Lists, their length, and how much the share of group a varies from list to list.
RANKINGS = [(30, 10, 0.0), (30, 50, 0.4), (300, 5, 0.4)]


def change_coverage(people, old, new, apart, draws=DRAWS):
    """Of the change in the gap and in the ratio."""
    random, group = np.random.default_rng(people), np.arange(len(old)).repeat(people)
    schema = {"decision": {"column": "new"}, "baseline": {"column": "old"}, "protected": [{"column": "g"}]}
    spec = {"context_schema": schema, "metrics": ["demographic_parity", "disparate_impact"]}
    truths, found = (np.ptp(new) - np.ptp(old), min(new) / max(new) - min(old) / max(old)), []
    for _ in range(draws):
        luck, other, redrawn = random.random((3, len(group)))
        decisions = {
            "old": luck < np.take(old, group),
            "new": np.where(redrawn < apart, other, luck) < np.take(new, group),
        }
        taken = audit(spec, pa.table({"g": group} | decisions))["measurements"]
        found.append([covers(one["change"]["interval"], truth) for one, truth in zip(taken, truths, strict=True)])
    return np.mean(found, axis=0)


def rankings(random, lists, length, spread):
    in_a = random.random((lists, length)) < 0.4 + spread * random.uniform(-0.9, 0.9, (lists, 1))
    place = 1 + np.argsort(np.argsort(random.normal(0.4 * in_a), axis=1), axis=1)
    return {"list": np.arange(lists).repeat(length), "g": np.where(in_a, "a", "b").ravel(), "place": place.ravel()}


def exposure_coverage(lists, *case, draws=DRAWS):
    """Of the gap and of the ratio."""
    random, found = np.random.default_rng(lists), []
    everyone = rankings(random, 100_000, *case)
    a, b = ((1 / np.log2(1 + everyone["place"][everyone["g"] == group])).mean() for group in "ab")
    spec = {"context_schema": {"rank": {"column": "place", "within": "list"}, "protected": [{"column": "g"}]}}
    for _ in range(draws):
        (taken,) = audit(spec, pa.table(rankings(random, lists, *case)))["measurements"]
        found.append([covers(taken["pairs"][0]["interval"], a - b), covers(taken["interval"], a / b)])
    return np.mean(found, axis=0)


def coverage(draws=DRAWS) -> bool:
    found = {f"Change: {name}": change_coverage(*case, draws=draws) for name, case in CHANGES.items()}
    found |= {
        "Exposure: {} lists of {}, mix ± {}".format(*case): exposure_coverage(*case, draws=draws) for case in RANKINGS
    }
    print(f"| {draws:,} seeded draws | Gap | Ratio |\n| --- | --- | --- |")
    for name, (gap, quotient) in found.items():
        print(f"| {name} | {gap:.1%} | {quotient:.1%} |")
    return bool(np.min(list(found.values())) >= LEAST_COVERAGE)


def speed() -> list[Row]:
    table, fixed = job_table(1_000_000, scores=True), job_spec(score={"column": "score", "threshold": 0.5})
    fixed["context_schema"]["contexts"][0]["justification"] = "Sites differ."
    fixed["policy"] = [
        {"metric": metric, "context": context, "max": 0.1} for metric in RATES[:2] for context in ([], ["stratum"])
    ]
    searching = fixed | {"explore": {"thresholds": True}}
    search = audit(searching, table)["exploration"]["thresholds"]
    assert search["candidates"][199] == search["current"]
    lists = pa.array([f"job {number}" for number in range(100_000)]).take(
        np.random.default_rng(0).permutation(2_000_000) % 100_000
    )
    listed = job_table(2_000_000, scores=True).append_column("job", lists)
    top, plain = (job_spec(score={"column": "score", "threshold": cut}) for cut in ({"top": 10, "within": "job"}, 0.5))
    assert sum(group["counts"]["numerator"] for group in audit(top, listed)["measurements"][0]["groups"]) == 1_000_000
    works = [(searching, table), (fixed, table), (top, listed), (plain, listed)]
    times = medians(*(partial(audit, *work) for work in works), rounds=5)
    return [
        ratio("The search over 400 thresholds with four rules, over one audit", *times[:2], at_most=3),
        ratio("The top 10 of 100,000 shuffled lists of 20, over a fixed threshold", *times[2:], at_most=5),
    ]


def main() -> bool:
    covered = coverage()
    print()
    return report(speed()) and covered
