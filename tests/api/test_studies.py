"""Amounts and adjustments over HTTP, in the export and under a monitor."""

import csv
import io
import runpy

import pytest

import evenhand
from tests.monitoring.support import new_monitor, tick
from tests.support.examples import EXAMPLES


def test_a_pay_study_is_the_same_everywhere_and_alerts(sqlite_api):
    study = runpy.run_path(EXAMPLES / "pay_equity.py")
    staff, spec = study["staff"](6000).assign(day="2025-03-01"), study["SPEC"]
    batch = sqlite_api.upload(staff.to_csv(index=False).encode(), model="m")
    made = sqlite_api.audit(spec=spec, batch_ids=[batch["id"]])
    assert made["provenance"]["result_sha256"] == evenhand.audit(staff, spec).provenance.result_sha256
    exported = csv.DictReader(
        io.StringIO(sqlite_api.get(f"/v1/audits/{made['id']}", headers={"Accept": "text/csv"}).text)
    )
    figures = {row["field"]: row["value"] for row in exported if row["context"] and row["level"] == "pair"}
    assert float(figures["percent_difference"]) == pytest.approx(-4, abs=0.7)
    assert {"regression.linear.standard_error", "decomposition.explained.grade"} <= set(figures)
    monitor = new_monitor(sqlite_api, spec | {"context_schema": spec["context_schema"] | {"time": "day"}})
    tick(sqlite_api, monitor, "2025-03-02T00:00:00Z")
    assert sqlite_api.get(monitor).json()["state"] == "alerting"
