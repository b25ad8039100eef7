"""`Prefer: wait=N` (RFC 7240)."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import Depends, Header, Request
from fastapi.concurrency import run_in_threadpool

from evenhand.server.web.auth import Running

LONGEST_WAIT = 60
QUICKEST_POLL, SLOWEST_POLL = 0.05, 1.0
_WAIT = re.compile(r'(?:^|[,\s])wait\s*=\s*"?(\d{1,9})', re.IGNORECASE | re.ASCII)


class PreferredWait:
    def __init__(
        self,
        runtime: Running,
        request: Request,
        _documented: Annotated[
            str | None, Header(alias="Prefer", description="`wait=N`: answer when it ends, or after N s (60 at most).")
        ] = None,
    ) -> None:
        asked = _WAIT.search(",".join(request.headers.getlist("Prefer")))
        self._seconds = min(int(asked[1]), LONGEST_WAIT) if asked else 0
        self._runtime = runtime

    async def until(self, ended: Callable[[], bool], job_id: str) -> bool:
        """Returns whether it ended while it was waited for. It polls too, as the worker may be in another process."""
        started, nudged = time.monotonic(), asyncio.Event()
        with self._runtime.queue.watching(job_id, partial(asyncio.get_running_loop().call_soon_threadsafe, nudged.set)):
            while self._seconds:
                nudged.clear()
                if await run_in_threadpool(ended):
                    return True
                waited = time.monotonic() - started
                if waited >= self._seconds or self._runtime.draining.is_set():
                    break
                # Beside a worker, the nudge comes first, and eager polls would only slow that worker down.
                pause = SLOWEST_POLL if self._runtime.queue.wake else min(max(waited / 5, QUICKEST_POLL), SLOWEST_POLL)
                pause = min(pause, self._seconds - waited)
                with suppress(TimeoutError):
                    await asyncio.wait_for(nudged.wait(), pause)
        return False


Waiting = Annotated[PreferredWait, Depends()]
