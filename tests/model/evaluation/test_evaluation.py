import gzip
import json
from html.parser import HTMLParser

import pytest

from coattend.model import InputError
from coattend.model.evaluation.metrics import calibration_error, grade

CONTEXT = "Nuria keeps bees in Tartu. <script>alert(1)</script> Her hives are blue."


@pytest.mark.parametrize(
    ("prediction", "answers", "expected"),
    [
        ("The  Old Mill!", ["old mill"], (1, 1)),
        ("old stone mill", ["a mill", "old mill"], (0, 0.8)),
        ("mill mill", ["mill"], (0, 2 / 3)),
        ("well-known", ["well known"], (0, 0)),
        ("", ["mill"], (0, 0)),
        ("", [], (1, 1)),
        ("mill", [], (0, 0)),
        ("", [".", "mill"], (0, 0)),
    ],
)
def test_grades_worked_by_hand(prediction, answers, expected):
    assert grade(prediction, answers) == pytest.approx(expected)


def test_calibration_error_worked_by_hand():
    assert calibration_error([0.95, 0.95, 0.25, 1.0], [1, 0, 0, 1]) == pytest.approx(
        (0.9 + 0.25) / 4
    )


@pytest.fixture
def squad(tmp_path):
    asked = {
        "bees": ("Where does Nuria keep bees?", ["Tartu", "in Tartu"]),
        "mislabelled": ("What colour are <i>her</i> hives?", ["bees"]),
        "off-topic": ("Who wrote Hamlet?", []),
    }
    qas = [
        {
            "id": name,
            "question": question,
            "answers": [{"text": text, "answer_start": CONTEXT.index(text)} for text in answers],
        }
        for name, (question, answers) in asked.items()
    ]
    path = tmp_path / "dev.json"
    path.write_text(json.dumps({"data": [{"paragraphs": [{"context": CONTEXT, "qas": qas}]}]}))
    return path


def test_evaluate_scores_and_its_predictions_score_the_same(command, squad, tmp_path):
    given = tmp_path / "given.json"
    scores = json.loads(command("evaluate", squad, "--json", "--predictions", given).stdout)
    assert json.loads(given.read_text()) == {
        "bees": "Tartu",
        "mislabelled": "blue",
        "off-topic": "",
    }
    assert (scores["em"], scores["f1"]) == pytest.approx((200 / 3, 200 / 3))
    assert (scores["answerable"]["f1"], scores["unanswerable"]["f1"]) == (50, 100)
    assert "EM  66.667  F1  66.667" in command("evaluate", squad, "--answers", given).stdout
    given.write_bytes(gzip.compress(given.read_text().encode("utf-8-sig")))
    assert "EM  66.667  F1  66.667" in command("evaluate", squad, "--answers", given).stdout
    never = "--no-answer-threshold", "1", "--separate-argmaxes", "--predictions", tmp_path / "never"
    assert "EM  33.333" in command("evaluate", squad, *never).stdout
    assert "EM  33.333" in command("evaluate", squad, "--answers", tmp_path / "never").stdout


def test_the_report_is_self_contained_and_keeps_text_as_text(command, squad, tmp_path):
    command("evaluate", squad, "--report", tmp_path / "out.html")
    page, tags = (tmp_path / "out.html").read_text(encoding="utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert not {"script", "i", "link"} & {tag for tag, _ in tags}
    assert [a["src"][:15] for _, a in tags if "src" in a] == ["data:image/png;"] * 2
    assert '<mark class="true">bees</mark>' in page
    assert '<mark class="guess">blue</mark>' in page


def test_the_data_file_is_never_overwritten(command, squad):
    with pytest.raises(InputError, match="Cannot write"):
        command("evaluate", squad, "--predictions", squad)


def test_a_question_past_the_limit_is_reported_and_the_rest_go_on(command, tmp_path):
    rows = [f"{asked},Nuria keeps bees in Tartu.,Tartu" for asked in ("Quistgaard " * 90, "Where?")]
    (tmp_path / "mine.csv").write_text("\n".join(["question,context,answer", *rows]))
    result = command("evaluate", tmp_path / "mine.csv", "--json")
    assert json.loads(result.stdout)["questions"] == 1
    assert "1 of 2 rows" in result.stderr
    assert "the limit is 128 tokens" in result.stderr
