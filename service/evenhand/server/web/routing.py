"""The kind of route under /v1: the caller is known before the body is read, and JSON is read strictly."""

import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack
from tempfile import SpooledTemporaryFile
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from evenhand.errors import ProblemError, quote
from evenhand.limits import Limits

INLINE_ADVICE = "Upload the rows to /v1/batches, and audit them by `batch_ids`."


# Less JSON than this is parsed sooner than a thread could be handed it.
QUICK_BYTES = 2**13
LARGE_BYTES = 2**20


def api_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=_Route)


async def bounded_body(request: Request, limits: Limits, limit: str, advice: str) -> AsyncIterator[bytes]:
    """The framework's own limit answers in plain text, and cannot say which setting to raise."""
    too_large, most = limits.exceeded(limit, "The request is too large", advice, 413), getattr(limits, limit)
    size = 0
    if int(request.headers.get("Content-Length", 0)) > most:
        raise too_large
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise too_large
            yield chunk
    except ClientDisconnect:
        raise ProblemError(
            "request_cut_off", "The request ended before its body did. Nothing was stored.", 400
        ) from None


def preferred(request: Request, offered: str) -> bool:
    """Whether `Accept` asks for this type rather than for JSON."""
    qualities = {}
    for choice in request.headers.get("Accept", "").lower().replace(" ", "").split(","):
        kind, _, quality = choice.partition(";q=")
        qualities[kind.partition(";")[0]] = float(quality) if quality.replace(".", "", 1).isdecimal() else 1.0
    return qualities.get(offered, 0) > qualities.get("application/json", 0)


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            state = request.app.state
            request.state.caller = await state.gate.identify(request)
            self._check_query(request)
            async with AsyncExitStack() as request.state.holding:
                return await handle(await _with_json(request) if self.body_field else request)

        return guarded

    def _check_query(self, request: Request) -> None:
        for name in request.query_params:
            if not self.dependant.query_params:
                raise ProblemError("unknown_field", f"This route takes no query parameter, but got {quote(name)}.")
            if len(request.query_params.getlist(name)) > 1 and not self._is_filter(name):
                detail = f"The parameter {quote(name)} is given twice. Give it once."
                raise ProblemError("invalid_request", f"{detail} If it takes a list, write that with commas.")

    def _is_filter(self, name: str) -> bool:
        shape: Any = self.dependant.query_params[0].field_info.annotation
        field = shape.model_json_schema()["properties"].get(name, {})
        return any(choice.get("type") == "array" for choice in field.get("anyOf", []))


class _JsonRequest(Request):
    """A body that has been read as JSON, whatever its `Content-Type` said: curl's default is a form's."""

    def __init__(self, request: Request, parsed: Any) -> None:
        headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
        request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
        super().__init__(request.scope, request.receive)
        # The framework only asks whether there are bytes, so they need not be kept.
        self._body, self._json = b"{}" if request.state.body_bytes else b"", parsed


async def _with_json(request: Request) -> Request:
    """Large bodies wait on disk and take turns, since parsed JSON takes ten times its size.

    The turn lasts until `request.state.holding` is closed.
    """
    state = request.app.state
    limits = state.runtime.settings
    with SpooledTemporaryFile(LARGE_BYTES) as file:
        async for part in bounded_body(request, limits, "max_json_bytes", INLINE_ADVICE):
            file.write(part)
        size = request.state.body_bytes = file.tell()
        if size > LARGE_BYTES:
            await request.state.holding.enter_async_context(state.large_json)
        file.seek(0)
        if size <= QUICK_BYTES:
            return _JsonRequest(request, _parse(file.read(), limits) if size else None)
        parsed = await run_in_threadpool(lambda: _parse(file.read(), limits))
    if isinstance(parsed, dict | list):
        request.state.holding.callback(parsed.clear)
    return _JsonRequest(request, parsed)


def _parse(body: bytes, limits: Limits) -> Any:
    try:
        return json.loads(body, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise limits.exceeded("max_nesting", "The JSON is nested too deeply", "Send flat rows.") from None
    except ValueError as error:
        why = (
            f"{error.msg} at line {error.lineno}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise ProblemError("invalid_json", f"The body is not valid JSON in UTF-8. {why}".strip(), 400) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    for name, value in pairs if len(members) < len(pairs) else ():
        if members[name] != value:
            raise ProblemError("duplicate_column", f"{quote(name)} occurs twice in one object. Keep one.")
    return members
