"""Streams an upload to a scratch file, from the request's body or from a multipart form."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from fastapi import Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from starlette.formparsers import MultiPartException, MultiPartParser

from evenhand.errors import ProblemError, quote
from evenhand.ingest.convert import file_digest
from evenhand.server.runtime import Runtime
from evenhand.server.web.routing import bounded_body

WRITE_BYTES = 2**20
MOST_FIELDS = 30


@dataclass
class Received:
    path: Path
    sha256: str
    size: int
    fields: dict[str, str] = field(default_factory=dict)


async def receive(request: Request, runtime: Runtime, scratch: Path) -> Received:
    kind, path, fields = request.headers.get("Content-Type", "").lower(), scratch / "upload", {}
    with path.open("wb") as file:
        if kind.startswith("multipart/form-data") and "boundary" in kind:
            fields = await _Form(request, _blocks(request, runtime), file).read_fields()
        else:
            async for block in _blocks(request, runtime):
                await run_in_threadpool(file.write, block)
    return Received(path, await run_in_threadpool(file_digest, path), path.stat().st_size, fields)


async def _blocks(request: Request, runtime: Runtime) -> AsyncGenerator[bytes]:
    """Each block is written by a thread, so they are larger than those that the network brings."""
    waiting = bytearray()
    runtime.require_disk()
    async for chunk in bounded_body(request, runtime.settings, "max_upload_bytes", "Split the file into batches."):
        waiting += chunk
        if len(waiting) >= WRITE_BYTES:
            runtime.require_disk()
            yield bytes(waiting)
            waiting.clear()
    yield bytes(waiting)


class _Form(MultiPartParser):
    """Starlette's parser, but the file goes to our scratch folder, and a form that is cut off is noticed."""

    def __init__(self, request: Request, blocks: AsyncGenerator[bytes], file: BinaryIO) -> None:
        super().__init__(request.headers, blocks, max_fields=MOST_FIELDS)
        self._file, self._files, self._ended = file, 0, False

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if (part := self._current_part).file or part.field_name == "file":
            if part.file:
                part.file.file.close()
            part.file, self._files = UploadFile(self._file), self._files + 1

    def on_end(self) -> None:
        self._ended = True

    async def read_fields(self) -> dict[str, str]:
        try:
            form = await self.parse()
        except MultiPartException as error:
            raise _bad_form(f"is malformed or cut off: {error.message.rstrip('.')}") from None
        if not self._ended or self._files != 1:
            raise _bad_form("must hold one file, in a part named `file`" if self._ended else "is cut off")
        for name in form:
            if len(form.getlist(name)) > 1:
                raise _bad_form(f"gives {quote(name)} twice. Write a list as one value, with commas")
        return {name: value for name, value in form.items() if isinstance(value, str) and value}


def _bad_form(why: str) -> ProblemError:
    return ProblemError("invalid_form", f"The multipart form {why}.", 400)
