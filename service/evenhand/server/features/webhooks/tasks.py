"""Delivering events, signed as Standard Webhooks specifies. Each attempt is a job of its own."""

import json

import httpx
from sqlalchemy import select
from standardwebhooks import Webhook as Signer

from evenhand import __version__
from evenhand.errors import ProblemError
from evenhand.server.db.models import Delivery, Json, Webhook
from evenhand.server.features.webhooks import targets
from evenhand.server.features.webhooks.service import job_id, schedule
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime

# With the default first wait of 5 s, the last attempt comes about 30 hours after the first.
MOST_ATTEMPTS = 9
BACKOFF = 4


def deliver(runtime: Runtime, job: str) -> None:
    with runtime.db.read() as session:
        delivery = session.get(Delivery, job.partition(".")[0])
        if not delivery or job_id(delivery) != job or not (webhook := session.get(Webhook, delivery.webhook_id)):
            return
    _note(runtime, job, send(webhook, delivery, runtime.settings.webhook_allow_private))


def retry_lost(runtime: Runtime) -> None:
    with runtime.db.read() as session:
        due = select(Delivery).filter_by(status="pending").where(Delivery.next_attempt_at < now()).limit(500)
        jobs = [job_id(delivery) for delivery in session.scalars(due)]
    for job in runtime.queue.lost(jobs):
        _note(runtime, job, {"at": now().isoformat(), "status": None, "error": "unreachable"})


def _note(runtime: Runtime, job: str, attempt: Json) -> None:
    with runtime.db.write() as session:
        delivery = session.get(Delivery, job.partition(".")[0], with_for_update=True)
        if not delivery or job_id(delivery) != job:
            return
        delivery.attempts = [*delivery.attempts, attempt]
        accepted = 200 <= (attempt["status"] or 0) < 300
        if accepted or len(delivery.attempts) >= MOST_ATTEMPTS:
            delivery.status, delivery.next_attempt_at = "delivered" if accepted else "failed", None
        else:
            wait = runtime.settings.webhook_retry_seconds * BACKOFF ** (len(delivery.attempts) - 1)
            schedule(runtime, session, delivery, wait)


def send(webhook: Webhook, delivery: Delivery, allow_private: bool) -> Json:
    body, moment = json.dumps(delivery.payload), now()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Evenhand/{__version__}",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(delivery.id, moment, body),
    }
    status = error = None
    try:
        status = targets.post(webhook.url, headers, body.encode(), allow_private)
    except ProblemError:
        error = "target_refused"
    except TimeoutError:
        error = "timeout"
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError):
        error = "unreachable"
    return {"at": moment.isoformat(), "status": status, "error": error}
