"""Cells that are read as times."""

from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evenhand.cells.notation import DateOrder
from evenhand.cells.text import as_text, flags, is_text, trim

MICROSECONDS = 10**6
NO_TIME = np.iinfo(np.int64).min
MONTHS = ("january february march april may june july august september october november december").split()  # noqa: SIM905

_OFFSET = r"(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<ahead>\d\d):?(?P<more>\d\d)?)?"
_TIME = (
    r"(?P<hour>\d\d?)(?:[:.]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"[ \x{202f}]?(?P<half>[ap]\.?m\.?)? ?" + _OFFSET
)
_CLOCK = rf"(?:(?:[t:_]|,? +(?:at |- )?){_TIME})?$"
# Java and JavaScript name the zone in brackets, after its offset.
_ZONE_NAME = r"(z|[+-]\d\d:?\d\d) ?(\[[^]]*\]|\([^)]*\))$"
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_GAP, _NAME, _DAY, _YEAR = r"(?:[-/.]|[.,]? )", r"(?P<month>[a-z]{3,9})", r"(?P<day>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_UNAMBIGUOUS = (
    rf"^(?P<year>\d{{4}}){_GAP}(?P<month>\d\d?|[a-z]{{3,9}}){_GAP}{_DAY}{_CLOCK}",
    rf"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\.0|[t _]?{_TIME})?$",
    rf"{_WEEKDAY}{_DAY}(?:st|nd|rd|th)?{_GAP}?{_NAME}{_GAP}?{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME}{_GAP}{_DAY}(?:st|nd|rd|th)?{_GAP}{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_TIME} (?P<year>\d{{4}})$",
    rf"^(?P<year>\d{{4}})年(?P<month>\d\d?)月{_DAY}日{_CLOCK}",
)
_BY_ORDER = {
    "dmy": rf"^{_DAY}{_GAP}(?P<month>\d\d?){_GAP}{_YEAR}{_CLOCK}",
    "mdy": rf"^(?P<month>\d\d?){_GAP}{_DAY}{_GAP}{_YEAR}{_CLOCK}",
    "ymd": rf"^(?P<year>\d\d){_GAP}(?P<month>\d\d?){_GAP}{_DAY}{_CLOCK}",
}
# Seconds, milliseconds, microseconds or nanoseconds since 1970: from 2001 on, the number of digits tells which.
_EPOCH = r"^[1-9](\d{9}|\d{12}|\d{15}|\d{18})(\.\d+)?$"
# 2026030414 is an hour in March 2026, or a second in 2034.
_HOUR_OR_EPOCH = r"^20[23]\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d$"
# A spreadsheet's count of days, from late 1999 to 2064. Days since 1960 or 1970, as Stata and R count, are fewer.
SERIAL = r"^(36[5-9]\d\d|3[7-9]\d{3}|[45]\d{4})([.,]\d+)?$"
_SERIAL_OF_1970 = 25569
# Times outside these stand for "never", and only their order matters.
_ZONED = np.array(["1800", "3001"], "datetime64[us]").view(np.int64)

Times = NDArray[np.int64]
Flags = NDArray[np.bool_]


