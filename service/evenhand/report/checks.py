"""An audit's checks in a few words each, for a terminal, a pull request, a CI server or an alert."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

from evenhand.core.arrays import Json
from evenhand.core.wording.phrases import counted, quoted
from evenhand.errors import visible
from evenhand.report.audited import Audited
from evenhand.report.origins import origin_of, worse_off
from evenhand.report.thresholds import advice
from evenhand.schemas.audit import Audit
from evenhand.schemas.result import Check

MOST_IN_MARKDOWN = 40
MOST_IN_AN_ALERT = 20
MARKS = {"pass": "✓ Pass", "fail": "✕ Fail", "inconclusive": "? Inconclusive", None: "No verdict"}


class Told(NamedTuple):
    check: Check
    rule: str
    worse_off: list[str] | None
    sentence: str

    @property
    def outcome(self) -> str:
        return "warning" if self.check.severity == "warning" and self.check.outcome != "pass" else self.check.outcome


def rule_of(check: Check) -> str:
    """A rule with no name is known by its place in the policy, which people count from 1."""
    place = re.fullmatch(r"policy\[([0-9]+)\]", check.rule)
    return f"Rule {int(place[1]) + 1}" if place else f"Rule {quoted([check.rule])}"


def told(audited: Audited, most: int | None = None) -> list[Told]:
    return [
        Told(check, rule_of(check), worse_off(audited, check), f"{check.reason} {origin_of(audited, check)}".strip())
        for check in audited.checks[:most]
    ]


def unmet(audited: Audited) -> list[Json]:
    """The checks that did not pass, as a webhook's message gives them."""
    if all(check.outcome == "pass" for check in audited.checks):
        return []
    return [
        one.check.model_dump(exclude={"reason", "more_people"}) | {"worse_off": one.worse_off, "sentence": one.sentence}
        for one in told(audited, MOST_IN_AN_ALERT)
        if one.check.outcome != "pass"
    ]


def _inert(text: str) -> str:
    """No markup, and no mention or link that a code host would act on."""
    escaped = re.sub(r"([\\`*_\[\]<>|~&$!])", r"\\\1", " ".join(visible(text).split()))
    return re.sub(r"(@|#|:(?=\S)|www(?=\.))", "\\1\u200b", escaped)


def as_markdown(audit: Audit, audited: Audited) -> str:
    name = " ".join(filter(None, (audit.model, audit.model_version)))
    lines = [f"## Fairness audit{f' of {_inert(name)}' if name else ''}: {MARKS[audit.verdict]}", ""]
    if checks := told(audited, MOST_IN_MARKDOWN):
        lines += ["| Outcome | Rule | Worse off | Why |", "| --- | --- | --- | --- |"]
        for one in checks:
            who = quoted(one.worse_off) if one.worse_off else ""
            cells = MARKS.get(one.outcome, "Warning"), one.rule, who, one.sentence
            lines.append(f"| {' | '.join(map(_inert, cells))} |")
        if more := len(audited.checks) - len(checks):
            lines += ["", f"The full report has {counted(more, 'more check')}."]
    else:
        lines.append("The spec sets no limits, so this audit measures and does not judge.")
    lines += ["", _inert(said)] if (said := advice(audited.result, audited.spec)) else []
    if warnings := [finding.message for finding in audited.result.findings if finding.severity == "warning"]:
        lines += ["", "### Warnings", "", *(f"- {_inert(message)}" for message in warnings[:MOST_IN_MARKDOWN])]
    people = counted(audited.result.data.people, "person", "people")
    return "\n".join(
        [*lines, "", f"{people}; audit `{audit.id}`; result SHA-256 `{audit.provenance.result_sha256}`", ""]
    )


def as_junit(audit: Audit, audited: Audited) -> str:
    """An inconclusive check is an error and not a skip, since a CI server takes a skip for success."""
    checks, tags = told(audited), {"fail": "failure", "inconclusive": "error", "warning": "skipped"}
    totals = {
        name: sum(one.outcome == outcome for one in checks)
        for name, outcome in zip(("failures", "errors", "skipped"), tags, strict=True)
    }
    about = {name: str(count) for name, count in ({"tests": len(checks)} | totals).items()}
    suites = ElementTree.Element("testsuites", about)
    suite = ElementTree.SubElement(
        suites, "testsuite", about, name=visible(f"Fairness of {audit.model or 'the model'}")
    )
    for one in checks:
        check = one.check
        parts = [check.metric, *check.attributes, *check.context, *(check.stratum or ()), check.class_]
        name = f"{one.rule}: {', '.join(filter(None, parts))}"
        case = ElementTree.SubElement(suite, "testcase", classname="evenhand", name=visible(name))
        if tag := tags.get(one.outcome):
            ElementTree.SubElement(case, tag, message=visible(one.sentence), type=check.reason_code)
        ElementTree.SubElement(case, "system-out").text = visible(one.sentence)
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, "unicode", xml_declaration=False) + "\n"
