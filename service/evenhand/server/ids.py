"""Ids: a prefix, then text that sorts by the time of creation."""

import re
import secrets
import time
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_ID = re.compile(r"[a-z]+_[0-9a-f]{26}")


def new_id(prefix: str, at_microsecond: int | None = None) -> str:
    return f"{prefix}_{at_microsecond or time.time_ns() // 1000:014x}{secrets.token_hex(6)}"


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def time_of(made: str) -> datetime:
    return _EPOCH + int(made[-26:-12], 16) * _MICROSECOND


def first_id_at(prefix: str, moment: datetime) -> str:
    """It sorts before every id made at that time or later, so that one index serves both order and time."""
    return f"{prefix}_{max(microseconds(moment), 0):014x}"


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def now() -> datetime:
    return datetime.now(UTC)
