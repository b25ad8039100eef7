import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from evenhand.server.db import models
from evenhand.server.features.webhooks import targets, tasks
from evenhand.server.features.webhooks.service import emit, new_secret
from tests.monitoring.support import GAP, new_monitor, spec_with
from tests.support.deployment import WAIT, ForkedDeployment
from tests.support.examples import SMALL_ROWS, SMALL_SPEC
from tests.support.waiting import eventually


def subscribe(api, receiver, *events):
    hook = api.created("/v1/webhooks", json={"url": receiver.url, "events": events})
    return f"/v1/webhooks/{hook['id']}", hook["secret"]


def test_an_event_is_signed_retried_with_backoff_and_listed(api, receiver):
    receiver.statuses = [None, 307]
    hook, secret = subscribe(api, receiver, "audit.succeeded")
    audit = api.audit(spec=SMALL_SPEC, rows=SMALL_ROWS, model="modèle")
    (delivery,) = eventually(lambda: api.listed(f"{hook}/deliveries", status="delivered"))

    assert [attempt["status"] or attempt["error"] for attempt in delivery["attempts"]] == ["unreachable", 307, 204]
    times = [datetime.fromisoformat(attempt["at"]) for attempt in delivery["attempts"]]
    # The shared service first waits 0.2 s, and the queue keeps whole milliseconds.
    assert all((b - a).total_seconds() > wait for (a, b), wait in zip(pairwise(times), (0.19, 0.79), strict=True))
    assert len(receiver.requests) == 3
    for path, headers, body in receiver.requests:
        assert (path, headers["webhook-id"]) == ("/hook", delivery["id"])
        assert Webhook(secret).verify(body, headers) == delivery["payload"]
        with pytest.raises(WebhookVerificationError):
            Webhook(new_secret()).verify(body, headers)
    shared = ("project", "monitor_id", "spec_id", "model", "model_version", "stream", "status", "verdict")
    expected = {name: audit[name] for name in (*shared, "tick", "backfill")}
    assert delivery["payload"]["data"] == expected | dict.fromkeys(
        ("error_code", "monitor_name", "link", "state", "previous_state")
    ) | {"audit_id": audit["id"], "checks": [], "test": False}


