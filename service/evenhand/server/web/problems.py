"""Every error as RFC 9457 problem details."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from evenhand.errors import ProblemError
from evenhand.schemas.refusals import invalid_fields

PROBLEM_JSON = "application/problem+json"
RETRY_SECONDS = 2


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
