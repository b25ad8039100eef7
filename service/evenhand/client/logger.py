"""A logger for the serving path. It never blocks or raises in the caller."""

import atexit
import json
import logging
import os
import threading
import time
import uuid
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

from evenhand.client.arguments import jsonable
from evenhand.client.transport import FIRST_PAUSE, LONGEST_PAUSE, Transport, may_pass
from evenhand.errors import ProblemError

log = logging.getLogger("evenhand")
ROWS_IN_A_POST, BYTES_IN_A_POST = 1000, 2**20
REQUEST_SECONDS = 30


class PredictionLogger:
    """`sent` and `dropped` count rows. A row is dropped if it is no object, is refused, or finds the buffer full."""

    def __init__(self, transport: Transport, query: dict[str, Any], buffer_rows: int, flush_seconds: float) -> None:
        self._connected, self._query = transport, query
        self._buffer_rows, self._flush_seconds = buffer_rows, flush_seconds
        self._closing = threading.Event()
        self._begin()
        atexit.register(self.close)

    def _begin(self) -> None:
        """A forked process begins afresh. It has no thread, and must not send its parent's rows again."""
        self.sent = self.dropped = self._unsent = 0
        self._rows: deque[bytes] = deque()
        self._counting, self._wake, self._given_up = threading.Lock(), threading.Event(), threading.Event()
        self._process, self._thread = os.getpid(), threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def log(self, row: Mapping[str, Any]) -> None:
        try:
            text: bytes | None = json.dumps(jsonable(dict(row))).encode()
            if self._process != os.getpid():
                self._begin()
        except Exception:
            text = None
        with self._counting:
            if text is None or self._closing.is_set() or self._unsent >= self._buffer_rows:
                self.dropped += 1
                return
            self._unsent += 1
            self._rows.append(text)
        if len(self._rows) >= ROWS_IN_A_POST:
            self._wake.set()

    def close(self, timeout: float = 10) -> None:
        """Sends what is left. What is not acknowledged within `timeout` seconds counts as dropped."""
        atexit.unregister(self.close)
        if self._process != os.getpid():
            return
        with self._counting:
            self._closing.set()
        self._wake.set()
        self._thread.join(timeout)
        with self._counting:
            self._given_up.set()
            self.dropped, self._unsent = self.dropped + self._unsent, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        transport = self._connected.without_retries(REQUEST_SECONDS)
        with transport.http:
            while not self._given_up.is_set() and (not self._closing.is_set() or self._rows):
                if not self._closing.is_set() and len(self._rows) < ROWS_IN_A_POST:
                    self._wake.wait(self._flush_seconds)
                    self._wake.clear()
                rows, size = list[bytes](), 0
                while self._rows and len(rows) < ROWS_IN_A_POST and size < BYTES_IN_A_POST:
                    rows.append(self._rows.popleft())
                    size += len(rows[-1])
                self._send(transport, rows)

    def _send(self, transport: Transport, rows: list[bytes]) -> None:
        """Every attempt has the same key, so rows whose answer was lost are not stored twice."""
        key, pause = uuid.uuid4().hex, FIRST_PAUSE
        while rows and not self._given_up.is_set():
            try:
                transport.send(
                    "POST", "/v1/predictions", key=key, params=self._query, content=b"[%b]" % b",".join(rows)
                )
            except ProblemError as problem:
                if may_pass(problem):
                    time.sleep(max(pause, problem.members.get("retry_after", 0)))
                    pause = min(pause * 2, LONGEST_PAUSE)
                    continue
                if problem.status in (400, 413, 422) and len(rows) > 1:  # One bad row must not cost the others.
                    self._send(transport, rows[: len(rows) // 2])
                    return self._send(transport, rows[len(rows) // 2 :])
                with suppress(Exception):
                    log.warning("Evenhand refused %d predictions: %s", len(rows), problem.code)
                return self._count(0, len(rows))
            return self._count(len(rows), 0)
        return None

    def _count(self, sent: int, dropped: int) -> None:
        with self._counting:
            if not self._given_up.is_set():
                self.sent, self.dropped, self._unsent = (
                    self.sent + sent,
                    self.dropped + dropped,
                    self._unsent - sent - dropped,
                )
