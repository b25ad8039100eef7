"""What conditioning on a context did to the gaps."""

from collections.abc import Callable, Iterator

from evenhand.core.arrays import EQUAL_WITHIN, Json
from evenhand.core.sentences import columns, finding, name, points, subject

LOW_COVERAGE = 0.5
# With fewer of a group's people compared than this, what a context does to its gap rests on a handful.
FEWEST_COMPARED = 15
EXPLAINED_SHARE = 0.5
REVEALED_FACTOR = 1.5
RATE_WORDS = ("above", "below")
DISPARITY_WORDS = ("more disadvantaged than", "less disadvantaged than")


def about(measurement: Json, code: str, message: str, severity: str = "warning") -> Json:
    where = {key: measurement[key] for key in ("metric", "attributes", "context")}
    return finding(code, message, **where) | {"severity": severity}


def is_disparity(measurement: Json) -> bool:
    return any("share_of_rejected" in group for group in measurement["groups"][:1])


def context_effects(raw: Json, conditioned: Json) -> Iterator[Json]:
    before = {(str(pair["a"]), str(pair["b"]), pair.get("rate")): pair for pair in raw["pairs"]}
    well_compared = {
        str(group["group"])
        for group in conditioned["groups"]
        if group["coverage"] >= LOW_COVERAGE and group["coverage"] * group["n"] >= FEWEST_COMPARED - EQUAL_WITHIN
    }
    moves = [
        (old, new)
        for new in conditioned["pairs"]
        if (old := before.get((str(new["a"]), str(new["b"]), new.get("rate"))))
        and None not in (old["difference"], new["difference"])
        and {str(new["a"]), str(new["b"])} <= well_compared
    ]
    sizes = {str(group["group"]): group["n"] for group in raw["groups"]}

    def weightiness(old: Json, new: Json) -> float:
        """The pair to speak of moved far, and by more than a handful of people would."""
        return float(abs(old["difference"] - new["difference"]) * min(sizes[str(old[side])] for side in "ab") ** 0.5)

    words = DISPARITY_WORDS if is_disparity(raw) else RATE_WORDS
    for code, (happened, severity, meaning) in EFFECTS.items():
        if found := [move for move in moves if happened(*move)]:
            old, new = max(found, key=lambda move: weightiness(*move))
            context = columns(conditioned["context"])
            message = (
                f"On {subject(raw)}, {name(old['a'])} is {_gap(old['difference'], words)} {name(old['b'])} overall, "
                f"and {_gap(new['difference'], words)} it among people with the same {context}: "
                f"{meaning.format(context)}."
            )
            yield about(conditioned, code, message, severity)


def strata_disagree(measurement: Json, alpha: float) -> Iterator[Json]:
    test = measurement.get("homogeneity")
    if test and test["p_value"] < alpha:
        message = (
            f"One figure for {subject(measurement)} hides a difference between strata: in {name(test['stratum'])} the "
            f"rate of {name(test['a'])} is {_gap(test['difference'])} that of {name(test['b'])}, while elsewhere it is "
            f"{_gap(test['elsewhere'] or 0)} it."
        )
        yield about(measurement, "strata_disagree", message)


def _gap(difference: float, words: tuple[str, str] = RATE_WORDS) -> str:
    if abs(difference) < 0.0005:
        return "level with" if abs(difference) <= EQUAL_WITHIN else f"barely {words[difference < 0]}"
    return f"{points(difference)} {words[difference < 0]}"


def _is_sure(pair: Json) -> bool:
    low, high = pair["interval"] or (None, None)
    return bool((low is not None and low > 0) or (high is not None and high < 0))


def _reversed(old: Json, new: Json) -> bool:
    return _is_sure(old) and old["difference"] * new["difference"] < 0 and abs(new["difference"]) > EQUAL_WITHIN


def _explained(old: Json, new: Json) -> bool:
    shrunk = abs(new["difference"]) <= EXPLAINED_SHARE * abs(old["difference"]) + EQUAL_WITHIN
    return _is_sure(old) and shrunk and not _reversed(old, new)


def _revealed(old: Json, new: Json) -> bool:
    return _is_sure(new) and abs(new["difference"]) >= REVEALED_FACTOR * abs(old["difference"]) - EQUAL_WITHIN


EFFECTS: dict[str, tuple[Callable[[Json, Json], bool], str, str]] = {
    "simpson_reversal": (_reversed, "warning", "taking {} into account turns the gap round"),
    "context_explains_disparity": (
        _explained,
        "info",
        "at least half of the gap is down to {}, which excuses it only if that is a legitimate reason",
    ),
    "context_reveals_disparity": (_revealed, "warning", "the overall figure hides a gap that shows within {}"),
}
