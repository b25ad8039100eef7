"""Comparing models: the points of a plot of accuracy against any figure, and which of them no other beats."""

from sqlalchemy import select

from evenhand.core.arrays import EQUAL_WITHIN, Json
from evenhand.core.catalog import CATALOG
from evenhand.errors import ProblemError, quote_some
from evenhand.schemas.catalog import Direction
from evenhand.schemas.headline import MOST_COMPARED, Comparison, ComparisonQuery, FigureName
from evenhand.schemas.spec import Spec
from evenhand.server.db import models
from evenhand.server.features.activity.service import record_read
from evenhand.server.features.specs.service import spec_of
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch

NAME = ("metric", "attributes", "context", "class", "field")


def compare(runtime: Runtime, caller: Caller, query: ComparisonQuery) -> Comparison:
    ids = list(dict.fromkeys(filter(None, map(str.strip, query.audits.split(",")))))
    if not 2 <= len(ids) <= MOST_COMPARED:
        raise ProblemError("invalid_request", f"Give `audits` 2 to {MOST_COMPARED} ids, separated by commas.")
    with runtime.db.read() as session:
        audits = [fetch(session, models.Audit, caller, audit_id) for audit_id in ids]
        specs = [spec_of(session.get_one(models.Spec, audit.spec_id)) for audit in audits]
        _require_comparable(audits, specs)
        headlines = [session.scalars(select(models.Result.headlines).filter_by(audit_id=at)).one() for at in ids]
    record_read(runtime, caller, *audits)
    metrics = {request.key: CATALOG[request.id] for spec in specs for request in spec.metrics or []}
    by_name = [{str([figure[part] for part in NAME]): figure for figure in own["figures"]} for own in headlines]
    alike = {key: [own[key] for own in by_name if key in own] for own in by_name for key in own}
    names = {key: _named(figures) for key, figures in sorted(alike.items(), key=lambda item: _decisiveness(item[1]))}
    names = {key: name for key, name in names.items() if query.matches(FigureName.model_validate(name))}
    figures = [name | {"direction": metrics[name["metric"]].direction_of(name["field"])} for name in names.values()]
    accuracies = [own["accuracy"] or {"value": None, "interval": None} for own in headlines]
    standings = [
        _standings([own.get(key, {}) for own in by_name], [found["value"] for found in accuracies], figure["direction"])
        for key, figure in zip(names, figures, strict=True)
    ]
    compared = [
        {
            name: getattr(audit, name)
            for name in ("model", "model_version", "stream", "verdict", "spec_id", "spec_name", "created_at")
        }
        | {"threshold": _threshold(specs[at])}
        | {"audit_id": audit.id, "people": headlines[at]["people"], "figures": [row[at] for row in standings]}
        | {"accuracy": accuracies[at]["value"], "accuracy_interval": accuracies[at]["interval"]}
        for at, audit in enumerate(audits)
    ]
    ways = {
        "threshold": map(_threshold, specs),
        "policy": (s.policy for s in specs),
        "name": (a.spec_name for a in audits),
    }
    about = {"spec_sha256": audits[0].provenance["spec_sha256"]}
    about["specs_differ_in"] = [way for way, values in ways.items() if len(set(map(repr, values))) > 1]
    return Comparison.model_validate(about | {"figures": figures, "models": compared})


def _named(figures: list[Json]) -> Json:
    least, most = ([figure[end] for figure in figures if figure[end] is not None] for end in ("min", "max"))
    limits = {"min": max(least, default=None), "max": min(most, default=None)}
    return {part: figures[0][part] for part in NAME} | limits | {"has_rule": any(one["verdict"] for one in figures)}


def _decisiveness(figures: list[Json]) -> tuple[int, ...]:
    """Lowest for the figure that fails most often, and highest for one with no rule."""
    return tuple(
        -sum(figure["verdict"] == outcome for figure in figures) for outcome in ("fail", "inconclusive", "pass")
    )


def _threshold(spec: Spec) -> object:
    return spec.context_schema.score and spec.context_schema.score.model_dump()["threshold"]


def _require_comparable(audits: list[models.Audit], specs: list[Spec]) -> None:
    for audit, spec in zip(audits, specs, strict=True):
        if audit.status != "succeeded":
            raise ProblemError("no_result", f"Audit {audit.id} has no result: its status is {audit.status}.", 409)
        ours, theirs = (_meaning(one, specs) for one in (specs[0], spec))
        shared = [key for key in ours if key in theirs]
        if parts := [key for key in shared if ours[key] != theirs[key]]:
            detail = (
                f"The specs of audits {audits[0].id} and {audit.id} differ in {quote_some(parts)}, so their figures"
            )
            advice = "mean different things. Only the threshold, the policy and the name may differ."
            raise ProblemError("different_specs", f"{detail} {advice}")


def _meaning(spec: Spec, specs: list[Spec]) -> Json:
    """A rule adds its metric, and having no threshold turns the sweep on, so those may come and go."""
    ruled = {rule.metric for other in specs for rule in other.policy}
    parts = spec.model_dump(
        exclude={"name", "preset", "policy", "explore", "publication", "metrics", *([] if spec.sweep else ["sweep"])}
    )
    parts |= parts.pop("context_schema")
    parts["score"] = parts["score"] and parts["score"] | {"threshold": None}
    parts["metrics"] = {request.key for request in spec.metrics or []} - ruled
    return parts | {f"metrics.{request.key}": request for request in spec.metrics or []}


def _standings(figures: list[Json], accuracies: list[float | None], direction: Direction) -> list[Json]:
    def merit(accuracy: float | None, value: float | None) -> tuple[float, float] | None:
        if accuracy is None or value is None:
            return None
        # Only a ratio to the reference exceeds 1, and 2 is as far from parity as 1/2.
        return accuracy, {"higher": 1 / value if value > 1 else value, "lower": -value, "zero": -abs(value)}[direction]

    def beats(one: tuple[float, float], other: tuple[float, float]) -> bool:
        leads = [mine - theirs for mine, theirs in zip(one, other, strict=True)]
        return min(leads) >= -EQUAL_WITHIN and max(leads) > EQUAL_WITHIN

    merits = [merit(accuracy, figure.get("value")) for accuracy, figure in zip(accuracies, figures, strict=True)]
    return [
        {part: figure.get(part) for part in ("value", "interval", "verdict", "min", "max")}
        | {"unbeaten": own and not any(other and beats(other, own) for other in merits)}
        for figure, own in zip(figures, merits, strict=True)
    ]
