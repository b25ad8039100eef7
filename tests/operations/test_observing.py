"""JSON logs, and metrics for Prometheus."""

import json
import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families

from tests.operations.helpers import AUDIT, gauge, log_lines
from tests.support.waiting import eventually

CARELESS = """
import warnings
from evenhand.server.logs import configure_logs, log

configure_logs("info")
cell = "".join(["sec", "ret"])
warnings.warn(cell)
for _ in range(100):
    log.warning("The database is away")
try:
    int(cell)
except ValueError:
    log.exception("It failed")
"""


def test_a_request_is_logged_with_its_id_and_without_its_text(service, api):
    answer = api.get("/v1/audits", params={"model": "private-name"}, headers={"X-Request-ID": api.project})
    (line,) = eventually(lambda: [line for line in log_lines(service.server) if line.get("request_id") == api.project])
    assert answer.headers["X-Request-ID"] == api.project
    assert (line["method"], line["route"], line["status"], line["actor"][:4]) == ("GET", "/v1/audits", 200, "key_")
    assert "private-name" not in service.server.log.read_text()
    assert api.get("/v1/nothing", headers={"X-Request-ID": 'a "b"'}).headers["X-Request-ID"].startswith("req_")


def test_the_probes_answer_head(sqlite_api):
    assert [sqlite_api.head(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def test_exceptions_and_warnings_are_logged_by_type_and_place_and_not_over_and_over():
    logged = subprocess.run([sys.executable, "-c", CARELESS], capture_output=True, text=True, check=True).stderr
    warning, *repeated, failure = map(json.loads, logged.splitlines())
    assert (warning["warning"][0], failure["exception"][0]) == ("UserWarning", "ValueError")
    assert "secret" not in logged
    assert len(repeated) in (1, 2)  # A period may end within the loop.


def test_metrics_count_requests_and_audits_and_name_no_project(service, api):
    prometheus = service.client()
    samples = [
        'evenhand_http_requests_total{method="POST",route="/v1/audits",status="201"}',
        'evenhand_http_request_seconds_count{method="POST",route="/v1/audits"}',
        'evenhand_audit_duration_seconds_count{status="succeeded"}',
    ]
    api.audit(**AUDIT, model="private-name")
    api.get("/v1/me")
    before = [gauge(prometheus, sample) for sample in samples]
    api.audit(**AUDIT)
    eventually(lambda: all(gauge(prometheus, sample) > was for sample, was in zip(samples, before, strict=True)))
    text = prometheus.get("/metrics").text
    names = {family.name for family in text_string_to_metric_families(text)}
    assert {"evenhand_queue_depth", "evenhand_queue_age_seconds", "evenhand_database_up"} <= names
    assert api.project not in text
    assert "private-name" not in text
