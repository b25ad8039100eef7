"""What surrounds every request: its id, its log line and metrics, and the turning of errors into problems."""

import json
import re
import time
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.errors import ProblemError
from evenhand.schemas.refusals import invalid_fields
from evenhand.server.db.database import outage
from evenhand.server.ids import new_id
from evenhand.server.logs import log, request_id

PROBLEM_JSON = "application/problem+json"
RETRY_SECONDS = 2
METHODS = ("GET", "HEAD", "POST", "PATCH", "PUT", "DELETE", "OPTIONS")
PROBES = ("/healthz", "/readyz", "/metrics")
_GIVEN_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


def problem_response(problem: ProblemError, headers: Mapping[str, str] | None = None) -> Response:
    body = problem.to_json()
    wait = body.pop("retry_after", RETRY_SECONDS)
    response = Response(json.dumps(body), problem.status, headers, PROBLEM_JSON)
    if problem.status in (429, 503, 507) or problem.code == "idempotency_in_flight":
        response.headers["Retry-After"] = str(wait)
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def handle_problems(app: FastAPI) -> None:
    @app.exception_handler(ProblemError)
    async def refused(_request: Request, problem: ProblemError) -> Response:
        return problem_response(problem)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        faults = [fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in error.errors()]
        return problem_response(invalid_fields(faults))

    @app.exception_handler(HTTPException)
    async def unrouted(_request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        problem = ProblemError(code, f"{error.detail}. The routes are listed at /docs.", error.status_code)
        return problem_response(problem, error.headers)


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
        """Logs the request by its route's pattern, since the path and query may hold users' text."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in METHODS else "other"
        self._count.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        actor = getattr(scope.get("state", {}).get("caller"), "actor", None)
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4), "actor": actor}
        (log.debug if route in PROBES and status == 200 else log.info)("Answered", extra={"facts": facts})
