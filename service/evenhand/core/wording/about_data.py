"""The words for what may be wrong with the rows, or with how the spec reads them."""

from collections.abc import Iterable, Mapping, Sequence

from evenhand.core.wording.notes import Words, kind
from evenhand.core.wording.phrases import Names, Share, columns, counted, listing, people, quoted, share
from evenhand.schemas.catalog import InputName

# How many people have each value of a column.
Values = Mapping[str, float]
LIST_THE_NEGATIVES = "List what means no under `negative`, and leave other rows out with `exclude`."


def _values(values: Values) -> str:
    return listing([f"{quoted(text)} ({people(count)})" for text, count in values.items()], 20)


def _some(values: Iterable[object]) -> str:
    return listing([quoted(str(value)) for value in values], 12)


@kind("No data")
def no_data() -> Words:
    return "there is nobody in the data, so nothing could be measured"


@kind("Erased data", "pass")
def partly_erased(rows: int, left: int, labels: int) -> Words:
    of = rows + left
    gone = [f"{rows:,} of the {of:,} rows in the window's batches ({share(rows / of)})"] if rows else []
    gone += [f"{labels:,} late labels or attributes that may be for the window's rows"] if labels else []
    return f"{' and '.join(gone)} have been erased", "No check can pass without them."


@kind(stops="audit")
def ambiguous_blank(column: str, reads: InputName, positives: float, blanks: float, words: Iterable[str]) -> Words:
    means_no = f"list {_some(words)} under `negative`" if words else f'set `{reads}.blank` to "negative"'
    return (
        f"column {quoted(column)} is positive for {people(positives)}, blank for {blanks:,.0f} and negative for nobody",
        f'If a blank means no, {means_no}. If it means not known, set `{reads}.blank` to "missing".',
    )


@kind(stops="audit")
def positive_not_found(column: str, held: Iterable[str], listed: Iterable[str]) -> Words:
    return (
        f"column {quoted(column)} holds {_some(held)}, and nothing listed as positive ({_some(listed)})",
        "Correct `positive`; or, if all of these are negative, list them under `negative`.",
    )


@kind("No positive value")
def no_positive_value(column: str, held: Iterable[str], listed: Iterable[str]) -> Words:
    return f"{positive_not_found(column, held, listed).fact}, so everyone counts as negative"


@kind("Values that may be misread", "audit")
def near_miss_value(column: str, field: str, listed: str, held: Values) -> Words:
    return (
        f"`{field}` lists {quoted(listed)}, which column {quoted(column)} never holds, while it does hold "
        f"{_values(held)}",
        f"Correct the spelling, or list {_some(held)} where it belongs.",
    )


def _as_negative(column: str, values: Values, though: str = "") -> Words:
    verb = "counts" if len(values) == 1 else "count"
    return f"in column {quoted(column)}, {_values(values)} {verb} as negative{though}", LIST_THE_NEGATIVES


@kind(stops="verdict", code="near_miss_value")
def nearly_positive(column: str, values: Values) -> Words:
    return _as_negative(column, values, ", though nearly spelled as a positive value")


@kind("Values that may mean undecided", "verdict")
def undecided_values(column: str, values: Values) -> Words:
    return _as_negative(column, values, ", though nothing may have been decided")


@kind("Values taken as negative")
def several_negative_values(column: str, values: Values) -> Words:
    return _as_negative(column, values)


@kind(stops="audit")
def total_among_rows(column: str, value: str, size: float) -> Words:
    return (
        f"in column {quoted(column)}, {quoted(value)} holds as many people as the other values together "
        f"({size:,.0f}), so everyone would count twice",
        "Leave its rows out with `exclude`. If it is no total, give it another name with `merge`.",
    )


@kind(stops="audit")
def ambiguous_missing(column: str, value: str, size: float) -> Words:
    return (
        f"the schema's `missing` lists {value}, which in column {quoted(column)} looks like the code of a group "
        f"({people(size)})",
        "Move it to the `missing` of each column where it means no value, as in `decision.missing`.",
    )


@kind(stops="audit")
def code_among_numbers(column: str, field: str, code: float, size: float, low: float, high: float) -> Words:
    return (
        f"column {quoted(column)} holds {code:.12g} for {people(size)}, far from its other values "
        f"({low:.12g} to {high:.12g}), so it looks like a code for no answer",
        f"List it under the column's `{field}`. If it is a real value, set `{field}` to [].",
    )


@kind(stops="audit")
def decision_opposes_label(column: str, role: InputName, other_column: str, agreement: float) -> Words:
    return (
        f"columns {quoted(column)} and {quoted(other_column)} hold the same values, but only {quoted(other_column)} "
        f"lists `positive`, and they then agree for just {share(agreement)} of the people",
        f"List `{role}.positive` too.",
    )


@kind("One decision for everyone", "pass")
def one_outcome(attributes: Names, reads: InputName) -> Words:
    return (
        f"everyone who is compared by {columns(attributes)} has the same {reads}",
        "Check `positive` or the threshold, and that the file holds the people who got the other decision too.",
    )


@kind("Unevenly missing decisions", "pass")
def decisions_missing(attributes: Names, reads: InputName, most: Share, least: Share) -> Words:
    return (
        f"{most} in {columns(attributes)} have no {reads}, against {least}",
        f"If no {reads} means a refusal, the gap is not in the figures. Fill in the cells, or say what a blank means.",
    )


