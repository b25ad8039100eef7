"""The list of models: a failure stays in sight until a later audit of the same matter settles it."""

import copy
import json
from datetime import datetime

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from evenhand.server.db.migrate import alembic_config
from evenhand.server.features.latest.displacing import spec_key
from tests.monitoring.support import GAP, new_monitor, spec_with, tick
from tests.support.deployment import ForkedDeployment
from tests.support.released_tables import add_audit_inputs

SPEC = spec_with(GAP, count="n")
DATED = spec_with(GAP, count="n", time="t")
ON_SEX = spec_with(GAP, count="n", protected=[{"column": "sex"}])
SELECTED = {"pass": (1000, 1000), "fail": (1800, 200), "inconclusive": (1050, 850)}


def rows(verdict, day=1):
    """Of 2,000 in each group of `g`, so many are selected. The sexes fare alike."""
    return [
        {"g": group, "sex": sex, "h": decision, "n": people // 2, "t": f"2025-03-{day:02}T10:20:30Z"}
        for group, selected in zip("ab", SELECTED[verdict], strict=True)
        for decision, people in ((1, selected), (0, 2000 - selected))
        for sex in "fm"
    ]


def audit(api, verdict, version=None, spec=SPEC, day=1, model="m", **more):
    made = api.audit(spec=spec, rows=rows(verdict, day), model=model, model_version=version, **more)
    assert made["verdict"] == verdict
    return made["id"]


def upload(api, verdict, day):
    return api.upload(json.dumps(rows(verdict, day)), model="m")["id"]


def shown(api):
    (model,) = api.listed("/v1/models")
    return model["verdict"], [listed["id"] for listed in model["audits"]]


def test_each_unnamed_spec_keeps_its_row(api):
    failed = audit(api, "fail")
    passed = api.audit(spec=ON_SEX, rows=rows("fail"), model="m")
    assert (passed["verdict"], shown(api)) == ("pass", ("fail", [passed["id"], failed]))
    assert [listed["protected"] for listed in api.listed("/v1/models")[0]["audits"]] == [["sex"], ["g"]]
    mended = audit(api, "pass")
    assert shown(api) == ("pass", [mended, passed["id"]])


def test_what_makes_two_unnamed_specs_the_same(sqlite_api):
    def key(spec):
        return spec_key(None, sqlite_api.created("/v1/specs", json={"name": "any", **spec})["spec"] | {"name": None})

    both = [{"column": "g"}, {"column": "sex"}]
    original = key(spec_with(GAP, protected=both))
    assert key(spec_with(GAP | {"name": "gap"}, protected=both[::-1])) == original
    assert key(spec_with(GAP, protected=both) | {"metrics": ["disparate_impact"]}) != original
    assert key(spec_with(GAP | {"max": 0.9}, protected=both)) != original
    assert key(spec_with(GAP | {"attributes": ["sex"]}, protected=both)) != original
    assert key(spec_with(GAP, protected=both) | {"small_groups": {"min_size": 50}}) != original
    preset = spec_with() | {"preset": "four_fifths"}
    stricter = {"name": "four_fifths", "metric": "disparate_impact", "min": 0.9}
    assert key(preset | {"policy": [stricter]}) != key(preset)


def test_a_spec_is_the_same_after_a_release_adds_fields_or_changes_a_preset(sqlite_api):
    today = sqlite_api.created("/v1/specs", json=spec_with() | {"preset": "four_fifths"})["spec"]
    earlier = copy.deepcopy(today)
    del earlier["conditioning"], earlier["context_schema"]["protected"][0]["role"], earlier["metrics"][0]["against"]
    earlier["policy"] = [{"name": "four_fifths", "metric": "disparate_impact", "min": 0.8, "evidence": "interval"}]
    assert spec_key(None, earlier) == spec_key(None, today)


@pytest.mark.parametrize(("older", "newer"), [("1", "2"), ("v1.9", "v1.10"), ("f00d", "beef")])
def test_an_older_version_never_displaces_a_newer(api, older, newer):
    audit(api, "pass", older)
    failed = audit(api, "fail", newer)
    audit(api, "pass", older)
    assert shown(api) == ("fail", [failed])
    mended = audit(api, "pass", newer)
    assert shown(api) == ("pass", [mended])
    rolled_back = audit(api, "fail", older)
    assert shown(api) == ("fail", [rolled_back, mended])


def test_only_a_version_known_to_be_as_new_settles_a_failure(sqlite_api):
    failed = audit(sqlite_api, "fail", "2")
    audit(sqlite_api, "pass", "1")
    unknown = audit(sqlite_api, "pass")
    assert shown(sqlite_api) == ("fail", [unknown, failed])
    mended = audit(sqlite_api, "pass", "3")
    assert shown(sqlite_api) == ("pass", [mended])


def test_an_older_period_never_displaces_a_newer(api):
    old, _ = upload(api, "pass", 3), upload(api, "fail", 12)
    alerting = tick(api, new_monitor(api, DATED), "2025-03-13T00:00:00Z")
    api.audit(spec_name="watched", window={"model": "m", "from": "2025-03-01T00:00:00Z", "to": "2025-03-08T00:00:00Z"})
    api.audit(spec_name="watched", batch_ids=[old])
    api.audit(spec_name="watched", rows=rows("pass", 4), model="m")
    assert shown(api) == ("fail", [alerting["id"]])
    period = api.listed("/v1/models")[0]["audits"][0]["period"]
    assert period == {"from": "2025-03-12T00:00:00Z", "to": "2025-03-13T00:00:00Z"}


def test_a_period_is_the_hours_of_the_rows_or_else_their_arrival(api):
    local = [row | {"t": "2025-03-01 10:20"} for row in rows("pass")]
    api.audit(spec=spec_with(GAP, count="n", time="t", time_zone="Europe/Rome"), rows=local, model="dated")
    batch = api.upload(json.dumps(local), model="undated")
    api.audit(spec=SPEC, batch_ids=[batch["id"]])
    assert [model["audits"][0]["period"] for model in api.listed("/v1/models")] == [
        {"from": "2025-03-01T09:00:00Z", "to": "2025-03-01T10:00:00Z"},
        {"from": batch["created_at"], "to": batch["created_at"]},
    ]


def test_a_mistyped_year_does_not_outlast_later_audits(sqlite_api):
    upload(sqlite_api, "pass", 1)
    sqlite_api.audit(spec=DATED, window={"model": "m", "to": "2925-01-01T00:00:00Z"})
    ahead = sqlite_api.audit(spec=DATED, rows=[row | {"t": "2205-03-01"} for row in rows("pass")], model="m")
    (listed,) = sqlite_api.listed("/v1/models")[0]["audits"]
    assert listed["id"] == ahead["id"]
    assert datetime.fromisoformat(listed["period"]["to"]) <= datetime.fromisoformat(ahead["created_at"])


def test_doubt_and_errors_settle_nothing(api):
    failed = audit(api, "fail")
    unsure = audit(api, "inconclusive")
    assert shown(api) == ("fail", [unsure, failed])
    broken = api.audit(spec=SPEC, rows=[{"g": "a", "h": 0.5, "n": 1}], model="m")["id"]
    assert shown(api) == ("fail", [broken, failed])


def test_a_pass_that_earlier_rows_dilute_settles_nothing(sqlite_api):
    many = [row | {"n": row["n"] * 50} for row in rows("pass", 1)]
    earlier, bad = sqlite_api.upload(json.dumps(many), model="m")["id"], upload(sqlite_api, "fail", 9)
    failed, diluted = (sqlite_api.audit(spec=DATED, batch_ids=ids) for ids in ([bad], [earlier, bad]))
    assert (diluted["verdict"], shown(sqlite_api)) == ("pass", ("fail", [diluted["id"], failed["id"]]))


def test_neither_an_earlier_version_of_a_spec_nor_one_with_no_policy_settles_a_failure(sqlite_api):
    def under(spec):
        return sqlite_api.audit(spec_id=spec["id"], rows=rows("fail"), model="m")["id"]

    lax, strict, silent = (
        sqlite_api.created("/v1/specs", json=SPEC | {"name": "gap", "policy": policy})
        for policy in ([GAP | {"max": 0.9}], [GAP], [])
    )
    failed = under(strict)
    under(lax)
    assert shown(sqlite_api) == ("fail", [failed])
    assert (under(silent), failed) == tuple(shown(sqlite_api)[1])


def test_only_its_own_monitor_settles_an_alert_until_that_is_deleted(api):
    for day, verdict in enumerate(("fail", "pass", "fail"), 1):
        upload(api, verdict, day)
    monitor = new_monitor(api, DATED)
    tick(api, monitor, "2025-03-02T00:00:00Z")
    recovered = tick(api, monitor, "2025-03-03T00:00:00Z")
    assert shown(api) == ("pass", [recovered["id"]])
    alerting = tick(api, monitor, "2025-03-04T00:00:00Z")
    by_hand = api.audit(spec_name="watched", rows=rows("pass", 5), model="m")
    assert shown(api) == ("fail", [by_hand["id"], alerting["id"]])
    api.delete(monitor)
    by_hand = api.audit(spec_name="watched", rows=rows("pass", 6), model="m")
    assert shown(api) == ("pass", [by_hand["id"]])


def test_a_tick_that_fails_when_it_is_run_again_is_listed(sqlite_api):
    upload(sqlite_api, "pass", 1)
    monitor = new_monitor(sqlite_api, DATED)
    tick(sqlite_api, monitor, "2025-03-02T00:00:00Z")
    upload(sqlite_api, "fail", 1)
    again = tick(sqlite_api, monitor, "2025-03-02T00:00:00Z")
    assert (again["backfill"], shown(sqlite_api)) == (True, ("fail", [again["id"]]))


def test_the_filters_go_by_a_models_worst_audit(api):
    def names(**query):
        page = api.get("/v1/models", params=query).json()
        return [model["model"] for model in page["data"]] + ["…"] * page["has_more"]

    for model, verdict in (("a", "fail"), ("b", "pass"), ("c", "inconclusive"), ("d", "fail")):
        audit(api, verdict, model=model)
        audit(api, "pass", model=model, spec=ON_SEX)
    api.audit(spec=SPEC, rows=[{"g": "a", "h": 0.5, "n": 1}], model="e")
    assert names(verdict="pass") == ["b"]
    assert names(verdict="fail,inconclusive") == ["a", "c", "d", "e"]
    assert names(verdict="fail", limit=1) == ["a", "…"]
    assert names(verdict="fail", limit=1, starting_after="a") == ["d"]
    assert names(verdict="fail", model="b,d") == ["d"]


def test_audits_that_end_together_leave_one_row(api):
    queued = [api.post("/v1/audits", json={"spec": SPEC, "rows": rows("pass"), "model": "m"}).json() for _ in range(6)]
    assert {api.ended(one["id"])["verdict"] for one in queued} == {"pass"}
    assert shown(api) == ("pass", [queued[-1]["id"]])


def test_the_migration_rebuilds_the_rows_from_the_audits(tmp_path, database_url):
    with ForkedDeployment(tmp_path, database_url=database_url) as deployment:
        deployment.serve()
        api = deployment.client()
        upload(api, "fail", 12)
        kept = [tick(api, new_monitor(api, DATED), "2025-03-13T00:00:00Z")["id"]]
        kept.append(api.audit(spec_name="watched", rows=rows("pass", 14), model="m")["id"])
        api.audit(spec_name="watched", rows=rows("pass", 3), model="m")
        audit(api, "pass", "f00d")
        kept += [audit(api, "fail", "beef"), audit(api, "pass", "beef", ON_SEX)]
        audit(api, "pass", "f00d")
        before, audits = api.listed("/v1/models"), api.listed("/v1/audits")
        with deployment.db.writer.begin() as connection, Operations.context(MigrationContext.configure(connection)):
            add_audit_inputs(connection, audits)
            ScriptDirectory.from_config(alembic_config()).get_revision("0002").module.upgrade()
        assert shown(api) == ("fail", kept[::-1])
        assert api.listed("/v1/models") == before