def parse_times(cells: pa.Array, order: DateOrder | None) -> tuple[Times, Flags]:
    """Microseconds since 1970, or NO_TIME; and which of them have an offset, and so are not a wall clock's."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        zone = getattr(cells.type, "tz", None)
        return _integers(cells.cast(pa.timestamp("us", zone), safe=False)), np.full(len(cells), zone is not None)
    if (times := _recent_epochs(cells)) is not None:
        return times, np.ones(len(cells), bool)
    texts = trim(as_text(cells))
    for zone in ("UTC", None):
        try:
            texts[:1].cast(pa.timestamp("us", zone))  # A failing cast is slow, so one cell is tried first.
            return parse_times(texts.cast(pa.timestamp("us", zone)), None)
        except pa.ArrowInvalid:
            continue
    coded = pc.dictionary_encode(pc.utf8_lower(texts))
    times, fixed = _spelled_out(coded.dictionary, order)
    places = coded.indices.fill_null(-1).to_numpy()
    return np.append(times, NO_TIME)[places], np.append(fixed, False)[places]


def in_utc(times: Times, fixed: Flags, zone: str) -> Times:
    """A wall time that happens twice is the first of the two, and one that is skipped is the end of the gap."""
    local = (times != NO_TIME) & ~fixed
    if zone == "UTC" or not local.any():
        return times
    # Arrow would look for the zone among the system's, which may lack old names such as US/Eastern.
    import pandas as pd

    wall = pd.DatetimeIndex(np.where(local, times.clip(*_ZONED), NO_TIME).view("datetime64[us]"))
    zoned = wall.tz_localize(ZoneInfo(zone), ambiguous=np.ones(len(times), bool), nonexistent="shift_forward")
    return np.where(local, zoned.asi8, times)


def _integers(times: pa.Array) -> Times:
    return np.asarray(times.cast(pa.int64()).fill_null(NO_TIME).to_numpy())


def _recent_epochs(cells: pa.Array) -> Times | None:
    """The quick way, for whole numbers of one unit that all begin with 1."""
    whole = pa.types.is_integer(cells.type) or (is_text(cells.type) and pc.all(pc.ascii_is_decimal(cells)).as_py())
    if not whole or cells.null_count or not len(cells):
        return None
    try:
        numbers: Times = cells.cast(pa.int64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    for a_second in (1, 10**3, 10**6, 10**9):
        if 10**9 * a_second <= numbers.min() and numbers.max() < 2 * 10**9 * a_second:
            return numbers // 1000 if a_second > MICROSECONDS else numbers * (MICROSECONDS // a_second)
    return None


def _spelled_out(texts: pa.Array, order: DateOrder | None) -> tuple[Times, Flags]:
    times, fixed = np.full(len(texts), NO_TIME), flags(pc.match_substring_regex(texts, _EPOCH))
    unclear = flags(pc.match_substring_regex(texts, _HOUR_OR_EPOCH))
    fixed = fixed & ~unclear
    texts = pc.replace_substring_regex(pc.if_else(unclear, "", texts), _ZONE_NAME, r"\1")
    digits = pc.utf8_rpad(pc.replace_substring(texts.filter(fixed), ".", ""), 16, "0")
    times[fixed] = pc.utf8_slice_codeunits(digits, 0, 16).cast(pa.int64()).to_numpy()
    serial = flags(pc.match_substring_regex(texts, SERIAL))
    days = pc.replace_substring(texts.filter(serial), ",", ".").cast(pa.float64()).to_numpy()
    times[serial] = np.rint((days - _SERIAL_OF_1970) * 86_400) * MICROSECONDS
    for date in (*([_BY_ORDER[order]] if order in _BY_ORDER else []), *_UNAMBIGUOUS):
        if not len(left := np.flatnonzero(times == NO_TIME)):
            break
        parts = pc.extract_regex(texts.take(left), date)
        found = left[flags(parts.is_valid())]
        times[found], fixed[found] = _from_parts(parts.drop_null())
    return times, fixed


def _from_parts(parts: pa.StructArray) -> tuple[Times, Flags]:
    def number(texts: pa.Array) -> Times:
        return np.asarray(pc.if_else(pc.ascii_is_decimal(texts), texts, "0").cast(pa.int64()).to_numpy())

    def has(name: str, start: str = "") -> Flags:
        return flags(pc.and_(pc.not_equal(parts.field(name), ""), pc.starts_with(parts.field(name), start)))

    names = ("year", "month", "day", "hour", "minute", "second", "ahead", "more")
    year, month, day, hour, minute, second, ahead, more = (number(parts.field(name)) for name in names)
    spellings = pa.array([name[:length] for length in (3, 4, 9) for name in MONTHS])
    named = pc.index_in(parts.field("month"), spellings).fill_null(-1).to_numpy()
    month = np.where(named >= 0, named % 12 + 1, month)
    short = flags(pc.equal(pc.binary_length(parts.field("year")), 2))
    year = year + short * np.where(year < 69, 2000, 1900)  # POSIX reads 00 to 68 as 2000 to 2068.
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    date = first.astype("datetime64[D]") + (day - 1)
    valid = (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == first)
    valid &= (hour <= np.where(has("half"), 12, 23)) & (minute < 60) & (second <= 60) & (ahead < 24) & (more < 60)
    hour = np.where(has("half"), hour % 12 + 12 * has("half", "p"), hour)
    offset = (ahead * 60 + more) * np.where(has("sign", "-"), -1, 1)
    seconds = ((date.astype(np.int64) * 24 + hour) * 60 + minute - offset) * 60 + second
    fraction = number(pc.utf8_slice_codeunits(pc.utf8_rpad(parts.field("fraction"), 6, "0"), 0, 6))
    return np.where(valid, seconds * MICROSECONDS + fraction, NO_TIME), has("utc") | has("sign")
