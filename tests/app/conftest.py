import httpx
import pytest


@pytest.fixture(scope="session")
def api(server):
    """A client of the shared server."""
    with httpx.Client(base_url=server, timeout=120) as client:
        yield client
