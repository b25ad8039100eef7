"""Delivering events, signed as Standard Webhooks specifies. Each attempt is a job of its own."""

import json
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import httpx
from sqlalchemy import select, update
from standardwebhooks import Webhook as Signer

from evenhand import __version__
from evenhand.errors import ProblemError
from evenhand.schemas.webhook import Message
from evenhand.server.db.models import Delivery, Json, Webhook
from evenhand.server.features.webhooks import targets
from evenhand.server.features.webhooks.service import job_id, schedule
from evenhand.server.features.webhooks.slack import as_slack
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime

# With the default first wait of 5 s, the last attempt comes about 30 hours after the first.
MOST_ATTEMPTS = 9
BACKOFF = 4
LONGEST_ASKED_WAIT = 24 * 3600


def deliver(runtime: Runtime, job: str) -> None:
    with runtime.db.read() as session:
        delivery = session.get(Delivery, job.partition(".")[0])
        if (
            not delivery
            or delivery.status != "pending"
            or job_id(delivery) != job
            or not (webhook := session.get(Webhook, delivery.webhook_id))
        ):
            return
    _note(runtime, job, *send(webhook, delivery, runtime.settings.webhook_allow_private))


def retry_lost(runtime: Runtime) -> None:
    with runtime.db.read() as session:
        due = select(Delivery).filter_by(status="pending").where(Delivery.next_attempt_at < now()).limit(500)
        jobs = [job_id(delivery) for delivery in session.scalars(due)]
    for job in runtime.queue.lost(jobs):
        _note(runtime, job, {"at": now().isoformat(), "status": None, "error": "unreachable"})


def _note(runtime: Runtime, job: str, attempt: Json, asked_wait: float = 0) -> None:
    with runtime.db.write() as session:
        delivery = session.get(Delivery, job.partition(".")[0], with_for_update=True)
        if not delivery or job_id(delivery) != job:
            return
        delivery.attempts = [*delivery.attempts, attempt]
        accepted = 200 <= (attempt["status"] or 0) < 300
        if gone := attempt["status"] == HTTPStatus.GONE:
            session.execute(update(Webhook).filter_by(id=delivery.webhook_id).values(paused=True))
            others = update(Delivery).filter_by(webhook_id=delivery.webhook_id, status="pending")
            session.execute(others.values(status="failed", next_attempt_at=None))
        if accepted or gone or len(delivery.attempts) >= MOST_ATTEMPTS:
            delivery.status, delivery.next_attempt_at = "delivered" if accepted else "failed", None
        else:
            wait = runtime.settings.webhook_retry_seconds * BACKOFF ** (len(delivery.attempts) - 1)
            schedule(runtime, session, delivery, max(wait, min(asked_wait, LONGEST_ASKED_WAIT)))


def send(webhook: Webhook, delivery: Delivery, allow_private: bool) -> tuple[Json, float]:
    """The attempt, and the seconds that the receiver asks us to wait."""
    payload = as_slack(Message.model_validate(delivery.payload)) if webhook.format == "slack" else delivery.payload
    body, moment, wait = json.dumps(payload), now(), 0.0
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Evenhand/{__version__}",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(delivery.id, moment, body),
    }
    status = error = None
    try:
        answer = targets.post(webhook.url, webhook.headers | headers, body.encode(), allow_private)
        status, wait = answer.status_code, _seconds(answer.headers.get("Retry-After", ""))
    except ProblemError:
        error = "target_refused"
    except TimeoutError:
        error = "timeout"
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError):
        error = "unreachable"
    return {"at": moment.isoformat(), "status": status, "error": error}, wait


def _seconds(retry_after: str) -> float:
    with suppress(ValueError, TypeError, OverflowError):
        return (
            int(retry_after)
            if retry_after.isdecimal()
            else (parsedate_to_datetime(retry_after) - now()).total_seconds()
        )
    return 0
