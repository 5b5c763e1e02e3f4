"""Other sites' pages cannot use the server. Only headers vary: every call goes to loopback."""

import pytest
from bodies import QUICK_MODEL
from paused import serving

from coattend.app.settings import Settings
from coattend.app.web.application import create_app

BAD_HOST = "Host is not a name of this server; add it to --allowed-host."


def server_with(**settings):
    return serving(create_app(Settings(device="cpu", threads=1, model=[QUICK_MODEL], **settings)))


@pytest.fixture(scope="module")
def named():
    hosts = ["QA.example", "https://typed.example:8443/", "*.inner.example"]
    with server_with(allowed_host=hosts, cors_origin=["https://app.example"]) as client:
        yield client


def upload(client, **headers):
    """A call that a browser sends to any address without asking first."""
    return client.post(
        "/extract", content=b"Tartu", headers={"Content-Type": "text/plain"} | headers
    )


@pytest.mark.parametrize(
    "host",
    ["localhost", "LOCALHOST.:8000", "qa.localhost", "192.0.2.7:80", "[::1]:8000", "qa_cpu-1:8000"],
)
def test_names_that_no_stranger_can_own_need_no_setting(api, host):
    assert upload(api, Host=host, Origin=f"http://{host}").json()["text"] == "Tartu"


@pytest.mark.parametrize(
    "host",
    ["other.example", "other.example.:8000", "localhost.example", "127.0.0.1.example", "example."],
)
def test_any_other_host_is_refused_on_every_route(api, host):
    for path in ("/", "/health", "/models", "/metrics", "/openapi.json"):
        response = api.get(path, headers={"Host": host})
        assert (response.status_code, response.json()) == (403, {"error": BAD_HOST})
    assert upload(api, Host=host, Origin=f"http://{host}").json() == {"error": BAD_HOST}


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1", ""])
def test_a_foreign_origin_is_refused(api, origin):
    response = upload(api, Origin=origin)
    assert response.status_code == 403
    assert response.json()["error"].startswith("Origin is not this server's; add it to --cors")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "qa.example:8000"}, 200),
        ({"Host": "typed.example"}, 200),
        ({"Host": "a.inner.example", "Origin": "https://a.inner.example"}, 200),
        ({"Origin": "https://qa.example"}, 200),  # through a proxy that changes Host
        ({"Origin": "https://app.example"}, 200),
        ({"Host": "app.example"}, 403),
        ({"Host": "qa.example.other.example"}, 403),
        ({"Host": "a.inner.example", "Origin": "https://b.inner.example"}, 403),
        ({"Origin": "http://app.example"}, 403),
    ],
)
def test_listed_hosts_and_origins_pass(named, headers, status):
    assert upload(named, **headers).status_code == status


def test_with_a_key_any_host_passes_but_no_foreign_origin():
    with server_with(api_key="key") as client:
        client.headers.update({"Authorization": "Bearer key", "Host": "qa.example"})
        assert upload(client, Origin="https://qa.example").status_code == 200
        assert upload(client, Origin="https://other.example").status_code == 403
