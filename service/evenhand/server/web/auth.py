"""Who is calling. Every route under /v1 gets its caller from here."""

import base64
import hashlib
import ipaddress
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, get_args
from urllib.parse import urlsplit

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer, SecurityScopes
from sqlalchemy import bindparam, select

from evenhand.errors import ProblemError
from evenhand.schemas.access import Scope
from evenhand.server.db.models import Key
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime
from evenhand.server.web.together import Together

MAY: dict[Scope, tuple[Scope, ...]] = {
    "ingest": ("ingest",),
    "read": ("read",),
    "write": ("ingest", "read", "write"),
    "admin": get_args(Scope),
}
POSTS, KSERVE = "/v1/predictions", "/v1/predictions/kserve"
POSTS_IN_A_REQUEST = 10
_KEY = select(Key.id, Key.scope, Key.projects, Key.revoked_at, Key.expires_at).filter_by(
    secret_sha256=bindparam("digest")
)
MAKE_A_KEY = "`evenhand keys create --project P --scope admin`"
PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


@dataclass(frozen=True)
class Caller:
    actor: str
    scope: Scope
    projects: tuple[str, ...]

    @property
    def project(self) -> str:
        """The project that the caller writes to. Only a read key can cover several."""
        return self.projects[0]


OPEN_CALLER = Caller("open", "admin", ("default",))


def secret_digest(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Gate:
    def __init__(self, runtime: Runtime, on_loopback: bool) -> None:
        self._runtime, self._may_be_open = runtime, on_loopback
        self._allowances: dict[str, tuple[float, float]] = {}
        self._still_open = Together[None, bool](lambda asked: [self.is_open()] * len(asked))
        self._key_of = Together(self._keys_of)

    async def identify(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if not scheme and self._may_be_open and await self._still_open(None):
            _require_local(request, self._runtime.settings.cors_origins)
            return OPEN_CALLER
        path = request.scope["route"].path
        if scheme.lower() == "basic" and path == KSERVE:  # KServe's logger can send only what its URL holds.
            with suppress(ValueError):
                scheme, secret = "bearer", base64.b64decode(secret).decode().partition(":")[2]
        if scheme.lower() != "bearer":
            raise ProblemError("unauthorized", f"Send `Authorization: Bearer KEY`. Make a key with {MAKE_A_KEY}.", 401)
        key = await self._key_of(secret_digest(secret.strip()))
        if not key or key.revoked_at or (key.expires_at and key.expires_at <= now()):
            raise ProblemError("unauthorized", "The key is unknown, revoked or expired. Ask for a new one.", 401)
        self._spend(key.id, 1 / POSTS_IN_A_REQUEST if path.startswith(POSTS) else 1)
        return Caller(key.id, key.scope, tuple(key.projects))

    def _keys_of(self, digests: list[str]) -> list[Any]:
        with self._runtime.db.engine.connect() as connection:
            keys = {digest: connection.execute(_KEY, {"digest": digest}).first() for digest in set(digests)}
        return [keys[digest] for digest in digests]

    def is_open(self) -> bool:
        """Keys are revoked but never deleted, so a service that was closed stays closed."""
        if self._may_be_open:
            with self._runtime.db.read() as session:
                self._may_be_open = session.scalar(select(Key.id).limit(1)) is None
        return self._may_be_open

    def _spend(self, key_id: str, cost: float) -> None:
        """A token bucket that holds a minute's allowance."""
        most = self._runtime.settings.rate_limit_per_minute
        moment = time.monotonic()
        left, last = self._allowances.get(key_id, (most, moment))
        left = min(most, left + (moment - last) * most / 60)
        self._allowances[key_id] = left - cost * (left >= 1), moment
        if left < 1:
            detail, wait = f"This key is past its {most:,} requests a minute.", math.ceil((1 - left) * 60 / most)
            raise ProblemError("rate_limited", detail, 429, limit="EVENHAND_RATE_LIMIT_PER_MINUTE", retry_after=wait)


def _require_local(request: Request, allowed_origins: list[str]) -> None:
    """With no key to ask for, a web page could drive the service from its own origin, or by rebinding its name."""
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        local = False
    if not local or any(name in request.headers for name in PROXY_HEADERS):
        detail = f"With no keys, the service answers only to localhost and not through a proxy. Run {MAKE_A_KEY}."
        raise ProblemError("host_not_allowed", detail, 403)
    if origin is not None and origin not in (f"http://{host}", *allowed_origins):
        raise ProblemError("origin_not_allowed", "List this page's origin in EVENHAND_CORS_ORIGINS.", 403)


async def _caller(
    needed: SecurityScopes, request: Request, _documented: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> Caller:
    caller: Caller = request.state.caller
    (scope,) = needed.scopes
    if scope not in MAY[caller.scope]:
        raise ProblemError("forbidden", f"This needs a key with the scope {scope}; yours has {caller.scope}.", 403)
    return caller


async def _runtime(request: Request) -> Runtime:
    return request.app.state.runtime  # type: ignore[no-any-return]


Sender = Annotated[Caller, Security(_caller, scopes=["ingest"])]
Reader = Annotated[Caller, Security(_caller, scopes=["read"])]
Writer = Annotated[Caller, Security(_caller, scopes=["write"])]
Admin = Annotated[Caller, Security(_caller, scopes=["admin"])]
Running = Annotated[Runtime, Depends(_runtime)]
