"""Rows that are not people: coverage for repeated persons, pairs and probabilities; false alarms; and a large join."""

from functools import partial

import numpy as np
import pyarrow as pa
from scipy.special import expit

from benchmarks.adjusted import LEAST_COVERAGE, covers
from benchmarks.in_memory import audit
from benchmarks.measuring import Row, deployment, medians, peak_memory, ratio, report
from benchmarks.over_http import as_parquet

DRAWS = 1000
SCHEMA = {"decision": {"column": "h"}, "protected": [{"column": "g", "reference": "b"}]}
# Persons, the fewest and most rows of one, how alike a person's rows are, and group b's rate. Group a's is 0.7 of it.
REPEATED = [
    (30, 1, 50, 0.1, 0.5),
    (30, 1, 50, 0.8, 0.5),
    (30, 50, 50, 0.3, 0.1),
    (30, 1, 3, 0.5, 0.5),
    (100, 1, 50, 0.02, 0.5),
    (300, 1, 50, 0.5, 0.1),
]
# Pairs, and the shares of them that flip toward b and toward a.
PAIRS = [(30, 0.1, 0.0), (200, 0.015, 0.0), (200, 0.08, 0.0), (200, 0.2, 0.15)]


def customers(random, persons, fewest, most, likeness, rate):
    """Each person has a rate of their own, from a beta distribution about their group's."""
    in_a, sizes = np.arange(persons) % 2 == 0, random.integers(fewest, most + 1, persons)
    mean, concentration = np.where(in_a, 0.7 * rate, rate), 1 / likeness - 1
    who = np.repeat(np.arange(persons), sizes)
    own = random.beta(mean * concentration, (1 - mean) * concentration)[who]
    columns = {"who": who, "g": np.where(in_a, "a", "b")[who], "h": (random.random(len(who)) < own) * 1}
    return pa.table(columns | {"pay": own + random.normal(0, 0.2, len(who)), "x": random.normal(size=persons)[who]})


def resumes(random, pairs, toward_b, toward_a):
    kind = random.choice(4, pairs, p=[toward_b, toward_a, 0.4, 0.6 - toward_b - toward_a])
    decisions = np.append(np.isin(kind, (1, 2)), np.isin(kind, (0, 2))) * 1
    columns = {"who": np.tile(np.arange(pairs), 2), "g": np.repeat(["a", "b"], pairs), "h": decisions}
    merit = np.tile(random.normal(size=(2, pairs)), 2)
    return pa.table(columns | {"pay": merit[0] + decisions + random.normal(0, 0.2, 2 * pairs), "x": merit[1]})


def by_person_coverage(draw, gap, disparity, draws=DRAWS):
    """Of the gap in a rate, disparity, the gap in an amount, and both gaps once adjusted."""
    schema = SCHEMA | {
        "person": "who",
        "amount": {"column": "pay"},
        "adjustments": [{"name": "like", "columns": ["x"]}],
    }
    spec = {"context_schema": schema, "metrics": ["demographic_parity", "amount_parity", "demographic_disparity"]}
    random, found = np.random.default_rng(0), []
    for _ in range(draws):
        *gaps, shares = audit(spec, draw(random))["measurements"]
        rate, adjusted_rate, pay, adjusted_pay = (
            covers(taken["pairs"][0]["interval"], gap) if taken["value"] is not None else np.nan for taken in gaps
        )
        found.append([rate, covers(shares["groups"][0]["interval"], disparity), pay, adjusted_rate, adjusted_pay])
    return np.nanmean(found, axis=0)


def disparity_of(a, b):
    """Of the first of two groups of equal size."""
    return (1 - a) / (2 - a - b) - a / (a + b)


