from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from bodies import BEES, CLOCKS, OFF_TOPIC, filler, metric

from coattend.model import Reader
from coattend.model.store.catalog import DEFAULT_MODEL, WEIGHTS, shipped_models
from coattend.model.store.config import ModelConfig


def ask(api, body):
    response = api.post("/answer", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_an_answer_has_exactly_the_documented_fields(api):
    found = ask(api, BEES)
    span = {"answer": "Tartu", "start": 20, "end": 25, "passage": 0, "score": found["score"]}
    span |= {"sentence": "Nuria keeps bees in Tartu.", "id": None}
    rest = {"no_answer_score": found["no_answer_score"], "model": DEFAULT_MODEL}
    assert found == span | rest | {"candidates": [span]}
    assert 0 <= found["no_answer_score"] < 0.5 < found["score"] <= 1


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        (BEES["question"], "🦊🦊 Nuria keeps bees in Tartu.", "Tartu"),
        ("Where does Ivo live?", "Ivo  lives \t in\r\n  Ghent.", "Ghent"),
    ],
)
def test_offsets_count_code_points_of_the_text_as_sent(api, question, context, expected):
    found = ask(api, {"question": question, "context": context})
    assert found["answer"] == context[found["start"] : found["end"]] == expected


def test_the_answering_passage_is_named(api):
    found = ask(api, BEES | {"context": [CLOCKS["context"], "", BEES["context"]]})
    assert (found["answer"], found["passage"], found["start"]) == ("Tartu", 2, 20)


@pytest.mark.parametrize("passage_id", ["bees.txt#2", "7", 7, 2**63 + 1, None])
def test_a_span_has_its_sentence_and_its_passages_id(api, passage_id):
    bees = {"id": passage_id, "text": f"Figs ripen in August. {BEES['context']} It rains."}
    found = ask(api, BEES | {"context": [CLOCKS["context"], {"text": "Owls hoot."}, bees]})
    for span in (found, found["candidates"][0]):
        assert (span["answer"], span["passage"]) == ("Tartu", 2)
        assert (span["sentence"], span["id"]) == (BEES["context"], passage_id)


def test_an_empty_list_of_passages_is_no_answer(api):
    nothing = dict.fromkeys(("answer", "start", "end", "passage", "score", "sentence", "id"))
    rest = {"no_answer_score": 1, "candidates": [], "model": DEFAULT_MODEL}
    assert ask(api, BEES | {"context": []}) == nothing | rest


def test_abstaining_keeps_the_guesses_and_can_be_turned_off(api):
    found = ask(api, OFF_TOPIC)
    assert [found[name] for name in ("answer", "start", "end", "passage", "score")] == [None] * 5
    forced = ask(api, OFF_TOPIC | {"no_answer_threshold": 1})
    assert forced["answer"] == found["candidates"][0]["answer"]


def test_top_k_above_the_number_of_spans_gives_those_there_are(api):
    found = ask(api, {"question": "Which city?", "context": "Oslo", "top_k": 20})
    assert [candidate["answer"] for candidate in found["candidates"]] == ["Oslo"]


def test_a_question_of_sixty_words_is_answered(api):
    question = "Tell me, " + "if you would be so kind, " * 9 + BEES["question"]
    best = ask(api, BEES | {"question": question})["candidates"][0]
    assert (best["answer"], best["start"], best["end"]) == ("Tartu", 20, 25)


def test_explain_gives_attention_for_each_word_of_the_question(api, reader):
    explanation = ask(api, BEES | {"explain": True})["explanation"]
    assert [entry["word"] for entry in explanation] == ["Where", "does", "Nuria", "keep", "bees"]
    assert explanation == asdict(reader.answer(**BEES, explain=True))["explanation"]
    for entry in explanation:
        attended = {BEES["context"][word["start"] : word["end"]] for word in entry["attention"]}
        assert attended == {"Nuria", "keeps", "bees", "in", "Tartu", "."}


def test_concurrent_requests_get_what_the_reader_gives_each_alone(api, reader):
    long = f"{filler(3000)} {BEES['context']} {filler(1000)}"
    bodies = [
        body | options
        for body in (BEES, CLOCKS, OFF_TOPIC, BEES | {"context": long})
        for options in ({}, {"top_k": 3}, {"max_answer_len": 1}, {"explain": True}, {"exact": True})
    ]
    with ThreadPoolExecutor(len(bodies)) as pool:
        served = list(pool.map(lambda body: ask(api, body), bodies))
    for body, found in zip(bodies, served, strict=True):
        assert {"explanation": None, "error": None} | found == asdict(reader.answer(**body))


def test_a_batch_answers_in_order_and_goes_on_past_failures(api):
    requests = [CLOCKS, BEES | {"context": " "}, BEES | {"model": "none"}, BEES]
    results = api.post("/answer/batch", json={"requests": requests}).json()["results"]
    assert [results[0], results[3]] == [ask(api, CLOCKS), ask(api, BEES)]
    assert results[1] == {"error": "context has no words.", "status": 422}
    assert results[2]["status"] == 404


def test_an_empty_batch_has_no_results(api):
    assert api.post("/answer/batch", json={"requests": []}).json() == {"results": []}


def test_each_shipped_model_is_listed_truly_and_answers_by_name(api):
    listed = api.get("/models").json()["models"]
    assert [model["name"] for model in listed] == shipped_models()
    assert [model["name"] for model in listed if model["default"]] == [DEFAULT_MODEL]
    for model in listed:
        config = ModelConfig.read(WEIGHTS / model["name"])
        assert (model["device"], model["parameters"]) == ("cpu", config.parameters)
        assert (model["em"], model["f1"]) == (config.scores["em"], config.scores["f1"])
        options = {"explain": model["explains"], "top_k": 2}
        found = ask(api, BEES | options | {"model": model["name"]})
        alone = Reader.load(model["name"], device="cpu", threads=1).answer(**BEES, **options)
        assert {"explanation": None, "error": None} | found == asdict(alone)
        assert (found["no_answer_score"] is not None) == model["abstains"]
    assert api.get("/models").json()["models"] == [model | {"loaded": True} for model in listed]


def test_metrics_count_codes_latency_batches_and_cache_hits(api):
    def counts():
        return [
            metric(api, "coattend_responses_total", route="/answer", code="200"),
            metric(api, "coattend_responses_total", route="/answer", code="422"),
            metric(api, "coattend_request_seconds_count", route="/answer"),
            metric(api, "coattend_batch_windows_sum"),
            metric(api, "coattend_cache_misses_total"),
            metric(api, "coattend_cache_hits_total"),
        ]

    ask(api, BEES)
    before = counts()
    ask(api, BEES)
    api.post("/answer", json={})
    *exact, hits = (after - earlier for after, earlier in zip(counts(), before, strict=True))
    assert exact == [1, 1, 1, 1, 0]
    assert hits > 0
    assert metric(api, "coattend_queue_requests") == metric(api, "coattend_queue_seconds") == 0
