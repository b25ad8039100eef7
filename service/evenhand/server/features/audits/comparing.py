"""Comparing models: the points of a plot of accuracy against any figure, and which of them no other beats."""

from sqlalchemy import select

from evenhand.core.arrays import EQUAL_WITHIN, Json
from evenhand.core.catalog import CATALOG
from evenhand.errors import ProblemError
from evenhand.schemas.catalog import Direction
from evenhand.schemas.headline import MOST_COMPARED, Comparison, ComparisonQuery, FigureName
from evenhand.server.db import models
from evenhand.server.features.activity.service import record_read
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
        _require_comparable(audits)
        headlines = [session.scalars(select(models.Result.headlines).filter_by(audit_id=at)).one() for at in ids]
        requests = session.get_one(models.Spec, audits[0].spec_id).body["metrics"]
    record_read(runtime, caller, *audits)
    metrics = {request["name"] or request["id"]: CATALOG[request["id"]] for request in requests}
    by_name = [{str([figure[part] for part in NAME]): figure for figure in own["figures"]} for own in headlines]
    names: dict[str, Json] = {
        key: {part: figure[part] for part in NAME} | {"has_rule": figure["verdict"] is not None}
        for own in by_name
        for key, figure in own.items()
    }
    names = {key: name for key, name in names.items() if query.matches(FigureName.model_validate(name))}
    figures = [name | {"direction": metrics[name["metric"]].direction_of(name["field"])} for name in names.values()]
    accuracies = [own["accuracy"] or {"value": None, "interval": None} for own in headlines]
    standings = [
        _standings([own.get(key, {}) for own in by_name], [found["value"] for found in accuracies], figure["direction"])
        for key, figure in zip(names, figures, strict=True)
    ]
    compared = [
        {name: getattr(audit, name) for name in ("model", "model_version", "stream", "verdict")}
        | {"audit_id": audit.id, "people": headlines[at]["people"], "figures": [row[at] for row in standings]}
        | {"accuracy": accuracies[at]["value"], "accuracy_interval": accuracies[at]["interval"]}
        for at, audit in enumerate(audits)
    ]
    spec_sha256 = audits[0].provenance["spec_sha256"]
    return Comparison.model_validate({"spec_sha256": spec_sha256, "figures": figures, "models": compared})


def _require_comparable(audits: list[models.Audit]) -> None:
    for audit in audits:
        if audit.status != "succeeded":
            raise ProblemError("no_result", f"Audit {audit.id} has no result: its status is {audit.status}.", 409)
        if audit.provenance["spec_sha256"] != audits[0].provenance["spec_sha256"]:
            detail = (
                f"Audits {audits[0].id} and {audit.id} have different specs, so their figures mean different things."
            )
            raise ProblemError("different_specs", f"{detail} Run both with one spec.")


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
        {"value": figure.get("value"), "interval": figure.get("interval")}
        | {"unbeaten": own and not any(other and beats(other, own) for other in merits)}
        for figure, own in zip(figures, merits, strict=True)
    ]
