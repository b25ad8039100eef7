import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.operations.helpers import CREDENTIALS
from tests.support.deployment import Api
from tests.support.waiting import eventually, free_port


@pytest.fixture(scope="module")
def s3():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with server, Api(f"http://127.0.0.1:{port}", key="any", checked=False) as client:

        def make_bucket():
            with suppress(httpx.TransportError):
                return client.put("/audits").raise_for_status()
            return None

        try:
            eventually(make_bucket)
            yield client
        finally:
            server.kill()


@pytest.fixture(scope="module")
def metadata_service():
    """Stands in for a cloud's, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def aws(s3, metadata_service):
    metadata = f"http://127.0.0.1:{metadata_service.getsockname()[1]}"
    return CREDENTIALS | {"AWS_ENDPOINT_URL": s3.url, "AWS_METADATA_ENDPOINT": metadata}
