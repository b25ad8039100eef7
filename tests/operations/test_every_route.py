"""Walks the OpenAPI document. A route is walked as soon as it is there, and needs a key unless it is listed here."""

import re
import socket

import pytest

from tests.operations.helpers import refusal
from tests.support.contract import DOCUMENT
from tests.support.deployment import WAIT

PUBLIC = {"/healthz", "/readyz", "/metrics"}
MAY = {"ingest": ["ingest"], "read": ["read"], "write": ["ingest", "read", "write"]}
ROUTES = [(method, path) for path, offered in DOCUMENT["paths"].items() for method in offered if path not in PUBLIC]
LISTS = [path for method, path in ROUTES if method == "get" and "{" not in path and path != "/v1/comparisons"]
# The routes below a batch give its rows, or values from them.
ROWS = re.compile(r"/v1/batches/\{id\}/")
ADMINISTRATION = re.compile(r"\w+ /v1/(keys|webhooks|log)|delete /v1/(batches|predictions)|post .*/reviews")
SENDING = re.compile(r"post /v1/(batches$|predictions)")
ROLES = [{"column": "g", "role": "sex"}, {"column": "r", "role": "race_ethnicity"}]
SPEC = {
    "preset": "nyc_ll144",
    "context_schema": {"decision": {"column": "h"}, "label": {"column": "h"}, "protected": ROLES},
}


def scope_needed(method, path):
    """From the rules, not from what the route declares."""
    if ADMINISTRATION.match(f"{method} {path}"):
        return "admin"
    if SENDING.match(f"{method} {path}"):
        return "ingest"
    return "read" if path.endswith("/verify") or (method == "get" and not ROWS.match(path)) else "write"


@pytest.fixture
def ids(api):
    """One of everything, by the noun in its path."""
    batch, spec = (
        api.upload("g,r,h\na,x,1\na,x,0\nb,y,1\nb,y,0", model="m")["id"],
        api.created("/v1/specs", json={"name": "s", **SPEC})["id"],
    )
    first, second = (api.audit(spec_id=spec, batch_ids=[batch], model=model)["id"] for model in "mn")
    monitor = {"spec_id": spec, "model": "m", "schedule": "0 6 * * *", "window": "P7D", "paused": True}
    with socket.create_server(("127.0.0.1", 0)) as receiver:
        url = f"http://127.0.0.1:{receiver.getsockname()[1]}"
        hook = api.created("/v1/webhooks", json={"url": url, "events": ["audit.failed"], "paused": True})
        yield {
            "batches": batch,
            "specs": spec,
            "audits": first,
            "comparisons": f"{first},{second}",
            "verifications": api.created(f"/v1/audits/{first}/verify", headers=WAIT)["id"],
            "monitors": api.created("/v1/monitors", json=monitor)["id"],
            "webhooks": hook["id"],
            "keys": api.created("/v1/keys", json={"scope": "read"})["id"],
        }


def call(client, method, path, ids):
    """A well-formed request that names the owner's things wherever the route takes an id."""
    operation, noun = DOCUMENT["paths"][path][method], path.split("/")[2]
    values = {"audits": ids["comparisons"], "columns": "g", "model": "m"}
    required = [part["name"] for part in operation.get("parameters", []) if part["in"] == "query" and part["required"]]
    bodies = {
        "/v1/audits": {"spec_id": ids["specs"], "batch_ids": [ids["batches"]]},
        "/v1/monitors": {"spec_id": ids["specs"], "model": "m", "schedule": "0 6 * * *", "window": "P7D"},
        "/v1/batches/{id}/trial": SPEC,
        "/v1/audits/{id}/reviews": {"decision": "approved", "reviewer": "The board", "note": "Seen."},
        "/v1/monitors/{id}/backfill": {"from": "2020-01-01T00:00:00Z", "to": "2020-01-02T00:00:00Z"},
    }
    body = bodies.get(path, {}) if "requestBody" in operation else None
    url = path.format(id=ids[noun]) if "{" in path else path
    return client.request(method, url, params={name: values[name] for name in required}, json=body)


def test_each_route_declares_the_scope_that_the_rules_give_it():
    declared = {(method, path): DOCUMENT["paths"][path][method].get("security") for method, path in ROUTES}
    assert declared == {route: [{"HTTPBearer": [scope_needed(*route)]}] for route in ROUTES}


def test_no_route_admits_a_missing_unknown_or_revoked_key(service, api, ids):
    revoked = api.created("/v1/keys", json={"scope": "admin"})
    api.delete(f"/v1/keys/{revoked['id']}")
    for key in (None, "evh_unknown", revoked["secret"]):
        client = service.client(key)
        answers = {route: refusal(call(client, *route, ids)) for route in ROUTES}
        assert answers == dict.fromkeys(ROUTES, (401, "unauthorized"))


def test_no_route_admits_too_small_a_scope(service, api, ids):
    for scope, allowed in MAY.items():
        client = service.keyed_client(scope, [api.project])
        above = [route for route in ROUTES if scope_needed(*route) not in allowed]
        assert {route: refusal(call(client, *route, ids)) for route in above} == dict.fromkeys(
            above, (403, "forbidden")
        )
        reads = [route for route in ROUTES if route not in above and route[0] == "get"]
        assert {route: call(client, *route, ids).status_code for route in reads} == dict.fromkeys(reads, 200)


def test_another_projects_id_is_unknown_on_every_route(service, api, ids):
    stranger = service.keyed_client()
    # These make something from nothing but their body.
    without_ids = [
        ("post", f"/v1/{noun}")
        for noun in ("batches", "specs", "webhooks", "keys", "predictions", "predictions/kserve")
    ]
    without_ids.append(("delete", "/v1/predictions"))
    named = [route for route in ROUTES if route not in without_ids and not (route[0] == "get" and route[1] in LISTS)]
    answers = {route: refusal(call(stranger, *route, ids)) for route in named}
    assert answers == dict.fromkeys(named, (404, "not_found"))
    halves = [{"spec": SPEC, "batch_ids": [ids["batches"]]}, {"spec_name": "s", "rows": [{"g": "a", "h": 1}]}]
    assert [refusal(stranger.post("/v1/audits", json=body)) for body in halves] == [(404, "not_found")] * 2
    assert stranger.audit(spec=SPEC, window={"model": "m"})["batch_ids"] == []

    # The same requests are good ones from the owner, so it was the project that they were refused for.
    for route in sorted(named, key=lambda route: route[0] == "delete"):
        answer = call(api, *route, ids)
        assert answer.is_success or refusal(answer) == (409, "already_finished"), route


def test_no_list_shows_another_projects_things(service, api, ids):
    stranger = service.keyed_client()
    for path in [*LISTS, "/metrics"]:
        texts = stranger.get(path).text + stranger.get(path, params={"project": api.project}).text
        assert not [name for name in (api.project, *ids.values()) if name in texts], path
    assert ids["monitors"] in api.get("/metrics").text
    assert api.project not in service.client().get("/metrics").text
