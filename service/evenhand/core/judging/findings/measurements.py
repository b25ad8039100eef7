"""Findings that are read off the measurements."""

from collections.abc import Iterator

from evenhand.core.arrays import Json
from evenhand.core.judging.findings.contexts import LOW_COVERAGE, about, context_effects, is_disparity, strata_disagree
from evenhand.core.sentences import listing, name, percent, points, subject


def from_measurements(measurements: list[Json], alpha: float) -> list[Json]:
    """The first metric that shows a thing speaks for the rest. Rates go first, as they are easier to picture."""
    raw = {_identity(measurement): measurement for measurement in measurements if not measurement["context"]}
    said: dict[tuple[str, ...], Json] = {}
    for measurement in sorted(measurements, key=is_disparity):
        found = [
            *_low_coverage(measurement),
            *_binarising_hides(measurement),
            *_sampled(measurement),
            *_alike_scored_apart(measurement),
            *strata_disagree(measurement, alpha),
        ]
        if measurement["context"] and measurement["coverage"] >= LOW_COVERAGE:
            found += context_effects(raw[_identity(measurement)], measurement)
        for note in found:
            context = [] if note["code"] == "binarising_hides_disparity" else note["context"]
            said.setdefault((note["code"], str(note["attributes"]), str(context)), note)
    return list(said.values())


def _identity(measurement: Json) -> tuple[str, str, str | None]:
    return measurement["metric"], str(measurement["attributes"]), measurement.get("class")


def _low_coverage(measurement: Json) -> Iterator[Json]:
    if not measurement["n"] or not measurement["attributes"]:
        return
    thin = [group for group in measurement["groups"] if group["compared"] and group["coverage"] < LOW_COVERAGE]
    if measurement["coverage"] < LOW_COVERAGE:
        who = f"{_only(measurement['coverage'])} of the people"
    elif thin:
        who = listing([f"{_only(group['coverage'])} of {name(group['group'])}" for group in thin])
    else:
        return
    message = f"For {subject(measurement)}, {who} can be compared with another group, so it says little of them."
    yield about(measurement, "low_coverage", message)


def _only(share: float) -> str:
    return f"only {percent(share)}" if share else "none"


def _sampled(measurement: Json) -> Iterator[Json]:
    if sample := measurement.get("sample"):
        message = f"{subject(measurement)} rests on a seeded sample of {sample['rows']:,} of the {sample['of']:,} rows."
        yield about(measurement, "sampled", message, "info")


def _alike_scored_apart(measurement: Json) -> Iterator[Json]:
    if not measurement["context"] and (pairs := measurement.get("equal_features_unequal_scores")):
        who = "1 pair of people has" if pairs == 1 else f"{int(pairs):,} pairs of people have"
        message = (
            f"For {subject(measurement)}, {who} the same features, protected ones aside, and different scores, "
            "which breaks the condition at any constant and is left out of the largest ratio."
        )
        yield about(measurement, "equal_features_unequal_scores", message)


def _binarising_hides(measurement: Json) -> Iterator[Json]:
    pooled, widest = measurement["forms"].get("binarised"), measurement["forms"].get("max_pairwise")
    interval = measurement["form_intervals"].get("max_pairwise")
    if pooled is not None and interval and interval[0] > 0 and pooled < widest / 2:
        message = (
            f"For {subject(measurement)}, setting the reference against everyone else shows a gap of {points(pooled)}, "
            f"while two of the groups are {points(widest)} apart: pooling the other groups hides most of it."
        )
        yield about(measurement, "binarising_hides_disparity", message)
