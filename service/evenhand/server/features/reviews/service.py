"""Reading reviews."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.schemas.evidence import Review
from evenhand.server.db import models
from evenhand.server.ids import now
from evenhand.server.web.lookup import view


def show_review(row: models.Review) -> Review:
    return view(Review, row, expired=row.expires_at is not None and row.expires_at <= now())


def reviews_of(session: Session, audit_ids: Sequence[str]) -> list[Review]:
    """Oldest first."""
    found = select(models.Review).where(models.Review.audit_id.in_(audit_ids)).order_by(models.Review.id)
    return list(map(show_review, session.scalars(found)))
