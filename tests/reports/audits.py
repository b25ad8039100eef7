"""Audits as the API gives them, made by the real engine with no server."""

import base64
import html
import re
from xml.etree import ElementTree

from evenhand.core.judging.digest import result_digest
from evenhand.core.judging.policy import summarise, verdict
from evenhand.core.specs.resolve import resolve
from evenhand.limits import Limits
from evenhand.schemas.audit import Audit
from evenhand.schemas.result import Result
from evenhand.schemas.spec import Spec
from tests.core.harness import run

HOSTILE = ["<script>alert(1)</script>", "$x_1$", "=SUM(A1)", "\x1b[31mred", "[bold]b[/bold]", "{{ 7*7 }}", "女性"]


def audited(spec, rows, **members):
    """The audit and its stored spec."""
    result = run(spec, rows)
    provenance = {"spec_sha256": "0" * 64, "result_sha256": result_digest(result), "inputs": [], "version": "0"}
    provenance |= {"libraries": {}, "seed": 0, "submitted_by": "test", "stored_result_sha256": None, "metadata": {}}
    audit = dict.fromkeys(Audit.model_fields) | dict.fromkeys(("created_at", "finished_at"), "2026-03-31T14:00:00Z")
    audit |= {"id": "local", "project": "local", "spec_id": "local", "metadata": {}, "provenance": provenance}
    checks = Result.model_validate(result).checks
    audit |= {"status": "succeeded", "progress": 1, "batch_ids": [], "backfill": False, "result": result}
    audit |= {"verdict": verdict(checks), "summary": summarise(checks)}
    return audit | members, resolve(Spec.model_validate(spec), Limits()).model_dump(mode="json")


def counts(selected, **columns):
    """Rows of counts, from each group's people who were selected and who were not."""
    return [
        {"g": group, "h": decision, "n": people, **columns}
        for group, both in selected.items()
        for decision, people in zip((1, 0), both, strict=True)
    ]


def spec_of(metrics=("demographic_parity",), policy=(), **schema):
    columns = {"decision": {"column": "h"}, "count": "n", "protected": [{"column": "g"}]}
    return {"context_schema": columns | schema, "metrics": list(metrics), "policy": list(policy)}


def text_of(page, section=None):
    """What a reader sees of the page, or of one section."""
    markup = page.partition(f'<section id="{section}"')[2].partition("</section>")[0] if section else page
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def charts_of(page):
    return [base64.b64decode(data) for data in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)]
