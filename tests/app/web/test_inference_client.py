"""Hugging Face's own client against POST /models/{name}."""

import pytest
from bodies import BEES, OFF_TOPIC, QUICK_MODEL, filler, metric
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError

from coattend.model.store.catalog import DEFAULT_MODEL


@pytest.fixture
def ask(server):
    return InferenceClient(f"{server}/models/{DEFAULT_MODEL}", token="unused").question_answering


def test_one_answer_is_the_readers(ask, reader):
    found, expected = ask(**BEES), reader.answer(**BEES)
    assert (found.answer, found.start, found.end, found.score) == ("Tartu", 20, 25, expected.score)


def test_top_k_above_one_gives_a_list_even_of_one(ask, reader):
    expected = [candidate.answer for candidate in reader.answer(**BEES, top_k=3).candidates]
    assert [found.answer for found in ask(**BEES, top_k=3)] == expected
    assert [found.answer for found in ask("Which city?", "Oslo", top_k=20)] == ["Oslo"]


def test_the_answer_is_empty_only_when_that_is_allowed(ask):
    guess = ask(**OFF_TOPIC).answer
    assert guess
    nothing, second = ask(**OFF_TOPIC, handle_impossible_answer=True, top_k=2)
    assert (nothing.answer, nothing.start, nothing.end, second.answer) == ("", 0, 0, guess)
    assert nothing.score > 0.5
    assert ask(**BEES, handle_impossible_answer=True).answer == "Tartu"


def test_max_answer_len_caps_the_words(ask):
    pair = ("Who won?", "The race was won by Oyelaran Quistgaard.")
    assert ask(*pair).answer == "Oyelaran Quistgaard"
    assert len(ask(*pair, max_answer_len=1, align_to_words=True).answer.split()) == 1


def test_max_question_len_cuts_the_question(ask, reader):
    tokens = len(reader.tokenizer.question(BEES["question"]))
    rambling = BEES["question"] + " and so on" * 5000
    assert ask(rambling, BEES["context"], max_question_len=tokens) == ask(**BEES)


def test_max_seq_len_and_doc_stride_shape_the_windows(server, api):
    ask = InferenceClient(f"{server}/models/{QUICK_MODEL}", token="unused").question_answering

    def windows(**shape):
        before = metric(api, "coattend_batch_windows_sum")
        found = ask(
            "When was the mill built?", f"{filler(380)}. The mill was built in 1874.", **shape
        )
        assert found.answer == "1874"
        return metric(api, "coattend_batch_windows_sum") - before

    assert windows(max_seq_len=384, doc_stride=128, align_to_words=False) == 1
    assert 1 < windows(max_seq_len=75, doc_stride=10) < windows(max_seq_len=75, doc_stride=45)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"max_seq_len": 32, "doc_stride": 31}, 422, "doc_stride must be from 0 to"),
        ({"max_seq_len": 5}, 422, "max_seq_len must be at least"),
        ({"top_k": 0}, 422, "top_k must be from 1 to 100"),
        ({"context": " "}, 422, "context has no words"),
        ({"question": "why " * 600}, 422, "the limit is 128 tokens"),
        ({"context": "a" * 1_000_001}, 413, "the limit is 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_client_can_read_errors(ask, change, status, message):
    with pytest.raises(HfHubHTTPError) as raised:
        ask(**BEES | change)
    assert raised.value.response.status_code == status
    assert message in raised.value.server_message
