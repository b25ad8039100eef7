"""The engine's findings, gathered by kind so that many of one kind do not bury the others."""

import re
from dataclasses import dataclass

from evenhand.core.arrays import Json
from evenhand.report.audited import Audited
from evenhand.report.words import capital, field_name, lowered, requoted

MOST_UNFOLDED = 2
# In the order shown: what may make the figures wrong, and then what they may hide.
KINDS = {
    "limit_ineffective": "A limit that tests nothing",
    "no_data": "No data",
    "partly_erased": "Erased data",
    "no_positive_value": "No positive value",
    "near_miss_value": "Values that may be misread",
    "undecided_values": "Values that may mean undecided",
    "several_negative_values": "Values taken as negative",
    "one_outcome": "One decision for everyone",
    "decisions_missing": "Unevenly missing decisions",
    "mixed_versions": "A version that fails alone",
    "several_versions": "Several versions",
    "threshold_unused": "An unused threshold",
    "exclusion_uneven": "Uneven exclusion",
    "excused_group_is_worse": "People left out fare worse",
    "possibly_unknown_group": "A group that may mean unknown",
    "reference_absent": "No reference group",
    "many_unknown": "People of unknown group",
    "missing_time": "Rows with no time",
    "labels_unmatched": "Unmatched outcomes",
    "label_coverage_differs": "Unevenly known outcomes",
    "bins_collapsed": "Fewer bands than asked for",
    "context_is_protected": "A protected context",
    "context_tracks_attribute": "A possible proxy",
    "criteria_conflict": "Rules that conflict",
    "equal_features_unequal_scores": "Alike people, different scores",
    "small_group": "Small groups",
    "low_coverage": "Few people compared",
    "stratum_beyond_limit": "A stratum beyond the limit",
    "group_beyond_limit": "A group over the limit",
    "simpson_reversal": "A gap that turns round",
    "context_reveals_disparity": "A gap that the total hides",
    "strata_disagree": "An uneven gap",
    "binarising_hides_disparity": "A gap that pooling hides",
    "context_explains_disparity": "A gap that narrows",
    "spellings_merged": "Merged spellings",
    "duplicate_ids": "Repeated ids",
    "repeated_batch": "A repeated batch",
    "rows_excluded": "Excluded rows",
    "zero_weight": "Weights of 0",
}


@dataclass(frozen=True)
class Kind:
    code: str
    title: str
    severity: str
    shown: list[str]
    folded: list[str]


def by_kind(audited: Audited) -> list[Kind]:
    """A context with no justification is left to the section on contexts."""
    ruled = [(check["attributes"], check["context"]) for check in audited.result["checks"]]

    def importance(note: Json) -> tuple[int, bool, int]:
        return len(note["attributes"]), (note["attributes"], note["context"]) not in ruled, len(note["context"])

    found: dict[tuple[str, str], list[str]] = {}
    for note in sorted(audited.result["findings"], key=importance):
        if note["code"] != "context_unjustified":
            found.setdefault((note["code"], note["severity"]), []).append(_message(audited, note))
    places = {code: place for place, code in enumerate(KINDS)}
    kinds = []
    for code, severity in sorted(found, key=lambda kind: (kind[1] != "warning", places.get(kind[0], -1))):
        messages = found[code, severity]
        cut = MOST_UNFOLDED if len(messages) <= MOST_UNFOLDED else 1
        title = KINDS.get(code) or capital(code.replace("_", " "))
        kinds.append(Kind(code, title, severity, messages[:cut], messages[cut:]))
    return kinds


def _message(audited: Audited, note: Json) -> str:
    """With the titles of metrics and forms in place of their ids."""
    message: str = note["message"]
    for key in audited.requests if note["code"] == "criteria_conflict" else [note["metric"]]:
        if key in audited.requests:
            title = lowered(audited.title(key)).replace("\\", r"\\")
            message = re.sub(rf"(?<!\S){re.escape(key)}(?= (?:by |within |rests |cannot |\())", title, message, count=1)
    message = re.sub(r"^(The rule on the )(\w+)(?= of )", lambda found: found[1] + field_name(found[2]), message)
    return requoted(capital(message) if note["message"].startswith(f"{note['metric']} ") else message)
