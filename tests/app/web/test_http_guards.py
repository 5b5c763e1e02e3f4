"""The key, CORS and lowered limits, on a server that is set up through its environment."""

import socket

import httpx
import pytest
from bodies import BEES, JSON
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError
from servers import server_process

from coattend.model.store.catalog import DEFAULT_MODEL, shipped_models

KEY = "a-key-for-tests"
KEYED = {"Authorization": f"Bearer {KEY}"}
ORIGIN = "https://app.example"
PREFLIGHT = {
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "authorization,content-type",
}


@pytest.fixture(scope="module")
def guarded():
    env = {
        "COATTEND_API_KEY": KEY,
        "COATTEND_CORS_ORIGIN": f"https://other.example, {ORIGIN}",
        "COATTEND_MAX_BODY_BYTES": "2000",
        "COATTEND_MAX_CONTEXT_CHARACTERS": "100",
        "COATTEND_MAX_TOP_K": "2",
    }
    with server_process("--device", "cpu", "--max-top-k", 3, env=env) as server:
        yield server


@pytest.fixture
def client(guarded):
    with httpx.Client(base_url=guarded.url, timeout=120) as client:
        yield client


def test_the_key_guards_every_route_of_the_schema_but_health(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/answer", "/extract", "/metrics"} < paths.keys()
    for path in paths.keys() - {"/health"}:
        for method, operation in paths[path].items():
            response = client.request(method, path)
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
            assert operation["security"]


@pytest.mark.parametrize("path", ["/", "/health", "/docs", "/docs/assets/swagger-ui.css"])
def test_the_page_the_docs_and_health_need_no_key(client, path):
    assert client.get(path).status_code == 200


@pytest.mark.parametrize("header", [KEY, "Bearer", f"Basic {KEY}", f"Bearer {KEY}x", "Bearer ké"])
def test_a_wrong_key_is_refused_and_not_repeated(client, guarded, header):
    response = client.post("/answer", json=BEES, headers={"Authorization": header.encode()})
    assert response.status_code == 401
    assert KEY not in response.text + guarded.log


def test_the_right_key_passes_in_either_case_of_the_scheme(client):
    for scheme in ("Bearer", "bearer"):
        response = client.post("/answer", json=BEES, headers={"Authorization": f"{scheme} {KEY}"})
        assert response.json()["answer"] == "Tartu"


def test_the_inference_client_sends_the_key_as_its_token(guarded):
    url = f"{guarded.url}/models/{DEFAULT_MODEL}"
    assert InferenceClient(url, token=KEY).question_answering(**BEES).answer == "Tartu"
    with pytest.raises(HfHubHTTPError, match="this server's key"):
        InferenceClient(url, token="wrong").question_answering(**BEES)


def test_only_the_default_model_is_loaded_at_start(client, guarded):
    listed = client.get("/models", headers=KEYED).json()["models"]
    assert [m["name"] for m in listed if not m["loaded"]] == shipped_models()[1:]
    assert f"Loaded {DEFAULT_MODEL} on cpu" in guarded.log


def test_cors_is_off_unless_set(api):
    preflight = api.options("/answer", headers=PREFLIGHT | {"Origin": ORIGIN})
    for response in (preflight, api.get("/models", headers={"Origin": ORIGIN})):
        assert "Access-Control-Allow-Origin" not in response.headers


def test_cors_admits_the_set_origins_and_lets_them_read_errors(client):
    def allowed(response):
        return response.headers.get("Access-Control-Allow-Origin")

    preflight = client.options("/answer", headers=PREFLIGHT | {"Origin": ORIGIN})
    assert (preflight.status_code, allowed(preflight)) == (200, ORIGIN)
    refused = client.post("/answer", json=BEES, headers={"Origin": ORIGIN})
    assert (refused.status_code, allowed(refused)) == (401, ORIGIN)
    assert not allowed(client.get("/health", headers={"Origin": "https://stranger.example"}))


def test_limits_come_from_the_environment_and_a_flag_wins(client):
    def error(change):
        return client.post("/answer", json=BEES | change, headers=KEYED).json()["error"]

    assert error({"context": "a" * 101}) == "context has 101 characters; the limit is 100."
    assert error({"top_k": 4}) == "top_k must be from 1 to 3."


@pytest.mark.parametrize("route", ["/answer", "/answer/batch", "/extract"])
def test_a_body_past_the_limit_is_refused_declared_or_chunked(client, route):
    for content in (b" " * 2001, iter([b" " * 1000, b" " * 1001])):
        response = client.post(route, content=content, headers=KEYED | JSON)
        assert response.status_code == 413
        assert response.json() == {"error": "body is too large; the limit is 2,000 bytes."}


def test_a_body_at_the_limit_is_read(client):
    body = httpx.Request("POST", "/", json=BEES).content.ljust(2000)
    assert client.post("/answer", content=body, headers=KEYED | JSON).status_code == 200


@pytest.mark.parametrize(
    ("key", "rest", "status"),
    [
        (KEY, "Content-Length: 5000000000\r\n\r\n", b"413"),
        (KEY, "Transfer-Encoding: chunked\r\n\r\n1000\r\n" + " " * 0x1000 + "\r\n", b"413"),
        ("wrong", "Content-Length: 1000\r\n\r\n", b"401"),
    ],
    ids=["declared", "chunked", "keyless"],
)
def test_a_refusal_does_not_wait_for_the_end_of_the_body(guarded, key, rest, status):
    url = httpx.URL(guarded.url)
    head = f"POST /answer HTTP/1.1\r\nHost: {url.host}\r\nAuthorization: Bearer {key}\r\n"
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        connection.sendall((head + rest).encode())
        assert connection.recv(1000).split()[1] == status
