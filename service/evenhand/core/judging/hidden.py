"""Findings that are read off the measurements: what a figure hides, and what a context did to the gaps."""

from collections.abc import Iterator

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.catalog import metric_for
from evenhand.core.judging.limits import ends, subject_of
from evenhand.core.wording import about_people, about_results
from evenhand.core.wording.about_results import Move
from evenhand.core.wording.notes import Note
from evenhand.core.wording.phrases import Subject
from evenhand.schemas.result import Measurement, Pair
from evenhand.schemas.spec import Spec

LOW_COVERAGE = 0.5
# With fewer of a group's people compared than this, what a context does to its gap rests on a handful.
FEWEST_COMPARED = 15
EXPLAINED_SHARE = 0.5
REVEALED_FACTOR = 1.5
STRONG_TIE = 0.3


def from_measurements(measurements: list[Measurement], spec: Spec) -> list[Note]:
    """The first metric that shows a thing speaks for the rest. Rates go first, as they are easier to picture."""
    raw = {(m.metric, str(m.attributes), m.class_): m for m in measurements if not m.context}
    disparities = {request.key for request in spec.metrics or [] if metric_for(request, spec).value_is == "disparity"}
    said: dict[tuple[str, ...], Note] = {}
    for taken in sorted(measurements, key=lambda taken: taken.metric in disparities):
        subject = subject_of(taken, spec)
        found = list(_about(taken, subject, spec.alpha))
        if taken.context and taken.coverage >= LOW_COVERAGE:
            overall = raw[taken.metric, str(taken.attributes), taken.class_]
            found += _context_effects(overall, taken, subject, taken.metric in disparities)
        for note in found:
            context = [] if note.code == "binarising_hides_disparity" else note.context
            said.setdefault((note.code, str(note.attributes), str(context)), note)
    return list(said.values())


def _about(taken: Measurement, subject: Subject, alpha: float) -> Iterator[Note]:
    thin = [(group.group, group.coverage) for group in taken.groups if group.compared and group.coverage < LOW_COVERAGE]
    if taken.unfit:
        without = [group.group for group in taken.groups if group.compared and not group.coverage]
        yield about_results.adjustment_unfit(subject, taken.unfit, [] if taken.value is None else without)
    if taken.ties and taken.context:
        ties = sorted(((tie.feature, tie.association or 0) for tie in taken.ties), key=lambda tie: -tie[1])
        is_thin = (taken.unfit.reason == "control_is_group") if taken.unfit else taken.coverage < LOW_COVERAGE
        if strong := [tie for tie in ties if tie[1] >= STRONG_TIE] or ties[: 3 * is_thin]:
            yield about_results.controls_track_attribute(subject, dict(strong), taken.coverage if is_thin else None)
    if taken.n and taken.attributes and not taken.unfit and (thin or taken.coverage < LOW_COVERAGE):
        yield about_results.low_coverage(subject, [(None, taken.coverage)] if taken.coverage < LOW_COVERAGE else thin)
    pooled, widest = taken.forms.get("binarised"), taken.forms.get("max_pairwise")
    if pooled is not None and widest and pooled < widest / 2 and ends(taken.form_intervals["max_pairwise"])[0] > 0:
        yield about_results.binarising_hides_disparity(subject, pooled, widest)
    estimates = [(pair, pair.estimates) for pair in taken.pairs if pair.estimates and not taken.context]
    if widest_pair := max(estimates, key=lambda found: abs(found[1].weighted or 0), default=None):
        yield about_people.groups_estimated(subject, widest_pair[0].a, widest_pair[0].b, widest_pair[1])
    if taken.sample:
        yield about_results.sampled(subject, taken.sample)
    if taken.equal_features_unequal_scores and not taken.context:
        yield about_results.equal_features_unequal_scores(subject, taken.equal_features_unequal_scores)
    if taken.homogeneity and taken.homogeneity.p_value < alpha:
        yield about_results.strata_disagree(subject, taken.homogeneity)


def _context_effects(raw: Measurement, within: Measurement, subject: Subject, is_disparity: bool) -> Iterator[Note]:
    before = {(str(pair.a), str(pair.b), pair.rate): pair for pair in raw.pairs}
    well_compared = {
        str(group.group)
        for group in within.groups
        if group.coverage >= LOW_COVERAGE and group.coverage * group.n >= FEWEST_COMPARED - EQUAL_WITHIN
    }
    turned, explained, revealed = list[Move](), list[Move](), list[Move]()
    for new in within.pairs:
        old = before.get((str(new.a), str(new.b), new.rate))
        if not old or old.difference is None or new.difference is None or not {str(new.a), str(new.b)} <= well_compared:
            continue
        move = Move(old.a, old.b, old.difference, new.difference, is_disparity, within.ties is not None)
        if _is_sure(old) and move.overall * move.within < 0 and abs(move.within) > EQUAL_WITHIN:
            turned.append(move)
        elif _is_sure(old) and abs(move.within) <= EXPLAINED_SHARE * abs(move.overall) + EQUAL_WITHIN:
            explained.append(move)
        if _is_sure(new) and abs(move.within) >= REVEALED_FACTOR * abs(move.overall) - EQUAL_WITHIN:
            revealed.append(move)
    sizes = {str(group.group): group.n for group in raw.groups}

    def weightiness(move: Move) -> float:
        """The pair to speak of moved far, and by more than a handful of people would."""
        return float(abs(move.overall - move.within) * min(sizes[str(move.a)], sizes[str(move.b)]) ** 0.5)

    notes = (
        about_results.simpson_reversal,
        about_results.context_explains_disparity,
        about_results.context_reveals_disparity,
    )
    for note, moves in zip(notes, (turned, explained, revealed), strict=True):
        if moves:
            yield note(subject, max(moves, key=weightiness))


def _is_sure(pair: Pair) -> bool:
    low, high = ends(pair.interval)
    return low > 0 or high < 0
