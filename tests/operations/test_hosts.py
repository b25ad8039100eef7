"""Machines and databases that are set up otherwise than ours."""

import os
import subprocess
import sys
from datetime import datetime

import psycopg
import pytest

from evenhand.server.ids import now
from tests.operations.helpers import AUDIT, has_the_right_figure
from tests.support.deployment import Deployment, ForkedDeployment
from tests.support.examples import SMALL_SPEC


def readable_by_others(path, root):
    """Which takes the right to enter each folder on the way."""
    folders = [folder for folder in path.parents if folder.is_relative_to(root)]
    return path.stat().st_mode & 0o044 and all(folder.stat().st_mode & 0o011 for folder in folders)


def test_data_are_private_in_a_folder_that_is_not_and_old_data_become_so(tmp_path):
    (data := tmp_path / "data").mkdir()
    data.chmod(0o755)
    for age in ("new", "old"):
        with ForkedDeployment(tmp_path / age, data_dir=data) as deployment:
            deployment.serve()
            assert has_the_right_figure(deployment.client().audit(**AUDIT))
            kept = [*data.glob("evenhand.db*"), *data.glob("batches/**/*.parquet")]
            kept = [path for path in kept if path.stat().st_size]
            assert data / "evenhand.db-wal" in kept
            assert not [path for path in kept if readable_by_others(path, data)]
        for path in data.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o644)


@pytest.mark.parametrize("name", ["a%2Fb", "100% ?#é"])
def test_a_data_folder_may_have_any_name(tmp_path, name):
    with ForkedDeployment(tmp_path, data_dir=tmp_path / name) as deployment:
        deployment.serve()
        assert has_the_right_figure(deployment.client().audit(**AUDIT))
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == [name]


def test_postgresql_may_have_another_date_style_time_zone_and_encoding(tmp_path, postgres):
    url = postgres.new_database("ENCODING 'SQL_ASCII' TEMPLATE template0")
    with psycopg.connect(url, autocommit=True) as connection:
        for setting in ("DateStyle = 'German, DMY'", "TimeZone = 'Asia/Kolkata'"):
            connection.execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET {setting}")
    with ForkedDeployment(tmp_path, database_url=url) as deployment:
        deployment.serve()
        before, audit = now(), deployment.client().audit(**AUDIT, model="crédit 信用")
    assert (has_the_right_figure(audit), audit["model"]) == (True, "crédit 信用")
    assert before <= datetime.fromisoformat(audit["created_at"]) <= now()


def test_a_zone_that_the_system_lacks_is_read_from_pythons_own(tmp_path):
    """Midnight in New York is 05:00 UTC in January."""
    with Deployment(tmp_path, {"PYTHONTZPATH": "", "TZDIR": str(tmp_path)}) as deployment:
        deployment.serve()
        api = deployment.client()
        api.upload("g,h,t\na,1,2026-01-05 00:30\nb,0,2026-01-05 00:40\nb,1,2026-01-05 05:10\n", model="m")
        spec = SMALL_SPEC | {"context_schema": SMALL_SPEC["context_schema"] | {"time": "t", "time_zone": "US/Eastern"}}
        audit = api.audit(spec=spec, window={"model": "m", "from": "2026-01-05T05:00Z", "to": "2026-01-05T06:00Z"})
    assert [group["value"] for group in audit["result"]["measurements"][0]["groups"]] == [1, 0]


def test_only_the_cores_that_the_process_may_use_are_counted():
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("pinning a process to a core needs Linux")
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    count = "from evenhand.server.settings import usable_cores; print(usable_cores())"
    assert subprocess.check_output([sys.executable, "-c", pin + count], text=True) == "1\n"
