"""The period that an audit covers, which may be long before it was run."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from evenhand.server.ids import microseconds

# A batch's arrival; and of its time column, if that could be read, `has_offset`, `earliest` and `latest`.
Span = tuple[datetime, bool | None, int | None, int | None]
HOUR = 3600 * 10**6
_FIRST = datetime(1900, 1, 1, tzinfo=UTC)


def period_of(
    window: Mapping[str, Any] | None, submitted: datetime, spans: Iterable[Span], zone: str
) -> tuple[datetime, datetime]:
    """It never reaches into the future, where a mistyped year would keep every later audit from displacing it."""
    times = [time for span in spans for time in _ends(span, zone)] or [submitted]
    if window is None:
        return min(times), max(times)
    start, end = (window[side] and datetime.fromisoformat(window[side]) for side in ("from", "to"))
    end = min(end or submitted, submitted)
    return min(start or min(times), end), end


def _ends(span: Span, zone: str) -> list[datetime]:
    arrived, has_offset, earliest, latest = span
    if earliest is None or latest is None:
        return [arrived]
    # In whole hours, since the two times are cells, and the list outlives their erasure.
    clock, hours = ZoneInfo("UTC" if has_offset else zone), (earliest // HOUR, latest // HOUR + 1)
    first, last = microseconds(_FIRST), microseconds(arrived + timedelta(days=1))
    on_the_clock = (_FIRST + timedelta(microseconds=min(max(hour * HOUR, first), last) - first) for hour in hours)
    return [min(time.replace(tzinfo=clock).astimezone(UTC), arrived) for time in on_the_clock]
