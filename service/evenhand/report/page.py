"""The report: one self-contained HTML page."""

import base64
import json
import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from evenhand.core.arrays import Json
from evenhand.core.catalog import CATALOG
from evenhand.core.judging.policy import verdict
from evenhand.core.sentences import listing, subject
from evenhand.report import findings, meaning, new_york, panels, words
from evenhand.report.audited import WORST_FIRST, Audited, basis, why_undefined
from evenhand.report.left_out import left_out
from evenhand.report.lines import Chart
from evenhand.report.origins import origin_of
from evenhand.report.particulars import particulars
from evenhand.report.rates import favourable, in_words
from evenhand.report.sections import sections
from evenhand.report.style import POLICY, STYLE


def render_report(audit: Json, spec: Json) -> str:
    """`audit` is a succeeded audit as the API gives it, and `spec` its stored spec, with every default written out."""
    audited = Audited(audit, spec)
    checks = sorted(audited.result["checks"], key=lambda check: WORST_FIRST.index(check["outcome"]))
    contexts = [context["column"] for context in audited.schema["contexts"]]
    return _TEMPLATES.get_template("report.html").render(
        audit=audit,
        spec=spec,
        audited=audited,
        data=audited.result["data"],
        checks=[_told(audited, check) for check in checks],
        findings=findings.by_kind(audited),
        sections=sections(audited) if audited.result["data"]["people"] else [],
        favourable=favourable(audited),
        left_out=list(left_out(audited)),
        unjustified=listing([words.crossed([name]) for name in contexts if not audited.is_justified([name])]),
        metric_rate=lambda metric: in_words(audited, CATALOG[metric].quantities[0]),
        new_york=new_york.tables(audited),
        metrics=[CATALOG[metric] for metric in dict.fromkeys(request["id"] for request in spec["metrics"])],
    )


def _told(audited: Audited, check: Json) -> Json:
    """The engine's sentence gets the metric's title in place of its id."""
    about = (check["attributes"], check["context"], check.get("class"), check["field"])
    _, found, rest = check["reason"].partition(subject(check))
    title = words.figure_name(audited.title(check["metric"]), *about)
    reason = title + words.requoted(rest) if found else words.requoted(check["reason"])
    return check | {"reason": reason, "forest": panels.of_check(check)}


def _image(chart: Chart) -> str:
    """As an image, a chart can run nothing, and its inline styles need no exception in the policy."""
    from evenhand.report.drawing import draw_chart  # Most reports have no curves, and so do without matplotlib.

    return "data:image/svg+xml;base64," + base64.b64encode(draw_chart(chart).encode()).decode()


def _code(text: str) -> Markup:
    """The catalog marks code with backticks, and a subscript with an underscore."""
    coded = re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"(?<=\w)_([a-zA-Z](?:,[a-z])?)\b", r"<sub>\1</sub>", coded))


def _rule(check: Json) -> str:
    """A rule with no name is known by its place in the policy, which people count from 1."""
    place = re.fullmatch(r"policy\[([0-9]+)\]", check["rule"])
    return f"Rule {int(place[1]) + 1}" if place else f"Rule {words.quoted([check['rule']])}"


def _as_text(value: object) -> object:
    return words.visible(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("evenhand.report"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"policy": POLICY, "style": Markup(STYLE), "gist": meaning.gist, "origin_of": origin_of}
_TEMPLATES.filters |= {
    "basis": basis,
    "code": _code,
    "image": _image,
    "particulars": particulars,
    "reading": meaning.reading,
    "rule": _rule,
    "verdict": verdict,
    "why_undefined": why_undefined,
    "whole": "{:,}".format,
    "plain": lambda value: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
} | {
    function.__name__: function
    for function in (
        *(words.capital, words.counted, words.crossed, words.field_name, words.lowered, words.moment),
        *(words.name, words.number, words.percent, words.span),
    )
}
