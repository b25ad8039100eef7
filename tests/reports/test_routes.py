import csv
import io
import subprocess
import sys

from tests.reports.audits import counts, spec_of, svg_texts, text_of
from tests.support.deployment import WAIT
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC, SMALL_SPEC

CSV, SVG = {"Accept": "text/csv"}, {"Accept": "image/svg+xml"}
NAME = "<script>$x_1$</script> 女性"


def test_an_audit_as_a_page_and_as_a_table(sqlite_api, on_sqlite):
    audit = sqlite_api.audit(spec=BERKELEY_SPEC, rows=BERKELEY_ROWS)
    path = f"/v1/audits/{audit['id']}"
    page = sqlite_api.get(f"{path}/report")
    assert audit["provenance"]["result_sha256"] in text_of(page.text, "provenance")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; style-src 'sha256-")
    first = next(csv.DictReader(io.StringIO(sqlite_api.get(path, headers=CSV).text)))
    assert float(first["value"]) == audit["result"]["measurements"][0]["value"]
    stranger = on_sqlite.keyed_client()
    assert stranger.get(f"{path}/report").status_code == stranger.get(path, headers=CSV).status_code == 404


def test_an_audit_that_failed_has_neither(sqlite_api):
    audit = sqlite_api.audit(spec=SMALL_SPEC, rows=[{"g": "a", "h": "maybe"}, {"g": "b", "h": "never"}])
    for path, headers in (("/report", {}), ("", CSV)):
        refused = sqlite_api.get(f"/v1/audits/{audit['id']}{path}", headers=headers)
        assert (refused.status_code, refused.json()["code"]) == (409, "no_result")


def test_a_series_as_a_chart_with_an_empty_window(sqlite_api):
    spec = spec_of(["disparate_impact"], [{"metric": "demographic_parity", "max": 0.1}], time="t")
    body = {"spec_id": sqlite_api.created("/v1/specs", json=spec | {"name": "s"})["id"], "model": "m"}
    monitor = sqlite_api.created("/v1/monitors", json=body | {"schedule": "0 0 * * *", "window": "P1D"})
    path = f"/v1/monitors/{monitor['id']}"
    assert "No figure has been measured yet." in svg_texts(sqlite_api.get(f"{path}/series", headers=SVG).text)
    sqlite_api.upload("g,h,n,t\na,1,90,2025-03-01\na,0,10,2025-03-01\nb,1,10,2025-03-01\nb,0,90,2025-03-01", model="m")
    _, empty = [sqlite_api.created(f"{path}/run", json={"at": f"2025-03-0{day}"}, headers=WAIT) for day in (2, 3)]
    drawn = set(svg_texts(sqlite_api.get(f"{path}/series", headers=SVG).text))
    assert {"Demographic parity by g", "Fail", "No figure", "Maximum 0.1"} <= drawn
    chosen = sqlite_api.get(f"{path}/series?metric=disparate_impact&attributes=g&context=", headers=SVG)
    assert "Disparate impact by g" in svg_texts(chosen.text)
    assert sqlite_api.get(f"{path}/series?context=other", headers=SVG).json()["code"] == "unknown_figure"
    assert "nobody in the data" in text_of(sqlite_api.get(f"/v1/audits/{empty['id']}/report").text, "summary")


def test_a_comparison_as_a_chart(sqlite_api):
    rows = counts({"a": (8, 2), "b": (6, 4)}, y=1)
    audits = [sqlite_api.audit(spec=spec_of(label={"column": "y"}), rows=rows, model=name) for name in (NAME, "_b")]
    query = {"audits": ",".join(audit["id"] for audit in audits), "field": "min_max_ratio"}
    chart = sqlite_api.get("/v1/comparisons", params=query, headers=SVG)
    assert {f"1. {NAME}", "2. _b", "Higher is fairer"} <= set(svg_texts(chart.text))
    assert "sandbox" in chart.headers["Content-Security-Policy"]
    assert [f["field"] for f in sqlite_api.get("/v1/comparisons", params=query).json()["figures"]] == ["min_max_ratio"]
    assert sqlite_api.get("/v1/comparisons", params=query | {"attributes": " , "}).status_code == 422


def test_the_api_process_does_without_matplotlib():
    program = "import sys, evenhand.server.app; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_audits_that_differ_in_threshold_policy_and_name_are_compared_by_the_deciding_figure(sqlite_api):
    rows = [
        {"g": g, "s": s, "n": n} for g, s, n in [("a", 0.4, 500), ("a", 0.9, 500), ("b", 0.6, 500), ("b", 0.9, 500)]
    ]

    def audit(threshold, limit, **more):
        schema = {"score": {"column": "s", "threshold": threshold}, "count": "n", "protected": [{"column": "g"}]}
        spec = {"context_schema": schema, "policy": [{"metric": "disparate_impact", "min": limit}]} | more
        return sqlite_api.audit(spec=spec, rows=rows)["id"]

    first, second, other = audit(0.5, 0.8), audit(0.7, 0.75), audit(0.5, 0.8, confidence=0.9)
    found = sqlite_api.get("/v1/comparisons", params={"audits": f"{first},{second}"}).json()
    assert (found["specs_differ_in"], found["figures"][0]["metric"], found["figures"][0]["min"]) == (
        ["threshold", "policy"],
        "disparate_impact",
        0.8,
    )
    assert [
        (one["threshold"], one["figures"][0]["value"], one["figures"][0]["verdict"]) for one in found["models"]
    ] == [(0.5, 0.5, "fail"), (0.7, 1, "pass")]
    refusal = sqlite_api.get("/v1/comparisons", params={"audits": f"{first},{other}"}).json()
    assert (refusal["code"], "'confidence'" in refusal["detail"]) == ("different_specs", True)
