"""The long-running processes: the API, a worker, or both."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
from types import FrameType
from typing import NoReturn

import uvicorn

from evenhand.errors import ProblemError
from evenhand.server import processes
from evenhand.server.app import create_app
from evenhand.server.logs import configure_logs, log
from evenhand.server.runtime import Runtime, open_runtime
from evenhand.server.settings import Settings, misspelt_settings
from evenhand.server.web.auth import is_loopback
from evenhand.server.worker import Worker

DATABASE_PATIENCE_SECONDS = 60


def serve(settings: Settings, host: str, port: int, with_worker: bool) -> NoReturn:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise ProblemError("cannot_listen", f"Cannot listen on {host} port {port}: {error.strerror}.", 500) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    runtime, worker = _start(settings, with_worker)
    bound, port = listener.getsockname()[:2]
    app = create_app(runtime, is_loopback(bound))
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=int(settings.drain_seconds) or 1,
    )
    server = _Server(config, runtime)
    url = f"http://{f'[{bound}]' if ':' in bound else bound}:{port}"
    log.info("Listening", extra={"facts": {"url": url, "open": app.state.gate.is_open()}})
    print(f"Evenhand is at {url}, and its API at {url}/docs", flush=True)
    gc.freeze()  # What start-up made stays for good, so no collection need walk it.
    stopping = threading.Thread(target=_stop_when_draining, args=(runtime, worker))
    stopping.start()
    try:
        server.run([listener])
    finally:
        runtime.draining.set()
        stopping.join()
    _leave(runtime)


def work(settings: Settings) -> NoReturn:
    runtime, worker = _start(settings, with_worker=True)
    log.info("Working")
    _stop_when_draining(runtime, worker)
    _leave(runtime)


def _start(settings: Settings, with_worker: bool) -> tuple[Runtime, Worker | None]:
    configure_logs(settings.log_level)
    for given, meant in misspelt_settings().items():
        log.warning("A variable is no setting, and is ignored", extra={"facts": {"variable": given, "nearest": meant}})
    # Each child runs the `evenhand` script's imports again, which costs nothing if they are there already.
    warming = threading.Thread(target=processes.warm_up, args=("evenhand.cli", "evenhand.server.preload"), daemon=True)
    warming.start()
    runtime = open_runtime(settings, DATABASE_PATIENCE_SECONDS)
    warming.join()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: _on_signal(runtime, number))
    worker = Worker(runtime) if with_worker else None
    if worker:
        worker.start()
    return runtime, worker


def _on_signal(runtime: Runtime, number: int) -> None:
    """A second Ctrl-C does not wait. What is cut short is run again by the next worker."""
    if number == signal.SIGINT and runtime.draining.is_set():
        os._exit(128 + number)
    runtime.draining.set()


def _stop_when_draining(runtime: Runtime, worker: Worker | None) -> None:
    runtime.draining.wait()
    if worker:
        worker.stop()


def _leave(runtime: Runtime) -> NoReturn:
    """Without waiting for threads: what they had not finished is the next worker's. Children end with us."""
    runtime.close()
    logging.shutdown()
    sys.stdout.flush()
    os._exit(0)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, runtime: Runtime) -> None:
        super().__init__(config)
        self._runtime = runtime

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        _on_signal(self._runtime, sig)

    async def on_tick(self, counter: int) -> bool:
        processes.retire_idle()
        return await super().on_tick(counter) or self._runtime.draining.is_set()
