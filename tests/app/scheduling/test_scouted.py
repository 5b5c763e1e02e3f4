"""The default model, whose reader waits for its scout."""

import http.client
import json

import pytest
from bodies import BEES, CLOCKS, JSON, filler, metric
from paused import paused_service
from servers import wait_until

from coattend.app.scheduling import lanes
from coattend.model.store.catalog import DEFAULT_MODEL

TWO_WINDOWS = BEES | {"context": f"{filler(1800)}. {BEES['context']}"}


@pytest.fixture(scope="module")
def running():
    with paused_service(model=[DEFAULT_MODEL], threads=2) as service:
        yield service


@pytest.fixture
def service(running):
    """Paused, at the pace of one ordinary core."""
    running.resumed.clear()
    running.batches.clear()
    running.set_pace(reader=5e-4, scout=7e-5)
    yield running
    running.resume()


def scouting(service):
    return [[window.scouting for window in batch] for batch in service.batches]


def test_the_excerpt_is_read_once_every_window_is_scouted(service, reader):
    reply = service.send(TWO_WINDOWS)
    wait_until(lambda: len(service.batches) == 2)
    service.resume()
    found, alone = reply.result().json(), reader.answer(**TWO_WINDOWS)
    assert (found["answer"], found["start"], found["score"]) == ("Tartu", 1822, alone.score)
    assert scouting(service) == [[True], [True], [False]]
    assert metric(service.client, "coattend_queue_seconds") == 0


def test_a_batch_is_for_one_network(service, monkeypatch):
    monkeypatch.setattr(service.engine, "batch_size", 8)
    monkeypatch.setattr(lanes, "TURN_SECONDS", 1000)
    replies = [service.send(CLOCKS), service.send(CLOCKS)]
    wait_until(lambda: len(service.batches) == 2)
    replies += [service.send(body) for body in (TWO_WINDOWS, CLOCKS)]
    service.resume()
    assert [r.result().json()["answer"] for r in replies] == ["Ghent", "Ghent", "Tartu", "Ghent"]
    assert sorted(scouting(service)) == [[False]] * 4 + [[True, True]]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/answer", TWO_WINDOWS | {"exact": True}),
        ("/answer/batch", {"requests": [TWO_WINDOWS | {"exact": True}]}),
        (f"/models/{DEFAULT_MODEL}", {"inputs": TWO_WINDOWS, "parameters": {"exact": True}}),
    ],
)
def test_exact_has_the_reader_read_every_window(service, route, body):
    service.resume()
    found = service.client.post(route, json=body).json()
    assert found.get("results", [found])[0]["answer"] == "Tartu"
    assert scouting(service) == [[False], [False]]


def test_a_million_characters_fit_the_deadline_only_with_the_scout(service):
    book = BEES | {"context": filler(1_000_000)}
    refused = service.client.post("/answer", json=book | {"exact": True})
    assert (refused.status_code, service.batches) == (413, [])
    assert refused.json()["error"].endswith("the limit is the deadline of 120 s.")

    leaver = http.client.HTTPConnection(service.client.base_url.netloc.decode())
    leaver.request("POST", "/answer", json.dumps(book), JSON)
    wait_until(lambda: service.batches)
    assert metric(service.client, "coattend_queue_seconds", lane="long") == pytest.approx(23, abs=3)
    leaver.close()
    wait_until(lambda: not service.waiting)
