"""With many groups, the ends of an extreme come from a few rivals. They must be those that every pair would give."""

import numpy as np
import pytest

from evenhand.core.judging.digest import differences
from evenhand.core.statistics import comparison, grid, rivals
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
