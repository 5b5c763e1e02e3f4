"""Behaviour under load. The engine is held still, so no test depends on the machine's speed."""

import http.client
import json
import shutil
import threading

import pytest
from bodies import BEES, CLOCKS, JSON, OFF_TOPIC, QUICK_MODEL, filler, metric
from paused import paused_service
from servers import wait_until

from coattend.app.scheduling import lanes
from coattend.app.scheduling import models as served
from coattend.app.scheduling.work import Work
from coattend.app.web.routes import uploads
from coattend.model.store.catalog import WEIGHTS, shipped_models

LONG = OFF_TOPIC | {"context": filler(20_000)}


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(lanes, "TURN_SECONDS", 1000)
    with paused_service(queue_seconds=1000) as service:
        yield service


def sizes(service):
    return [len(batch) for batch in service.batches]


def test_a_lone_request_runs_at_once_and_those_behind_it_share_batches(service):
    service.engine.batch_size = 3
    bodies = (BEES, CLOCKS, BEES, CLOCKS, BEES)
    replies = [service.send(body) for body in bodies]
    service.resume()
    answers = [reply.result().json()["answer"] for reply in replies]
    assert answers == ["Tartu", "Ghent", "Tartu", "Ghent", "Tartu"]
    assert sizes(service) == [1, 3, 1]


def test_a_batch_holds_windows_of_one_model_only(monkeypatch):
    monkeypatch.setattr(lanes, "TURN_SECONDS", 1000)
    with paused_service(model=[QUICK_MODEL, "dcn-linear"]) as service:
        service.engine.batch_size = 8
        bodies = (BEES, BEES, BEES | {"model": "dcn-linear"}, BEES)
        replies = [service.send(body) for body in bodies]
        service.resume()
        assert replies[2].result().json()["model"] == "dcn-linear"
        assert replies[3].result().status_code == 200
        assert sizes(service) == [1, 2]


def test_a_long_document_and_short_requests_take_turns(service):
    replies = [service.send(body) for body in (LONG, BEES, BEES, BEES)]
    service.resume()
    assert [reply.result().status_code for reply in replies] == [200] * 4
    is_short = [len(window.text) < 20 for (window,) in service.batches]
    assert is_short[:7] == [False, True, False, True, False, True, False]


def test_a_slow_model_gets_short_turns_however_large_its_batches(service, monkeypatch):
    service.engine.batch_size = 64
    monkeypatch.setattr(lanes, "TURN_SECONDS", service.model.pace.seconds_for(Work(reader=600)))
    service.send(LONG)
    assert sizes(service) == [2]


def test_a_full_lane_answers_429_while_health_and_other_lanes_go_on():
    with paused_service(queue_seconds=0.02) as service:
        service.set_pace(1e-4)
        long, refused, short = (service.send(body) for body in (LONG, LONG, BEES))
        assert refused.result().status_code == 429
        assert int(refused.result().headers["Retry-After"]) >= 1
        assert metric(service.client, "coattend_queue_seconds", lane="medium") > 0.02
        assert service.client.get("/health").status_code == 200
        too_large = service.client.post("/answer", json=LONG | {"context": ["a" * 99] * 257})
        assert too_large.status_code == 413
        service.resume()
        assert long.result().status_code == short.result().status_code == 200
        assert service.client.post("/answer", json=LONG).status_code == 200


def test_past_the_deadline_a_request_gets_504_and_a_stuck_engine_fails_health():
    with paused_service(deadline_seconds=1) as service:
        service.set_pace(1e-5)
        response = service.send(LONG).result()
        assert response.status_code == 504
        assert response.json() == {"error": "The request passed its deadline of 1 s."}
        assert metric(service.client, "coattend_queue_requests") == 0
        wait_until(lambda: service.client.get("/health").status_code == 503)
        service.resume()
        wait_until(lambda: service.client.get("/health").status_code == 200)
        assert sizes(service) == [1]

        stalled = http.client.HTTPConnection(service.client.base_url.netloc.decode(), timeout=60)
        stalled.request("POST", "/answer", headers={"Content-Length": "100"})
        assert stalled.getresponse().status == 504
        stalled.close()


@pytest.mark.parametrize(
    ("route", "body"), [("/answer", LONG), ("/answer/batch", {"requests": [BEES] * 20})]
)
def test_the_work_of_a_client_that_left_is_dropped(service, route, body):
    leaver = http.client.HTTPConnection(service.client.base_url.netloc.decode())
    leaver.request("POST", route, json.dumps(body), JSON)
    wait_until(lambda: service.batches)
    leaver.close()
    wait_until(lambda: metric(service.client, "coattend_responses_total", code="499"))
    assert metric(service.client, "coattend_queue_requests") == 0
    service.resume()
    assert service.client.post("/answer", json=BEES).json()["answer"] == "Tartu"
    assert sizes(service) == [1, 1]


def test_one_failing_request_does_not_fail_its_batch_or_reach_the_log(service, caplog):
    def fail_to_explain(windows):
        if any(window.explain for window in windows):
            raise RuntimeError(BEES["context"])

    service.engine.batch_size, service.before_batch = 8, fail_to_explain
    replies = [service.send(body) for body in (BEES, BEES, BEES | {"explain": True}, CLOCKS)]
    service.resume()
    assert [reply.result().status_code for reply in replies] == [200, 200, 500, 200]
    assert sizes(service)[:2] == [1, 3]
    assert service.client.get("/health").status_code == 200
    assert "failed with RuntimeError" in caplog.text
    assert "Nuria" not in caplog.text + replies[2].result().text


@pytest.mark.parametrize(("error", "recovers"), [(RuntimeError, True), (SystemExit, False)])
def test_health_is_503_while_inference_is_dead(service, error, recovers):
    def fail(windows):
        raise error

    service.before_batch = fail
    replies = [service.send(BEES), service.send(LONG)]
    service.resume()
    assert [reply.result().status_code for reply in replies] == [503, 503]
    assert service.client.get("/health").status_code == 503
    assert service.client.post("/answer", json=BEES).status_code == 503
    if recovers:
        service.before_batch = lambda windows: None
        wait_until(lambda: service.client.get("/health").status_code == 200)
        assert service.client.post("/answer", json=BEES).json()["answer"] == "Tartu"


def test_a_model_that_cannot_load_on_first_use_fails_alone(tmp_path, monkeypatch):
    broken = shipped_models()[-1]
    shutil.copytree(WEIGHTS, tmp_path / "weights")
    (tmp_path / "weights" / broken / "network-1.safetensors").write_bytes(b"")
    for module in ("coattend.model.store.catalog", served.__name__):
        monkeypatch.setattr(f"{module}.WEIGHTS", tmp_path / "weights")
    with paused_service(model=()) as service:
        service.resume()
        response = service.client.post("/answer", json=BEES | {"model": broken})
        assert response.status_code == 503
        assert str(tmp_path) not in response.text
        assert service.client.post("/answer", json=BEES).status_code == 200


def test_a_file_gets_429_while_too_many_others_wait(service, monkeypatch):
    def extract():
        return service.client.post("/extract", content=b"Tartu")

    def held(*arguments):
        entered.set()
        released.wait(60)
        return read_document(*arguments)

    entered, released, read_document = threading.Event(), threading.Event(), uploads.read_document
    monkeypatch.setattr(uploads, "read_document", held)
    monkeypatch.setattr(uploads, "_room", threading.BoundedSemaphore(1))
    first = service.pool.submit(extract)
    assert entered.wait(60)
    refused = extract()
    released.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert first.result().json()["text"] == extract().json()["text"] == "Tartu"