def test_a_receiver_that_answers_a_byte_at_a_time_runs_out_of_time(monkeypatch):
    def drip():
        with listener.accept()[0] as connection, suppress(ConnectionError):
            connection.sendall(b"HTTP/1.1 204 No Content\r\nPadding: ")
            for _ in range(500):
                connection.sendall(b"x")
                time.sleep(0.02)
            connection.sendall(b"\r\n\r\n")

    monkeypatch.setattr(targets, "TIMEOUT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as receiving:
        listener.settimeout(60)
        receiving.submit(drip)
        hook = models.Webhook(url=f"http://127.0.0.1:{listener.getsockname()[1]}", secret=new_secret(), headers={})
        attempt, _ = tasks.send(hook, models.Delivery(payload={}), allow_private=True)
    assert (attempt["status"], attempt["error"]) == (None, "timeout")


def test_a_failure_is_told_without_the_value_and_only_to_those_who_asked(api, service, receiver):
    hook, _ = subscribe(api, receiver, "audit.failed")
    paused, _ = subscribe(api, receiver, "audit.failed")
    api.patch(paused, json={"paused": True})
    stranger = service.keyed_client()
    elsewhere, _ = subscribe(stranger, receiver, "audit.failed")
    api.audit(spec=SMALL_SPEC, rows=SMALL_ROWS)
    api.audit(spec=SMALL_SPEC, rows=[{"g": "a", "h": "private"}])
    (event,) = eventually(receiver.events)

    assert (event["type"], event["data"]["error_code"]) == ("audit.failed", "positive_not_found")
    assert b"private" not in receiver.requests[0][2]
    assert len(api.listed(f"{hook}/deliveries")) == 1
    assert api.listed(f"{paused}/deliveries") == stranger.listed(f"{elsewhere}/deliveries") == []
    assert stranger.get(f"{hook}/deliveries").status_code == 404
    assert "whsec_" not in api.get(hook).text + api.get("/v1/webhooks").text
    assert (api.delete(hook).status_code, api.get(hook).status_code) == (204, 404)


def test_an_event_whose_transaction_is_undone_is_not_queued(api, runtime, receiver):
    audit_id = api.audit(spec=SMALL_SPEC, rows=SMALL_ROWS)["id"]
    hook, _ = subscribe(api, receiver, "audit.failed", "audit.succeeded")
    for event, undone in (("audit.failed", True), ("audit.succeeded", False)):
        with runtime.db.write() as session:
            emit(runtime, session, event, session.get(models.Audit, audit_id), [])
            if undone:
                session.rollback()
    assert [event["type"] for event in eventually(receiver.events)] == ["audit.succeeded"]
    assert len(api.listed(f"{hook}/deliveries")) == 1


def test_a_delivery_fails_after_its_last_attempt(api, runtime, receiver):
    """This process does not allow private targets, so the last attempt is refused too."""
    hook, _ = subscribe(api, receiver, "audit.failed")
    earlier = [{"at": "2025-01-01T00:00:00Z", "status": 500, "error": None}] * (tasks.MOST_ATTEMPTS - 1)
    # A message as the first release stored it.
    data = dict.fromkeys(("monitor_id", "model", "model_version", "stream", "verdict", "tick", "error_code"))
    data |= {"audit_id": "a", "project": api.project, "spec_id": "s", "status": "failed", "backfill": False}
    payload = {"type": "audit.failed", "timestamp": "2025-01-01T00:00:00Z", "data": data}
    about = {"project": api.project, "webhook_id": hook.rpartition("/")[2], "event": "audit.failed", "payload": payload}
    with runtime.db.write() as session:
        session.add(delivery := models.Delivery(**about, status="pending", attempts=earlier))
    runtime.settings.webhook_allow_private = False
    for _ in range(2):
        tasks.deliver(runtime, f"{delivery.id}.{len(earlier)}")
    (listed,) = api.listed(f"{hook}/deliveries")
    assert (listed["status"], listed["next_attempt_at"], receiver.requests) == ("failed", None, [])
    assert [attempt["error"] for attempt in listed["attempts"]] == [None] * len(earlier) + ["target_refused"]


def test_410_pauses_a_webhook_and_retry_after_is_heeded(sqlite_api, receiver):
    def attempted(hook):
        return [delivery for delivery in sqlite_api.listed(f"{hook}/deliveries") if delivery["attempts"]]

    receiver.statuses = [410, 429]
    gone, busy = (subscribe(sqlite_api, receiver, "audit.failed")[0] for _ in range(2))
    sqlite_api.post(f"{gone}/test").raise_for_status()
    (ended,) = eventually(lambda: attempted(gone))
    assert (ended["status"], ended["payload"]["data"]["test"], sqlite_api.get(gone).json()["paused"]) == (
        "failed",
        True,
        True,
    )
    sqlite_api.post(f"{busy}/test").raise_for_status()
    (waiting,) = eventually(lambda: attempted(busy))
    tried, due = map(datetime.fromisoformat, (waiting["attempts"][0]["at"], waiting["next_attempt_at"]))
    assert (due - tried).total_seconds() >= 3600


def test_an_alert_says_what_broke_in_both_formats_with_secret_headers_and_only_for_its_models(tmp_path, receiver):
    with ForkedDeployment(tmp_path, public_url="https://fair.example", webhook_allow_private=True) as deployment:
        deployment.serve()
        api, hook = deployment.client(), {"url": receiver.url, "events": ["monitor.alerting"]}
        for own in ({"headers": {"X-Token": "hidden"}}, {"format": "slack", "models": ["m"]}, {"models": ["other"]}):
            api.created("/v1/webhooks", json=hook | own)
        api.upload(b"g,h,n\na,1,500\na,0,500\n<!channel>,1,200\n<!channel>,0,800\n", model="m")
        monitor = new_monitor(api, spec_with(GAP | {"name": "gap"}, count="n"), name="Loans")
        audit = api.created(f"{monitor}/run", headers=WAIT)
        eventually(lambda: len(receiver.requests) == 2)
        assert [len(api.listed(f"/v1/webhooks/{one['id']}/deliveries")) for one in api.listed("/v1/webhooks")] == [
            0,
            1,
            1,
        ]
        assert "hidden" not in api.get("/v1/webhooks").text
    sent = {headers.get("X-Token"): json.loads(body) for _, headers, body in receiver.requests}
    data, slack = sent["hidden"]["data"], sent[None]["text"]
    (check,) = data["checks"]
    assert (data["monitor_name"], data["link"]) == ("Loans", f"https://fair.example/#/audits/{audit['id']}")
    assert (check["rule"], check["worse_off"], check["max"]) == ("gap", ["<!channel>"], 0.1)
    assert check["interval"][0] < check["value"] == pytest.approx(0.3)
    assert ("Loans" in slack, "0.300" in slack, "<!channel>" in slack) == (True, True, False)
