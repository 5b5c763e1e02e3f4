"""Several inference threads, and models that load while they work."""

import asyncio
import threading

import pytest
from bodies import BEES, CLOCKS, QUICK_MODEL, filler
from paused import paused_service
from servers import wait_until

from coattend.app.scheduling.work import Work
from coattend.model import InputError, Query, Reader

LONG = BEES | {"context": f"{filler(3000)} {BEES['context']}"}


def test_two_threads_take_a_window_each_of_one_request():
    with paused_service(threads=2) as service:
        reply = service.send(LONG)
        wait_until(lambda: len(service.batches) == 2)
        assert [window.first > 0 for (window,) in sorted(service.batches, key=first)] == [
            False,
            True,
        ]
        service.resume()
        assert reply.result().json()["answer"] == "Tartu"
        assert len(service.batches) == len({window for (window,) in service.batches}) == 3


def first(batch):
    return batch[0].first


def test_a_model_gets_no_more_threads_than_its_engine_wants():
    with paused_service(threads=2, model=["dcn-linear", QUICK_MODEL]) as service:
        replies = [service.send(body) for body in (BEES, CLOCKS)]
        free = service.client.post("/answer", json=BEES | {"model": QUICK_MODEL})
        assert (free.json()["answer"], len(service.batches)) == ("Tartu", 1)
        service.resume()
        assert [reply.result().status_code for reply in replies] == [200, 200]


def test_a_request_that_fails_on_one_thread_leaves_the_others_whole():
    def fail_to_explain(windows):
        if windows[0].explain:
            raise RuntimeError

    with paused_service(threads=2) as service:
        service.before_batch = fail_to_explain
        replies = [service.send(body) for body in (LONG | {"explain": True}, LONG, CLOCKS)]
        service.resume()
        assert replies[0].result().status_code == 500
        assert [reply.result().json()["answer"] for reply in replies[1:]] == ["Tartu", "Ghent"]
        assert service.client.get("/health").status_code == 200


def test_a_model_that_is_loading_neither_stalls_the_default_nor_sets_its_pace(monkeypatch):
    def slow_load(*arguments, **options):
        loads.append(arguments)
        released.wait(60)
        return load(*arguments, **options)

    def pace():
        return service.model.pace.seconds_for(Work(reader=1000))

    loads, released, load = [], threading.Event(), Reader.load
    with paused_service(model=()) as service:
        service.resume()
        service.set_pace(1e-4)
        monkeypatch.setattr(Reader, "load", slow_load)
        other = BEES | {"model": "dcn-linear"}
        waiting = [
            service.pool.submit(service.client.post, "/answer", json=other) for _ in range(40)
        ]
        wait_until(lambda: loads)
        assert service.client.post("/answer", json=BEES).json()["answer"] == "Tartu"
        assert pace() == pytest.approx(0.1)
        released.set()
        assert {reply.result().json()["model"] for reply in waiting} == {"dcn-linear"}
        assert loads == [("dcn-linear",)]
        service.client.post("/answer", json=BEES)
        assert pace() != pytest.approx(0.1)


def test_routes_can_have_finished_readings_with_each_bad_querys_error_in_its_place():
    queries = [Query(**BEES), Query("Who?", " "), Query("Who?", "a", top_k=0), Query(**LONG)]
    with paused_service() as service:
        service.resume()
        bees, blank, no_k, long = asyncio.run(service.service.read_many(None, queries))
    assert (bees.answer().answer, long.answer().answer) == ("Tartu", "Tartu")
    assert (type(blank), str(blank)) == (InputError, "context has no words.")
    assert str(no_k) == "top_k must be from 1 to 100."
