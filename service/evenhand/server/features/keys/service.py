"""Making and revoking keys."""

import re
import secrets

from sqlalchemy.orm import Session

from evenhand.errors import ProblemError, quote
from evenhand.schemas.access import PROJECT_PATTERN, NewKey
from evenhand.server.db.models import Key
from evenhand.server.features.activity.service import create, record
from evenhand.server.ids import now
from evenhand.server.web.auth import secret_digest


def new_secret() -> str:
    return f"evh_{secrets.token_urlsafe(32)}"


def create_key(session: Session, actor: str, projects: list[str], wanted: NewKey, secret: str) -> Key:
    for project in projects:
        if not re.fullmatch(PROJECT_PATTERN, project):
            detail = (
                f"{quote(project)} cannot name a project. Use up to 63 letters, digits, dots, dashes and underscores."
            )
            raise ProblemError("invalid_request", detail)
    if len(projects) > 1 and wanted.scope != "read":
        raise ProblemError("invalid_request", "Only a key with the scope read may cover several projects.")
    if wanted.expires_at and wanted.expires_at <= now():
        raise ProblemError("invalid_request", "The key would have expired already. Give a later time.")
    key = Key(project=projects[0], projects=projects, secret_sha256=secret_digest(secret), **wanted.model_dump())
    return create(session, actor, key)


def revoke_key(session: Session, actor: str, key: Key) -> Key:
    if not key.revoked_at:
        key.revoked_at = now()
        record(session, actor, "revoke", key)
    return key
