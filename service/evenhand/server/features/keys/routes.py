from functools import partial
from typing import Annotated

from fastapi import Query, Response

from evenhand.schemas.access import CreatedKey, Identity, Key, NewKey
from evenhand.schemas.base import Listing, Page
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_one, read_page
from evenhand.server.features.keys import service
from evenhand.server.web.auth import OPEN_CALLER, Admin, Reader, Running
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch, view
from evenhand.server.web.routing import api_router

router = api_router("access")


@router.get("/me")
def get_identity(caller: Reader) -> Identity:
    """The scope and projects of the key that was sent."""
    key_id = None if caller is OPEN_CALLER else caller.actor
    return Identity(key_id=key_id, scope=caller.scope, projects=list(caller.projects))


@router.post("/keys", status_code=201)
def create_key(caller: Admin, runtime: Running, attempt: Idempotent, body: NewKey, response: Response) -> CreatedKey:
    """A key for the caller's project. The first key that is made closes an open service for good."""
    secret = service.new_secret()
    made = attempt.once(lambda session: service.create_key(session, caller.actor, [caller.project], body, secret).id)
    response.headers["Location"] = f"/v1/keys/{made}"
    with runtime.db.read() as session:
        return view(CreatedKey, fetch(session, models.Key, caller, made), secret=None if attempt.replayed else secret)


@router.get("/keys")
def list_keys(caller: Admin, runtime: Running, query: Annotated[Listing, Query()]) -> Page[Key]:
    """A key that covers several projects belongs to the first of them."""
    return read_page(runtime, caller, models.Key, query, partial(view, Key))


@router.get("/keys/{id}")
def get_key(caller: Admin, runtime: Running, id: str) -> Key:
    return view(Key, read_one(runtime, caller, models.Key, id))


@router.delete("/keys/{id}")
def revoke_key(caller: Admin, runtime: Running, id: str) -> Key:
    """It stops working at once, and stays listed."""
    with runtime.db.write() as session:
        return view(Key, service.revoke_key(session, caller.actor, fetch(session, models.Key, caller, id)))
