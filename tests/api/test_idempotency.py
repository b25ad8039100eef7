import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import update

from evenhand.server.db.models import IdempotencyKey
from evenhand.server.ids import now
from tests.support.examples import SMALL_CSV, SMALL_ROWS, SMALL_SPEC
from tests.support.waiting import eventually

KEY = {"Idempotency-Key": "once"}
AUDIT = {"spec": SMALL_SPEC, "rows": SMALL_ROWS}


def test_a_replay_returns_the_resource_as_it_is_now(api):
    first = api.post("/v1/audits", json=AUDIT, headers=KEY).json()
    api.ended(first["id"])
    replay = api.post("/v1/audits", json=AUDIT, headers=KEY).json()
    assert (replay["id"], replay["status"]) == (first["id"], "succeeded")
    assert len(api.listed("/v1/audits")) == len(api.listed("/v1/batches")) == 1


def test_another_body_or_query_is_a_mismatch(api):
    api.created("/v1/batches", content=SMALL_CSV, headers=KEY)
    api.post("/v1/audits", json=AUDIT, headers=KEY)
    answers = [
        api.post("/v1/batches", content=SMALL_CSV + b"a,0\n", headers=KEY),
        api.post("/v1/batches?model=m", content=SMALL_CSV, headers=KEY),
        api.post("/v1/audits", json=AUDIT | {"model": "m"}, headers=KEY),
    ]
    assert {(answer.status_code, answer.json()["code"]) for answer in answers} == {(422, "idempotency_mismatch")}


def test_a_key_belongs_to_its_project_and_lasts_a_week(service, api):
    first = api.created("/v1/batches", content=SMALL_CSV, headers=KEY)["id"]
    assert service.keyed_client().created("/v1/batches", content=SMALL_CSV, headers=KEY)["id"] != first
    for days, replayed in ((6.9, True), (7.1, False)):
        with service.db.write() as session:
            session.execute(
                update(IdempotencyKey).filter_by(project=api.project).values(created_at=now() - timedelta(days))
            )
        assert (api.created("/v1/batches", content=SMALL_CSV, headers=KEY)["id"] == first) is replayed


def test_a_refused_request_does_not_use_the_key_up(api):
    assert api.post("/v1/batches", content=b"", headers=KEY).status_code == 422
    assert api.created("/v1/batches", content=SMALL_CSV, headers=KEY)["rows"] == 4


def test_a_request_still_in_flight_is_a_conflict(on_sqlite, sqlite_api):
    go_on = threading.Event()

    def slowly():
        yield SMALL_CSV[:8]
        go_on.wait(60)
        yield SMALL_CSV[8:]

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(sqlite_api.post, "/v1/batches", content=slowly(), headers=KEY)
        eventually(lambda: any(path.name == "upload" for path in on_sqlite.stored_files()))
        second = sqlite_api.post("/v1/batches", content=SMALL_CSV, headers=KEY)
        go_on.set()
    assert (second.status_code, second.json()["code"], "Retry-After" in second.headers) == (
        409,
        "idempotency_in_flight",
        True,
    )
    assert first.result().status_code == 201


def test_a_form_is_the_same_request_whatever_its_boundary(sqlite_api):
    sent = [sqlite_api.created("/v1/batches", files={"file": SMALL_CSV}, headers=KEY)["id"] for _ in range(2)]
    assert sent[0] == sent[1]


def test_a_replay_holds_no_secret(api):
    first, replay = (api.created("/v1/keys", json={"scope": "read"}, headers=KEY) for _ in range(2))
    assert (replay["id"], replay["secret"], first["secret"][:4]) == (first["id"], None, "evh_")
