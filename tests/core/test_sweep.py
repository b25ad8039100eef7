"""The sweep, FairRate and the shuffles behind its baseline."""

from collections import Counter
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import chisquare, random_table

from evenhand.core.measuring import sweep
from evenhand.core.statistics.confusion import Levels
from evenhand.core.statistics.grid import Grid, Groups
from evenhand.core.statistics.shuffles import shuffle
from evenhand.core.tables import Table
from tests.core import literal
from tests.core.harness import measurement, run
from tests.core.samples import COUNTED, WEIGHTED, WITHIN, close, counts, people, pooled, spec, with_column

SCORED = {"decision": None, "score": {"column": "s"}}
RATIOS = ("disparate_impact", "group_benefit")


def cut(rows, threshold, continuous=False):
    labels = [{"y": row["t"] >= threshold} if continuous else {} for row in rows]
    return [row | {"h": row["s"] >= threshold} | label for row, label in zip(rows, labels, strict=True)]


def curve(rows, metric, size, continuous=False):
    cuts = [cut(rows, j / size, continuous) for j in range(1, size + 1)]
    return [literal.headline(seen, metric) if len(literal.split(seen, "h")) == 2 else None for seen in cuts]


def judged(values, metric):
    defined = [value for value in values if value is not None]
    return [value >= 0.8 - 1e-12 if metric in RATIOS else value < 0.2 - 1e-12 for value in defined]


@pytest.mark.parametrize(
    ("rows", "schema", "block"),
    [
        (people(1, 120), {"label": {"column": "y"}}, 2**19),
        (people(2, 120), {"label": {"column": "t", "continuous": True}}, 50),
        (people(3, 60, 18, 18, groups_in_stratum=2), {"label": {"column": "y"}}, 1300),
        (with_column(people(4, 60, 3, 9), "w", [0.1, 3.7]), WEIGHTED | {"label": {"column": "y"}}, 100),
        (with_column(people(5, 60), "w", [0.1, 3.7]), WEIGHTED | {"label": {"column": "t", "continuous": True}}, 50),
    ],
)
def test_the_sweep_follows_the_formulas_at_every_threshold(rows, schema, block, monkeypatch):
    monkeypatch.setattr(sweep, "BLOCK_FIGURES", block)
    result = run(spec(schema=SCORED | WITHIN | schema, sweep={"size": 10}), rows)
    assert len(result["measurements"]) == 26
    for found in result["measurements"]:
        metric, drawn = found["metric"], found["sweep"]
        values = curve(rows if found["context"] else pooled(rows), metric, 10, "continuous" in schema["label"])
        fair = judged(values, metric)
        assert drawn["values"] == close(values), metric
        assert [drawn["defined"], drawn["fair"], drawn["fair_rate_all"]] == [len(fair), sum(fair), sum(fair) / 10]
        assert drawn["fair_rate"] == close(fmean(fair) if fair else None)


@pytest.mark.parametrize("groups", [3, 32])
def test_the_curves_and_their_bands_are_the_figures_at_each_threshold(groups, monkeypatch):
    monkeypatch.setattr(sweep, "BLOCK_FIGURES", 2100)
    rows, settings = people(6, 400, groups), {"schema": WITHIN | {"positive_is": "adverse"}, "reference": "g01"}
    swept = run(
        spec("demographic_parity", sweep={"size": 5}, **settings | {"schema": settings["schema"] | SCORED}), rows
    )
    drawn = measurement(swept, "demographic_parity", context=["r"])["sweep"]
    for at, threshold in enumerate(drawn["thresholds"]):
        point = measurement(
            run(spec("demographic_parity", **settings), cut(rows, threshold)), "demographic_parity", "g", "r"
        )
        for line, figure in zip([drawn, *drawn["groups"]], [point, *point["groups"]], strict=True):
            assert [line[end][at] for end in ("values", "lower", "upper")] == close(
                [figure["value"], *figure["interval"]]
            )
        rates = literal.Rates([row | {"h": not row["h"]} for row in cut(rows, threshold)], "selection")
        for pair in drawn["pairs"]:
            assert pair["values"][at] == close(rates.difference(*pair["a"], *pair["b"]))


@pytest.mark.parametrize(("low", "high", "size"), [(0, 1, 100), (0, 20, 400), (-3, 0.7, 37)])
def test_a_score_on_a_threshold_reaches_it(low, high, size):
    thresholds = [low + (high - low) * j / size for j in range(1, size + 1)]
    scores = thresholds[:-1] + [float(np.nextafter(z, -9)) for z in thresholds[:-1]]
    rows = [{"g": g, "s": score} for g in "ab" for score in scores]
    schema = SCORED | {"score": {"column": "s", "range": [low, high]}}
    drawn = run(spec("demographic_parity", schema=schema, sweep={"size": size}), rows)["measurements"][0]["sweep"]
    assert drawn["thresholds"] == thresholds
    assert drawn["groups"][0]["values"] == close([fmean(score >= z for score in scores) for z in thresholds])


