from contextlib import closing

import pytest

from evenhand.server.runtime import Runtime
from evenhand.server.settings import Settings
from tests.monitoring.support import Receiver


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
        server.shutdown()


@pytest.fixture
def runtime(service):
    """In this process, on the shared service's database, as another worker would be."""
    with closing(Runtime(Settings(**service.settings))) as opened:
        yield opened
