import os

import pytest
from servers import server_process


def pytest_configure():
    """A key or a model set in the developer's shell must not reach the servers under test."""
    for name in list(os.environ):
        if name.startswith("COATTEND_") and not name.startswith("COATTEND_TEST_"):
            del os.environ[name]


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


@pytest.fixture(scope="session")
def minilm():
    from coattend.model import Reader

    return Reader.load("dcn-minilm", device="cpu", threads=1)


@pytest.fixture(params=["reader", "minilm"])
def either(request):
    """Each transformer reader in turn: one has byte pairs and a scout, the other word pieces."""
    return request.getfixturevalue(request.param)