def test_a_gap_equal_to_the_tolerance_is_unfair_and_a_ratio_equal_to_it_is_fair():
    rows = [row | {"s": row["h"]} for row in counts(("a", 8, 10), ("b", 10, 10))]
    result = run(spec("demographic_parity", "disparate_impact", schema=SCORED | COUNTED), rows)
    assert [found["sweep"]["fair_rate"] for found in result["measurements"]] == [0, 1]


@pytest.mark.parametrize(("threshold", "rates"), [(0.5, [1, 0.5]), ("median", [0.5, 0])])
def test_a_score_at_a_threshold_is_positive_but_one_at_the_median_is_not(threshold, rates):
    rows = {"g": list("aabb"), "s": [0.9, 0.5, 0.5, 0.1]}
    given = spec("demographic_parity", schema=SCORED | {"score": {"column": "s", "threshold": threshold}})
    assert [group["value"] for group in run(given, rows)["measurements"][0]["groups"]] == rates


def shuffled_tables(table, strata, copies):
    """From counts of [cell, outcome], with equally many groups in each stratum, to [copy, cell, outcome]."""
    cell, outcome = np.divmod(np.arange(table.size), table.shape[1])
    size, tally = len(table) // strata, table.ravel()[None] * 1.0
    groups = Groups([[str(at)] for at in range(size)], np.ones(size), np.ones(size, bool), None, False)
    grid = Grid(Table({}, tally), cell % size, cell // size, groups, lambda _: [], False)
    levels = shuffle(Levels(cell, outcome // 2, outcome % 2, tally), grid, copies, 0, np.ones(grid.size))
    tables = np.zeros((copies * len(table), table.shape[1]), int)
    np.add.at(tables, (levels.cell, levels.decision * 2 + levels.label), levels.tally[0].astype(int))
    return tables.reshape(copies, *table.shape)


def test_a_shuffle_keeps_each_cell_its_size_and_each_stratum_its_outcomes():
    table = np.random.default_rng(0).integers(0, 9, (15, 6))
    tables = shuffled_tables(table, 3, 50)
    assert (tables.sum(axis=2) == table.sum(axis=1)).all()
    assert (tables.reshape(50, 3, 5, 6).sum(axis=2) == table.reshape(3, 5, 6).sum(axis=1)).all()
    assert len({drawn.tobytes() for drawn in tables}) == 50


def test_shuffles_are_distributed_as_scipy_says_tables_with_those_margins_are():
    table = np.array([[2, 0, 1], [0, 1, 1], [1, 1, 0]])
    tables, seen = np.unique(shuffled_tables(table, 1, 20_000), axis=0, return_counts=True)
    chances = random_table(table.sum(axis=1), table.sum(axis=0)).pmf(tables)
    assert chisquare(seen, chances * 20_000).pvalue > 0.01


FEW = [
    {"g": g, "r": r, "s": s, "h": int(s > 0.5)}
    for g, r, s in zip("aabbbaabb", "xxxxxyyyy", [0.1, 0.3, 0.4, 0.7, 0.9, 0.2, 0.6, 0.8, 0.95], strict=True)
]
EVERY_SHUFFLE = [
    [row | {"g": g} for row, g in zip(FEW, first + second, strict=True)]
    for first in sorted(set(permutations("aabbb")))
    for second in sorted(set(permutations("aabb")))
]


def over_seeds(metric, schema, **settings):
    results = [run(spec(metric, schema=schema | WITHIN, seed=seed, **settings), FEW) for seed in range(8)]
    return [measurement(result, metric, context=["r"]) for result in results]


def test_the_noise_floor_is_the_mean_over_every_permutation_within_the_strata():
    expected = fmean(literal.headline(rows, "conditional_statistical_parity") for rows in EVERY_SHUFFLE)
    floors = [found["noise_floor"] for found in over_seeds("conditional_statistical_parity", {})]
    # 1,600 shuffles have a standard error of 0.006.
    assert fmean(floors) == pytest.approx(expected, abs=0.02)
    assert max(Counter(floors).values()) < 4


def test_the_baseline_is_the_fair_rate_over_every_permutation_within_the_strata():
    metric = "demographic_parity"
    expected = fmean(fair for rows in EVERY_SHUFFLE for fair in judged(curve(rows, metric, 5), metric))
    baselines = [found["sweep"]["fair_rate_baseline"] for found in over_seeds(metric, SCORED, sweep={"size": 5})]
    assert fmean(baselines) == pytest.approx(expected, abs=0.025)
