"""Queuing events. They carry ids, the verdict and the figures that did not pass, but never rows."""

import base64
import secrets
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.schemas.webhook import Event, Message
from evenhand.server.db.models import Audit, Delivery, Json, Monitor, Webhook
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime

DELIVER = "deliver"
SAMPLE_CHECK = {
    "rule": "four_fifths",
    "metric": "disparate_impact",
    "attributes": ["sex"],
    "context": [],
    "field": "value",
    "value": 0.7,
    "interval": [0.65, 0.75],
    "min": 0.8,
    "max": None,
    "evidence": "interval",
    "severity": "error",
    "outcome": "fail",
    "reason_code": "beyond_limit",
    "worse_off": ["female"],
    "sentence": "Disparate impact by sex is 0.700, and its whole interval breaks the minimum of 0.8.",
}


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def emit(runtime: Runtime, session: Session, event: Event, audit: Audit, checks: list[Json], **more: str) -> None:
    """In the transaction that causes the event, so that it is sent exactly if it happened."""
    listening = select(Webhook).filter_by(project=audit.project, paused=False).with_for_update(read=True)
    for webhook in session.scalars(listening).all():
        if event in webhook.events and (not webhook.models or audit.model in webhook.models):
            monitor = session.get(Monitor, audit.monitor_id) if audit.monitor_id else None
            _queue(
                runtime, session, webhook, event, audit, checks=checks, monitor_name=monitor and monitor.name, **more
            )


def send_sample(runtime: Runtime, session: Session, webhook: Webhook) -> Delivery:
    about = {
        "project": webhook.project,
        "spec_id": "sample",
        "model": "sample",
        "status": "succeeded",
        "verdict": "fail",
    }
    more = {
        "checks": [SAMPLE_CHECK],
        "monitor_name": "sample",
        "state": "alerting",
        "previous_state": "ok",
        "test": True,
    }
    return _queue(runtime, session, webhook, "monitor.alerting", Audit(**about), **more)


def _queue(
    runtime: Runtime, session: Session, webhook: Webhook, event: Event, audit: Audit, **more: object
) -> Delivery:
    names = ("project", "monitor_id", "spec_id", "model", "model_version", "stream", "status", "verdict", "tick")
    data = {"audit_id": audit.id, **{name: getattr(audit, name) for name in names}, **more}
    data |= {"backfill": audit.backfill_id is not None, "error_code": audit.error["code"] if audit.error else None}
    data["link"] = (url := runtime.settings.public_url) and f"{url.rstrip('/')}/#/audits/{audit.id}"
    message = Message.model_validate({"type": event, "timestamp": now(), "data": data})
    payload = message.model_dump(mode="json")
    delivery = Delivery(project=audit.project, webhook_id=webhook.id, event=event, payload=payload, attempts=[])
    session.add(delivery)
    schedule(runtime, session, delivery, 0)
    return delivery


def schedule(runtime: Runtime, session: Session, delivery: Delivery, delay: float) -> None:
    delivery.status, delivery.next_attempt_at = "pending", now() + timedelta(seconds=delay)
    runtime.queue.enqueue(session, DELIVER, job_id(delivery), "webhooks", delivery.project, delay)


def job_id(delivery: Delivery) -> str:
    return f"{delivery.id}.{len(delivery.attempts)}"
