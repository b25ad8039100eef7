"""From a file's bytes to an audit's result, as the service does it, but in this process."""

import io
import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evenhand.auditing.computation import AuditInputs, compute
from evenhand.auditing.sources import StoredBatch
from evenhand.core.specs.resolve import resolve
from evenhand.errors import ProblemError
from evenhand.ingest.convert import convert
from evenhand.limits import Limits
from evenhand.schemas.batch import ReadOptions
from evenhand.schemas.spec import Spec

LIMITS = Limits()


@contextmanager
def converted(*files, limits=LIMITS, **options):
    with tempfile.TemporaryDirectory() as root:
        made = []
        for number, content in enumerate(files):
            (folder := Path(root, str(number))).mkdir()
            (folder / "upload").write_bytes(content.encode() if isinstance(content, str) else content)
            made.append(convert(folder / "upload", folder, ReadOptions(**options), limits))
        yield made


def read(content, **options):
    """What the batch would report."""
    with converted(content, **options) as (batch,):
        return batch


def cells(content, **options):
    """What would be stored."""
    with converted(content, **options) as (batch,):
        return pq.read_table(batch.path, columns=[column.name for column in batch.columns]).to_pydict()


def computed(schema, *files, window=None, limits=LIMITS, spec=None, **options):
    given = Spec.model_validate({"context_schema": schema, "metrics": ["demographic_parity"]} | (spec or {}))
    with converted(*files, limits=limits, **options) as made:
        order = AuditInputs(resolve(given, limits), [StoredBatch.of(batch) for batch in made], window, None, limits)
        return compute(order, [batch.path for batch in made], lambda _: None)


def result(schema, *files, **options):
    return json.loads(computed(schema, *files, **options).body)


def rates(schema, *files, **options):
    """Each group's size and rate of positive decisions."""
    groups = result(schema, *files, **options)["measurements"][0]["groups"]
    return {group["group"][0]: (group["n"], group["value"]) for group in groups}


def refusal(work, *arguments, **options):
    with pytest.raises(ProblemError) as caught:
        work(*arguments, **options)
    return caught.value


def parquet(table, **options):
    pq.write_table(pa.table(table), file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()
