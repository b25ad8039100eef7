from functools import partial
from typing import Annotated

import httpx
from fastapi import Query, Response

from evenhand.schemas.base import Listing, Page
from evenhand.schemas.webhook import CreatedWebhook, Delivery, DeliveryListing, NewWebhook, Webhook, WebhookChange
from evenhand.server.db import models
from evenhand.server.features.activity.service import create, read_one, read_page, record
from evenhand.server.features.webhooks.service import new_secret, send_sample
from evenhand.server.features.webhooks.targets import check_url
from evenhand.server.web.auth import Admin, Running
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch, view
from evenhand.server.web.routing import api_router

router = api_router("webhooks")


def _show(webhook: models.Webhook) -> Webhook:
    return view(Webhook, webhook, header_names=list(webhook.headers))


@router.post("/webhooks", status_code=201)
def create_webhook(
    caller: Admin, runtime: Running, attempt: Idempotent, body: NewWebhook, response: Response
) -> CreatedWebhook:
    check_url(body.url, runtime.settings.webhook_allow_private)
    new = models.Webhook(project=caller.project, secret=new_secret(), **body.model_dump())
    made = attempt.once(lambda session: create(session, caller.actor, new).id)
    response.headers["Location"] = f"/v1/webhooks/{made}"
    with runtime.db.read() as session:
        webhook = fetch(session, models.Webhook, caller, made)
    return view(
        CreatedWebhook, webhook, header_names=list(webhook.headers), secret=None if attempt.replayed else webhook.secret
    )


@router.get("/webhooks")
def list_webhooks(caller: Admin, runtime: Running, query: Annotated[Listing, Query()]) -> Page[Webhook]:
    return read_page(runtime, caller, models.Webhook, query, _show)


@router.get("/webhooks/{id}")
def get_webhook(caller: Admin, runtime: Running, id: str) -> Webhook:
    return _show(read_one(runtime, caller, models.Webhook, id))


@router.patch("/webhooks/{id}")
def change_webhook(caller: Admin, runtime: Running, id: str, body: WebhookChange) -> Webhook:
    """While it is paused, no new event is queued for it. Its headers do not follow it to another host."""
    with runtime.db.write() as session:
        webhook = fetch(session, models.Webhook, caller, id, lock=True)
        if body.url:
            check_url(body.url, runtime.settings.webhook_allow_private)
            webhook.headers = webhook.headers if httpx.URL(body.url).netloc == httpx.URL(webhook.url).netloc else {}
        for name, value in body.model_dump(exclude_unset=True).items():
            setattr(webhook, name, value)
        record(session, caller.actor, "change", webhook)
        return _show(webhook)


@router.delete("/webhooks/{id}", status_code=204)
def delete_webhook(caller: Admin, runtime: Running, id: str) -> None:
    """Its deliveries go with it, sent or not."""
    with runtime.db.write() as session:
        session.delete(webhook := fetch(session, models.Webhook, caller, id, lock=True))
        record(session, caller.actor, "delete", webhook)


@router.get("/webhooks/{id}/deliveries")
def list_deliveries(
    caller: Admin, runtime: Running, id: str, query: Annotated[DeliveryListing, Query()]
) -> Page[Delivery]:
    """The events queued for it, each with its attempts."""
    with runtime.db.read() as session:
        fetch(session, models.Webhook, caller, id)
    return read_page(runtime, caller, models.Delivery, query, partial(view, Delivery), models.Delivery.webhook_id == id)


@router.post("/webhooks/{id}/test", status_code=202)
def test_webhook(caller: Admin, runtime: Running, attempt: Idempotent, id: str) -> Delivery:
    """Queues a sample alert, with `test` set, even while the webhook is paused."""
    made = attempt.once(
        lambda session: send_sample(runtime, session, fetch(session, models.Webhook, caller, id, lock=True)).id
    )
    return view(Delivery, read_one(runtime, caller, models.Delivery, made))
