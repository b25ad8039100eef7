"""What a release stored opens in every later one. If this fails, mend the code: the folders in released/ are fixed."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from unittest.mock import ANY

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, select

from evenhand.server.db.migrate import alembic_config
from tests.clients.test_command_line import command as run_command
from tests.operations.helpers import AUDIT, has_the_right_figure
from tests.operations.released.keep import KEY, program
from tests.support.deployment import WAIT, ForkedDeployment

RELEASES = sorted(path.parent for path in Path(__file__).with_name("released").glob("*/answers.json"))
ON_POSTGRESQL = [folder for release in RELEASES if (folder := release / "postgresql").exists()]


@pytest.fixture(scope="module", params=RELEASES + ON_POSTGRESQL, ids=lambda kept: f"{kept.parent.name}/{kept.name}")
def release(request):
    return request.param


@pytest.fixture(scope="module")
def upgraded(release, tmp_path_factory, request):
    url = request.getfixturevalue("postgres").new_database() if release in ON_POSTGRESQL else None
    with ForkedDeployment(tmp_path_factory.mktemp("upgraded"), database_url=url) as deployment:
        data = deployment.settings["data_dir"]
        shutil.copytree(release / "batches", data / "batches")
        if url:
            subprocess.check_output([program("psql"), "-v", "ON_ERROR_STOP=1", "-f", release / "evenhand.sql", url])
        else:
            with closing(sqlite3.connect(data / "evenhand.db")) as database:
                database.executescript((release / "evenhand.sql").read_text(encoding="utf-8"))
        assert deployment.serve().url
        yield deployment


@pytest.fixture(scope="module")
def answers(release):
    return json.loads((release / "answers.json").read_text(encoding="utf-8"))


def first_audit(answers):
    return next(answer for path, answer in answers.items() if path.startswith("/v1/audits/"))


@pytest.fixture(scope="module")
def audit(answers):
    return first_audit(answers)


def without_new_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_new_fields(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_fields, now, then))
    return now


def test_the_first_release_is_kept():
    assert "VALUES('0001')" in (RELEASES[0] / "evenhand.sql").read_text(encoding="utf-8")


def test_its_tables_migrate_to_exactly_the_models(upgraded):
    config = alembic_config()
    with upgraded.db.engine.connect() as connection:
        config.attributes["connection"] = connection
        command.check(config)  # Raises if a released revision was edited, in place of adding one.


def test_its_key_reads_everything_as_it_was(upgraded, answers):
    api = upgraded.client(KEY)
    for path, then in answers.items():
        worded_anew = {"warnings": ANY} if "warnings" in then else {}
        # The names of an erased batch's columns may have been a person's values.
        erased = {"columns": []} if then.get("erased_at") else {}
        assert without_new_fields(api.get(path).json(), then) == then | worded_anew | erased


def lists_its_model(api, audit):
    (model,) = api.listed("/v1/models", model="m")
    (listed,) = (listed for listed in model["audits"] if listed["id"] == audit["id"])
    return (model["verdict"], listed["period"]) == (
        audit["verdict"],
        {end: audit["window"][end] for end in ("from", "to")},
    )


def test_its_model_is_listed(upgraded, audit):
    assert lists_its_model(upgraded.client(KEY), audit)


def test_the_first_releases_rows_migrate_on_postgresql_too(postgres, tmp_path):
    """It kept no data of that database, so SQLite's are copied."""
    release = RELEASES[0]
    audit = first_audit(json.loads((release / "answers.json").read_text(encoding="utf-8")))
    with closing(sqlite3.connect(tmp_path / "released.db")) as database:
        database.executescript((release / "evenhand.sql").read_text(encoding="utf-8"))
        (revision,) = database.execute("SELECT version_num FROM alembic_version").fetchone()
    source, theirs, ours = create_engine(f"sqlite:///{tmp_path}/released.db"), MetaData(), MetaData()
    with ForkedDeployment(tmp_path, database_url=postgres.new_database()) as deployment:
        config = alembic_config()
        with source.connect() as kept, deployment.db.writer.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, revision)
            ours.reflect(connection, only=lambda name, _: name != "alembic_version")
            theirs.reflect(kept, only=list(ours.tables))
            connection.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
            for table in ours.sorted_tables:
                stored = (column for column in theirs.tables[table.name].columns if not column.computed)
                for row in kept.execute(select(*stored)).mappings():
                    connection.execute(
                        table.insert(), {name: value for name, value in row.items() if value is not None}
                    )
        source.dispose()
        deployment.serve("--no-worker")
        assert lists_its_model(deployment.client(KEY), audit)


def test_its_audit_is_intact_and_has_a_report_and_an_export(upgraded, audit):
    api, path = upgraded.client(KEY), f"/v1/audits/{audit['id']}"
    verified = api.created(f"{path}/verify", headers=WAIT)
    if audit["provenance"]["version"] == "0.1.0":
        # Its groups have eight people each, and their intervals are wider today.
        (mismatch,) = verified["mismatches"]
        assert (mismatch["code"], mismatch["audited_verdict"]) == ("corrected_since", audit["verdict"])
        assert (mismatch["current_verdict"], "is intact" in mismatch["detail"]) == ("inconclusive", True)
    else:
        assert verified["matches"]
    assert audit["provenance"]["result_sha256"] in api.get(f"{path}/report").text
    assert "demographic_parity,sex,age" in api.get(path, headers={"Accept": "text/csv"}).text


def test_its_spec_and_batches_serve_a_new_audit(upgraded, audit):
    window = {"model": "m", "from": "2025-03-13T00:00:00Z", "to": "2025-03-15T00:00:00Z"}
    new = upgraded.client(KEY).audit(spec_name="lending", window=window)
    assert new["batch_ids"] == audit["batch_ids"]
    assert [group["value"] for group in new["result"]["measurements"][0]["groups"]] == [2 / 8, 6 / 8]


def test_the_audit_that_it_left_queued_ends(upgraded):
    api = upgraded.client(KEY)
    (queued,) = api.listed("/v1/audits", model="left queued")
    assert has_the_right_figure(api.ended(queued["id"]))


def test_its_unnamed_spec_keeps_one_row_when_it_is_audited_again(upgraded):
    def listed():
        return [audit["id"] for model in api.listed("/v1/models", model="left queued") for audit in model["audits"]]

    api = upgraded.client(KEY)
    old = api.ended(api.listed("/v1/audits", model="left queued")[-1]["id"])
    assert listed() == [old["id"]]
    again = api.audit(**AUDIT, model="left queued")
    assert listed() == [again["id"]]


def test_the_rows_that_it_left_waiting_are_in_their_window(upgraded, release):
    audit = upgraded.client(KEY).audit(spec=AUDIT["spec"], window={"model": "left waiting"})
    # The first release took no single predictions.
    assert audit["result"]["data"]["rows"] == (0 if release == RELEASES[0] else 4)


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda kept: kept.name)
def test_its_bundle_verifies(release):
    assert run_command("verify", release / "evidence.zip", "--key", release / "evidence.pem").exit_code == 0
