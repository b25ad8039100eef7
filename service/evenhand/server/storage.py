"""Where the bytes of batches live: a folder, or an S3 bucket."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from evenhand.errors import ProblemError
from evenhand.server.scratch import make_private
from evenhand.server.settings import Settings

DOWNLOADS_AT_ONCE = 16


class StorageError(ProblemError):
    """The store did not do as asked, which says nothing of whether the object is there."""


class Folder:
    """obstore's own folder store cannot sync, and an acknowledged batch must outlast a power cut."""

    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        # The root may be shared with other programs, so it is the folder of each project's month that is closed.
        for month in root.glob("*/[0-9][0-9][0-9][0-9]-[0-9][0-9]/"):
            make_private(month)

    def put(self, key: str, file: Path) -> None:
        target = self._path(key)
        new_folders = [folder for folder in target.parents if not folder.exists()]
        target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        shutil.move(file, target)
        for path in (target, target.parent, *(folder.parent for folder in new_folders)):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def local_paths(self, keys: Sequence[str], _scratch: Path) -> list[Path]:
        return [self._path(key) for key in keys]

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if not self.root.is_dir():
            raise StorageError("storage_unavailable", "The folder of batches is not there. Is it mounted?", 503)
        return self.root / key


class Bucket:
    """The endpoint, region and credentials come from the usual AWS_ variables."""

    def __init__(self, url: str) -> None:
        self._store = S3Store.from_url(
            url,
            client_options={"allow_http": True, "timeout": timedelta(minutes=10)},
            retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
        )

    def put(self, key: str, file: Path) -> None:
        with _reachable():
            self._store.put(key, file, max_concurrency=4)

    def local_paths(self, keys: Sequence[str], scratch: Path) -> list[Path]:
        """A key that is not there gives a path that is not there."""

        def download(place: int, key: str) -> Path:
            path = scratch / f"{place}.parquet"
            with _reachable(may_be_absent=True):
                chunks = self._store.get(key)
                with path.open("wb") as file:
                    file.writelines(chunks)
            return path

        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
            return list(pool.map(download, range(len(keys)), keys))

    def delete(self, key: str) -> None:
        with _reachable(may_be_absent=True):
            self._store.delete(key)


@contextmanager
def _reachable(may_be_absent: bool = False) -> Iterator[None]:
    try:
        yield
    except (PermissionDeniedError, UnauthenticatedError):
        detail = (
            "The S3 store refuses us. Check the credentials, and that they allow s3:GetObject, s3:PutObject, "
            "s3:DeleteObject and s3:ListBucket. Without the last, S3 also refuses to say that an object is missing."
        )
        raise StorageError("storage_refused", detail, 503) from None
    except (BaseError, FileNotFoundError) as error:
        # S3 answers 404 for a missing bucket too, as does a wrong endpoint. Only the body says that the key is missing.
        if not (may_be_absent and "NoSuchKey" in str(error)):
            detail = f"The S3 store is away or lacks the bucket ({type(error).__name__}). Try again shortly."
            raise StorageError("storage_unavailable", detail, 503) from None


Storage = Folder | Bucket


def open_storage(settings: Settings) -> Storage:
    url = settings.storage_url or str(settings.data_dir / "batches")
    parts = urlsplit(url)
    if parts.scheme == "s3":
        try:
            return Bucket(url)
        except BaseError:  # Its message may quote a credential.
            detail = "Check that EVENHAND_STORAGE_URL is s3://bucket/prefix, and that the AWS_ variables are complete."
            raise ProblemError("invalid_setting", detail, 500) from None
    if parts.scheme not in ("", "file"):
        raise ProblemError("invalid_setting", "EVENHAND_STORAGE_URL must be s3://bucket/prefix, or a folder.", 500)
    return Folder(Path(unquote(parts.path) if parts.scheme else url).absolute())
