"""Runs the engine on Arrow tables, with no files and no service."""

from evenhand.cells.notation import Notation
from evenhand.core import engine
from evenhand.core.counting.pieces import Source


def source_of(table):
    return Source(
        None, table.num_rows, dict.fromkeys(table.column_names, Notation()), lambda names: [table.select(names)]
    )


def audit(resolved, sources, limits, window=None, progress=lambda _: None):
    return engine.evaluate(resolved, engine.prepare(resolved, sources, limits, window, progress), progress).model_dump(
        exclude_unset=True
    )
