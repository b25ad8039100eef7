"""Whether the subgroup search finds a planted subgroup, and stays quiet on fair data.

Every draw is a whole audit.
"""

import numpy as np
import pyarrow as pa

from evenhand.core.specs.resolve import resolve
from evenhand.limits import Limits
from evenhand.schemas.spec import Spec
from tests.support import in_memory
from tests.support.in_memory import source_of

ROWS, DRAWS, GAP = 50_000, 200, 0.1
LEAST_FOUND, MOST_ALARMS = 0.9, 0.08
SHARES = {
    "a": [0.5, 0.5],
    "b": [0.2, 0.5, 0.3],
    "c": [0.2, 0.4, 0.3, 0.09, 0.01],
    "d": [0.95, 0.05],
    "e": [0.4, 0.3, 0.2, 0.1],
    "f": [0.5, 0.25, 0.15, 0.07, 0.025, 0.005],
    "g": [0.3, 0.2, 0.2, 0.1, 0.1, 0.07, 0.02, 0.01],
    "h": [0.3, 0.2, 0.15, 0.1, 0.1, 0.08, 0.04, 0.02, 0.008, 0.002],
}
# 0.5 × 0.2 × 0.2 is 2% of the people.
PLANTED = {"a": "0", "b": "0", "c": "0"}
SPEC = {
    "context_schema": {"decision": {"column": "selected"}, "protected": [{"column": "a"}]},
    "metrics": ["demographic_disparity"],
    "explore": {"subgroups": {"columns": list(SHARES), "depth": 3}},
}


def searches(rate, gap, draws, rows=ROWS, seed=0):
    generator, limits = np.random.default_rng(seed), Limits()
    spec = resolve(Spec.model_validate(SPEC), limits)
    for _ in range(draws):
        columns = {name: generator.choice(len(shares), rows, p=shares) for name, shares in SHARES.items()}
        planted = np.all([columns[name] == int(value) for name, value in PLANTED.items()], axis=0)
        table = pa.table(columns | {"selected": generator.random(rows) < rate - gap * planted})
        yield in_memory.audit(spec, [source_of(table)], limits)["exploration"]["subgroups"]


def found(rate, draws=DRAWS):
    firsts = (search["worst"][0] for search in searches(rate, GAP, draws))
    return sum(first["values"] == PLANTED and first["flagged"] for first in firsts) / draws


def alarms(rate, draws=DRAWS, rows=ROWS):
    return sum(search["flagged"] for search in searches(rate, 0, draws, rows)) / draws


def main() -> bool:
    print(f"{DRAWS} seeded data sets of {ROWS:,} rows for each figure.\n")
    print(f"| Selection rate | Ranked first and flagged (at least {LEAST_FOUND:.0%}) ", end="")
    print(f"| Alarms on fair data (at most {MOST_ALARMS:.0%}) |\n| --- | --- | --- |")
    met = True
    for rate in (0.5, 0.95):
        hits, false_alarms = found(rate), alarms(rate)
        print(f"| {rate} | {hits:.1%} | {false_alarms:.1%} |", flush=True)
        met &= hits >= LEAST_FOUND and false_alarms <= MOST_ALARMS
    return bool(met)