@kind("A version that fails alone", "pass")
def mixed_versions(versions: int, version: str | None, refusal: str | None, reason: str = "") -> Words:
    which = "the one with no `model_version`" if version is None else f"version {quoted(version)}"
    outcome = f"is refused as `{refusal}`" if refusal else "fails"
    fact = f"the inputs hold {versions:,} versions of the model, and {which} alone {outcome}"
    return fact, f"{reason} Audit each version by itself.".lstrip()


@kind("Several versions")
def several_versions(versions: int) -> Words:
    fact = f"the inputs hold {versions:,} versions of the model, and the figures are of all of them together"
    return fact, "Audit each version by itself."


@kind("An unused threshold")
def threshold_unused(column: str) -> Words:
    fact = f"decisions come from {quoted(column)}, so `score.threshold` decides nothing"
    return fact, "To audit the threshold, remove `decision`."


@kind("Uneven exclusion")
def exclusion_uneven(column: str, attributes: Names, most: Share, least: Share) -> Words:
    fact = f"`exclude` on {quoted(column)} leaves out {most} in {columns(attributes)}, and {least}"
    return fact, "That can hide a gap."


@kind("People left out fare worse")
def excused_group_is_worse(
    attributes: Names, groups: Sequence[Names], size: float, rate: float, lowest: float
) -> Words:
    """`groups` are those that are too small to compare. With none, it is about the people of no known group."""
    several = "the groups that are too small to compare" if groups else "no known group"
    whom = f"group {quoted(groups[0])}, which is too small to compare" if len(groups) == 1 else several
    return (
        f"by {columns(attributes)}, {share(rate)} of the {people(size)} in {whom} got the favourable decision, and at "
        f"least {share(lowest)} of every compared group",
        "That is more than chance, and no check covers these people.",
    )


@kind("A group that may mean unknown")
def possibly_unknown_group(attributes: Names, values: Values) -> Words:
    verb = "counts as a group" if len(values) == 1 else "count as groups"
    remedy = "List a value under the column's `unknown` if it means that the group is not known."
    return f"in column {quoted(attributes)}, {_values(values)} {verb}", remedy


@kind("No reference group")
def reference_absent(attributes: Names, group: str) -> Words:
    return f"nobody in the window is in {quoted(group)}, the reference of {quoted(attributes)}, so its figures are null"


@kind("People of unknown group")
def many_unknown(attributes: Names, unknown: float, everyone: float) -> Words:
    whom = f"{people(unknown)} ({share(unknown / everyone)})"
    return f"no {columns(attributes)} is given for {whom}, so its figures leave them out"


@kind("Rows with no time")
def missing_time(column: str, rows: int) -> Words:
    return f"{rows:,} rows have no time in column {quoted(column)}, so they are in no window"


@kind("Unmatched outcomes")
def labels_unmatched(column: str) -> Words:
    return f"no label has the id of a prediction; check that column {quoted(column)} is written alike"


@kind(code="labels_unmatched")
def labels_absent(column: str, has_id: bool) -> Words:
    how = "under the predictions' model and stream" if has_id else "and declare the `id` that joins them"
    return f"no batch in the window has column {quoted(column)}", f"Upload labels {how}."


@kind("A column that some batches lack")
def column_absent(column: str, rows: int) -> Words:
    return f"the batches of {counted(rows, 'row')} have no column {quoted(column)}, so it is missing there"


@kind("Requests with no response")
def unmet_halves(halves: int) -> Words:
    what = counted(halves, "request or response", "requests or responses")
    return f"the model server logged {what} whose other half has not come, and those rows are in no figure"


@kind("Unevenly known outcomes")
def label_coverage_differs(attributes: Names, most: Share, least: Share) -> Words:
    return f"by {columns(attributes)}, {least} have a label against {most}, which can bias every error rate"


@kind("Fewer bands than asked for")
def bins_collapsed(column: str, quantiles: int, filled: int) -> Words:
    return (
        f"so many values of {quoted(column)} are equal that its {quantiles} quantiles make only {filled} "
        f"bin{'s' * (filled > 1)}; give `bins` as edges to choose the cuts"
    )


@kind("Merged spellings", severity="info")
def spellings_merged(column: str, respelled: Iterable[tuple[str, str]]) -> Words:
    examples = listing([f"{quoted(rare)} as {quoted(name)}" for rare, name in respelled])
    return f"column {quoted(column)} spells some values in several ways, so we counted {examples}"


@kind("Repeated ids", severity="info")
def duplicate_ids(column: str, rows: int) -> Words:
    return f"{rows:,} predictions repeat an id in column {quoted(column)}; the latest of each counts"


@kind("A repeated batch")
def repeated_batch(copies: Names) -> Words:
    return "the same rows came in more than one batch, and count once", f"Left out: {listing(copies)}."


@kind("Excluded rows", severity="info")
def rows_excluded(column: str, size: int, reason: str) -> Words:
    return f"`exclude` on {quoted(column)} leaves out {people(size)}", f"The reason given: {quoted(reason)}"


@kind("Weights of 0", severity="info")
def zero_weight(size: int) -> Words:
    return f"a weight of 0 leaves {people(size)} out of every figure"
