"""Searches for the contexts that matter and for who is worst off. Nothing here feeds a verdict."""

from math import comb

from evenhand.cells.text import name_key
from evenhand.core.arrays import figure
from evenhand.core.catalog import CATALOG
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import Fields
from evenhand.core.declarations import declared_names, invalid_spec, require_distinct, settle_merge
from evenhand.core.explore import contexts, subgroups
from evenhand.core.measuring.metric import require_binary_label
from evenhand.errors import ProblemError
from evenhand.limits import Limits
from evenhand.schemas.context import Dimension
from evenhand.schemas.result import Exploration
from evenhand.schemas.spec import Spec

MOST_COLUMN_SETS = 5000
NOTE = "Exploration feeds no verdict. A context picked for its result is no justification."


def settle_exploration(spec: Spec) -> None:
    explore, schema = spec.explore, spec.context_schema
    if not explore:
        return
    if not schema.decision and not schema.score:
        raise ProblemError("missing_input", "`explore` needs a `decision` or a `score`.")
    if schema.has_classes:
        raise invalid_spec("`explore` follows one outcome: use `decision.positive` in place of `classes`.")
    explore.contexts = _as_declared(explore.contexts, [*schema.protected, *schema.contexts], "`explore.contexts`")
    if not (search := explore.subgroups):
        return
    search.columns = _as_declared(search.columns, [*schema.contexts, *schema.protected], "`explore.subgroups`")
    search.context = declared_names(search.context, schema.contexts, "`explore.subgroups.context`", "contexts")
    if schema.weight:
        raise ProblemError("not_applicable", "The subgroup search uses exact tests on people, so it takes no `weight`.")
    needs_label = "label" in CATALOG[search.metric].inputs
    if needs_label and not schema.label:
        raise ProblemError("missing_input", f"A subgroup search on {search.metric} needs a `label`.")
    if needs_label and schema.has_decision:
        require_binary_label(spec, f"A subgroup search on {search.metric}")
    if sum(comb(len(search.columns), size) for size in range(1, search.depth + 1)) > MOST_COLUMN_SETS:
        raise invalid_spec(f"The subgroup search takes {MOST_COLUMN_SETS:,} sets of columns at most. Lower `depth`.")


def _as_declared(listed: list[Dimension], declared: list[Dimension], where: str) -> list[Dimension]:
    """A column given by name alone keeps the bins and merges that it was declared with."""
    require_distinct((dimension.column for dimension in listed), where)
    known = {name_key(dimension.column): dimension for dimension in declared}
    settled = [known.get(name_key(d.column), d) if d == Dimension(column=d.column) else d for d in listed]
    for dimension in settled:
        settle_merge(dimension)
    return [Dimension(**dimension.model_dump(include=set(Dimension.model_fields))) for dimension in settled]


def exploration_needs(spec: Spec) -> list[Fields]:
    if not spec.explore:
        return []
    search = spec.explore.subgroups
    return contexts.needs(spec, spec.explore.contexts) + ([subgroups.need(spec, search)] if search else [])


def explore(spec: Spec, counts: Summaries, limits: Limits) -> Exploration | None:
    if not spec.explore:
        return None
    search = spec.explore.subgroups
    return Exploration(
        note=NOTE,
        threshold=None if spec.context_schema.has_decision else figure(counts.meanings.derived.median_score),
        contexts=contexts.rank(spec, spec.explore.contexts, counts, limits),
        subgroups=subgroups.search(spec, search, counts) if search else None,
    )
