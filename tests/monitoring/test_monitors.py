from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from evenhand.errors import ProblemError
from evenhand.schemas.monitor import Backfill
from evenhand.server.db import models
from evenhand.server.features.monitors import running
from evenhand.server.features.monitors.service import configure
from evenhand.server.ids import now
from evenhand.server.web.auth import Caller
from tests.monitoring.support import GAP, new_monitor, spec_with, tick
from tests.operations.helpers import gauge
from tests.support.deployment import WAIT, ForkedDeployment

SPEC = spec_with(GAP, time="t", count="n")
EVENTS = ["monitor.alerting", "monitor.recovered", "monitor.no_data", "monitor.error"]


def march(day):
    return f"2025-03-{day:02}T00:00:00Z"


def upload_gaps(api, gaps):
    """The tick of each day finds 2,000 people in each group. The standard error of their gap is about 0.016."""
    lines = [
        f"{group},{decision},{people},2025-03-{day - 1:02}T12:00:00Z\n"
        for day, gap in gaps.items()
        for group, selected in (("a", 1000), ("b", 1000 - round(2000 * gap)))
        for decision, people in ((1, selected), (0, 2000 - selected))
    ]
    api.upload(f"g,h,n,t\n{''.join(lines)}".encode(), model="m")


def listen(api, receiver):
    hook = api.created("/v1/webhooks", json={"url": receiver.url, "events": EVENTS})["id"]
    return lambda: [sent["event"].partition(".")[2] for sent in api.listed(f"/v1/webhooks/{hook}/deliveries")[::-1]]


def gauges(api, name):
    families = text_string_to_metric_families(api.get("/metrics").text)
    return [sample for family in families for sample in family.samples if sample.name == f"evenhand_monitor_{name}"]


def test_an_event_is_sent_when_the_state_changes(api, receiver):
    upload_gaps(api, {2: 0, 3: 0.14, 4: 0.3, 5: 0.3, 6: 0.09, 8: 0.11, 10: 0})
    api.upload(b"g,h,n,t\na,1,many,2025-03-08T12:00:00Z\n", model="m")
    monitor, events = new_monitor(api, SPEC), listen(api, receiver)
    seen = [(tick(api, monitor, march(day))["verdict"], api.get(monitor).json()["state"]) for day in range(2, 11)]
    assert seen == [
        ("pass", "ok"),
        ("fail", "ok"),
        ("fail", "alerting"),
        ("fail", "alerting"),
        ("inconclusive", "alerting"),
        ("inconclusive", "alerting"),
        ("inconclusive", "alerting"),
        (None, "error"),
        ("pass", "ok"),
    ]
    assert events() == ["alerting", "error", "recovered"]
    states = [point["state"] for point in api.get(f"{monitor}/series").json()["data"]]
    assert states == [state for _, state in seen]


def test_a_check_that_is_always_inconclusive_does_not_keep_a_monitor_from_recovering(sqlite_api, receiver):
    upload_gaps(sqlite_api, {2: 0.3, 3: 0.3, 4: 0})
    wide = {"metric": "demographic_parity", "field": "max_vs_overall", "min": 0.001, "name": "unsettled"}
    monitor, events = new_monitor(sqlite_api, spec_with(GAP, wide, time="t", count="n")), listen(sqlite_api, receiver)
    first, _ = (tick(sqlite_api, monitor, march(day)) for day in (2, 3))
    alerting = sqlite_api.get(monitor).json()
    assert (alerting["state_since"], alerting["state_audit_id"]) == (march(2), first["id"])
    assert tick(sqlite_api, monitor, march(4))["verdict"] == "inconclusive"
    assert (sqlite_api.get(monitor).json()["state"], events()) == ("ok", ["alerting", "recovered"])


def test_a_backfill_sets_no_state_and_rows_that_raise_no_alarm_end_no_data(sqlite_api, receiver):
    def standing():
        shown = sqlite_api.get(monitor).json()
        return shown["state"], " ".join(shown["warnings"])

    upload_gaps(sqlite_api, {2: 0.3, 4: 0.09, 5: 0.14})
    monitor, events = new_monitor(sqlite_api, SPEC), listen(sqlite_api, receiver)
    sqlite_api.created(f"{monitor}/backfill", json={"from": march(2), "to": march(3)}, headers=WAIT)
    state, warning = standing()
    assert (state, "only because it is new" in warning) == ("ok", True)
    tick(sqlite_api, monitor, march(3))
    assert standing() == ("no_data", "")
    for day, verdict in ((4, "inconclusive"), (5, "fail")):
        assert tick(sqlite_api, monitor, march(day))["verdict"] == verdict
        assert (standing(), events()) == (("ok", ""), ["no_data", "recovered"])


