import io
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import evenhand
from evenhand.client import transport
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC, EXAMPLES, SMALL_CSV, SMALL_ROWS, SMALL_SPEC
from tests.support.waiting import free_port


@contextmanager
def relay(upstream, spoil=lambda _request, _times: None):
    """Passes requests on and keeps them. `spoil` may answer in the service's place, or lose its answer."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def handle_one(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append((request := f"{self.command} {self.path.partition('?')[0]}", body))
            fate = spoil(request, sum(earlier == request for earlier, _ in seen))
            if fate == "busy":
                answer = httpx.Response(503, headers={"Retry-After": "7"})
            elif fate == "gateway":
                problem = {"type": "about:blank", "title": "Service Unavailable", "status": 503}
                answer = httpx.Response(503, headers={"Content-Type": "application/problem+json"}, json=problem)
            elif fate == "stranger":
                answer = httpx.Response(200, html="<p>Sign in</p>")
            else:
                answer = httpx.request(
                    self.command,
                    upstream + self.path,
                    content=body,
                    headers=dict(self.headers),
                    timeout=60,
                    trust_env=False,
                )
            if fate != "lost":
                self.send_response(answer.status_code)
                for name, value in answer.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = do_DELETE = handle_one  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_every_way_in_gives_the_digest_of_the_api(client, sqlite_api, tmp_path):
    expected = sqlite_api.audit(spec=BERKELEY_SPEC, rows=BERKELEY_ROWS)
    frame = pd.DataFrame(BERKELEY_ROWS)
    (european := tmp_path / "european.csv").write_text(frame.astype({"people": float}).to_csv(sep=";", decimal=","))
    indexed = frame.astype({"sex": "category"}).set_index("department")
    for data in (frame, indexed, pa.table(frame), BERKELEY_ROWS, EXAMPLES / "berkeley.csv", str(european)):
        for audit in (client.audit, evenhand.audit):
            found = audit(data, EXAMPLES / "berkeley.yaml")
            assert found.provenance.result_sha256 == expected["provenance"]["result_sha256"]
            assert found.provenance.spec_sha256 == expected["provenance"]["spec_sha256"]
            assert found.to_dict()["result"] == expected["result"]


def test_only_the_columns_of_the_spec_leave_the_machine(sqlite_api, tmp_path):
    frame = pd.DataFrame(SMALL_ROWS).rename(columns={"g": " G"}).assign(passport="X1234567")
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    with relay(sqlite_api.url) as (url, seen), evenhand.Client(url, sqlite_api.key) as client:
        audits = [client.audit(data, SMALL_SPEC) for data in (frame, path)]
        assert [[column.name for column in client.get_batch(audit.batch_ids[0]).columns] for audit in audits] == [
            ["G", "h"]
        ] * 2
    assert not [request for request, body in seen if b"passport" in body or b"X1234567" in body]


def test_lost_answers_and_busy_servers_make_no_duplicates(sqlite_api, monkeypatch):
    def spoil(request, times):
        return {1: "lost", 2: "busy"}.get(times) if request in ("POST /v1/batches", "POST /v1/audits") else None

    pauses = []
    monkeypatch.setattr(transport, "time", type("Clock", (), {"sleep": pauses.append}))
    with relay(sqlite_api.url, spoil) as (url, _), evenhand.Client(url, sqlite_api.key) as client:
        audit = client.audit(SMALL_ROWS, SMALL_SPEC)
    assert [listed["id"] for listed in sqlite_api.listed("/v1/audits")] == [audit.id]
    assert [listed["id"] for listed in sqlite_api.listed("/v1/batches")] == audit.batch_ids
    assert pauses == [0.5, 7, 0.5, 7]


def test_a_gateways_own_problem_is_retried(sqlite_api, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0)
    with relay(sqlite_api.url, lambda _, times: "gateway" if times == 1 else None) as (url, seen):
        with evenhand.Client(url, sqlite_api.key) as client:
            assert list(client.batches()) == []
        assert len(seen) == 2


def test_after_a_lost_answer_a_monitor_counts_as_deleted_but_no_unknown_batch_as_erased(sqlite_api, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0)
    with (
        relay(sqlite_api.url, lambda request, times: "lost" if "DELETE" in request and times == 1 else None) as (
            url,
            _,
        ),
        evenhand.Client(url, sqlite_api.key) as client,
    ):
        spec = client.create_spec(SMALL_SPEC)
        client.delete_monitor(client.create_monitor(spec_id=spec.id, model="m", schedule="@daily", window="P1D").id)
        assert list(client.monitors()) == []
        with pytest.raises(evenhand.ProblemError, match="not_found"):
            client.erase_batch("bat_unknown")


def test_a_page_that_is_not_the_services_is_a_problem():
    with relay("", lambda *_: "stranger") as (url, _), evenhand.Client(url) as client:
        for ask in (
            lambda: next(client.audits()),
            lambda: client.audit(SMALL_ROWS, spec_name="parity"),
            lambda: client.series("mon_1"),
            lambda: client.backfill("mon_1", "2025-01-01", "2025-02-01"),
        ):
            with pytest.raises(evenhand.ProblemError, match="unexpected_answer"):
                ask()


def test_uploaded_rows_are_submitted_with_a_spec_file(client, tmp_path):
    (path := tmp_path / "headless.csv").write_text("A,male,yes,3\nA,male,no,1\nA,female,yes,1\nA,female,no,3\n")
    batch = client.upload(path, model="m", read={"names": ("department", "sex", "admitted", "people")})
    for rows in ({"batch_ids": (batch.id,)}, {"window": {"model": "m", "from": batch.created_at}}):
        queued = client.submit(spec=EXAMPLES / "berkeley.yaml", **rows)
        assert client.wait(queued.id).result.measurements[0].value == pytest.approx(3 / 4 - 1 / 4)
        assert client.get_audit(queued.id).batch_ids == [batch.id]


def test_a_column_whose_heading_has_a_line_break_can_be_kept(client):
    rows = [{'pay, "net"': 1, "hired\nin May": 0, "passport": "X"}]
    kept = client.upload(rows, columns=list(rows[0])[:2]).columns
    assert [column.name.split() for column in kept] == [["pay,", '"net"'], ["hired", "in", "May"]]


def test_a_service_that_is_not_there_is_a_problem():
    with (
        evenhand.Client(f"http://127.0.0.1:{free_port()}", retries=0) as client,
        pytest.raises(evenhand.ProblemError) as raised,
    ):
        next(client.audits())
    assert raised.value.code == "unreachable"


@pytest.mark.parametrize(
    ("rule", "said"),
    [({"max": 0.1, "evidence": "point"}, "is fail"), ({"max": 0.1}, "is inconclusive"), (None, "no policy")],
)
def test_only_a_pass_passes(rule, said):
    policy = [{"metric": "demographic_parity", **rule}] if rule else []
    with pytest.raises(evenhand.NotPassedError, match=said):
        evenhand.audit(SMALL_ROWS, SMALL_SPEC | {"policy": policy}).raise_unless_passed()
    assert evenhand.audit(BERKELEY_ROWS, BERKELEY_SPEC).raise_unless_passed().verdict == "pass"


@pytest.mark.parametrize(
    ("rows", "spec", "code"),
    [
        ([{"g": "a", "h": 0.5}], SMALL_SPEC, "score_as_decision"),
        ([{"g": "a", "hired": 1}], SMALL_SPEC, "unknown_column"),
        (SMALL_ROWS, SMALL_SPEC | {"metrix": []}, "unknown_field"),
        (SMALL_ROWS, SMALL_SPEC | {"metrics": ["hfm"]}, "missing_input"),
    ],
)
def test_errors_are_the_same_with_and_without_a_server(client, rows, spec, code):
    for audit in (client.audit, evenhand.audit):
        with pytest.raises(evenhand.ProblemError) as raised:
            audit(rows, spec)
        assert raised.value.code == code


def test_a_frame_holds_the_figures_of_the_csv_export(client, sqlite_api):
    audit = client.audit(BERKELEY_ROWS, BERKELEY_SPEC)
    frame = audit.to_frame()
    exported = pd.read_csv(io.StringIO(sqlite_api.get(f"/v1/audits/{audit.id}", headers={"Accept": "text/csv"}).text))
    names = ["metric", "context", "level", "stratum", "group", "field"]
    ours, theirs = (table.sort_values(names, ignore_index=True) for table in (frame, exported))
    pd.testing.assert_frame_equal(ours[[*names, "value", "low", "high"]], theirs[[*names, "value", "low", "high"]])
    raw = frame.query("metric == 'disparate_impact' and level == 'measurement' and field == 'value' and context.isna()")
    assert raw["value"].item() == pytest.approx((557 / 1835) / (1198 / 2691))


def test_odd_frames_are_read_as_a_csv_of_them_would_be():
    frame = pd.DataFrame(
        {"g": pd.cut([10, 20, 60, 70], [0, 50, 100]), "h": [1, "yes", True, pd.NA], 7: [[], {}, (), None]}
    )
    groups = evenhand.audit(frame, SMALL_SPEC).result.measurements[0].groups
    assert [(group.group, group.n, group.missing) for group in groups] == [(["(0, 50]"], 2, 0), (["(50, 100]"], 1, 1)]


def test_columns_in_a_dict_are_joined_only_where_their_rows_are_in_step():
    frame = pd.DataFrame({"g": list("abab"), "h": [1, 0, 1, 1]})
    schema = {"decision": {"column": "h", "positive": np.array([1])}, "protected": ({"column": "g"},)}
    spec = {"context_schema": schema, "metrics": ["demographic_parity"]}
    for columns in (frame.to_dict(), frame.to_dict("series"), {"g": frame.g, "h": frame[["h"]].to_numpy()}):
        assert [group.value for group in evenhand.audit(columns, spec).result.measurements[0].groups] == [1, 0.5]
    for decisions, said in ((frame.h.sort_values(), "another index"), ([1], "1 values")):
        with pytest.raises(evenhand.ProblemError, match=said):
            evenhand.audit({"g": frame.g, "h": decisions}, spec)


def test_a_faulty_request_leaves_no_rows_behind(client):
    for audit in (client.audit, evenhand.audit):
        with pytest.raises(evenhand.ProblemError, match="model_version"):
            audit(SMALL_ROWS, SMALL_SPEC, model_version=3)
    assert list(client.batches()) == []


@pytest.mark.parametrize(
    ("url", "key", "code"), [("http://127.0.0.1:x", None, "invalid_url"), ("http://127.0.0.1", "é", "invalid_key")]
)
def test_a_mistyped_address_or_key_is_a_problem(url, key, code):
    with pytest.raises(evenhand.ProblemError, match=code):
        evenhand.Client(url, key)


def test_retries_cannot_be_negative():
    with pytest.raises(ValueError, match="retries"):
        evenhand.Client(retries=-1)


def test_an_ambiguous_number_is_refused_before_its_evidence_is_left_behind(client, tmp_path):
    (path := tmp_path / "counts.csv").write_text("g;h;n\na;1;1.000\nb;0;2.000\n")
    spec = SMALL_SPEC | {"context_schema": SMALL_SPEC["context_schema"] | {"count": "n"}}
    with pytest.raises(evenhand.ProblemError, match="ambiguous_number"):
        client.audit(path, spec)
    assert [client.audit(path, spec, read={"decimal": mark}).result.data.people for mark in ",."] == [3000, 3]


def test_batches_monitors_and_lists(client, tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "PAGE", 2)
    (path := tmp_path / "rows.csv").write_bytes(SMALL_CSV)
    batches = [
        client.upload(data, model="m", columns=["g", "h"]) for data in (path, SMALL_ROWS, pd.DataFrame(SMALL_ROWS))
    ]
    assert [batch.id for batch in client.batches(model="m")] == [batch.id for batch in reversed(batches)]

    spec = client.create_spec({"name": "parity", **SMALL_SPEC})
    validation = client.audit(SMALL_ROWS, spec_name="parity", model="m", metadata={"commit": "abc"})
    assert (validation.spec_id, validation.provenance.metadata, client.verify(validation.id).matches) == (
        spec.id,
        {"commit": "abc"},
        True,
    )
    assert "<html" in client.report(validation.id)

    monitor = client.create_monitor(spec_id=spec.id, model="m", schedule="0 6 * * *", window="P1D")
    run = client.run_monitor(monitor.id)
    assert run.batch_ids == [batch.id for batch in batches]  # The validation rows named no stream.
    week_ago = datetime.now(UTC) - timedelta(days=7)
    filled = client.backfill(monitor.id, week_ago, week_ago + timedelta(days=2))
    assert [point.audit_id for point in client.series(monitor.id)] == [*(audit.id for audit in filled), run.id]
    assert len(client.compare([validation.id, run.id]).models) == 2
    assert client.change_monitor(monitor.id, paused=True).paused == client.get_monitor(monitor.id).paused is True
    assert [(stored.version, stored.spec["name"]) for stored in client.specs(name="parity")] == [(1, "parity")]
    assert [model.model for model in client.models(model=["m", "Loans, retail"])] == ["m"]
    assert list(client.models(model="m,n")) == list(client.models(verdict=("pass", "fail"))) == []
    assert {audit.id for audit in client.audits(stream={"default"}, spec_version=[1, 2])} >= {validation.id, run.id}
    client.delete_monitor(monitor.id)
    assert (list(client.monitors()), client.erase_batch(batches[0].id).erased_at is not None) == ([], True)
