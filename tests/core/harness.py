"""Runs the engine on rows in memory, with no service."""

import pyarrow as pa

from evenhand.core.specs.resolve import resolve
from evenhand.limits import Limits
from evenhand.schemas.result import Result
from evenhand.schemas.spec import Spec
from tests.support import in_memory
from tests.support.in_memory import source_of


def run(spec, *batches, limits=None):
    """Each batch is a list of rows, a dict of columns or an Arrow table."""
    limits = limits or Limits()
    tables = [pa.Table.from_pylist(batch) if isinstance(batch, list) else pa.table(batch) for batch in batches]
    result = in_memory.audit(resolve(Spec.model_validate(spec), limits), [source_of(table) for table in tables], limits)
    Result.model_validate(result)
    return result


def only(items, **wanted):
    (found,) = [item for item in items if all(item.get(name) == value for name, value in wanted.items())]
    return found


def measurement(result, metric, attributes=("g",), context=()):
    return only(result["measurements"], metric=metric, attributes=list(attributes), context=list(context))