def test_a_past_tick_replaces_its_point_keeps_both_audits_and_never_alerts(api, receiver):
    upload_gaps(api, {2: 0.3, 3: 0.3, 4: 0})
    monitor, events = new_monitor(api, SPEC), listen(api, receiver)
    first = tick(api, monitor, march(4))
    filled = api.created(f"{monitor}/backfill", json={"from": march(2), "to": march(4)}, headers=WAIT)["data"]
    upload_gaps(api, {4: 0.4})
    again = tick(api, monitor, march(4))

    assert [audit["backfill"] for audit in (first, *filled, again)] == [False, True, True, True]
    assert (api.get(monitor).json()["state"], events()) == ("ok", [])
    assert len(api.listed("/v1/audits", monitor_id=first["monitor_id"])) == 4
    points = api.get(f"{monitor}/series").json()["data"]
    assert [(point["at"], point["audit_id"]) for point in points] == [
        (march(day), audit["id"]) for day, audit in enumerate((*filled, again), 2)
    ]
    figures = [figure for point in points for figure in point["figures"]]
    assert [figure["value"] for figure in figures] == pytest.approx([0.3, 0.3, 0.2])
    low, high = again["result"]["checks"][0]["interval"]
    assert (figures[-1]["interval"], figures[-1]["max"], figures[-1]["verdict"]) == ([low, high], 0.1, "fail")
    latest = [sample.value for name in ("value", "interval_low", "interval_high") for sample in gauges(api, name)]
    assert latest == pytest.approx([0.2, low, high])
    others = [sample.value for name in ("limit_max", "last_point_timestamp_seconds") for sample in gauges(api, name)]
    assert others == [0.1, datetime.fromisoformat(march(4)).timestamp()]
    assert [sample.labels["state"] for sample in gauges(api, "state") if sample.value] == ["ok"]
    page = api.get(f"{monitor}/series", params={"to": march(4), "limit": 1}).json()
    assert ([point["at"] for point in page["data"]], page["has_more"]) == ([march(3)], True)


def test_too_large_a_backfill_is_refused_whole_and_says_where_to_split(api, runtime, monkeypatch):
    upload_gaps(api, {2: 0, 3: 0, 4: 0})
    monitor, caller = new_monitor(api, SPEC), Caller("test", "admin", (api.project,))
    monkeypatch.setattr(running, "MOST_BACKFILL_INPUTS", 1)
    span = Backfill.model_validate({"from": march(2), "to": march(5)})
    with pytest.raises(ProblemError, match=march(4)), runtime.db.write() as session:
        running.backfill(runtime, caller, monitor.rpartition("/")[2], span, session)
    assert api.listed("/v1/audits") == api.listed(f"{monitor}/series") == []


def test_after_an_outage_each_missed_tick_runs_once_however_many_workers_look(api, runtime):
    monitor = new_monitor(api, SPEC, schedule="@yearly", paused=False, delay="P7D")
    upcoming, monitor_id = datetime.fromisoformat(api.get(monitor).json()["next_tick"]), monitor.rpartition("/")[2]
    missed = [upcoming.replace(year=upcoming.year - back) for back in (2, 1)]
    with runtime.db.write() as session:
        session.get(models.Monitor, monitor_id).next_tick = missed[0]
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(running.run_due, [runtime] * 4))
    # The service's own worker may have got there first; this waits for its lock.
    assert datetime.fromisoformat(api.patch(monitor, json={}).json()["next_tick"]) == upcoming

    audits = [api.ended(audit["id"]) for audit in api.listed("/v1/audits", monitor_id=monitor_id)[::-1]]
    assert [datetime.fromisoformat(audit["tick"]) for audit in audits] == missed
    covered = [datetime.fromisoformat(audits[0]["window"][end]) for end in ("from", "to")]
    assert covered == [missed[0] - timedelta(days=8), missed[0] - timedelta(days=7)]
    assert api.get(monitor).json()["state"] == "no_data"


