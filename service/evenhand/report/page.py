"""The report: one self-contained HTML page."""

import base64
import json
import re
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from evenhand.core.arrays import Json
from evenhand.core.catalog import CATALOG
from evenhand.core.judging.policy import verdict
from evenhand.core.wording import phrases as words
from evenhand.core.wording.checks import why_undefined
from evenhand.errors import LONGEST_QUOTE, visible
from evenhand.report import findings, meaning, new_york, panels, thresholds
from evenhand.report.audited import Audited
from evenhand.report.checks import rule_of
from evenhand.report.findings import left_out
from evenhand.report.lines import Chart, trade_off_chart
from evenhand.report.meaning import particulars
from evenhand.report.origins import origin_of
from evenhand.report.rates import favourable, in_words
from evenhand.report.sections import sections
from evenhand.report.style import POLICY, STYLE
from evenhand.report.summary import summarise
from evenhand.schemas.audit import Audit
from evenhand.schemas.evidence import Review
from evenhand.schemas.spec import Spec


def render_report(audit: Json, spec: Json, review: Json | None = None, zone: str = "UTC") -> str:
    """`audit` is as the API gives it, and `spec` its stored spec, with every default written out."""
    shown = Audit.model_validate(audit)
    if not shown.result:
        return _TEMPLATES.get_template("no_result.html").render(audit=shown)
    audited = Audited(shown.result, Spec.model_validate(spec))
    unjustified = [name for name, context in audited.schema.conditions.items() if not context.justified]
    search, score = audited.result.exploration and audited.result.exploration.thresholds, audited.schema.score
    return _TEMPLATES.get_template("report.html").render(
        audit=shown,
        zone=zone,
        long_names=long_names(audited),
        review=review and Review.model_validate(review),
        spec=audited.spec,
        audited=audited,
        data=audited.result.data,
        checks=audited.checks,
        findings=findings.by_kind(audited),
        sections=sections(audited) if audited.result.data.people else [],
        advice=thresholds.advice(audited.result, audited.spec),
        trade_off=search and score and trade_off_chart(search, score.column),
        where_it_fails=thresholds.where_it_fails,
        favourable=favourable(audited),
        left_out=list(left_out(audited)),
        unjustified=words.columns(unjustified),
        metric_rate=lambda metric: in_words(audited, CATALOG[metric].quantities[0]),
        new_york=new_york.tables(audited),
        metrics=[CATALOG[metric] for metric in dict.fromkeys(request.id for request in audited.requests.values())],
    )


def long_names(audited: Audited) -> dict[str, str]:
    """The whole of each name that is shortened on the page, by its short form."""
    names = set[str | None](audited.spec.columns())
    for taken in audited.result.measurements:
        names.update(*(group.group for group in taken.groups), *(one.stratum for one in taken.strata), [taken.class_])
    return {words.name(name): name for name in sorted(filter(None, names)) if len(name) > LONGEST_QUOTE}


def render_summary(audit: Json, spec: Json, period: tuple[datetime, datetime] | None) -> str:
    shown, declared = Audit.model_validate(audit), Spec.model_validate(spec)
    assert shown.result
    summary = summarise(Audited(shown.result, declared), shown, period)
    return _TEMPLATES.get_template("summary.html").render(audit=shown, spec=declared, summary=summary)


def _image(chart: Chart) -> str:
    """As an image, a chart can run nothing, and its inline styles need no exception in the policy."""
    from evenhand.report.drawing import draw_chart  # Most reports have no curves, and so do without matplotlib.

    return "data:image/svg+xml;base64," + base64.b64encode(draw_chart(chart).encode()).decode()


def _code(text: str) -> Markup:
    """The catalog marks code with backticks, and a subscript with an underscore."""
    coded = re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"(?<=\w)_([a-zA-Z](?:,[a-z])?)\b", r"<sub>\1</sub>", coded))


def _members(sentence: str) -> Markup:
    """The engine marks a spec's members with backticks. Those within quotation marks are a user's own."""
    text = str(escape(visible(sentence)))
    return Markup(re.sub(r"“.*?”|`([\w.]+)`", lambda found: f"<code>{found[1]}</code>" if found[1] else found[0], text))


def _chance(p: float | None) -> str:
    return "under 0.0001" if p is not None and p < 1e-4 else words.number(p, 4)


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_text(value: object) -> object:
    return visible(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("evenhand.report"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"policy": POLICY, "style": Markup(STYLE), "gist": meaning.gist, "origin_of": origin_of}
_TEMPLATES.filters |= {"forest": panels.of_check, "whole": "{:,}".format} | {
    function.__name__.removeprefix("_"): function
    for function in (
        *(_chance, _code, _image, _members, _plain, rule_of, particulars, meaning.reading, verdict, why_undefined),
        *(words.capital, words.counted, words.crossed, words.field_name, words.lowered, words.moment),
        *(words.name, words.number, words.percent, words.span),
    )
}
