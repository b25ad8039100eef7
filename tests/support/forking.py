"""Evenhand's commands, forked from a process that has imported them, since imports are most of a start."""

import multiprocessing
import os
import sys
from itertools import pairwise
from multiprocessing import forkserver, util

from evenhand.cli import main

_context = multiprocessing.get_context("forkserver")


class Forked(_context.Process):
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, environment, stdout, stderr):
        _context.set_forkserver_preload(["evenhand.cli", "evenhand.server.roles", "evenhand.server.preload"])
        super().__init__(target=_run, args=(arguments, environment, stdout, stderr))
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        return self.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _run(arguments, environment, *outputs):
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    # The service's own forkserver would import everything again. With no other thread yet, it is safe to fork it too.
    spawn, util.spawnv_passfds = util.spawnv_passfds, _fork_python
    forkserver.ensure_running()
    util.spawnv_passfds = spawn
    sys.argv = ["evenhand", *arguments]
    main()


def _fork_python(_program, arguments, descriptors):
    """In place of starting `python -c CODE` with only these descriptors open."""
    if pid := os.fork():
        return pid
    try:
        for kept, next_kept in pairwise([2, *sorted(descriptors), 1024]):
            os.closerange(kept + 1, next_kept)
        exec(arguments[-1], {})
    finally:
        os._exit(0)
