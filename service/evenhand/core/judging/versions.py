"""Several versions of a model in one audit. A fair one, such as a shadow, can hide an unfair one."""

from collections.abc import Callable, Sequence

from evenhand.core.arrays import Json
from evenhand.core.counting.pieces import Source
from evenhand.core.doubts import Doubt
from evenhand.errors import ProblemError, quote
from evenhand.schemas.spec import Spec

REMEDY = "Audit each version by itself."


def doubts(
    spec: Spec, sources: Sequence[Source], checks_alone: Callable[[Sequence[Source], Spec], list[Json]]
) -> list[Doubt]:
    versions = list(dict.fromkeys(source.model_version for source in sources if not source.holds_labels))
    if len(versions) < 2:
        return []
    mixed = f"the inputs hold {len(versions):,} versions of the model"
    # Each further version is one more chance for a fair one to fail.
    strict = spec.model_copy(update={"confidence": 1 - spec.alpha / (len(versions) - 1)})
    for version in versions if spec.policy else []:
        own = [source for source in sources if source.holds_labels or source.model_version == version]
        which = "the one with no `model_version`" if version is None else f"version {quote(version)}"
        try:
            failed = [check for check in checks_alone(own, strict) if check["outcome"] == "fail"]
        except ProblemError as refusal:
            fact = f"{mixed}, and {which} alone is refused as `{refusal.code}`"
            return [Doubt("mixed_versions", "pass", fact, REMEDY)]
        if failed:
            return [
                Doubt("mixed_versions", "pass", f"{mixed}, and {which} alone fails", f"{failed[0]['reason']} {REMEDY}")
            ]
    return [Doubt("several_versions", "nothing", f"{mixed}, and the figures are of all of them together", REMEDY)]
