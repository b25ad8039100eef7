"""What a window costs from POST to result: over many small batches, and with a long history on either side.

The service is real. The batches are stored by its own code, but from this process, which spares 2,000 uploads.
"""

import io
import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from sqlalchemy import insert, select

from evenhand.ingest.convert import convert, file_digest
from evenhand.schemas.batch import Upload
from evenhand.server.db import models
from evenhand.server.features.batches import service as batches
from evenhand.server.features.batches.receiving import Received
from evenhand.server.ids import first_id_at, microseconds
from evenhand.server.runtime import Runtime
from evenhand.server.settings import Settings
from evenhand.server.web.auth import Caller
from tests.support.deployment import Deployment

BATCHES, ROWS, REPEATS = 2000, 500, 3
FEW_BATCHES, HISTORY, LABEL_BATCHES = 20, 100_000, 500
# The second allows for the noise in timing a tenth of a second.
MOST_TIMES_ONE_BATCH, MOST_GROWTH = 10, 1.5
START = datetime(2025, 1, 1, tzinfo=UTC)
SCHEMA = {
    "decision": {"column": "h"},
    "label": {"column": "y"},
    "protected": [{"column": "g"}],
    "contexts": [{"column": "c"}],
}
COLUMNS = {"neither": {}, "id": {"id": "id"}, "time": {"time": "t"}, "id and time": {"id": "id", "time": "t"}}


def predictions():
    """One a second."""
    size, generator = BATCHES * ROWS, np.random.default_rng(0)
    columns = {name: generator.integers(kinds, size=size) for name, kinds in {"g": 3, "c": 6, "h": 2, "y": 2}.items()}
    times = pa.array(int(START.timestamp()) + np.arange(size), pa.timestamp("s", "UTC"))
    return pa.table(columns | {"id": np.char.add("p", generator.permutation(size).astype(str)), "t": times})


def store(runtime, table, model, kind="predictions"):
    caller, upload, text = Caller("benchmark", "write", ("default",)), Upload(model=model, kind=kind), io.BytesIO()
    pyarrow.csv.write_csv(table, text)
    with runtime.scratch.folder() as scratch:
        (path := scratch / "upload").write_bytes(text.getvalue())
        received = Received(path, file_digest(path), text.tell())
        converted = convert(path, scratch, upload, runtime.settings)
        staged = batches.Staged(received, upload, converted, batches.new_key(caller))
        runtime.storage.put(staged.key, converted.path)
    with runtime.db.write() as session:
        session.add(models.PendingBlob(storage_key=staged.key, project="default", due_at=START.replace(year=2999)))
        batches.add_batch(session, caller, staged)


def add_history(runtime, model, first):
    """A batch a minute from `first`, by time and by arrival. They have no files, so reading one would fail."""
    with runtime.db.write() as session:
        batch, times = (
            dict(session.execute(select(table.__table__).filter_by(model=model)).mappings().first())
            for table in (models.Batch, models.BatchTimes)
        )
        del times["span"]
        moments = [first + timedelta(minutes=minute) for minute in range(HISTORY)]
        ids = {first_id_at("bat", moment) + batch["id"][-12:]: moment for moment in moments}
        copies = [batch | {"id": key, "created_at": at, "storage_key": "", "columns": []} for key, at in ids.items()]
        session.execute(insert(models.Batch), copies)
        ranges = [
            {"batch_id": key} | dict.fromkeys(["earliest", "latest"], microseconds(at)) for key, at in ids.items()
        ]
        session.execute(insert(models.BatchTimes), [times | found for found in ranges])


def seconds(api, end, columns, *model_names, repeats=REPEATS):
    """The median for each model. They take turns, so that other load falls on all alike."""
    taken, digests = {model: [] for model in model_names}, set()
    for model in model_names * repeats:
        window = {"model": model, "from": START.isoformat(), "to": end.isoformat()}
        began = time.perf_counter()
        audit = api.audit(spec={"context_schema": SCHEMA | columns}, window=window)
        taken[model].append(time.perf_counter() - began)
        assert audit["status"] == "succeeded", audit["error"]
        digests.add((audit["provenance"]["result_sha256"], audit["result"]["data"]["rows"]))
    assert len(digests) == 1, "the same rows gave different results"
    assert digests.pop()[1], "the window is empty"
    return [statistics.median(times) for times in taken.values()]


def many_batches(runtime, timed, table):
    store(runtime, table, "one")
    for start in range(0, len(table), ROWS):
        store(runtime, table.slice(start, ROWS), "many")
    print(f"| Columns in the schema | One batch | {BATCHES:,} batches of {ROWS} | Ratio | Target |\n|{' --- |' * 5}")
    ratios = []
    for name, columns in COLUMNS.items():
        one, many = timed(columns, "one", "many")
        ratios.append(many / one)
        print(f"| {name} | {one:.2f} s | {many:.2f} s | {many / one:.1f} | at most {MOST_TIMES_ONE_BATCH} |")
    return max(ratios) <= MOST_TIMES_ONE_BATCH


def long_history(runtime, timed, table, end):
    names = ("alone", "before", "after")
    for model in names:
        for start in range(0, FEW_BATCHES * ROWS, ROWS):
            store(runtime, table.slice(start, ROWS), model)
    add_history(runtime, "before", START - timedelta(minutes=HISTORY))
    add_history(runtime, "after", end)
    print(f"\n| A window of {FEW_BATCHES} batches | Alone | {HISTORY:,} batches before | {HISTORY:,} after | Target |")
    print(f"|{' --- |' * 5}")
    ratios = []
    for name, columns in (("by arrival", {}), ("by time", COLUMNS["time"])):
        alone, before, after = timed(columns, *names, repeats=3 * REPEATS)
        ratios += [before / alone, after / alone]
        print(f"| {name} | {alone:.2f} s | × {before / alone:.2f} | × {after / alone:.2f} | at most × {MOST_GROWTH} |")
    return max(ratios) <= MOST_GROWTH


def later_labels(runtime, timed, table):
    """Any label that came after a window may be the latest for one of its ids, so these are read."""
    for model in ("unlabelled", "labelled"):
        store(runtime, table.slice(0, FEW_BATCHES * ROWS), model)
    for place in range(FEW_BATCHES, FEW_BATCHES + LABEL_BATCHES):
        store(runtime, table.slice(place * ROWS, ROWS).select(["id", "y"]), "labelled", "labels")
    without, with_them = timed(COLUMNS["id and time"], "unlabelled", "labelled")
    print(
        f"\nEach later batch of {ROWS} labels adds {1000 * (with_them - without) / LABEL_BATCHES:.1f} ms (no target)."
    )


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as deployment:
        deployment.serve()
        api, table, end = deployment.client(checked=False), predictions(), datetime.now(UTC) + timedelta(days=1)

        timed = partial(seconds, api, end)
        with closing(Runtime(Settings(**deployment.settings))) as runtime:
            held = [many_batches(runtime, timed, table), long_history(runtime, timed, table, end)]
            later_labels(runtime, timed, table)
    return all(held)
