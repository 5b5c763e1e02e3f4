"""The shipped default model, on the faults that users of other readers report."""

import subprocess
import sys

import numpy as np
import pytest

from coattend.model import InputError, Reader, TooLargeError
from coattend.model.cache import Cache
from coattend.model.decoding.reading import Reading
from coattend.model.engines.int8.session import Session
from coattend.model.query import Query
from coattend.model.store.config import Decoding
from coattend.model.text.windows import WindowScores

FILLER = [
    "The ferry left the harbour late, and rain fell on the deck until noon.",
    "Gulls followed the wake while the crew coiled ropes beside the rail.",
    "Later the wind dropped, and the passengers came up to see the cliffs.",
    "A cook brought soup from the galley, and nobody complained about it.",
]
FACT, ASKED = "Nuria keeps bees in Tartu.", "Where does Nuria keep bees?"
MILL, WHEN = "The mill was built in 1874.", "When was the mill built?"


def filler(sentences):
    return [FILLER[index % 4] for index in range(sentences)]


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        (ASKED, "🦊🦊 " + FACT, "Tartu"),
        (ASKED, "Nuria keeps bees in 🦊Tartu🦊.", "Tartu"),
        ("Where does Ivo live?", "Ivo  lives \t in\r\n  Ghent.", "Ghent"),
        ("Where does Tove live?", "The winner (Tove), aged 9, lives in Bergen.", "Bergen"),
        ("where does nuria keep her bees", FACT, "Tartu"),
        ("Were does Nuria kep bees?", FACT, "Tartu"),
        (
            "Who runs the mill?",
            "The mill is run by Zoe\u0308 Andre\u0301.",
            "Zoe\u0308 Andre\u0301",
        ),
    ],
)
def test_answers_are_at_their_offsets_in_the_text_as_sent(reader, question, context, expected):
    answer = reader.answer(question=question, context=context)
    assert answer.answer == expected == context[answer.start : answer.end]


def test_candidates_are_distinct_whole_words_best_first(reader):
    candidates = reader.answer("Who won?", "Oyelaran Quistgaard won.", top_k=10).candidates
    assert [candidate.answer for candidate in candidates] == ["Oyelaran Quistgaard", "won"]
    assert 1 >= candidates[0].score > candidates[1].score >= 0


def test_a_span_in_two_windows_comes_once(reader):
    context = " ".join([*filler(14), "The code is 4417.", *filler(14)])
    reading = reader.start(Query("What is the code?", context, top_k=5, exact=True))
    reader.score(windows := reading.take(10))
    place = context.index("4417")
    assert sum(w.text.starts[0] < place < w.text.ends[-1] for w in windows) == 2
    answers = [candidate.answer for candidate in reading.answer().candidates]
    assert answers[0] == "4417"
    assert sum("4417" in answer for answer in answers) == 1


def test_top_k_above_the_number_of_spans(reader):
    assert [c.answer for c in reader.answer("Where?", "Oslo", top_k=20).candidates] == ["Oslo"]


@pytest.mark.parametrize("blank", ["", " \n\t", "\u200b", "...", ["", " "]])
def test_a_blank_context_is_refused_by_name(reader, blank):
    with pytest.raises(InputError, match=r"^context"):
        reader.answer(ASKED, blank)


def test_no_passages_is_no_answer(reader):
    answer = reader.answer(ASKED, [])
    assert (bool(answer), answer.candidates, answer.no_answer_score) == (False, [], 1)


