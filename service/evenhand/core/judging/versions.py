"""Several versions of a model in one audit. A fair one, such as a shadow, can hide an unfair one."""

from collections.abc import Callable, Sequence

from evenhand.core.counting.pieces import Source
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import Note
from evenhand.errors import ProblemError
from evenhand.schemas.result import Check
from evenhand.schemas.spec import Spec


def doubts(
    spec: Spec, sources: Sequence[Source], checks_alone: Callable[[Sequence[Source], Spec], list[Check]]
) -> list[Note]:
    versions = list(dict.fromkeys(source.model_version for source in sources if not source.holds_labels))
    if len(versions) < 2:
        return []
    # Each further version is one more chance for a fair one to fail.
    strict = spec.model_copy(update={"confidence": 1 - spec.alpha / (len(versions) - 1)})
    for version in versions if spec.policy else []:
        own = [source for source in sources if source.holds_labels or source.model_version == version]
        try:
            failed = [check for check in checks_alone(own, strict) if check.outcome == "fail"]
        except ProblemError as refusal:
            return [about_data.mixed_versions(len(versions), version, refusal.code)]
        if failed:
            return [about_data.mixed_versions(len(versions), version, None, failed[0].reason)]
    return [about_data.several_versions(len(versions))]
