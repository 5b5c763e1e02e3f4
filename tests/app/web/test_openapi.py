import re
import subprocess
import sys

from bodies import BEES

CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"


def test_generated_requests_get_only_documented_responses(server, tmp_path):
    line = [sys.executable, "-m", "schemathesis.cli", "run", f"{server}/openapi.json"]
    options = ["--seed=1", "--max-examples=40", f"--checks={CHECKS}", "--request-timeout=120"]
    options += ["--phases=examples,coverage,fuzzing", "--suppress-health-check=all"]
    run = subprocess.run([*line, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"(\d+) generated", run.stdout)[1]) > 100


def test_the_examples_in_the_schema_are_answered(api):
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    answers = [
        api.post("/answer", json=body).json() for body in schemas["AnswerRequest"]["examples"]
    ]
    spans = [(found["answer"], found["passage"], found["id"]) for found in answers]
    assert spans == [("Tartu", 0, None), ("Ghent", 1, "clocks.txt")]
    (shown,) = schemas["AnswerResponse"]["examples"]
    bees = {"id": shown["id"], "text": shown["sentence"]}
    found = api.post("/answer", json=BEES | {"context": [bees]}).json()
    score = {"score": shown["score"]}
    scores = score | {"no_answer_score": shown["no_answer_score"]}
    assert found | scores | {"candidates": [found["candidates"][0] | score]} == shown


def test_operation_ids_are_short_names(api):
    paths = api.get("/openapi.json").json()["paths"]
    names = {path: each["operationId"] for path, verbs in paths.items() for each in verbs.values()}
    assert names == {
        "/answer": "answer",
        "/answer/batch": "answer_batch",
        "/answer/table": "answer_table",
        "/table/workbook": "table_workbook",
        "/table/fields": "table_fields",
        "/extract": "extract",
        "/models": "models",
        "/models/{name}": "question_answering",
        "/metrics": "metrics",
        "/health": "health",
    }


def test_the_docs_name_only_files_of_this_server(api):
    page = api.get("/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(links) == 3
    assert all(api.get(link).status_code == 200 for link in links if re.match(r"/\w", link))
    assert "//" not in page
