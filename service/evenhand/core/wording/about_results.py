"""The words for what the figures may hide, and for what a context does to them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.wording.checks import why_undefined
from evenhand.core.wording.notes import Words, kind
from evenhand.core.wording.phrases import Names, Subject, Unit, columns, gap_in, listing, lowered, people, quoted, share
from evenhand.schemas.result import Homogeneity, RowSample, Unfit

_REMEDIES = {
    "too_many_levels": "Leave it out, or join its rare values in the data.",
    "too_many_controls": "Use fewer controls.",
    "too_many_groups": "Join small groups with `merge`, or leave them out with `small_groups`.",
    "control_is_outcome": "Leave out what is the outcome, or follows from it.",
    "control_is_group": "Nobody in the other groups is like these people, so there is nothing to compare.",
    "collinear_controls": "Leave out one that follows from the others.",
    "separation": "If a control settles the outcome by rule, leave those rows out with `exclude`.",
}


class Move(NamedTuple):
    """The gap from `a` to `b`, overall and then within a context."""

    a: Names
    b: Names
    overall: float
    within: float
    is_disparity: bool
    adjusted: bool


def _gap(difference: float, unit: Unit = "share", is_disparity: bool = False) -> str:
    words = ("more disadvantaged than", "less disadvantaged than") if is_disparity else ("above", "below")
    if abs(difference) < 0.0005:
        return "level with" if abs(difference) <= EQUAL_WITHIN else f"barely {words[difference < 0]}"
    return f"{gap_in(unit, difference)} {words[difference < 0]}"


def _moved(subject: Subject, move: Move) -> str:
    overall, within = (_gap(gap, subject.unit, move.is_disparity) for gap in (move.overall, move.within))
    alike = f"alike in {_context(subject, move)}" if move.adjusted else f"with the same {_context(subject, move)}"
    return (
        f"on {subject._replace(context=[])}, {quoted(move.a)} is {overall} {quoted(move.b)} overall, and {within} it "
        f"among people {alike}"
    )


def _context(subject: Subject, move: Move) -> str:
    return f"the controls of {quoted(subject.context)}" if move.adjusted else columns(subject.context)


@kind("An adjustment with no figure")
def adjustment_unfit(subject: Subject, unfit: Unfit, groups: Sequence[Names]) -> Words:
    """`groups` are those with no figure, where others have one."""
    whom = f" for {listing([quoted(group) for group in groups])}" if groups else ""
    named = f" ({listing([quoted(column) for column in unfit.columns])})" if unfit.columns else ""
    return f"{subject} has no figure{whom}, because {why_undefined(unfit.reason)}{named}", _REMEDIES.get(
        unfit.reason, ""
    )


@kind(code="context_tracks_attribute")
def controls_track_attribute(subject: Subject, ties: Mapping[str, float], overlap: float | None) -> Words:
    tied, verb = (
        listing([f"{quoted(column)} ({tie:.2f})" for column, tie in ties.items()]),
        "is" if len(ties) == 1 else "are",
    )
    few = "" if overlap is None else f", and only {share(overlap)} of the people could be in either group"
    return (
        f"among the controls of {quoted(subject.context)}, {tied} {verb} tied to {columns(subject.attributes)}, on a "
        f"scale from 0 to 1{few}",
        "Such a control may be a proxy, and adjusting for it may explain discrimination away.",
    )


@kind("A protected context")
def context_is_protected(attributes: Names, context: Names) -> Words:
    what = "is itself" if context == attributes else f"holds {quoted(attributes)}, which is itself"
    return f"the context {quoted(context)} {what} protected, so it cannot justify a gap between groups"


@kind("No justification", severity="info")
def context_unjustified(context: Names) -> Words:
    return f"the context {quoted(context)} has no justification, so figures within it excuse nothing"


@kind("A possible proxy")
def context_tracks_attribute(attributes: Names, context: Names, tie: float) -> Words:
    return (
        f"the context {columns(context)} is closely tied to {columns(attributes)} (Cramér's V is {tie:.2f}, on a "
        "scale from 0 to 1), so it may be a proxy, and comparing within it may explain discrimination away"
    )


@kind("Rules that conflict")
def criteria_conflict(attributes: Names, titles: Mapping[str, str]) -> Words:
    asked = listing([f"{lowered(title)} ({criterion})" for criterion, title in titles.items()])
    return (
        f"the policy asks for {asked}, but the true outcome differs by {columns(attributes)}, so no useful model "
        "can meet them all exactly"
    )


@kind("Alike people, different scores")
def equal_features_unequal_scores(subject: Subject, pairs: float) -> Words:
    who = "1 pair of people has" if pairs == 1 else f"{int(pairs):,} pairs of people have"
    return (
        f"for {subject}, {who} the same features, protected ones aside, and different scores, which breaks the "
        "condition at any constant and is left out of the largest ratio"
    )


@kind("Small groups")
def small_group(attributes: Names, groups: Sequence[tuple[Names, float]], fewest: int) -> Words:
    verb = "has" if len(groups) == 1 else "have"
    named = listing([f"{quoted(group)} ({people(size)})" for group, size in groups])
    return f"by {columns(attributes)}, {named} {verb} fewer than {fewest} people, too few for a firm figure"


@kind("Few people compared")
def low_coverage(subject: Subject, shares: Sequence[tuple[Names | None, float]]) -> Words:
    """A group of None stands for everyone."""
    parts = [
        f"{f'only {share(part)}' if part else 'none'} of {'the people' if group is None else quoted(group)}"
        for group, part in shares
    ]
    return f"for {subject}, {listing(parts)} can be compared with another group, so it says little of them"


@kind("A gap that turns round")
def simpson_reversal(subject: Subject, move: Move) -> Words:
    return f"{_moved(subject, move)}: taking {_context(subject, move)} into account turns the gap round"


@kind("A gap that the total hides")
def context_reveals_disparity(subject: Subject, move: Move) -> Words:
    return f"{_moved(subject, move)}: the overall figure hides a gap that shows within {_context(subject, move)}"


@kind("An uneven gap")
def strata_disagree(subject: Subject, test: Homogeneity) -> Words:
    return (
        f"one figure for {subject} hides a difference between strata: in {quoted(test.stratum)} the rate of "
        f"{quoted(test.a)} is {_gap(test.difference or 0)} that of {quoted(test.b)}, while elsewhere it is "
        f"{_gap(test.elsewhere or 0)} it"
    )


@kind("A gap that pooling hides")
def binarising_hides_disparity(subject: Subject, pooled: float, widest: float) -> Words:
    shown, hidden = (gap_in(subject.unit, gap) for gap in (pooled, widest))
    return (
        f"for {subject}, setting the reference against everyone else shows a gap of {shown}, while two of the groups "
        f"are {hidden} apart: pooling the other groups hides most of it"
    )


@kind("A gap that narrows", severity="info")
def context_explains_disparity(subject: Subject, move: Move) -> Words:
    return (
        f"{_moved(subject, move)}: at least half of the gap is down to {_context(subject, move)}, which excuses it "
        "only if that is a legitimate reason"
    )


@kind("Sampled", severity="info")
def sampled(subject: Subject, sample: RowSample) -> Words:
    return f"{subject} rests on a seeded sample of {sample.rows:,} of the {sample.of:,} rows"
