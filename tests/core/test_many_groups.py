"""With many groups, the ends of an extreme come from a few rivals. They must be those that every pair would give."""

import numpy as np
import pytest

from evenhand.core.judging.digest import differences
from evenhand.core.statistics import comparison, grid, pooling, rivals
from tests.core.harness import run

SCHEMA = {
    "decision": {"column": "h"},
    "label": {"column": "y"},
    "protected": [{"column": "g"}],
    "contexts": [{"column": "c"}],
}


@pytest.mark.parametrize(("seed", "spread", "people"), [(0, 0, 6000), (1, 0.8, 20_000), (2, 0.4, 1500)])
def test_rivals_give_the_figures_of_all_pairs(monkeypatch, seed, spread, people):
    random = np.random.default_rng(seed)
    group = (120 * random.random(people) ** 2).astype(int)
    columns = {"g": group, "c": random.integers(3, size=people), "y": random.integers(2, size=people)}
    columns["h"] = (random.random(people) < 0.1 + spread * group / 120) * 1
    rows = [dict(zip(columns, map(int, row), strict=True)) for row in zip(*columns.values(), strict=True)]
    quick = run({"context_schema": SCHEMA}, rows)
    for module in (comparison, grid, rivals):
        monkeypatch.setattr(module, "FEW_GROUPS", 1000)
    assert list(differences(run({"context_schema": SCHEMA}, rows), quick)) == []


def test_cells_with_the_same_counts_get_the_bounds_that_each_would_get_alone(monkeypatch):
    random = np.random.default_rng(0)
    columns = {
        name: random.integers(kinds, size=9000).tolist() for name, kinds in {"g": 3, "c": 900, "h": 2, "y": 2}.items()
    }
    quick = run({"context_schema": SCHEMA}, columns)
    monkeypatch.setattr(pooling, "MANY_CELLS", 10**9)
    assert list(differences(run({"context_schema": SCHEMA}, columns), quick)) == []