def test_a_bad_query_costs_only_its_own_result(reader):
    queries = [Query(ASKED, FACT), Query(ASKED, " "), Query(WHEN, MILL)]
    found = [(answer.answer, answer.error) for answer in reader.answer_many(queries)]
    assert found == [("Tartu", None), (None, "context has no words."), ("1874", None)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"question": " ?"}, "question has no words"),
        ({"question": "why " * 600}, "the limit is 128 tokens"),
        ({"question": "why " * 10**6}, "the limit is 128 tokens"),
        ({"question": "Who \ud800?"}, "question has a lone surrogate"),
        ({"context": "a \udc00"}, "context has a lone surrogate"),
        ({"top_k": 0}, "top_k"),
        ({"top_k": 101}, "top_k must be from 1 to 100"),
        ({"max_answer_len": 0}, "max_answer_len"),
        ({"no_answer_threshold": float("nan")}, "no_answer_threshold"),
        ({"window": 32, "overlap": 31}, "overlap must be from 0 to 24"),
    ],
)
def test_bad_input_names_the_field(reader, changes, message):
    with pytest.raises(InputError, match=message):
        reader.start(Query(**{"question": ASKED, "context": FACT} | changes))


@pytest.mark.parametrize("context", ["a" * 1_000_001, ["a"] * 257], ids=["characters", "passages"])
def test_too_much_is_refused(reader, context):
    with pytest.raises(TooLargeError, match="the limit is"):
        reader.answer(ASKED, context)


def test_a_question_of_sixty_words_gets_an_answer(reader):
    question = " ".join([*filler(4), ASKED])
    assert len(question.split()) >= 55
    assert reader.answer(question, FACT).answer == "Tartu"


def test_a_fact_is_found_at_every_position(reader):
    sentences = filler(44)
    for place in range(len(sentences) + 1):
        context = " ".join([*sentences[:place], FACT, *sentences[place:]])
        assert reader.answer(ASKED, context).answer == "Tartu", place


@pytest.mark.parametrize("place", [0, 333, 600])
def test_a_fact_is_found_anywhere_in_a_long_text(either, place):
    context = " ".join([*filler(place), FACT, *filler(600 - place)])
    assert either.answer(ASKED, context).start == context.index("Tartu")


def test_without_a_scout_the_reader_reads_a_long_text_whole(minilm):
    context = " ".join([FACT, *filler(320)])
    (reading,) = minilm.read_many([Query(ASKED, context)])
    read = sorted((w.text.starts[0], w.text.ends[-1]) for w, _ in reading.scored)
    assert len(read) > 16
    assert (read[0][0], read[-1][1]) == (0, len(context))
    assert all(read[i][1] > read[i + 1][0] for i in range(len(read) - 1))


def test_a_longer_text_needs_more_evidence_and_short_passages_do_not(reader):
    decoding = Decoding(no_answer_threshold=0.5, length_doubt=1.0)

    def answer(context):
        query = Query(WHEN, context)
        texts = reader.tokenizer.many(query.passages)
        reading = Reading(query, reader.tokenizer(WHEN), texts, (320, 64), decoding, "")
        for window in reading.take(100):
            even = np.zeros(len(window.text), np.float32)
            window.scores = WindowScores(even, even, evidence=1.0)
        return reading.answer(), reading.tokens / decoding.window

    (short, _), (long, size) = answer(filler(6)), answer(" ".join(filler(100)))
    assert short.answer is not None
    assert short.no_answer_score == pytest.approx(1 / (1 + np.e))
    assert long.answer is None
    assert long.no_answer_score == pytest.approx(1 / (1 + np.e / size))


def test_a_tiny_tail_does_not_win(reader):
    context = " ".join([*filler(30), MILL, *filler(32), "In 1902."])
    assert reader.answer(WHEN, context).answer == "1874"


def test_an_off_topic_question_gets_no_answer_but_keeps_its_guess(reader):
    answer = reader.answer("Who wrote Hamlet?", "Figs ripen in August.")
    assert (answer.answer, answer.start, answer.end, answer.passage, answer.score) == (None,) * 5
    assert answer.candidates[0].score < 0.2 < answer.no_answer_score
    forced = reader.answer("Who wrote Hamlet?", "Figs ripen in August.", no_answer_threshold=1)
    assert forced.answer == answer.candidates[0].answer


