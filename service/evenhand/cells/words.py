"""Words that say a cell holds no ordinary value. The engine and the draft read this table, and the manual prints it."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evenhand.cells.text import among, flags, fold, remembered_if_few


@dataclass(frozen=True)
class Words:
    """A cell matches if it is one of `whole`, or holds one of `within`. Letter case and a final stop do not count."""

    title: str
    whole: tuple[str, ...]
    within: tuple[str, ...] = ()

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(fold(pa.array(self.whole, pa.string())).to_pylist())

    def match(self, spellings: pa.Array) -> NDArray[np.bool_]:
        return flags(_matches(spellings, self))


@remembered_if_few
def _matches(spellings: pa.Array, words: Words) -> pa.Array:
    keys = fold(spellings)
    if not words.within:
        return among(keys, words.keys)
    # Programs write "Prefer not to say" as PREFER_NOT_TO_SAY.
    phrases = "|".join(re.escape(phrase).replace(r"\ ", "[ _-]") for phrase in words.within)
    return pc.or_kleene(among(keys, words.keys), pc.match_substring_regex(keys, rf"(^|[^\pL])({phrases})($|[^\pL])"))


def _words(title: str, whole: str, within: str = "") -> Words:
    return Words(title, tuple(whole.split(", ")), tuple(filter(None, within.split(", "))))


NO_VALUE = _words("No value", r"NA, N/A, N.A., NaN, NaT, #N/A, <NA>, null, (null), \N, ., ?")
NO_OUTCOME = _words(
    "No decision or label",
    "-, --, missing, (missing), (blank), unknown, #DIV/0!, #NAME?, #NULL!, #NUM!, #REF!, #VALUE!",
)
UNDECIDED = _words(
    "Not decided",
    "open, new, TBD, TBC, undecided, undetermined, unresolved, deferred, referred, processing, abstain, abstained, "
    "review, hold, error, timeout",
    "pending, withdrawn, withdrew, withdrawal, incomplete, incompleteness, cancelled, canceled, abandoned, awaiting, "
    "waitlist, waitlisted, in progress, in process, in review, under review, manual review, on hold, no decision, "
    "not decided, not yet",
)
UNKNOWN = _words(
    "Unknown group",
    "unknown, unk, unknown/invalid, missing, (missing), (blank), undisclosed, unspecified, unreported, unanswered, "
    "unrecorded, undeclared, withheld, declined, decline, refused, no data, no information, no answer, no response",
    "declined to, decline to, declines to, refused to, prefer not, prefers not, preferred not, choose not, chose not, "
    "rather not, not wish to, don't wish to, not want to, don't want to, not provided, not given, not stated, "
    "not specified, not reported, not recorded, not disclosed, not declared, not answered, not collected, not known, "
    "not available, don't know, did not answer, did not disclose, did not respond",
)
MAYBE_UNKNOWN = _words("Perhaps an unknown group", "none, nil, U, XNA, not applicable", "unknown")
TOTAL = _words("A total", "overall, sum, everyone, combined", "total, totals, subtotal, all, both")
