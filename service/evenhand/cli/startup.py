"""What lets a command start sooner, and in less memory."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def spare_memory() -> None:
    """For the service, before Arrow is imported. Its children inherit the variable."""
    # With huge pages, Arrow's allocator holds some 60 MB more while a large file is read.
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")
    put_off_pandas()


def put_off_pandas() -> None:
    """Arrow imports pandas for its first array, only to ask whether it was given a Series.

    If that import fails once, Arrow does without pandas until something needs it, and imports it then.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(refusal)


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


@contextmanager
def importing() -> Iterator[None]:
    """Imports make many objects and no garbage, so the collector need not walk them: not now, and not at the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
