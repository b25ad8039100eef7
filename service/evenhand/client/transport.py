"""Requests that are safe to repeat, and are repeated while the service is away or busy."""

import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from evenhand.errors import ProblemError
from evenhand.schemas.base import Page, Problem

Shape = TypeVar("Shape", bound=BaseModel)

TRANSIENT = (429, 502, 503, 504, 507)
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER = 0.5, 10, 120
PAGE = 100


class Transport:
    def __init__(self, url: str, key: str | None, retries: int) -> None:
        if not url.startswith(("http://", "https://")):
            raise ProblemError("invalid_url", "The service's URL must begin with http:// or https://.")
        if retries < 0:
            raise ValueError("`retries` must be 0 or more.")
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        if not all(text.isascii() and text.isprintable() for text in headers.values()):
            raise ProblemError("invalid_key", "The key holds a character that no key has. Copy it again.")
        try:
            # Reading a large file takes a while after its last byte is sent.
            self.http = httpx.Client(base_url=url, headers=headers, timeout=httpx.Timeout(900, connect=10))
        except httpx.InvalidURL:
            raise ProblemError("invalid_url", "The service's URL is not valid. Check its host and port.") from None
        self._url, self._key, self._retries = url, key, retries

    def without_retries(self, timeout: float) -> "Transport":
        """With connections of its own."""
        other = Transport(self._url, self._key, 0)
        other.http.timeout = httpx.Timeout(timeout)
        return other

    def call(self, shape: type[Shape], method: str, path: str, **request: Any) -> Shape:
        answer = self.send(method, path, **request)
        try:
            return shape.model_validate_json(answer.content)
        except ValidationError:
            raise ProblemError("unexpected_answer", "The answer was not Evenhand's. Check the URL.", 502) from None

    def send(
        self,
        method: str,
        path: str,
        *,
        wait: float = 0,
        file: Path | None = None,
        removes: bool = False,
        key: str | None = None,
        **request: Any,
    ) -> httpx.Response:
        """A request that `removes` its target is done if a later attempt finds none."""
        headers = {"Prefer": f"wait={round(wait)}"} if round(wait) else {}
        if method == "POST":
            # One key for every attempt: the first may have been carried out even if its answer was lost.
            headers["Idempotency-Key"] = key or uuid.uuid4().hex
        for attempt in range(self._retries + 1):
            pause = min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE)
            try:
                with ExitStack() as stack:
                    content: dict[str, Any] = {"content": stack.enter_context(file.open("rb"))} if file else {}
                    response = self.http.request(method, path, headers=headers, **content, **request)
            except httpx.TransportError as error:
                where = self.http.base_url.copy_with(userinfo=b"")
                problem = ProblemError("unreachable", f"Cannot reach {where} ({type(error).__name__}).", 503)
            else:
                if response.is_success or (removes and attempt and response.status_code == 404):
                    return response
                problem = _problem(response)
                if not may_pass(problem):
                    raise problem
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = problem.members["retry_after"] = min(int(asked), LONGEST_RETRY_AFTER)
            if attempt < self._retries:
                time.sleep(pause)
        raise problem

    def listed(
        self, shape: type[Page[Shape]], path: str, filters: dict[str, Any], cursor: str = "id"
    ) -> Iterator[Shape]:
        query = {"limit": PAGE} | filters
        while True:
            page = self.call(shape, "GET", path, params=query)
            yield from page.data
            if not page.has_more:
                return
            query["starting_after"] = getattr(page.data[-1], cursor)


def may_pass(problem: ProblemError) -> bool:
    return problem.status in TRANSIENT or problem.code == "idempotency_in_flight"


def _problem(response: httpx.Response) -> ProblemError:
    # A gateway may answer with problem details of its own, which lack our `code`.
    with suppress(ValidationError):
        problem = Problem.model_validate_json(response.content)
        return ProblemError.from_json(problem.model_dump(exclude_unset=True))
    detail = f"The answer was HTTP {response.status_code}, and not Evenhand's. Check the URL, and any proxy on the way."
    return ProblemError("unexpected_answer", detail, response.status_code)
