"""When two cells, or two column names, are the same value."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TRUE_WORDS = ("1", "true", "yes")
FALSE_WORDS = ("0", "false", "no")
PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"

_INVISIBLE = "\ufeff\u200b"
# Exports of fixed width pad with NUL.
_PADDING = " \t\n\r\v\f\0"
# An exponent needs its sign, since text such as 1E5 may be a code and no number.
_EXPONENT = r"^-?\d(\.\d+)?[eE][+-]\d\d?$"
_SPARE_ZEROS = r"^(-?(?:0|[1-9]\d*))(?:\.0*|(\.\d*[1-9])0+)$"
_THOUSANDS = r"^-?[$£¥₹]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
_DECIMAL_COMMA = r"^(-?\d+),(\d+ ?[€%]?)$"
_FINAL_STOP = r"([^\s.,;]) ?[.,;]$"
_STRAY = r"[.,;]$|  "
_LARGEST_WHOLE_FLOAT = 2.0**63
FEW_TEXTS = 64

P = ParamSpec("P")
T = TypeVar("T")


def remembered_if_few(work: Callable[Concatenate[pa.Array, P], T]) -> Callable[Concatenate[pa.Array, P], T]:
    """Arrow compiles a pattern at every call, which for a column's few distinct values is nearly all of the work."""

    @lru_cache(1024)
    def of_texts(texts: tuple[str | None, ...], *args: Any, **kwargs: Any) -> T:
        return work(pa.array(texts, pa.string()), *args, **kwargs)

    @wraps(work)
    def either(cells: pa.Array, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if len(cells) > FEW_TEXTS or cells.type != pa.string() or cells.get_total_buffer_size() > 100 * FEW_TEXTS:
            return work(cells, *args, **kwargs)
        return of_texts(tuple(cells.to_pylist()), *args, **kwargs)  # type: ignore[arg-type]

    return either


def name_key(name: str) -> str:
    """What is left of a column's name without letter case, surrounding spaces and Unicode form."""
    key = unicodedata.normalize("NFKC", name).strip().strip(_INVISIBLE).casefold()
    # A spreadsheet's heading may be broken over lines.
    return " ".join(line.strip() for line in key.splitlines()).replace("\u2019", "'")


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def decoded(cells: pa.Array) -> pa.Array:
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as text. A whole float reads as its integer, and NaN as missing."""
    cells = decoded(cells)
    if pa.types.is_decimal(cells.type):
        return _spell_numbers(cells.cast(pa.string()))
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.string())
    whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), _LARGEST_WHOLE_FLOAT))
    integers = pc.if_else(whole, cells, None).cast(pa.int64(), safe=False).cast(pa.string())
    return pc.coalesce(integers, pc.if_else(pc.is_nan(cells), None, cells).cast(pa.string()))


def trim(texts: pa.Array) -> pa.Array:
    """Texts without surrounding spaces, and null where nothing is left."""
    trimmed = pc.ascii_trim(texts, _PADDING)
    if not _all_ascii(trimmed):
        trimmed = pc.utf8_trim_whitespace(pc.utf8_trim(pc.utf8_trim_whitespace(trimmed), _INVISIBLE))
    empty = pc.equal(pc.binary_length(trimmed), 0)
    return pc.if_else(empty, None, trimmed) if pc.any(empty).as_py() else trimmed


@remembered_if_few
def spell(cells: pa.Array) -> pa.Array:
    """Cells as they are reported: `1.0` becomes `1` and `0.50` becomes `0.5`, while `007` stays."""
    texts = trim(as_text(cells))
    if not _all_ascii(texts):
        texts = pc.utf8_normalize(texts, "NFC")
    if _any_holds(texts, "00:00"):  # Some programs write every date with a time of midnight.
        texts = pc.replace_substring_regex(texts, r"^(\d{4}-\d\d-\d\d)[T ]00:00(?::00(?:\.0+)?)?$", r"\1")
    return _spell_numbers(texts)


def _spell_numbers(texts: pa.Array) -> pa.Array:
    if _any_holds(texts, "."):
        texts = pc.replace_substring_regex(texts, _SPARE_ZEROS, r"\1\2")
    if _any_holds(texts, "-") or _any_holds(texts, "+"):
        odd = pc.or_(pc.match_substring_regex(texts, _EXPONENT), pc.equal(texts, "-0"))
        texts = pc.coalesce(as_text(pc.if_else(odd, texts, None).cast(pa.float64())), texts)
    return texts


def _any_holds(texts: pa.Array, part: str) -> bool:
    return bool(pc.any(pc.match_substring(texts, part)).as_py())


@remembered_if_few
def fold(spellings: pa.Array, case_sensitive: bool = False) -> pa.Array:
    """Gives spellings that stand for one value, such as Male and MALE, the same key."""
    if _any_holds(spellings, ","):
        spellings = _without_commas(spellings)
    if case_sensitive:
        return spellings
    if pc.any(pc.match_substring_regex(spellings, _STRAY)).as_py():
        spellings = pc.replace_substring_regex(pc.replace_substring_regex(spellings, " {2,}", " "), _FINAL_STOP, r"\1")
    if _all_ascii(spellings):
        return pc.ascii_lower(spellings)
    # Upper case first joins the forms that lower case keeps apart, such as the two Greek sigmas.
    lower = pc.utf8_lower(pc.utf8_upper(pc.utf8_normalize(spellings, "NFKC")))
    # Word processors curl apostrophes and lengthen hyphens as one types.
    straight = pc.replace_substring_regex(pc.replace_substring(lower, "\u2019", "'"), "[\u2010\u2013]", "-")
    return pc.replace_substring(straight, "ß", "ss")


def _without_commas(texts: pa.Array) -> pa.Array:
    """A column of numbers is read without them, while a spec may list `-99,9` or `$1,200` as the file has it."""
    ungrouped = pc.if_else(pc.match_substring_regex(texts, _THOUSANDS), pc.replace_substring(texts, ",", ""), texts)
    return pc.replace_substring_regex(ungrouped, _DECIMAL_COMMA, r"\1.\2")


def spell_listed(values: Iterable[str | float | bool]) -> pa.Array:
    """Values that a spec lists, spelled as cells are."""
    texts = pa.array([_listed_text(value) for value in values], pa.string())
    return spell(texts) if len(texts) else texts


def _listed_text(value: str | float | bool) -> str | None:
    if isinstance(value, float):
        # Python would write 0.00001 as 1e-05, which no cell matches.
        text: str | None = as_text(pa.array([value]))[0].as_py()
        return text
    return str(value).lower() if isinstance(value, bool) else str(value)


def among(texts: pa.Array, listed: Iterable[str] | pa.Array) -> pa.Array:
    return pc.is_in(texts, listed if isinstance(listed, pa.Array) else pa.array(listed, pa.string()))


def flags(mask: pa.Array) -> NDArray[np.bool_]:
    """An Arrow mask for numpy, in which null is false."""
    return np.asarray((mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False))


def _all_ascii(texts: pa.Array) -> bool:
    return pc.all(pc.string_is_ascii(texts)).as_py() is not False
