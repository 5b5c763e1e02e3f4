import pytest
from servers import server_process


@pytest.fixture(scope="session")
def shared_server():
    """`coattend serve` with the shipped models, on the CPU."""
    with server_process("--device", "cpu") as running:
        yield running


@pytest.fixture(scope="session")
def server(shared_server):
    """The shared server's base URL."""
    return shared_server.url


@pytest.fixture(scope="session")
def reader():
    from coattend.model import Reader

    return Reader.load(device="cpu", threads=1)
