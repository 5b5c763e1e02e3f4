"""The pipeline's shapes, and its spans and scores against those of `transformers` 5.2."""

import pytest
import transformers

from coattend import InputError, Reader, pipeline

NAME = "distilbert/distilbert-base-cased-distilled-squad"
WHERE, WHO = "Where does Nuria keep bees?", "Who repairs clocks?"
BEES = "🦊 Nuria keeps bees in Tartu. Ivo repairs clocks."
ITEMS = [{"question": WHERE, "context": BEES}, {"question": WHO, "context": BEES}]
LONG = "Rain fell on the harbour all day. " * 9 + BEES + " The ferry was late." * 9


@pytest.fixture(scope="module")
def ours():
    return pipeline("question-answering", model="dcn-minilm", device=-1)


@pytest.fixture(scope="module")
def theirs():
    return pipeline("question-answering", model=NAME, tokenizer=NAME, device="cpu", batch_size=8)


def test_a_readers_answer_comes_as_four_keys(ours):
    score = Reader.load("dcn-minilm", device="cpu").answer(WHERE, BEES).score
    found = ours(question=WHERE, context=BEES)
    assert found == {"score": pytest.approx(score), "start": 22, "end": 27, "answer": "Tartu"}


def test_every_way_to_ask(ours):
    first, second = (ours(**item) for item in ITEMS)
    assert second["answer"] == "Ivo"
    assert ours(WHERE, BEES) == ours(ITEMS[0]) == ours(ITEMS[:1]) == first
    assert ours(ITEMS) == ours(*ITEMS) == [first, second]
    assert ours(question=[WHERE, WHO], context=BEES) == [first, second]
    assert ours(question=[WHERE, WHO], context=[BEES, BEES], batch_size=2) == [first, second]
    assert [(len(each), each[0]) for each in ours(ITEMS, top_k=2)] == [(2, first), (2, second)]
    assert ours([]) == []
    waiting = iter(ITEMS)
    assert (next(ours(waiting)), next(waiting)) == (first, ITEMS[1])


def test_a_reader_refuses_only_when_allowed(ours):
    hamlet = {"question": "Who wrote Hamlet?", "context": "Figs ripen in August."}
    assert ours(hamlet)["answer"] != ""
    careful = pipeline(model="dcn-minilm", device="cpu", handle_impossible_answer=True)
    assert careful(hamlet) | {"score": 0} == {"score": 0, "start": 0, "end": 0, "answer": ""}
    assert careful(hamlet, handle_impossible_answer=False) == ours(hamlet)


def test_lengths_meant_for_a_longer_window_suit_a_reader(ours):
    assert ours(WHERE, LONG, max_seq_len=512, doc_stride=256)["answer"] == "Tartu"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(328, 333, 0.7057), (325, 333, 0.2515), (328, 353, 0.02468)]),
        (
            {"max_seq_len": 64, "doc_stride": 24},
            [(328, 333, 1.775), (325, 333, 0.2048), (435, 453, 0.04084)],
        ),
        (
            {"max_answer_len": 1},
            [(328, 333, 0.0001386), (325, 327, 7.146e-06), (347, 353, 1.193e-06)],
        ),
        ({"align_to_words": False}, [(328, 333, 0.7051), (325, 333, 0.2515), (328, 353, 0.02468)]),
    ],
)
def test_a_checkpoint_gives_what_the_pipeline_of_transformers_gave(theirs, options, expected):
    found = theirs(question=WHERE, context=LONG, top_k=3, **options)
    assert [(f["start"], f["end"], f["score"]) for f in found] == [
        (start, end, pytest.approx(score, rel=2e-3)) for start, end, score in expected
    ]
    assert [f["answer"] for f in found] == [LONG[start:end] for start, end, _ in expected]


def test_a_checkpoint_keeps_a_value_whole(theirs):
    context = "GDP growth was 2.1% in 2019 and -3.4% in 2020."
    assert theirs("What was growth in 2020?", context)["answer"] == "-3.4%"
    spans = theirs("What was growth in 2020?", context, top_k=9, max_answer_len=1)
    assert {span["answer"] for span in spans if "3" in span["answer"]} == {"-3.4"}


def test_a_loaded_model_and_tokenizer_are_taken_and_left_as_they_were(theirs):
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(NAME)
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    assert pipeline(model=model, tokenizer=tokenizer)(ITEMS) == theirs(ITEMS)
    assert tokenizer.backend_tokenizer.encode("[SEP]").tokens == ["[CLS]", "[SEP]", "[SEP]"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"question": WHERE}, "Give a question and a context"),
        ({"question": WHERE, "context": ""}, "context must be a string that is not empty"),
        ({"question": WHERE, "context": " "}, "context has no words"),
        ({"question": [WHERE], "context": [BEES, BEES]}, "as many contexts as questions"),
        (ITEMS[0] | {"top_k": 0}, "top_k must be at least 1"),
        (ITEMS[0] | {"max_seq_len": 12}, "max_seq_len"),
    ],
)
def test_misuse_is_explained(ours, theirs, arguments, cause):
    for ask in (ours, theirs):
        with pytest.raises(InputError, match=cause):
            ask(**arguments)


def test_no_other_task_is_offered():
    with pytest.raises(InputError, match="only task is question-answering"):
        pipeline("summarization")
