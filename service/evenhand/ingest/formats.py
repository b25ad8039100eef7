"""Tells a file's format from its bytes, and opens it as tables."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import chardet
import pyarrow as pa
from isal import igzip, isal_zlib

from evenhand.errors import ProblemError
from evenhand.ingest.delimited import read_delimited
from evenhand.ingest.json_tables import read_json
from evenhand.ingest.other_formats import not_text, refuse_other_format
from evenhand.ingest.problems import no_rows, too_large_unpacked, unreadable
from evenhand.ingest.typed import read_arrow, read_parquet
from evenhand.ingest.workbook import read_workbook
from evenhand.limits import Limits
from evenhand.schemas.batch import Layout, ReadOptions

# Left to choose among all that it knows, chardet misreads short Windows files.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# A file that is plain ASCII for this long is taken to be UTF-8.
DETECTED_BYTES = 2**25
OPENING = 2**17
BEST_GZIP_RATIO = 1032
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*([\[{\]"]|null|$))')


def read_tables(path: Path, options: ReadOptions, limits: Limits, layout: Layout, scratch: Path) -> Iterator[pa.Table]:
    """Fills in `layout` as it learns it."""
    if _opening(path).startswith(b"\x1f\x8b"):
        layout.compression, path = "gzip", _unpack(path, scratch / "unpacked", limits)
    opening = _opening(path)
    if opening.startswith(b"PAR1"):
        layout.format = "parquet"
        return read_parquet(path, limits)
    if opening.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        layout.format = "arrow"
        return read_arrow(path, opening.startswith(b"ARROW1"), limits)
    if opening.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        layout.format = "xlsx"
        return read_workbook(path, options, limits, layout)
    refuse_other_format(opening.decode("latin-1"))
    return _read_text(path, options, limits, layout, scratch)


def _opening(path: Path, size: int = OPENING) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _unpack(path: Path, target: Path, limits: Limits) -> Path:
    if path.stat().st_size * BEST_GZIP_RATIO > limits.max_upload_bytes:
        deque(
            _unpacked_blocks(path, limits), maxlen=0
        )  # Unpacking once without writing checks the size limit before any disk is used.
    with target.open("wb") as unpacked:
        unpacked.writelines(_unpacked_blocks(path, limits))
    return target


def _unpacked_blocks(path: Path, limits: Limits) -> Iterator[bytes]:
    size = 0
    try:
        with igzip.open(path) as packed:  # type: ignore[no-untyped-call]
            while block := packed.read(2**20):
                if (size := size + len(block)) > limits.max_upload_bytes:
                    raise too_large_unpacked(limits)
                yield block
    except (igzip.BadGzipFile, EOFError, isal_zlib.error):  # type: ignore[misc]
        raise unreadable("gzip") from None


def _read_text(path: Path, options: ReadOptions, limits: Limits, layout: Layout, scratch: Path) -> Iterator[pa.Table]:
    encoding = options.encoding or detect_encoding(_opening(path, DETECTED_BYTES + 1))
    if encoding is None:
        raise not_text()
    layout.encoding = "utf-8" if encoding == "ascii" and not options.encoding else encoding.lower()
    try:
        with path.open(encoding=encoding, newline="") as text:
            start = text.read(OPENING)
            if not start.lstrip("\ufeff").strip() and len(start) < OPENING:
                raise no_rows()
            refuse_other_format(start.removeprefix("\ufeff"))
            if "\0" in start:
                raise not_text()
            text.seek(0)
            text.read(start.startswith("\ufeff"))
            if _JSON.match(start.removeprefix("\ufeff")):
                yield from read_json(text, options, limits, layout, scratch)
            else:
                yield from read_delimited(text, options, limits, layout)
    except UnicodeError:
        detail = (
            f"The file is not {layout.encoding} throughout. Name its encoding with `encoding`, or save it as UTF-8."
        )
        raise ProblemError("invalid_encoding", detail) from None


def detect_encoding(opening: bytes) -> str | None:
    return chardet.detect(opening, include_encodings=ENCODINGS, max_bytes=DETECTED_BYTES)["encoding"]
