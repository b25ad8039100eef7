"""Storing specs. One never changes: the same name again makes the next version."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.core.judging.digest import spec_digest
from evenhand.schemas.spec import Spec
from evenhand.server.db import models
from evenhand.server.db.database import insert
from evenhand.server.features.activity.service import record
from evenhand.server.web.auth import Caller


def latest_version(session: Session, project: str, name: str) -> models.Spec | None:
    versions = select(models.Spec).filter_by(project=project, name=name).order_by(models.Spec.version.desc())
    return session.scalar(versions.limit(1))


def store_spec(session: Session, caller: Caller, resolved: Spec, name: str | None) -> tuple[models.Spec, bool]:
    """Returns the row, and whether it is new."""
    sha256, body = spec_digest(resolved), resolved.model_dump(exclude={"name"})
    unnamed = select(models.Spec).filter_by(project=caller.project, unnamed_sha256=sha256)
    # If another request takes the version first, the insert does nothing and the next round sees its row.
    while True:
        latest = latest_version(session, caller.project, name) if name else session.scalar(unnamed)
        if latest and latest.sha256 == sha256:
            return latest, False
        version = ((latest and latest.version) or 0) + 1 if name else None
        row = models.Spec(project=caller.project, name=name, version=version, sha256=sha256, body=body)
        row.unnamed_sha256 = None if name else sha256
        values = {column.name: getattr(row, column.name) for column in row.__table__.columns}
        if session.scalar(
            insert(session, models.Spec).values(values).on_conflict_do_nothing().returning(models.Spec.id)
        ):
            record(session, caller.actor, "create", row)
            return row, True


def spec_of(row: models.Spec) -> Spec:
    return Spec.model_validate(row.body | {"name": row.name})
