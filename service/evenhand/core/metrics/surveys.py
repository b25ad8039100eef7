"""Procedural fairness (Grgić-Hlača and others): the share of respondents who accept every one of the features."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evenhand.cells.text import name_key
from evenhand.core.declarations import require_distinct
from evenhand.core.measuring.describe import Measured, blank, with_interval
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.statistics.pooling import Sample
from evenhand.errors import ProblemError, quote_some
from evenhand.schemas.base import ColumnName, Input
from evenhand.schemas.spec import Spec


class Answer(Input):
    apriori: list[ColumnName] = Field(default=[], description="Features that they accept outright.")
    accuracy: list[ColumnName] = Field(default=[], description="Those that they accept if it raises accuracy.")
    disparity: list[ColumnName] = Field(default=[], description="Those that they accept even if it raises disparity.")


class Effect(Input):
    accuracy: float | None = None
    disparity: float | None = None


Effects = Annotated[
    dict[ColumnName, Effect], Field(description="For each feature: the figure with it, minus without it.")
]


class Options(Input):
    survey: list[Answer] = Field(min_length=1, max_length=100_000, description="One answer for each respondent.")
    effects: Effects = {}


def _require_effects(kind: str, spec: Spec, options: Options) -> None:
    require_distinct(options.effects, "`effects`")
    given = {name_key(name) for name, effect in options.effects.items() if getattr(effect, kind) is not None}
    if lacking := [name for name in spec.context_schema.features if name_key(name) not in given]:
        detail = f"feature_{kind}_fairness needs, under `effects`, the effect on {kind} of {quote_some(lacking)}."
        raise ProblemError("missing_input", detail, column=lacking[0])


def _accepted_for_accuracy(answer: Answer, effects: dict[str, Effect]) -> list[str]:
    return answer.apriori + [
        name for name in answer.accuracy if (effects.get(name_key(name), Effect()).accuracy or 0) > 0
    ]


def _accepted_despite_disparity(answer: Answer, effects: dict[str, Effect]) -> list[str]:
    harmless = [name for name in answer.apriori if (effects.get(name_key(name), Effect()).disparity or 0) <= 0]
    return answer.disparity + harmless


def _measure(accepted: Callable[[Answer, dict[str, Effect]], list[str]], asked: ToMeasure) -> Measured:
    features, survey = set(map(name_key, asked.schema.features)), asked.options.survey
    effects = {name_key(name): effect for name, effect in asked.options.effects.items()}
    content = sum(features <= set(map(name_key, accepted(answer, effects))) for answer in survey)
    share = Sample(np.full((1, 1, 1), float(content)), np.full((1, 1, 1), float(len(survey))))
    value, interval = with_interval(share.estimate(), asked.spec.alpha)
    return blank(len(survey), None, 1.0, value=value, interval=interval)


def _entry(accepted: Callable[[Answer, dict[str, Effect]], list[str]], **entry: Any) -> Metric:
    return Metric(
        reading="1 means that everyone asked accepts all of the model's features. `n` is the number of respondents, "
        "and the rows' counts and weights play no part.",
        misleads="It depends on who was asked, and falls with every feature that is added.",
        source="Bian, on procedural fairness",
        family="procedural",
        direction="higher",
        inputs=("features",),
        options=Options,
        refuses={"context": "It is about the respondents, who are in no stratum."},
        needs=lambda _spec, _options: [],
        measure=partial(_measure, accepted),
        scopes=("batch",),
        per_class=False,
        **entry,
    )


METRICS = [
    _entry(
        lambda answer, _: answer.apriori,
        id="feature_apriori_fairness",
        title="Feature-apriori fairness",
        formula="The share of respondents who accept every feature outright.",
    ),
    _entry(
        _accepted_for_accuracy,
        id="feature_accuracy_fairness",
        title="Feature-accuracy fairness",
        formula="The share who accept every feature: outright, or for accuracy where it raises that.",
        validate=partial(_require_effects, "accuracy"),
    ),
    _entry(
        _accepted_despite_disparity,
        id="feature_disparity_fairness",
        title="Feature-disparity fairness",
        formula="The share who accept every feature: despite disparity, or outright where it does not raise that.",
        validate=partial(_require_effects, "disparity"),
    ),
]