def test_passages_compare_and_keep_their_own_offsets(reader):
    passages = ["Ivo keeps goats in Ghent.", "", FILLER[0], "Since May, " + FACT]
    answer = reader.answer(ASKED, passages, top_k=3)
    assert (answer.answer, answer.passage) == ("Tartu", 3)
    assert all(passages[c.passage][c.start : c.end] == c.answer for c in answer.candidates)
    assert answer.score == pytest.approx(reader.answer(ASKED, passages[3]).score, abs=1e-4)


def test_the_default_cap_lets_a_long_span_through_and_a_lower_one_holds(reader):
    context = " ".join(filler(3))

    def words_answered(**options):
        reading = reader.start(Query("Why?", context, **options))
        (window,) = reading.take(1)
        rising = np.arange(len(window.text), dtype=np.float32) - len(window.text)
        window.scores = WindowScores(rising[::-1], rising, evidence=5.0)
        return len(reading.answer().answer.split())

    assert words_answered() == len(context.split()) == 39
    assert words_answered(max_answer_len=3) == 3


def test_a_long_reason_is_given_whole(reader):
    reason = (
        "the spring floods had washed away so much of the bank under its northern pier that "
        "the engineers no longer trusted it to carry loaded trucks"
    )
    context = f"The bridge was closed because {reason}. It reopened in June."
    assert reason in reader.answer("Why was the bridge closed?", context).answer


def test_explanation_covers_each_word_of_the_question(reader):
    explanation = reader.answer(ASKED, ["", FILLER[0] + " " + FACT], explain=True).explanation
    assert [word.word for word in explanation] == ASKED.rstrip("?").split()
    assert all(0 < sum(a.weight for a in word.attention) <= 1.0001 for word in explanation)
    top = explanation[-1].attention[0]
    assert (top.passage, (FILLER[0] + " " + FACT)[top.start : top.end]) == (1, "bees")


def test_the_cache_is_bounded_and_changes_nothing(reader):
    small = Reader.load(device="cpu", cache=Cache(200_000))
    first = small.answer(ASKED, FACT)
    assert small.answer(ASKED, FACT) == first
    assert small.cache.hits
    for number in range(30):
        small.answer(ASKED, f"{FACT} She has {number} hives.")
    assert 150_000 < small.cache.nbytes <= 200_000
    assert small.answer(ASKED, FACT) == first


def test_int8_stays_close_to_float32(reader):
    exact = Reader.load(device="cpu", exact=True)
    assert (reader.engine.precision, exact.engine.precision) == ("int8", "float32")
    context = " ".join([*filler(6), FACT, *filler(3)])
    for question in (ASKED, "What did the cook bring?", "Who wrote Hamlet?"):
        tuned, plain = (r.answer(question, context, explain=True) for r in (reader, exact))
        assert tuned.answer == plain.answer
        assert tuned.candidates[0].score == pytest.approx(plain.candidates[0].score, abs=0.05)
        assert tuned.no_answer_score == pytest.approx(plain.no_answer_score, abs=0.05)
        weights = [answer.explanation[1].attention[0].weight for answer in (tuned, plain)]
        assert weights[0] == pytest.approx(weights[1], abs=0.05)


def test_answering_imports_no_training_code_or_pytorch_and_turns_telemetry_off():
    script = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', 0); from coattend import Reader;"
        "assert 'onnxruntime' not in sys.modules; Reader.load(device='cpu').answer('Who?', 'Ivo');"
        "unwanted = 'torch', 'transformers', 'coattend.model.train';"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], end=' ');"
        "print([m for m in sys.modules if m.startswith(unwanted)])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1 []"


def test_a_lone_window_gets_all_cores_and_each_of_many_gets_one(monkeypatch):
    reader, used, opened = Reader.load("dcn-minilm", device="cpu", threads=2), set(), Session._with
    monkeypatch.setattr(Session, "_with", lambda self, n: used.add(n) or opened(self, n))
    queries = [Query("Who keeps bees?", f"Nuria keeps {n} bees.") for n in range(9)]
    assert reader.answer("Who sails?", "Ivo sails.").answer == "Ivo"
    assert used == {2}
    used.clear()
    assert {found.answer for found in reader.answer_many(queries)} == {"Nuria"}
    assert used == {1}
