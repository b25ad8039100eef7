"""A program written against a release keeps working. So add to what is listed here, and never change or remove."""

import inspect
from typing import get_type_hints

import pytest
import typer

import evenhand
from evenhand.cli import app
from evenhand.client import arguments as keywords
from evenhand.schemas.audit import Audit
from evenhand.server.settings import Settings
from tests.support.contract import DOCUMENT

IDENTITY = "model=None, model_version=None, stream=None"
FUNCTIONS = {
    "audit": f"(data, spec, *, labels=None, attributes=None, {IDENTITY}, metadata=None, read=None, on_progress=None)",
    "AuditResult.raise_unless_passed": "()",
    "AuditResult.to_dict": "()",
    "AuditResult.to_frame": "(curves=False)",
    "Client.__init__": "(url=None, key=None, *, retries=5)",
    "Client.close": "()",
    "Client.audit": f"(data, spec=None, *, labels=None, attributes=None, spec_name=None, {IDENTITY}, "
    "metadata=None, read=None, timeout=None, on_progress=None)",
    "Client.submit": f"(*, spec=None, spec_id=None, spec_name=None, batch_ids=None, window=None, {IDENTITY}, "
    "metadata=None)",
    "Client.wait": "(audit_id, *, timeout=None, on_progress=None)",
    "Client.get_audit": "(audit_id)",
    "Client.cancel": "(audit_id)",
    "Client.verify": "(audit_id)",
    "Client.report": "(audit_id)",
    "Client.evidence": "(audit_id, *, rows=False)",
    "Client.review": "(audit_id, *, decision, reviewer, note, expires_at=None)",
    "Client.logger": "(model, *, model_version=None, stream=None, kind='predictions', columns=None, "
    "buffer_rows=100000, flush_seconds=1.0)",
    "Client.get_spec": "(spec_id)",
    "Client.compare": "(audit_ids)",
    "Client.upload": f"(data, *, {IDENTITY}, kind='predictions', table=None, columns=None, read=None)",
    "Client.get_batch": "(batch_id)",
    "Client.erase_batch": "(batch_id)",
    "Client.create_spec": "(spec)",
    "Client.create_monitor": "(*, spec_id, model, schedule, window, stream=None, tables=None, delay=None, "
    "time_zone=None, name=None, paused=False)",
    "Client.get_monitor": "(monitor_id)",
    "Client.change_monitor": "(monitor_id, **changes)",
    "Client.delete_monitor": "(monitor_id)",
    "Client.run_monitor": "(monitor_id, at=None)",
    "Client.backfill": "(monitor_id, start, end)",
    "Client.series": "(monitor_id, start=None, end=None)",
    "Client.audits": "(**filters)",
    "Client.batches": "(**filters)",
    "Client.specs": "(**filters)",
    "Client.monitors": "(**filters)",
    "Client.models": "(*, project=None, model=None, verdict=None)",
}
COMMANDS = {
    "evenhand": "--version",
    "evenhand audit": "file --spec --url --json --report --spec-name --model --model-version --stream --metadata "
    "--gate --read --labels --attributes --evidence",
    "evenhand verify": "bundle --key --data --read",
    "evenhand suggest": "file --read",
    "evenhand serve": "--host --port --worker --no-worker",
    "evenhand worker": "",
    "evenhand migrate": "",
    "evenhand keys": "",
    "evenhand keys create": "--project --scope --name --expires-at",
    "evenhand keys list": "--project",
    "evenhand keys revoke": "key_id",
}
SETTINGS = """
    data_dir database_url storage_url cors_origins log_level retention_days webhook_allow_private webhook_retry_seconds
    worker_slots time_limit_seconds memory_limit_bytes drain_seconds takeover_seconds max_queued_audits
    rate_limit_per_minute min_free_bytes max_upload_bytes max_json_bytes max_columns max_cell_bytes max_nesting
    max_groups max_strata max_sweep_size max_measurements max_result_figures storage_wait_seconds
    public_url seal_seconds max_waiting_posts signing_key_file
"""


def without_types(function):
    parameters = [given for given in inspect.signature(function).parameters.values() if given.name != "self"]
    return str(inspect.Signature([given.replace(annotation=given.empty) for given in parameters]))


def commands(name, command):
    yield name, " ".join(flag for given in command.params for flag in (*given.opts, *given.secondary_opts))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {word}", below)


def test_the_names_in_the_package():
    names = ["AuditResult", "Client", "EvenhandError", "NotPassedError", "ProblemError", "__version__", "audit"]
    assert dir(evenhand) == evenhand.__all__ == names
    assert all(getattr(evenhand, name) for name in names)
    assert all(issubclass(error, evenhand.EvenhandError) for error in (evenhand.ProblemError, evenhand.NotPassedError))


def test_the_functions_and_their_arguments():
    found = {"audit": evenhand.audit, "Client.__init__": evenhand.Client.__init__}
    for owner, inherited in ((evenhand.Client, object), (evenhand.AuditResult, Audit)):
        own = (name for name in dir(owner) if name[0] != "_" and name not in dir(inherited))
        found |= {f"{owner.__name__}.{name}": getattr(owner, name) for name in own}
    assert {name: without_types(function) for name, function in found.items()} == FUNCTIONS


@pytest.mark.parametrize(
    ("filters", "path"),
    [
        (keywords.AuditFilters, "/v1/audits"),
        (keywords.BatchFilters, "/v1/batches"),
        (keywords.SpecFilters, "/v1/specs"),
        (keywords.MonitorFilters, "/v1/monitors"),
    ],
)
def test_a_list_takes_the_filters_of_its_route(filters, path):
    documented = {parameter["name"] for parameter in DOCUMENT["paths"][path]["get"]["parameters"]}
    assert set(get_type_hints(filters)) == documented - {"limit", "starting_after"}


def test_a_monitor_takes_the_fields_of_its_routes():
    schemas = DOCUMENT["components"]["schemas"]
    assert set(get_type_hints(keywords.MonitorChanges)) == set(schemas["MonitorChange"]["properties"])
    assert set(get_type_hints(evenhand.Client.create_monitor)) - {"return"} == set(schemas["NewMonitor"]["properties"])


def test_the_commands_and_their_flags():
    assert dict(commands("evenhand", typer.main.get_command(app))) == COMMANDS


def test_the_settings():
    assert set(Settings.model_fields) == set(SETTINGS.split())
