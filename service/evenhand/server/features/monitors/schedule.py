"""When a monitor ticks, and what each tick covers."""

import heapq
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import takewhile, tee
from zoneinfo import ZoneInfo

from croniter import CroniterError, croniter
from croniter.croniter import DOW_ALPHAS, M_ALPHAS

from evenhand.errors import ProblemError, quote
from evenhand.schemas.monitor import DURATION_PATTERN

LONGEST_DURATION = timedelta(days=3660)
LONGEST_CLOCK_CHANGE = timedelta(hours=2)
_NUMBER_OF = {name: number for names in (DOW_ALPHAS, M_ALPHAS) for name, number in names.items()}
_UNITS = ("weeks", "days", "hours", "minutes", "seconds")


def duration(text: str) -> timedelta:
    parts = re.fullmatch(DURATION_PATTERN, text)
    if parts and any(parts.groups()):
        length = timedelta(**{unit: int(count or 0) for unit, count in zip(_UNITS, parts.groups(), strict=True)})
        if length <= LONGEST_DURATION:
            return length
    advice = "Write one like P7D or PT12H, of ten years at most. Months vary in length, so use days."
    raise ProblemError("invalid_duration", f"{quote(text)} is not a duration that we take. {advice}")


def check_schedule(schedule: str) -> None:
    fields = schedule.split()
    # croniter also takes seconds, and fields that it fills in at random.
    plain = len(fields) == 5 and not re.search(r"(?i)(^|[ ,])[rh]\b", schedule)
    with suppress(CroniterError, ValueError, LookupError):
        known = plain or schedule in ("@hourly", "@daily", "@weekly", "@monthly", "@yearly")
        if known and next(ticks(schedule, "UTC", datetime(2000, 1, 1, tzinfo=UTC)), None):
            return
    advice = "Give minute, hour, day, month and weekday, such as 0 6 * * *, for a date that exists; or @daily."
    raise ProblemError("invalid_schedule", f"{quote(schedule)} is not a schedule that we take. {advice}")


def ticks(schedule: str, zone: str, start: datetime) -> Iterator[datetime]:
    """From `start` on. Each time on the wall clock ticks once: a repeated one the first time, a skipped one late.

    A schedule for every hour goes on through the repeated hour, whose rows would otherwise be in no window.
    """
    clock = ZoneInfo(zone)
    walls = croniter(_for_croniter(schedule), _wall(start - LONGEST_CLOCK_CHANGE - timedelta(minutes=1), clock))
    once, again = tee(walls.all_next(datetime)) if walls.expanded[1] == ["*"] else (walls.all_next(datetime), iter(()))
    first = (_moment(wall, clock) for wall in once)
    second = (max(_moment(wall, clock), _moment(wall.replace(fold=1), clock)) for wall in again)
    last = start - timedelta(microseconds=1)
    for tick in heapq.merge(first, second):
        if tick > last:
            yield (last := tick)


def next_tick(schedule: str, zone: str, after: datetime) -> datetime:
    return next(ticks(schedule, zone, after + timedelta(microseconds=1)))


@lru_cache(1024)
def ticks_a_year(schedule: str) -> float:
    """The ticks on one day, times the days that have any, over four years."""
    start = datetime(2024, 1, 1, tzinfo=UTC)
    first = next(ticks(schedule, "UTC", start))
    daily = len(list(takewhile(lambda tick: tick.date() == first.date(), ticks(schedule, "UTC", first))))
    once_daily = schedule if schedule.startswith("@") else " ".join(["0", "0", *schedule.split()[2:]])
    once_daily = once_daily.replace("@hourly", "@daily")
    days = len(list(takewhile(lambda tick: tick.year < 2028, ticks(once_daily, "UTC", start))))
    return max(daily * days / 4, 1)


def covered(tick: datetime, schedule: str, zone: str, window: str, delay: str) -> tuple[datetime, datetime]:
    """[T − delay − window, T − delay). A day is one on the monitor's calendar, so daily windows meet exactly."""
    clock = ZoneInfo(zone)
    wall = _scheduled_for(tick, schedule, clock)

    def before(*lengths: str) -> datetime:
        calendar = [part for length in lengths if (part := length.partition("T")[0]) != "P"]
        whole, days = (sum(map(duration, texts), timedelta()) for texts in (lengths, calendar))
        return (_moment(wall - days, clock) if days else tick) - (whole - days)

    return before(delay, window), before(delay)


def _scheduled_for(tick: datetime, schedule: str, clock: ZoneInfo) -> datetime:
    """The time on the wall clock, unless the tick stands in for one that the clocks skipped."""
    wall = _wall(tick, clock)
    unchanged = _wall(tick - LONGEST_CLOCK_CHANGE, clock) + LONGEST_CLOCK_CHANGE
    schedule = _for_croniter(schedule)
    late = unchanged < wall and _moment(unchanged, clock) == tick and not croniter.match(schedule, wall)
    return unchanged if late and croniter.match(schedule, unchanged) else wall


def _for_croniter(schedule: str) -> str:
    """croniter takes a range that ends where it starts, such as 1-1 or mon-1, to go all the way round."""

    def number(text: str) -> int | str:
        return int(text) if text.isdecimal() else _NUMBER_OF.get(text, text)

    return re.sub(
        r"(\w+)-(\w+)(/\d+)?", lambda ends: ends[1] if number(ends[1]) == number(ends[2]) else ends[0], schedule.lower()
    )


def _wall(moment: datetime, clock: ZoneInfo) -> datetime:
    return moment.astimezone(clock).replace(tzinfo=None, fold=0)


def _moment(wall: datetime, clock: ZoneInfo) -> datetime:
    return wall.replace(tzinfo=clock).astimezone(UTC)
