from typing import Annotated

from fastapi import Query
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError
from evenhand.schemas.base import Listing, Page
from evenhand.schemas.evidence import NewReview, Review
from evenhand.server.db import models
from evenhand.server.features.activity.service import create, read_page
from evenhand.server.features.reviews.service import show_review
from evenhand.server.ids import now
from evenhand.server.web.auth import Admin, Reader, Running
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch
from evenhand.server.web.rendering import require_result
from evenhand.server.web.routing import api_router

router = api_router("evidence")


@router.post("/audits/{id}/reviews", status_code=201)
def create_review(caller: Admin, runtime: Running, attempt: Idempotent, id: str, body: NewReview) -> Review:
    """Records a person's decision. Reviews are only ever added, and never change the verdict."""

    def store(session: Session) -> str:
        if body.expires_at and body.expires_at <= now():
            raise ProblemError("invalid_request", "`expires_at` is in the past.")
        about = {"project": audit.project, "audit_id": audit.id, "submitted_by": caller.actor}
        return create(session, caller.actor, models.Review(**about, **body.model_dump())).id

    audit = require_result(runtime, caller, id)
    made = attempt.once(store)
    with runtime.db.read() as session:
        return show_review(fetch(session, models.Review, caller, made))


@router.get("/audits/{id}/reviews")
def list_reviews(caller: Reader, runtime: Running, id: str, query: Annotated[Listing, Query()]) -> Page[Review]:
    with runtime.db.read() as session:
        fetch(session, models.Audit, caller, id)
    return read_page(runtime, caller, models.Review, query, show_review, models.Review.audit_id == id)
