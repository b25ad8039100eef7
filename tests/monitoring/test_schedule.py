import random
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, starmap

import pytest
from cronsim import CronSim

from evenhand.errors import ProblemError
from evenhand.server.features.monitors import schedule

ROME = "Europe/Rome"


def utc(text):
    return datetime.fromisoformat(f"2025-{text}").replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        # On 30 March, 02:00 became 03:00 at 01:00 UTC. On 26 October, 03:00 became 02:00 at 01:00 UTC.
        ("30 2 * * *", ["03-29 01:30", "03-30 01:30", "03-31 00:30"]),
        ("30 2 * * *", ["10-25 00:30", "10-26 00:30", "10-27 01:30"]),
        ("30 2,3 * * *", ["03-29 02:30", "03-30 01:30", "03-31 00:30"]),
        ("30 * * * *", ["03-30 00:30", "03-30 01:30", "03-30 02:30"]),
        ("30 * * * *", ["10-25 23:30", "10-26 00:30", "10-26 01:30", "10-26 02:30"]),
        ("@hourly", ["10-25 23:00", "10-26 00:00", "10-26 01:00", "10-26 02:00"]),
        ("*/30 0-23 * * *", ["10-26 00:00", "10-26 00:30", "10-26 01:00", "10-26 01:30", "10-26 02:00"]),
    ],
)
def test_each_tick_comes_once_on_the_nights_the_clocks_change(cron, expected):
    expected = [utc(text) for text in expected]
    assert list(islice(schedule.ticks(cron, ROME, expected[0]), len(expected))) == expected
    assert [schedule.next_tick(cron, ROME, tick) for tick in expected[:-1]] == expected[1:]


@pytest.mark.parametrize("zone", [ROME, "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("delay", ["P0D", "P7D", "PT90M", "P1DT1H"])
@pytest.mark.parametrize("cron", ["15 2 * * *", "15 3 * * *", "0 0 * * *"])
def test_a_year_of_daily_windows_has_no_gap_and_no_overlap(cron, delay, zone):
    ticks = islice(schedule.ticks(cron, zone, utc("01-01")), 365)
    windows = [schedule.covered(tick, cron, zone, "P1D", delay) for tick in ticks]
    assert all(earlier[1] == later[0] for earlier, later in pairwise(windows))


def test_a_tick_covers_the_window_before_its_delay():
    assert schedule.covered(utc("03-20 06:00"), "0 6 * * *", "UTC", "P1W", "P2DT3H") == (
        utc("03-11 03:00"),
        utc("03-18 03:00"),
    )
    lengths = [schedule.covered(utc("03-30 04:00"), "0 6 * * *", ROME, day, "P0D") for day in ("P1D", "PT24H")]
    assert [end - start for start, end in lengths] == [timedelta(hours=23), timedelta(hours=24)]


@pytest.mark.parametrize(
    ("cron", "ticks"),
    [
        ("0 6 * * *", 365.25),
        ("@hourly", 24 * 365.25),
        ("0,30 9-16 1 * *", 16 * 12),
        ("@monthly", 12),
        ("0 0 29 2 *", 1),
    ],
)
def test_ticks_in_a_year(cron, ticks):
    schedule.check_schedule(cron)
    assert schedule.ticks_a_year(cron) == ticks


@pytest.mark.parametrize(
    "cron",
    ["0 0 31 2 *", "0 0 31 4,6 *", "* * * * * *", "0 6 * *", "60 * * * *", "*/0 * * * *", "R * * * *", "@reboot"],
)
def test_a_schedule_that_never_ticks_or_has_seconds_is_refused(cron):
    with pytest.raises(ProblemError) as refusal:
        schedule.check_schedule(cron)
    assert refusal.value.code == "invalid_schedule"


@pytest.mark.parametrize("text", ["P", "PT", "7d", "P1M", "P1Y", "-P1D", "P1.5D", "P9999W"])
def test_a_duration_of_no_fixed_length_is_refused(text):
    with pytest.raises(ProblemError) as refusal:
        schedule.duration(text)
    assert refusal.value.code == "invalid_duration"


def test_ranges_and_lists_tick_as_cronsim_says():
    chance, start = random.Random(1), utc("01-01")

    def field(low, high):
        first = chance.randint(low, high)
        last = chance.choice([first, chance.randint(first, high)])
        return chance.choice(["*", f"{first}", f"{first}-{last}", f"{first}-{last}/2", f"{low},{first}-{last}"])

    drawn = [" ".join(starmap(field, [(0, 59), (0, 23), (2, 28), (1, 12), (1, 6)])) for _ in range(150)]
    for cron in ("0 6 * * 1-1", "0 6 * * mon-mon", "0 6 1 jan-jan *", "5-5 6-6 * * *", *drawn):
        expected = list(islice(CronSim(cron, start - timedelta(seconds=1)), 12))
        assert list(islice(schedule.ticks(cron, "UTC", start), 12)) == expected, cron
