"""The list of models."""

from sqlalchemy import case, func, select

from evenhand.schemas.audit import Model, ModelAudit, ModelListing, Period
from evenhand.schemas.base import Page
from evenhand.schemas.result import Verdict
from evenhand.server.db.models import Audit, LatestAudit, Spec
from evenhand.server.features.activity.service import record_list
from evenhand.server.features.audits.reading import shorten_inputs, show_audit
from evenhand.server.features.reviews.service import reviews_of
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import projects_asked_for

BEST_TO_WORST: list[Verdict | None] = [None, "pass", "inconclusive", "fail"]
_RANKS = {verdict: rank for rank, verdict in enumerate(BEST_TO_WORST) if verdict}
# An audit that did not run proves nothing, so it keeps its model from passing.
_RANK = case(_RANKS, value=case((Audit.status == "failed", "inconclusive"), else_=Audit.verdict), else_=0)
# Looked up row by row: given a join, a database may choose to read every audit.
_WORST = func.max(select(_RANK).where(Audit.id == LatestAudit.audit_id).scalar_subquery())


def list_models(runtime: Runtime, caller: Caller, query: ModelListing) -> Page[Model]:
    table, projects = LatestAudit, projects_asked_for(caller, query)
    matching = select(table.model, table.project, _WORST).group_by(table.model, table.project)
    matching = matching.where(table.project.in_(projects), table.model > (query.starting_after or ""))
    if query.model:
        matching = matching.where(table.model.in_(query.model))
    if query.verdict:
        matching = matching.having(_WORST.in_([_RANKS[verdict] for verdict in query.verdict]))
    with runtime.db.read() as session:
        # A page ends between names, and each of the projects may have a model of one name.
        most = (query.limit + 1) * len(projects)
        found = session.execute(matching.order_by(table.model, table.project).limit(most)).all()
        names = list(dict.fromkeys(name for name, _, _ in found))
        listed = {
            (name, project): Model(model=name, project=project, verdict=BEST_TO_WORST[worst], audits=[])
            for name, project, worst in found
            if name in names[: query.limit]
        }
        rows = select(table, Audit, Spec).select_from(table).join(Audit).join(Spec).order_by(table.audit_id.desc())
        rows = rows.where(table.project.in_(projects), table.model.in_(names[: query.limit]))
        for row, audit, spec in session.execute(rows):
            if model := listed.get((row.model, row.project)):
                model.audits.append(_show(row, audit, spec, caller))
        audits = {audit.id: (model, audit) for model in listed.values() for audit in model.audits}
        for review in reviews_of(session, list(audits)):
            model, reviewed = audits[review.audit_id]
            model.review = reviewed.review = review
    shorten_inputs([audit for _, audit in audits.values()])
    record_list(runtime, caller, projects, "models")
    return Page(data=list(listed.values()), has_more=len(names) > query.limit)


def _show(row: LatestAudit, audit: Audit, spec: Spec, caller: Caller) -> ModelAudit:
    return ModelAudit(
        **dict(show_audit(audit, caller)),
        period=Period.model_validate({"from": row.period_start, "to": row.period_end}),
        protected=[attribute["column"] for attribute in spec.body["context_schema"]["protected"]],
    )
