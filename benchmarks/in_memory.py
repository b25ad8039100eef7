"""A million rows, 5 groups, 10 strata and four rates, from an Arrow table to the result with its intervals."""

from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pydantic_core
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from sklearn.metrics import precision_score

from benchmarks.measuring import Row, job_spec, job_table, medians, ratio, report, stratum_rates, timed
from evenhand.core.judging.digest import result_digest
from evenhand.core.specs.resolve import resolve
from evenhand.limits import Limits
from evenhand.schemas.spec import Spec
from tests.support import in_memory
from tests.support.in_memory import source_of

ROWS = 1_000_000
AXES = ("stratum", "group", "label", "decision")


def audit(spec: dict[str, Any], table: pa.Table) -> dict[str, Any]:
    return in_memory.audit(resolve(Spec.model_validate(spec), Limits()), [source_of(table)], Limits())


def audit_and_store(spec: dict[str, Any], table: pa.Table) -> tuple[bytes, str]:
    result = audit(spec, table)
    return pydantic_core.to_json(result), result_digest(result)


def bare_pass(table: pa.Table) -> tuple[np.ndarray, list[pa.Array]]:
    """Encodes the four columns and counts their combinations. Nothing more."""
    coded = [pc.dictionary_encode(table[name].chunk(0)) for name in AXES]
    sizes, cell = [len(column.dictionary) for column in coded], np.zeros(len(table), np.int32)
    for column, size in zip(coded, sizes, strict=True):
        cell *= size
        cell += column.indices.to_numpy()
    return np.bincount(cell, minlength=np.prod(sizes)).reshape(sizes), [column.dictionary for column in coded]


def sorted_counts(table: pa.Table) -> np.ndarray:
    counts, names = bare_pass(table)
    return counts[np.ix_(*(pc.sort_indices(values).to_numpy() for values in names))]


def rates_of(counts: np.ndarray) -> np.ndarray:
    (tn, fp), (fn, tp) = np.moveaxis(counts, (-2, -1), (0, 1))
    with np.errstate(invalid="ignore"):
        return np.array([(tp + fp) / (tp + fp + fn + tn), tp / (tp + fn), fp / (fp + tn), tp / (tp + fp)])


@cache
def fairlearn() -> tuple[float, np.ndarray]:
    """Its time, with no intervals and with its inputs ready; and its rates."""
    frame = job_table(ROWS).to_pandas()
    label, decision = ((frame[name] == "yes").to_numpy() * 1 for name in ("label", "decision"))
    rates = {"a": selection_rate, "b": true_positive_rate, "c": false_positive_rate, "d": precision_score}
    inputs = {
        "y_true": label,
        "y_pred": decision,
        "sensitive_features": frame["group"],
        "control_features": frame["stratum"],
    }
    seconds, found = timed(lambda: MetricFrame(metrics=rates, **inputs).by_group)
    return seconds, found.sort_index().to_numpy().T.reshape(4, 10, 5)


def against_a_bare_pass() -> list[Row]:
    table, many = job_table(ROWS), job_table(ROWS, strata=40_000)
    np.testing.assert_allclose(stratum_rates(audit(job_spec(), table)), rates_of(sorted_counts(table)))
    counts = sorted_counts(many)
    rates, sizes = rates_of(counts), counts.sum(axis=(1, 2, 3))[:, None]
    pooled = np.nansum(rates * sizes, axis=1) / (~np.isnan(rates) * sizes).sum(axis=1)
    found = [[group["value"] for group in m["groups"]] for m in audit(job_spec(), many)["measurements"] if m["context"]]
    np.testing.assert_allclose(found, pooled)
    ours, bare, with_many = medians(
        partial(audit, job_spec(), table), partial(bare_pass, table), partial(audit, job_spec(), many)
    )
    return [
        ratio("The job in memory, over a bare pass that encodes and counts", ours, bare, at_most=1.2),
        ratio("With a context of 40,000 values, over 10 values", with_many, ours, at_most=8),
    ]


def sweeping() -> list[Row]:
    table = job_table(ROWS, scores=True)
    swept, single = job_spec(score={"column": "score"}), job_spec(score={"column": "score", "threshold": 0.5})
    halfway = [[group["values"][199] for group in m["sweep"]["groups"]] for m in audit(swept, table)["measurements"]]
    np.testing.assert_allclose(
        halfway, [[group["value"] for group in m["groups"]] for m in audit(single, table)["measurements"]]
    )
    times = medians(*(partial(work, spec, table) for work in (audit, audit_and_store) for spec in (swept, single)))
    return [
        ratio("A sweep of 400 thresholds with bands, over one threshold", *times[:2], at_most=2),
        ratio("The same, with serialising and the digest", *times[2:]),
    ]


def main() -> bool:
    table = job_table(ROWS)
    seconds, theirs = fairlearn()
    np.testing.assert_allclose(stratum_rates(audit(job_spec(), table)), theirs)
    categorical = pa.table({name: table[name].dictionary_encode() for name in table.column_names})
    np.testing.assert_allclose(stratum_rates(audit(job_spec(), categorical)), theirs)
    ours, from_codes = medians(partial(audit, job_spec(), table), partial(audit, job_spec(), categorical))
    second = ratio("The same, from categorical columns", seconds, from_codes, at_least=1000)
    first = ratio("Fairlearn's `MetricFrame`, over the job in memory with intervals", seconds, ours, at_least=300)
    return report([first, second, *against_a_bare_pass(), *sweeping()])
