"""A service that has no keys, and the pages that may call a service from a browser."""

import pytest
from pydantic import ValidationError

from evenhand.server.settings import Settings
from tests.operations.helpers import AUDIT, refusal
from tests.support.deployment import Api, ForkedDeployment

PORTAL = "https://portal.example.com"


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    with ForkedDeployment(
        tmp_path_factory.mktemp("open"), cors_origins=f"{PORTAL}/, https://b.example.com"
    ) as deployment:
        deployment.serve("--no-worker")
        yield deployment


def test_data_belongs_to_the_default_project(keyless):
    assert keyless.client().post("/v1/audits", json=AUDIT).json()["project"] == "default"


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "rebound.example.com"}, "host_not_allowed"),
        ({"Host": "localhost.example.com"}, "host_not_allowed"),
        ({"Host": "127.0.0.1.example.com:8000"}, "host_not_allowed"),
        ({"Host": "[broken"}, "host_not_allowed"),
        ({"X-Forwarded-For": "203.0.113.9"}, "host_not_allowed"),
        ({"X-Real-IP": "203.0.113.9"}, "host_not_allowed"),
        ({"Origin": "https://other.example.com"}, "origin_not_allowed"),
        ({"Origin": "http://localhost:1"}, "origin_not_allowed"),
        ({"Origin": "null"}, "origin_not_allowed"),
    ],
)
def test_a_web_page_or_a_proxy_cannot_drive_it(keyless, headers, code):
    api = keyless.client()
    answers = [api.post("/v1/keys", json={"scope": "admin"}, headers=headers), api.get("/metrics", headers=headers)]
    assert [refusal(answer) for answer in answers] == [(403, code)] * 2
    assert api.listed("/v1/keys") == []


def test_its_own_pages_and_listed_origins_can(keyless):
    api = keyless.client()
    for headers in ({"Origin": api.url}, {"Origin": PORTAL}, {"Host": "localhost:8000"}, {"Host": "[::1]:8000"}):
        assert api.get("/v1/audits", headers=headers).status_code == 200


def test_it_is_closed_on_any_address_but_loopback(keyless):
    port = keyless.start("serve", "--no-worker", "--host", "0.0.0.0", "--port", "0").url.rpartition(":")[2]
    with Api(f"http://127.0.0.1:{port}") as api:
        assert refusal(api.get("/v1/audits")) == (401, "unauthorized")


def test_the_first_key_closes_it_for_good(tmp_path):
    with ForkedDeployment(tmp_path) as deployment:
        deployment.serve("--no-worker")
        api = deployment.client()
        audit = api.post("/v1/audits", json=AUDIT).headers["Location"]
        made = deployment.command("keys", "create", "--project", "default", "--scope", "admin")
        keyed = deployment.client(made.stdout.splitlines()[-1])
        assert [client.get(audit).status_code for client in (api, keyed)] == [401, 200]
        key_id = keyed.get("/v1/me").json()["key_id"]
        assert deployment.command("keys", "revoke", key_id).returncode == 0
        assert deployment.command("keys", "list").stdout.split() == [key_id, "admin", "default", "revoked"]
        assert [client.get(audit).status_code for client in (api, keyed)] == [401, 401]


def test_a_listed_origin_may_send_the_apis_headers(keyless):
    asked = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type, idempotency-key, prefer",
    }
    listed, other = (
        keyless.client().options("/v1/audits", headers=asked | {"Origin": origin})
        for origin in (PORTAL, "https://other.example.com")
    )
    assert (listed.status_code, listed.headers["Access-Control-Allow-Origin"]) == (200, PORTAL)
    assert "Access-Control-Allow-Origin" not in other.headers


def test_a_listed_origin_may_read_answers_and_errors(keyless):
    api, origin = keyless.client(), {"Origin": PORTAL}
    answers = [
        api.post("/v1/audits", json=AUDIT, headers=origin),
        api.post("/v1/audits", content=b"{", headers=origin),
        api.get("/v1/audits", headers=origin | {"Authorization": "Bearer unknown"}),
        api.get("/v1/nothing", headers=origin),
        api.post("/v1/audits", json={}, headers=origin),
    ]
    assert [answer.status_code for answer in answers] == [202, 400, 401, 404, 422]
    for answer in answers:
        assert answer.headers["Access-Control-Allow-Origin"] == PORTAL
        assert {"Location", "Retry-After"} <= set(answer.headers["Access-Control-Expose-Headers"].split(", "))


def test_no_origin_is_listed_by_default(sqlite_api):
    assert "Access-Control-Allow-Origin" not in sqlite_api.get("/v1/me", headers={"Origin": PORTAL}).headers


def test_origins_are_kept_as_a_browser_sends_them():
    given = "HTTPS://A.example.com:443/ http://b:80,http://c:8080"
    assert Settings(cors_origins=given).cors_origins == ["https://a.example.com", "http://b", "http://c:8080"]
    for wrong in ("portal.example.com", f"{PORTAL}/app", "https://*.example.com"):
        with pytest.raises(ValidationError, match="no path"):
            Settings(cors_origins=wrong)
