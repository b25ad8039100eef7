"""Queuing events. They carry ids and the verdict, never rows."""

import base64
import secrets
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.schemas.webhook import Event
from evenhand.server.db.models import Audit, Delivery, Webhook
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime

DELIVER = "deliver"


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def emit(runtime: Runtime, session: Session, event: Event, audit: Audit, **more: str) -> None:
    """In the transaction that causes the event, so that it is sent exactly if it happened."""
    names = ("project", "monitor_id", "spec_id", "model", "model_version", "stream", "status", "verdict")
    data = {"audit_id": audit.id, **{name: getattr(audit, name) for name in names}, **more}
    data["tick"], data["backfill"] = audit.tick and _written(audit.tick), audit.backfill_id is not None
    data["error_code"] = audit.error["code"] if audit.error else None
    payload = {"type": event, "timestamp": _written(now()), "data": data}
    listening = select(Webhook).filter_by(project=audit.project, paused=False).with_for_update(read=True)
    for webhook in session.scalars(listening).all():
        if event in webhook.events:
            delivery = Delivery(project=audit.project, webhook_id=webhook.id, event=event, payload=payload, attempts=[])
            session.add(delivery)
            schedule(runtime, session, delivery, 0)


def schedule(runtime: Runtime, session: Session, delivery: Delivery, delay: float) -> None:
    delivery.status, delivery.next_attempt_at = "pending", now() + timedelta(seconds=delay)
    runtime.queue.enqueue(session, DELIVER, job_id(delivery), "webhooks", delivery.project, delay)


def job_id(delivery: Delivery) -> str:
    return f"{delivery.id}.{len(delivery.attempts)}"


def _written(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
