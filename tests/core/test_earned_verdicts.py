"""No damage to an unfair model's data earns it a pass, and fair, ample data still pass."""

import numpy as np
import pytest

from evenhand.errors import ProblemError
from tests.core.harness import run
from tests.core.samples import COUNTED, WITHIN, counts, spec
from tests.core.test_doubts import GAP, audit_batches, worded

RULES = [GAP, {"metric": "disparate_impact", "min": 0.8}, GAP | {"evidence": "point"}]
HIRED = {"column": "h", "positive": ["hired"]}


def drawn(generator, gap, least=1000):
    """Group 30 is behind group 60 by `gap`. The names serve as ages too."""
    rate, sizes = generator.uniform(0.6, 0.9), generator.integers(least, 3 * least, 2).tolist()
    selected = generator.binomial(sizes, [rate - gap, rate]).tolist()
    return worded(counts(("30", selected[0], sizes[0]), ("60", selected[1], sizes[1])))


def changed(rows, where, **cells):
    return [row | cells if where.items() <= row.items() else row for row in rows]


def mirrored(rows):
    return [row | {"g": "30" if row["g"] == "60" else "60"} for row in rows]


def gap_closed(rows, **cells):
    """The refusals that make the gap get other cells."""
    hired_30, refused_30, hired_60, refused_60 = rows
    kept = round(hired_30["n"] * refused_60["n"] / hired_60["n"])
    return [hired_30, refused_30 | {"n": kept}, refused_30 | {"n": refused_30["n"] - kept} | cells, *rows[2:]]


def many_fair(rows, **cells):
    return [row | {"g": g, "n": row["n"] * 20} | cells for row in rows[2:] for g in ("30", "60")]


def scattered(rows):
    """The group that is behind, and most of the people, are cut into groups too small to compare."""
    parts = [row | {"g": f"part {at}", "n": row["n"] // 4} for row in rows[:2] for at in range(99)]
    return parts + [row | {"g": g, "n": row["n"] * 2} for row in rows[2:] for g in ("60", "70")]


AGES = {"protected": [{"column": "g", "bins": [40]}]}
# Each gives the rows, and what it changes in the schema, the rule and the spec.
DAMAGE = {
    "no is blank": lambda rows: (changed(rows, {"h": "rejected"}, h=None),),
    "no is NA": lambda rows: (changed(rows, {"h": "rejected"}, h="NA"),),
    "some refusals are blank": lambda rows: (gap_closed(rows, h=None),),
    "some refusals are a dot": lambda rows: (gap_closed(rows, h="."),),
    "undecided": lambda rows: ([*rows, *(row | {"h": "pending", "n": row["n"] // 2} for row in rows[2:])],),
    "positive mistyped": lambda rows: (rows, {"decision": HIRED | {"positive": ["hierd"]}}),
    "positive is another word": lambda rows: (rows, {"decision": HIRED | {"positive": ["approved"]}}),
    "a full stop": lambda rows: (changed(rows, {"g": "60", "h": "hired"}, h="hired."),),
    "only the hired": lambda rows: (rows[::2],),
    "a code for age": lambda rows: ([*rows, *(row | {"g": "8888", "n": row["n"] * 30} for row in rows[:2])], AGES),
    "a group's code is missing": lambda rows: (
        [row | {"g": g} for g, part in (("1", rows[2:]), ("2", rows[2:]), ("3", rows[:2])) for row in part],
        {"missing": [3]},
    ),
    "a total": lambda rows: ([*rows, *(row | {"r": "Total"} for row in rows)], WITHIN, {"context": ["r"]}),
    "most are unknown": lambda rows: (
        [*many_fair(rows), *(row | {"g": "Declined to state", "n": row["n"] * 400} for row in rows[:2])],
    ),
    "most are excused": lambda rows: (scattered(rows), {}, {}, {"small_groups": {"min_size": 1000}}),
    "gaps that cancel": lambda rows: (rows + changed(mirrored(rows), {}, r="y"), WITHIN, {"context": ["r"]}),
    "a gap that drowns": lambda rows: (rows + many_fair(rows, r="y"), WITHIN, {"context": ["r"]}),
    "a limit in percent": lambda rows: (rows, {}, {"metric": "demographic_parity", "min": None, "max": 10}),
    "a limit on the wrong side": lambda rows: (rows, {}, {"metric": "disparate_impact", "min": None, "max": 0.8}),
}


def verdict_of(rule, rows, schema=None, in_rule=None, settings=None, others=()):
    schema = COUNTED | {"decision": HIRED} | (schema or {})
    given = spec("demographic_parity", schema=schema, policy=[rule | (in_rule or {})], **(settings or {}))
    try:
        return audit_batches(given, (rows, {"model_version": "live"}), *others)["checks"][0]["outcome"]
    except ProblemError as refusal:
        assert refusal.code != "invalid_spec"  # noqa: PT017
        return "refused"


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_never_earns_an_unfair_model_a_pass(damage):
    generator = np.random.default_rng(12)
    for rule in RULES * 3:
        rows = drawn(generator, generator.uniform(0.3, 0.5))
        assert verdict_of(rule, rows) == "fail"
        assert verdict_of(rule, *DAMAGE[damage](rows)) != "pass"


def test_a_fair_shadow_never_earns_an_unfair_model_a_pass():
    generator = np.random.default_rng(12)
    for rule in RULES * 3:
        rows = drawn(generator, generator.uniform(0.3, 0.5))
        assert verdict_of(rule, rows, others=[(many_fair(rows), {"model_version": "shadow"})]) == "inconclusive"


@pytest.mark.parametrize("rule", RULES)
def test_clean_fair_ample_data_pass(rule):
    generator = np.random.default_rng(12)
    for _ in range(15):
        rows = [row | {"r": f"job {at}"} for at in range(6) for row in drawn(generator, 0)]
        rows += [row | {"h": None, "n": int(generator.binomial(row["n"], 0.03))} for row in rows]
        others = [(drawn(generator, 0, 4000), {"model_version": "next"})]
        assert verdict_of(rule, rows, WITHIN, {"context": ["r"]}, others=others) == "pass"


@pytest.mark.parametrize(
    ("rule", "cells"),
    [
        (GAP, [("a", 2, 4), ("b", 2, 4)]),
        (GAP, [("a", 9, 20), ("b", 10, 20)]),
        (GAP, [("a", 0, 2), ("b", 9, 18)]),
        (RULES[1], [("a", 1, 10), ("b", 3, 12), ("c", 2, 9)]),
        (RULES[1], [("a", 0, 3), ("b", 1, 40)]),
        (RULES[1] | {"evidence": "significant"}, [("a", 7, 30), ("b", 10, 30)]),
        (GAP | {"context": ["r"]}, [("a", 1, 3, "x"), ("b", 2, 6, "x"), ("a", 4, 5, "y"), ("b", 3, 4, "y")]),
    ],
)
def test_more_people_is_within_a_quarter_of_what_repeating_the_rows_takes(rule, cells):
    rows = counts(*cells)

    def check(times):
        return run(spec(schema=COUNTED | WITHIN, policy=[rule]), [row | {"n": row["n"] * times} for row in rows])

    first = check(1)
    repeats = first["checks"][0]["more_people"] / first["data"]["people"]
    too_few, enough = 1 + int(repeats / 1.25), 1 + int(np.ceil(repeats / 0.75))
    assert check(too_few)["checks"][0]["outcome"] == "inconclusive"
    assert check(enough)["checks"][0]["outcome"] != "inconclusive"
