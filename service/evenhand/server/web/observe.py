"""Around every request: its id, its log line, its metrics, safe headers, and an answer whatever goes wrong."""

import re
import time

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.errors import ProblemError
from evenhand.server.db.outages import outage
from evenhand.server.ids import new_id
from evenhand.server.logs import log, request_id
from evenhand.server.web.problems import problem_response

METHODS = ("GET", "HEAD", "POST", "PATCH", "PUT", "DELETE", "OPTIONS")
PROBES = ("/healthz", "/readyz", "/metrics")
_GIVEN_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


class Observe:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = ["method", "route"]
        self._count = Counter("evenhand_http_requests", "Requests answered.", [*labels, "status"], registry=registry)
        self._seconds = Histogram("evenhand_http_request_seconds", "Time to answer.", labels, registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("X-Request-ID", "")
        request_id.set(own_id := given if _GIVEN_ID.fullmatch(given) else new_id("req"))
        started, status = time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.update({"X-Request-ID": own_id, "X-Content-Type-Options": "nosniff"})
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if problem := outage(error):
                log.warning("Requests are meeting a fault", extra={"facts": {"code": problem.code}})
            else:
                log.exception("A request failed")
            if status:
                raise
            fault = ProblemError("internal_error", f"This is a fault in Evenhand. The log has it as {own_id}.", 500)
            await problem_response(problem or fault)(scope, receive, send_with_headers)
        finally:
            self._note(scope, status, time.perf_counter() - started)
        return None

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's pattern: paths and queries hold users' text."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in METHODS else "other"
        self._count.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        actor = getattr(scope.get("state", {}).get("caller"), "actor", None)
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4), "actor": actor}
        (log.debug if route in PROBES and status == 200 else log.info)("Answered", extra={"facts": facts})
