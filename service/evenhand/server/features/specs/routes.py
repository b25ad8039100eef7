from typing import Annotated

from fastapi import Query, Response
from sqlalchemy.orm import Session

from evenhand.core.catalog import CATALOG, entry
from evenhand.core.specs.chosen import as_chosen
from evenhand.core.specs.resolve import resolve
from evenhand.schemas.base import Page
from evenhand.schemas.catalog import Catalog
from evenhand.schemas.spec import Draft, Spec, SpecListing, StoredSpec
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_one, read_page
from evenhand.server.features.specs.service import spec_of, store_spec
from evenhand.server.web.auth import Reader, Running, Writer
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch, view
from evenhand.server.web.routing import api_router

router = api_router("specs")


def _show(row: models.Spec) -> StoredSpec:
    return view(StoredSpec, row, spec=spec_of(row))


@router.post("/specs", status_code=201, responses={200: {"model": StoredSpec, "description": "It is stored already."}})
def create_spec(caller: Writer, runtime: Running, attempt: Idempotent, body: Spec, response: Response) -> StoredSpec:
    """Stores the spec as the next version of its name, unless it equals the latest."""

    def store(session: Session) -> str:
        row, is_new = store_spec(session, caller, resolved, body.name)
        response.status_code = 201 if is_new else 200
        return row.id

    resolved = resolve(body, runtime.settings)
    made = attempt.once(store)
    response.headers["Location"] = f"/v1/specs/{made}"
    with runtime.db.read() as session:
        return _show(fetch(session, models.Spec, caller, made))


@router.get("/specs")
def list_specs(caller: Reader, runtime: Running, query: Annotated[SpecListing, Query()]) -> Page[StoredSpec]:
    named = [models.Spec.name.is_not(None).in_(query.named)] if query.named else []
    return read_page(runtime, caller, models.Spec, query, _show, *named)


@router.get("/specs/{id}")
def get_spec(caller: Reader, runtime: Running, id: str) -> StoredSpec:
    return _show(read_one(runtime, caller, models.Spec, id))


@router.get("/specs/{id}/draft")
def get_draft(caller: Reader, runtime: Running, id: str) -> Draft:
    """The spec to start from when you change it."""
    return Draft(spec=as_chosen(spec_of(read_one(runtime, caller, models.Spec, id)), runtime.settings))


@router.get("/catalog")
def get_catalog(_caller: Reader) -> Catalog:
    """Every metric, with its formula, inputs and options."""
    return Catalog(data=[entry(metric) for metric in CATALOG.values()])
