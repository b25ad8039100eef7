"""Checks that a context schema agrees with itself, and gives each column one spelling throughout."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from evenhand.cells.text import fold, name_key, spell_listed
from evenhand.core.counting.outcomes import outcome_keys
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.schemas.context import ContextSchema, Dimension

T = TypeVar("T", bound=Hashable)


def invalid_spec(detail: str, column: str | None = None) -> ProblemError:
    return ProblemError("invalid_spec", detail, column=column)


def repeated(items: Iterable[T]) -> list[T]:
    return [item for item, times in Counter(items).items() if times > 1]


def declared_names(names: Sequence[str], among: Iterable[Dimension | str], used_in: str, listed_in: str) -> list[str]:
    spelled = {name_key(name): name for name in (one if isinstance(one, str) else one.column for one in among)}
    for name in names:
        if name_key(name) not in spelled:
            choice = f"name one of {quote_some(spelled.values())}, or " if spelled else ""
            detail = f"{used_in} names {quote(name)}, which is not among `{listed_in}`: {choice}declare it there."
            raise ProblemError("unknown_column", detail, column=name)
    require_distinct(names, used_in)
    return [spelled[name_key(name)] for name in names]


def require_distinct(names: Iterable[str], where: str) -> None:
    for name in repeated(map(name_key, names)):
        raise invalid_spec(f"{where} names {quote(name)} twice. List it once.", name)


def settle_schema(schema: ContextSchema) -> None:
    require_distinct((attribute.column for attribute in schema.protected), "`protected`")
    require_distinct((context.column for context in schema.contexts), "`contexts`")
    require_distinct(schema.features, "`features`")
    spelled = {name_key(attribute.column): attribute.column for attribute in schema.protected}
    for context in schema.contexts:
        context.column = spelled.get(name_key(context.column), context.column)
    schema.intersections = _combinations(schema.intersections, schema.protected, "`intersections`", "protected")
    schema.joint_contexts = _combinations(schema.joint_contexts, schema.contexts, "`joint_contexts`", "contexts")
    _settle_adjustments(schema)
    _settle_probabilities(schema)
    for role in repeated(attribute.role for attribute in schema.protected if attribute.role):
        raise invalid_spec(f"Two protected columns have the role {quote(role)}. Give it to one.")
    for dimension in (*schema.protected, *schema.contexts):
        settle_merge(dimension)
    for outcome in (schema.decision, schema.label):
        if outcome and outcome.positive and outcome.negative:
            positive, negative = (
                outcome_keys(spell_listed(side), outcome) for side in (outcome.positive, outcome.negative)
            )
            if both := set(positive.to_pylist()) & set(negative.to_pylist()):
                detail = f"For {quote(outcome.column)}, {quote_some(both)} is both positive and negative. Choose one."
                raise invalid_spec(detail, outcome.column)


def _settle_adjustments(schema: ContextSchema) -> None:
    names = [*(context.column for context in schema.contexts), *(adjustment.name for adjustment in schema.adjustments)]
    require_distinct(names, "`contexts` with `adjustments`")
    decided_by = schema.decision or (schema.score if schema.has_threshold else None)
    outcomes = {name_key(part.column) for part in (decided_by, schema.amount) if part}
    for adjustment in schema.adjustments:
        where = f"The adjustment {quote(adjustment.name)}"
        require_distinct(adjustment.columns, where)
        adjustment.categories = declared_names(adjustment.categories, adjustment.columns, where, "columns")
        for column in (column for column in adjustment.columns if name_key(column) in outcomes):
            detail = f"{where} controls for {quote(column)}, which is the outcome, and would explain any gap away."
            raise invalid_spec(f"{detail} Take it out of `columns`.", column)


def _settle_probabilities(schema: ContextSchema) -> None:
    estimated = [attribute for attribute in schema.protected if attribute.probabilities]
    for attribute in estimated:
        attribute.probabilities = dict(sorted((attribute.probabilities or {}).items()))
        for names in (attribute.probabilities, attribute.columns):
            require_distinct(names, f"The `probabilities` of {quote(attribute.column)}")
    for names in schema.intersections:
        if sum(attribute.column in names for attribute in estimated) > 1:
            detail = f"{quote_some(names)} are estimated apart, so nothing says how likely their combinations are."
            raise invalid_spec(f"{detail} Take them out of `intersections`.")


def settle_merge(dimension: Dimension) -> None:
    def keys(values: Iterable[str | float]) -> list[str]:
        return list(fold(spell_listed(values), dimension.case_sensitive).to_pylist())

    # A spec's digest does not depend on the order of a mapping, so the order of the groups must not either.
    dimension.merge = dict(sorted(dimension.merge.items()))
    listed = [key for values in dimension.merge.values() for key in set(keys(values))]
    for value in repeated(listed) + repeated(keys(dimension.merge)):
        detail = f"The `merge` of {quote(dimension.column)} has {quote(value)} in two places. Keep one."
        raise invalid_spec(detail, dimension.column)


def _combinations(given: list[list[str]], among: Sequence[Dimension], used_in: str, listed_in: str) -> list[list[str]]:
    combinations = [declared_names(names, among, used_in, listed_in) for names in given]
    for names in repeated(frozenset(names) for names in combinations):
        raise invalid_spec(f"{used_in} has {quote_some(sorted(names))} twice. List them once.")
    return combinations
