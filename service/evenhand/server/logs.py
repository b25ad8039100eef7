"""JSON logs. They never hold a cell's value, so an exception is logged by its type and place, without its message."""

import json
import logging
import traceback
import warnings
from contextvars import ContextVar
from datetime import UTC, datetime

REPEAT_SECONDS = 10

log = logging.getLogger("evenhand")
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def where_raised(error: BaseException) -> list[str]:
    frames = traceback.extract_tb(error.__traceback__)[-12:]
    return [type(error).__name__, *(f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)]


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            "exception": where_raised(record.exc_info[1]) if record.exc_info and record.exc_info[1] else None,
            **getattr(record, "facts", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})


class _Unrepeated(logging.Filter):
    """While the database is away, each poll of each thread would say so."""

    def __init__(self) -> None:
        super().__init__()
        self._period, self._said = 0.0, set[tuple[object, ...]]()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        if (period := record.created // REPEAT_SECONDS) != self._period:
            self._period, self._said = period, set()
        warning = record.pathname, record.lineno, str(getattr(record, "facts", ""))
        is_new = warning not in self._said
        self._said.add(warning)
        return is_new


def _log_warning(_message: object, category: type[Warning], filename: str, lineno: int, *_: object) -> None:
    log.warning("A library gave a warning", extra={"facts": {"warning": [category.__name__, f"{filename}:{lineno}"]}})


def configure_logs(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    handler.addFilter(_Unrepeated())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    warnings.showwarning = _log_warning  # type: ignore[assignment]
    log.setLevel(level.upper())
    # DBOS adds a plain-text handler unless its logger has one.
    logging.getLogger("dbos").handlers = [handler]
    logging.getLogger("dbos").propagate = False
