"""Scratch space. Each process locks a folder of its own, so what a killed one left can be told and removed."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evenhand.server.ids import new_id


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def make_private(path: Path) -> None:
    """Takes away the rights of everyone but the owner, if the path exists and is ours to change."""
    with suppress(OSError):
        path.chmod(path.stat().st_mode & 0o700)


class Scratch:
    def __init__(self, data_dir: Path) -> None:
        self.process_id = new_id("proc")
        self._root = data_dir / "scratch"
        self._own = self._root / self.process_id
        self._root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with locked(self._root / "lock"):
            self._own.mkdir()
            self._held = (self._own / "lock").open("a")
            fcntl.flock(self._held, fcntl.LOCK_EX)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self._own, ignore_cleanup_errors=True) as name:
            yield Path(name)

    def clear_abandoned(self) -> list[str]:
        """Returns the ids of the processes that are found to be dead."""
        dead = []
        with locked(self._root / "lock"):
            for folder in self._root.glob("proc_*"):
                with suppress(BlockingIOError, FileNotFoundError), (folder / "lock").open("a") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder, ignore_errors=True)
                    dead.append(folder.name)
        return dead

    def close(self) -> None:
        shutil.rmtree(self._own, ignore_errors=True)
        self._held.close()
