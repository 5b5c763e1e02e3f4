import json

import pytest
from bodies import BEES, JSON

from coattend.model.store.catalog import DEFAULT_MODEL, WEIGHTS

SECRET = "quillwort"
SHAPE = 'context must be a string, or a list of strings or of {"id", "text"} objects whose id is'


def refusal(response):
    assert list(response.json()) == ["error"]
    return response.status_code, response.json()["error"]


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"context": ""}, 422, "context has no words."),
        ({"context": " \n\t"}, 422, "context has no words."),
        ({"context": "\u200b"}, 422, "context has no words."),
        ({"context": [""]}, 422, "context has no words."),
        ({"context": None}, 422, SHAPE),
        ({"context": ["a", 1]}, 422, SHAPE),
        ({"context": [{"id": "a"}]}, 422, SHAPE),
        ({"context": [{"id": 1.5, "text": "a"}]}, 422, SHAPE),
        ({"context": [{"id": "a" * 1001, "text": "a"}]}, 422, SHAPE),
        ({"context": [{"id": "\ud800", "text": "a"}]}, 422, SHAPE),
        ({"exact": "yes"}, 422, "exact must be a valid boolean."),
        ({"context": "a\ud800"}, 422, "context has a lone surrogate at offset 1."),
        ({"question": "?"}, 422, "question has no words."),
        ({"question": "why " * 600}, 422, "question is too long; the limit is 128 tokens."),
        ({"top_k": 0}, 422, "top_k must be from 1 to 100."),
        ({"top_k": 101}, 422, "top_k must be from 1 to 100."),
        ({"top_k": True}, 422, "top_k must be a valid integer."),
        ({"max_answer_len": 0}, 422, "max_answer_len must be at least 1."),
        ({"no_answer_threshold": 1.5}, 422, "no_answer_threshold must be from 0 to 1."),
        ({"no_answer_threshold": float("nan")}, 422, "no_answer_threshold must be a finite"),
        ({"topk": 2}, 422, "body has a field that is none of question, context, model, top_k"),
        ({"context": ["a"] * 257}, 413, "context has 257 passages; the limit is 256."),
        ({"context": "a" * 1_000_001}, 413, "context has 1,000,001 characters; the limit is 1,0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_field_is_named_with_its_cause(api, change, status, message):
    found = refusal(api.post("/answer", content=json.dumps(BEES | change), headers=JSON))
    assert (found[0], found[1][: len(message)]) == (status, message)


@pytest.mark.parametrize("route", ["/answer", "/answer/batch", f"/models/{DEFAULT_MODEL}"])
@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"null", b"\xff", b"[" * 100_000, b"9" * 5000], ids=len
)
def test_a_body_that_is_no_json_object_is_refused(api, route, body):
    status, message = refusal(api.post(route, content=body, headers=JSON))
    assert (status, message.split()[0]) == (422, "body")


def test_a_missing_content_type_is_named(api):
    assert "Content-Type" in refusal(api.post("/answer", content=json.dumps(BEES)))[1]


def test_a_batch_is_refused_whole_for_its_shape_or_size(api):
    def send(requests):
        return refusal(api.post("/answer/batch", json={"requests": requests}))

    assert send([BEES, {"question": "Who?"}]) == (422, "requests[1].context is required.")
    assert send([BEES] * 257) == (413, "requests has 257 items; the limit is 256.")


@pytest.mark.parametrize(
    "name", ["unknown", str(WEIGHTS / DEFAULT_MODEL), f"{DEFAULT_MODEL}+{DEFAULT_MODEL}", ""]
)
def test_a_request_cannot_load_a_model_that_the_server_was_not_started_with(api, name):
    for response in (
        api.post("/answer", json=BEES | {"model": name}),
        api.post(f"/models/{name}", json={"inputs": BEES}),
    ):
        status, message = refusal(response)
        assert status == 404
        assert message.startswith(f"model must be one of {DEFAULT_MODEL}")


def test_no_error_log_line_or_metric_repeats_what_a_client_sent(api, shared_server):
    headers = {"Authorization": f"Bearer {SECRET}"}
    failures = [
        *(
            api.post("/answer", json=BEES | change, headers=headers)
            for change in (
                {SECRET: 1},
                {"model": SECRET},
                {"top_k": SECRET},
                {"context": {SECRET: SECRET}},
                {"question": f"{SECRET} " * 600},
            )
        ),
        api.post("/answer", content=f"{{{SECRET}", headers=JSON),
        api.post(f"/models/{SECRET}", json={"inputs": BEES}),
        api.get(f"/answer?question={SECRET}"),
        api.get(f"/{SECRET}"),
        api.get(f"/static/{SECRET}"),
    ]
    assert api.post("/answer", json=BEES | {"context": SECRET}).status_code == 200
    assert "/answer 422" in shared_server.log
    for text in (*(refusal(r)[1] for r in failures), shared_server.log, api.get("/metrics").text):
        assert SECRET not in text
