"""Amounts and adjusted gaps: how often their intervals cover the truth, and the regressions' speed and memory."""

from functools import partial

import numpy as np
import pyarrow as pa
import statsmodels.api as sm
from scipy.special import expit

from benchmarks.in_memory import audit
from benchmarks.measuring import Row, deployment, medians, peak_memory, ratio, report
from benchmarks.over_http import as_parquet

DRAWS, LEAST_COVERAGE = 1000, 0.93
# Each has a mean of 1.
SHAPES = {
    "normal": lambda random, size: random.normal(1, 0.2, size),
    "lognormal with σ 0.5, as pay is": lambda random, size: random.lognormal(-0.125, 0.5, size),
    "exponential": lambda random, size: random.exponential(1, size),
    "lognormal with σ 1": lambda random, size: random.lognormal(-0.5, 1, size),
}
# The two groups' sizes, and the first one's scale.
SIZES = [(10, 10, 1), (10, 10, 3), (10, 200, 3), (10, 200, 1 / 3), (30, 100, 3), (300, 300, 3)]
# People, controls, the outcome's log odds, and how far apart the groups' first control is.
ADJUSTED = {
    "plain": (1000, 5, 0, 0.5),
    "a rare outcome": (2000, 5, -4.2, 0.5),
    "poor overlap": (1000, 5, 0, 2.5),
    "30 controls": (600, 30, 0, 0.5),
}


def covers(interval, truth):
    low, high = interval or (None, None)
    return (low is None or low <= truth) and (high is None or truth <= high)


def amount_coverage(shape, first, second, scale, draws=DRAWS):
    """Of the difference and of the ratio."""
    random, groups = np.random.default_rng(first + second), np.repeat(["a", "b"], [first, second])
    schema = {"amount": {"column": "x"}, "protected": [{"column": "g", "reference": "b"}]}
    found = []
    for _ in range(draws):
        amounts = np.append(scale * shape(random, first), shape(random, second))
        (pair,) = audit({"context_schema": schema}, pa.table({"g": groups, "x": amounts}))["measurements"][0]["pairs"]
        found.append((covers(pair["interval"], scale - 1), covers(pair["ratio_interval"], scale)))
    return np.mean(found, axis=0)


def applicants(random, people, controls, log_odds, apart):
    """A fifth are in group a, which lowers the log odds by 0.5 and pay by 0.5. Also the controls' part."""
    in_a, x = random.random(people) < 0.2, random.normal(size=(controls, people))
    x[0] += apart * in_a
    x[1::3] = x[1::3] > 0.8
    own = log_odds + np.resize([0.7, -0.5, 0.3], controls) / np.sqrt(controls / 3) @ x
    columns = {f"x{at}": values for at, values in enumerate(x)}
    columns["g"] = pa.array(["b", "a"]).take(in_a.astype(np.int8))
    columns["h"] = (random.random(people) < expit(own - 0.5 * in_a)).astype(np.int8)
    columns["pay"] = 10 + own - 0.5 * in_a + (1 + in_a) * (random.lognormal(-0.125, 0.5, people) - 1)
    return pa.table(columns), own


def adjusted_spec(controls, metrics=("demographic_parity",)):
    like = {"name": "like", "columns": [f"x{at}" for at in range(controls)]}
    schema = {"decision": {"column": "h"}, "protected": [{"column": "g", "reference": "b"}], "adjustments": [like]}
    amount = {"amount": {"column": "pay"}} if "amount_parity" in metrics else {}
    return {"context_schema": schema | amount, "metrics": list(metrics)}


def adjusted_coverage(people, *case, draws=DRAWS):
    """Of the gap in a rate, its ratio and the gap in an amount; and the share of draws whose rate has a figure."""
    random = np.random.default_rng(people)
    _, everyone = applicants(random, 1_000_000, *case)
    a, b = expit(everyone - 0.5).mean(), expit(everyone).mean()
    found, spec = [], adjusted_spec(case[0], ("demographic_parity", "amount_parity"))
    for _ in range(draws):
        measurements = audit(spec, applicants(random, people, *case)[0])["measurements"]
        rate, pay = (taken["pairs"][0] for taken in measurements if taken["context"])
        of_rate = [covers(rate["interval"], a - b), covers(rate["ratio_interval"], a / b)]
        found.append(
            [*(of_rate if rate["interval"] else [np.nan] * 2), covers(pay["interval"], -0.5), bool(rate["interval"])]
        )
    return np.nanmean(found, axis=0)


def coverage() -> bool:
    print(f"{DRAWS:,} seeded draws for each figure.\n\n### Amounts: the difference / the ratio\n")
    print(f"| Shape | {' | '.join(f'{a} and {b}, scale {scale:.2g}' for a, b, scale in SIZES)} |\n|{' --- |' * 7}")
    found = []
    for name, shape in SHAPES.items():
        found += (own := [amount_coverage(shape, *sizes) for sizes in SIZES])
        print(f"| {name} | {' | '.join('{:.1%} / {:.1%}'.format(*both) for both in own)} |", flush=True)
    print(f"\n### Adjusted\n\n| Case | Gap in a rate | Its ratio | Gap in an amount | With a figure |\n|{' --- |' * 5}")
    for name, case in ADJUSTED.items():
        found.append((own := adjusted_coverage(*case))[:3])
        print(f"| {name} | {' | '.join(map('{:.1%}'.format, own))} |", flush=True)
    return bool(np.concatenate(found).min() >= LEAST_COVERAGE)


def ours(table):
    regression = audit(adjusted_spec(20), table)["measurements"][1]["pairs"][0]["regression"]
    return [list(regression[kind].values()) for kind in ("linear", "logistic")]


def theirs(y, x):
    fits = sm.OLS(y, x).fit(cov_type="HC1"), sm.Logit(y, x).fit(disp=False)
    return [[fit.params[1], fit.bse[1]] for fit in fits]


def speed_and_memory() -> list[Row]:
    random = np.random.default_rng(0)
    table, _ = applicants(random, 1_000_000, 20, 0, 0.5)
    in_a = table["g"].to_numpy() == "a"
    x = np.column_stack([np.ones(len(table)), in_a, *(table[f"x{at}"].to_numpy() for at in range(20))])
    statsmodels = partial(theirs, table["h"].to_numpy().astype(float), x)
    np.testing.assert_allclose(ours(table), statsmodels(), rtol=1e-5)
    times = medians(statsmodels, partial(ours, table), rounds=3)
    parts = (applicants(random, 1_000_000, 20, 0, 0.5)[0] for _ in range(10))
    with deployment() as service:
        server, api = service.serve(), service.client(checked=False)
        with peak_memory(server.pid) as peak:
            batches = [api.post("/v1/batches", content=as_parquet(part)).json()["id"] for part in parts]
            spec = adjusted_spec(20, ("demographic_parity", "amount_parity"))
            made = api.post("/v1/audits", json={"spec": spec, "batch_ids": batches}).json()
            while made["status"] in ("queued", "running"):
                made = api.get(f"/v1/audits/{made['id']}", headers={"Prefer": "wait=20"}).json()
    np.testing.assert_allclose(made["result"]["measurements"][-1]["pairs"][0]["difference"], -0.5, atol=0.01)
    return [
        ratio("statsmodels, over both regressions on a million rows and 20 controls", *times, at_least=3),
        Row(
            "10 million such rows: the most memory in any process",
            f"{peak[0] / 1e6:,.0f} MB",
            "under 1 GB",
            peak[0] < 1e9,
        ),
    ]


def main() -> bool:
    covered = coverage()
    print()
    return report(speed_and_memory()) and covered
