"""What the scheduler accepts. Each test sets the pace, so none depends on the machine's speed."""

import random

import pytest
from bodies import BEES, QUICK_MODEL, filler, metric
from paused import paused_service
from servers import wait_until

from coattend.app.scheduling import pace
from coattend.app.scheduling.pace import Pace
from coattend.app.scheduling.work import Work, estimate
from coattend.model import Query, Reader


def drawn(pieces, characters=20_000):
    return "".join(random.Random(0).choices(pieces, k=characters))[:characters]


CHINESE = "本合同自双方签字盖章之日起生效，甲方应于每月十五日前支付租金。"  # noqa: RUF001
SWARM = BEES | {"context": "bees " * 100}
"""123 tokens of work: 100 of text, 7 of question and 16 for the window."""
TEXTS = {
    "english": filler(20_000),
    "chinese": drawn(CHINESE),
    "russian": drawn(["договор ", "вступает ", "силу ", "подписания "]),
    "emoji": drawn(["🦊", "🐝 ", "🇪🇪", "a "]),
    "digits": drawn("0123456789"),
    "punctuation": drawn("a(;|*-]!?"),
    "lines": drawn(["a\n", "b\n\n", "7\t\t\t", "\r\n"]),
    "sheet": "Pier\tLeaves at\tFare\n" + drawn(["North\t09:10\t$4\n", "South\t11:40\t$16\n"]),
    "mixed": filler(15_000) + drawn(CHINESE, 5_000),
}


@pytest.fixture(scope="module")
def readers(reader):
    return reader, Reader.load(QUICK_MODEL, device="cpu", threads=1)


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("shape", [{}, {"exact": True}, {"window": 40, "overlap": 30}], ids=str)
def test_the_estimate_is_near_the_true_work_in_any_kind_of_text(readers, kind, shape):
    query = Query(BEES["question"], TEXTS[kind], **shape)
    for reader in readers:
        (estimated,) = estimate([(reader, query)])
        true = Work.of(reader.start(query).take(100_000))
        assert (estimated.scout, estimated.reader) == pytest.approx(
            (true.scout, true.reader), rel=0.15, abs=200
        )


def test_a_call_that_cannot_meet_the_deadline_is_refused_at_once():
    with paused_service() as service:
        service.set_pace(0.01)
        response = service.client.post("/answer/batch", json={"requests": [SWARM] * 256})
        assert response.status_code == 413
        assert response.json() == {
            "error": "The call holds about 315 s of work; the limit is the deadline of 120 s."
        }
        assert service.batches == []


def test_a_call_that_only_the_queue_would_make_late_is_told_to_retry():
    with paused_service(queue_seconds=1000) as service:
        service.set_pace(0.55)  # 67.65 s each
        first, second = service.send(SWARM), service.send(SWARM).result()
        assert (second.status_code, second.headers["Retry-After"]) == (429, "16")
        service.resume()
        assert first.result().status_code == 200


def test_a_flood_of_dense_text_fills_the_queue_only_to_its_limit():
    body = BEES | {"context": drawn(CHINESE, 5_000)}
    with paused_service() as service:
        service.set_pace(9e-4)  # about 6 s each
        # Nothing gets tokenised, so only the estimates count.
        service.scheduler.lanes[1].helper.submit(service.resumed.wait)
        replies = [service.pool.submit(service.client.post, "/answer", json=body) for _ in range(9)]
        wait_until(lambda: sum(reply.done() for reply in replies) == 5)
        assert metric(service.client, "coattend_queue_requests") == 4
        service.resume()
        assert sorted(reply.result().status_code for reply in replies) == [200] * 4 + [429] * 5


def test_the_scout_and_the_reader_each_have_their_pace():
    timed = Pace()
    timed.record(Work(scout=1000), 0.1)
    timed.record(Work(reader=100), 0.1)
    assert timed.seconds_for(Work(scout=2000, excerpt=300)) == pytest.approx(0.5)
    timed.excerpts.record(100, 300)
    assert timed.seconds_for(Work(scout=2000, excerpt=300)) == pytest.approx(0.3)


def test_a_pause_counts_for_little_and_a_bad_spell_is_forgotten(monkeypatch):
    timed, work = Pace(), Work(reader=100)
    for seconds in [0.1] * 200 + [600]:
        timed.record(work, seconds)
    assert timed.seconds_for(work) == pytest.approx(0.11, abs=1e-4)
    for _ in range(300):
        timed.record(work, 2)
    assert timed.seconds_for(work) == pytest.approx(2, abs=1e-4)
    monkeypatch.setattr(pace, "FRESH_SECONDS", -1)
    assert timed.seconds_for(work) == pytest.approx(0.1)
