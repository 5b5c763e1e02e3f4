"""The memory that bodies can take is bounded."""

import json
import socket
from contextlib import ExitStack, contextmanager

import pytest
from bodies import BEES, JSON, OFF_TOPIC
from paused import paused_service
from servers import wait_until

from coattend.app.web.middleware.body_limit import BODIES_AT_ONCE

LARGEST = 8_000_000
BUSY = "The server is busy; the limit for all bodies at once is 40,000,000 bytes."
TOO_MANY = "body has too many JSON values; the limit is 500,000."


@contextmanager
def announced(client, route, size):
    """Sends only headers, and yields the status that says whether the server wants the body."""
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        yield int(connection.recv(1000).split()[1])


def status_for(client, route, size):
    with announced(client, route, size) as status:
        return status


@pytest.mark.parametrize("route", ["/answer", "/extract"])
def test_past_the_bytes_in_flight_a_body_is_refused_unread_and_small_ones_go_on(api, route):
    with ExitStack() as uploads:
        for _ in range(BODIES_AT_ONCE):
            assert uploads.enter_context(announced(api, route, LARGEST)) == 100
        assert status_for(api, route, 100_000) == 429
        chunked = api.post(route, content=iter([b" " * 100_000]), headers=JSON)
        assert (chunked.json(), chunked.headers["Retry-After"]) == ({"error": BUSY}, "2")
        assert api.post("/answer", json=BEES).json()["answer"] == "Tartu"
    wait_until(lambda: api.post("/extract", content=b"Tartu" + b" " * 100_000).status_code == 200)


def test_a_body_counts_until_it_is_answered():
    body = json.dumps(OFF_TOPIC).ljust(LARGEST)
    with paused_service() as service:
        client = service.client
        replies = [
            service.pool.submit(client.post, "/answer", content=body, headers=JSON)
            for _ in range(BODIES_AT_ONCE)
        ]
        wait_until(lambda: service.waiting == BODIES_AT_ONCE)
        assert status_for(client, "/answer", LARGEST) == 429
        service.resume()
        assert {reply.result().status_code for reply in replies} == {200}
        assert status_for(client, "/answer", LARGEST) == 100


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_of_countless_tiny_values_is_refused(api, encoding):
    body = json.dumps({"requests": ['"\u2200', *[[]] * 260_000]}, ensure_ascii=False)
    response = api.post("/answer/batch", content=body.encode(encoding), headers=JSON)
    assert (response.status_code, response.json()) == (413, {"error": TOO_MANY})


def test_commas_in_a_text_or_a_file_are_no_json_values(api):
    text = '\\",[{' * 250_000
    error = api.post("/answer", json=BEES | {"context": text}).json()["error"]
    assert error == "context has 1,250,000 characters; the limit is 1,000,000."
    numbers = "1" + "," * 600_000
    assert api.post("/extract", content=numbers).json()["text"] == numbers