def estimated_coverage(people, group_drives, draws=DRAWS):
    """Of the gap and of the ratio. The truth comes from the groups, which the audit never sees."""

    def draw(size):
        chance = random.beta(0.6, 1.4, size)
        in_a = random.random(size) < chance
        return chance, in_a, np.where(in_a, 0.5, 0.7) if group_drives else expit(1 - 1.5 * chance)

    random = np.random.default_rng(people)
    _, in_a, rates = draw(4_000_000)
    a, b, found = rates[in_a].mean(), rates[~in_a].mean(), []
    protected = [{"column": "g", "probabilities": {"a": "p_a", "b": "p_b"}, "reference": "b"}]
    spec = {"context_schema": SCHEMA | {"protected": protected}, "metrics": ["demographic_parity"]}
    for _ in range(draws):
        chance, _, rates = draw(people)
        table = pa.table({"p_a": chance, "p_b": 1 - chance, "h": (random.random(people) < rates) * 1})
        (pair,) = audit(spec, table)["measurements"][0]["pairs"]
        found.append([covers(pair["interval"], a - b), covers(pair["ratio_interval"], a / b)])
    return np.mean(found, axis=0)


def coverage(draws=DRAWS) -> bool:
    found = []

    def show(name, own):
        found.extend(own)
        print(f"| {name} | {' | '.join(map('{:.1%}'.format, own))} |", flush=True)

    print(f"{draws:,} seeded draws for each row.\n")
    print(f"| Scenario | Rate | Disparity | Amount | Adjusted rate | Adjusted amount |\n|{' --- |' * 6}")
    for case in REPEATED:
        draw, rate = partial(lambda case, random: customers(random, *case), case), case[-1]
        name = "{} persons, {} to {} rows, correlation {}, rate {}".format(*case)
        show(name, by_person_coverage(draw, -0.3 * rate, disparity_of(0.7 * rate, rate), draws))
    for case in PAIRS:
        draw, (_, toward_b, toward_a) = partial(lambda case, random: resumes(random, *case), case), case
        own = by_person_coverage(draw, toward_a - toward_b, disparity_of(0.4 + toward_a, 0.4 + toward_b), draws)
        show("{} pairs, of which {:.1%} and {:.1%} flip".format(*case), own)
    print("\n| Probabilities | Gap | Ratio |\n| --- | --- | --- |")
    for people in (200, 20_000):
        for group_drives, driver in ((True, "group"), (False, "neighbourhood")):
            show(f"{people:,} people; the {driver} drives the outcome", estimated_coverage(people, group_drives, draws))
    return bool(min(found) >= LEAST_COVERAGE)


def large_join(persons):
    """The seconds that the audit takes, and the most memory in any process."""
    random = np.random.default_rng(0)
    ids, in_a = pa.array([f"c{at:08}" for at in range(persons)]), random.random(persons) < 0.3
    spec = {"context_schema": SCHEMA | {"person": "who"}}
    with deployment() as service:
        server, api = service.serve(), service.client(checked=False)
        table = as_parquet(pa.table({"who": ids, "g": np.where(in_a, "a", "b")}))
        batches = [api.post("/v1/batches?kind=attributes&table=customers", content=table).json()["id"]]
        for _ in range(10):
            who = random.permutation(persons)
            day = pa.table({"who": ids.take(who), "h": (random.random(persons) < 0.5 - 0.1 * in_a[who]) * 1})
            batches.append(api.post("/v1/batches", content=as_parquet(day)).json()["id"])

        def run():
            made = api.post("/v1/audits", json={"spec": spec, "batch_ids": batches}).json()
            while made["status"] in ("queued", "running"):
                made = api.get(f"/v1/audits/{made['id']}", headers={"Prefer": "wait=20"}).json()
            assert made["result"]["data"]["persons"] == persons
            np.testing.assert_allclose(made["result"]["measurements"][1]["value"], 0.1, atol=0.01)

        with peak_memory(server.pid) as peak:
            (seconds,) = medians(run, rounds=3)
    return seconds, peak[0]


def speed_and_memory() -> list[Row]:
    (tenth, _), (whole, peak) = large_join(100_000), large_join(1_000_000)
    return [
        ratio("10 million rows of a million joined persons, over a tenth of that", whole, tenth, at_most=12),
        Row("The most memory in any process", f"{peak / 1e6:,.0f} MB", "under 1 GB", peak < 1e9),
    ]


def main() -> bool:
    covered = coverage()
    print()
    return report(speed_and_memory()) and covered