def test_a_monitor_is_changed_paused_and_deleted(api):
    upload_gaps(api, {2: 0.3})
    monitor = new_monitor(api, SPEC)
    audit = tick(api, monitor, march(2))
    assert api.get(monitor).json()["next_tick"] is None
    resumed = api.patch(monitor, json={"paused": False, "schedule": "30 6 1 1 *", "time_zone": "Asia/Tokyo"}).json()
    assert resumed["next_tick"].endswith("-12-31T21:30:00Z")
    assert datetime.fromisoformat(resumed["next_tick"]) > now()
    assert api.patch(monitor, json={"schedule": "0 0 31 2 *", "name": "lost"}).status_code == 422
    assert api.get(monitor).json() == resumed

    by_point = api.created("/v1/specs", json={"name": "point", **spec_with(GAP | {"evidence": "point"})})
    changed = api.patch(monitor, json={"spec_id": by_point["id"], "paused": True}).json()
    assert (changed["state"], changed["next_tick"], gauges(api, "value")) == ("alerting", None, [])
    assert changed["warnings"] == []
    no_interval = {"metric": "differential_fairness", "field": "amplification", "max": 0.5, "evidence": "point"}
    unbounded = api.created("/v1/specs", json={"name": "unbounded", **spec_with(no_interval, label={"column": "y"})})
    (warning,) = api.patch(monitor, json={"spec_id": unbounded["id"]}).json()["warnings"]
    assert "false alarms are not controlled" in warning
    assert api.delete(monitor).status_code == 204
    assert (api.get(monitor).status_code, api.post(f"{monitor}/run").status_code) == (404, 404)
    assert api.ended(audit["id"])["verdict"] == "fail"


def test_a_tick_run_ahead_of_its_time_does_not_silence_the_present(sqlite_api):
    monitor = new_monitor(sqlite_api, spec_with(GAP, count="n"))
    tick(sqlite_api, monitor, "2999-01-01T00:00:00Z")
    assert tick(sqlite_api, monitor, march(2))["backfill"] is True
    sqlite_api.upload(b"g,h,n\na,1,100\nb,0,100\n", model="m")
    audit = sqlite_api.created(f"{monitor}/run", headers=WAIT)
    assert sqlite_api.get(monitor).json().items() >= {"state": "alerting", "last_audit_id": audit["id"]}.items()
    present = now().isoformat()
    assert [tick(sqlite_api, monitor, present)["backfill"] for _ in range(2)] == [False, True]
    assert tick(sqlite_api, monitor, "2998-01-01T00:00:00Z")["backfill"] is True


def test_with_no_worker_a_monitor_and_the_metrics_say_that_a_tick_is_overdue(tmp_path):
    with ForkedDeployment(tmp_path) as deployment:
        deployment.serve("--no-worker")
        api = deployment.client()
        monitor = new_monitor(api, SPEC, schedule="@yearly", paused=False)
        assert (api.get(monitor).json()["warnings"], gauge(api, "evenhand_tick_overdue_seconds")) == ([], 0)
        with deployment.db.write() as session:
            session.get(models.Monitor, monitor.rpartition("/")[2]).next_tick = now() - timedelta(hours=1)
        assert "has not been run" in api.get(monitor).json()["warnings"][0]
        assert 3600 <= gauge(api, "evenhand_tick_overdue_seconds") < 7200


@pytest.mark.parametrize(
    ("schema", "settings", "code"),
    [
        ({"protected": [{"column": "g", "bins": "mean"}]}, {}, "moving_cut"),
        ({"contexts": [{"column": "c", "bins": {"quantiles": 4}}]}, {}, "moving_cut"),
        ({"decision": None, "score": {"column": "s", "threshold": "median"}}, {}, "moving_cut"),
        ({}, {"schedule": "* * * * * *"}, "invalid_schedule"),
        ({}, {"window": "P0D"}, "invalid_duration"),
        ({}, {"delay": "P1M"}, "invalid_duration"),
        ({}, {"time_zone": "Rome"}, "invalid_request"),
    ],
)
def test_what_a_monitor_refuses(sqlite_api, schema, settings, code):
    spec_id = sqlite_api.created("/v1/specs", json={"name": "s", **spec_with(**schema)})["id"]
    body = {"spec_id": spec_id, "model": "m", "schedule": "@daily", "window": "P7D"} | settings
    answer = sqlite_api.post("/v1/monitors", json=body)
    assert (answer.status_code, answer.json()["code"], sqlite_api.listed("/v1/monitors")) == (422, code, [])


def test_a_window_and_its_delay_must_not_outlast_retention(api, runtime):
    monitor_id, caller = new_monitor(api, SPEC).rpartition("/")[2], Caller("test", "admin", (api.project,))
    runtime.settings.retention_days = 30
    with runtime.db.write() as session:
        monitor = session.get(models.Monitor, monitor_id)
        configure(runtime, session, caller, monitor, {"window": "P20D", "delay": "P7D"})
        with pytest.raises(ProblemError) as refusal:
            configure(runtime, session, caller, monitor, {"delay": "P11D"})
    assert refusal.value.code == "window_outlasts_retention"
