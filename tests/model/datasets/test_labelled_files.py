import csv
import gzip
import io
import json

import numpy as np
import pytest

from coattend.model import InputError
from coattend.model.datasets import read_dataset

BEES = "🦊 Zoë keeps bees in Tartu, near the river."
WHERE, WHO = "Where does Zoë keep bees?", "Who wrote Hamlet?"
CSV = f'question,context,answer\n{WHERE},"{BEES}",Tartu\n{WHO},"{BEES}",\n'
TABS = f"question\tcontext\tanswer\r\n{WHERE}\t{BEES}\tTartu\r\n{WHO}\t{BEES}\t"
QAS = [
    {"id": "a", "question": WHERE, "answers": [{"text": "Tartu", "answer_start": 20}]},
    {"id": "b", "question": WHO, "answers": [], "is_impossible": True},
]
SQUAD = {"version": "2", "data": [{"title": "Bees", "paragraphs": [{"context": BEES, "qas": QAS}]}]}
FLAT = [
    {"question": WHERE, "context": BEES, "answers": {"text": ["Tartu"], "answer_start": [20]}},
    {"question": WHO, "context": BEES, "answers": {"text": [], "answer_start": []}},
]
DETECTED = [{"text": "Tartu", "char_spans": [[20, 24]]}]
MRQA_QAS = [
    {"qid": "a", "question": WHERE, "answers": ["Tartu"], "detected_answers": DETECTED},
    {"qid": "b", "question": WHO, "answers": [], "detected_answers": []},
]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(*rows):
    """Each cell as `str` gives it, which is how pandas writes one."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "data"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(path)

    return read


FORMS = {
    "squad": json.dumps(SQUAD),
    "indented squad": json.dumps(SQUAD, indent=1, ensure_ascii=False),
    "gzipped squad": gzip.compress(json.dumps(SQUAD).encode()),
    "mrqa": lines({"header": {"dataset": "Bees"}}, {"context": BEES, "qas": MRQA_QAS}),
    "hugging face": lines(*FLAT),
    "gzipped lines": gzip.compress(lines(*FLAT).encode()),
    "array": json.dumps(FLAT),
    "array with an object a line": "[\n" + ",\n".join(map(json.dumps, FLAT)) + "\n]",
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in FLAT),
    "null answer": lines(
        {"Question": WHERE, "Context": BEES, "Answer": "Tartu"},
        {"Question": WHO, "Context": BEES, "Answer": None},
    ),
    "csv": CSV,
    "byte-order mark": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": TABS.encode("utf-16"),
    "carriage returns": CSV.replace("\n", "\r"),
    "semicolons": f"sep=;\nAnswer;Question;Context;\nTartu;{WHERE};{BEES};\n;{WHO};{BEES};\n",
    "title and empty rows": f"My questions,,\n,,\n{CSV},,\n\nquestion,context,answer\n",
    "typed": f'Question, Context, Answer\n{WHERE}, "{BEES}", tartu \n{WHO}, "{BEES}",\n',
    "text": CSV.replace("context", "text"),
    "plurals, joined": "Questions,Passage,Answers\n"
    + CSV.replace("question,context,answer", "Questions,Passage,Answers"),
    "text beside context": CSV.replace("answer", "answer,text"),
    "other names in json": lines(
        {"query": WHERE, "passage": BEES, "answer": "Tartu"},
        {"query": WHO, "passage": BEES, "answer": ""},
    ),
    "flattened frame": table(
        ["question", "context", "answers.text", "answers.answer_start"],
        [WHERE, BEES, ["Tartu"], [20]],
        [WHO, BEES, [], []],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_examples(read, form):
    dataset = read(FORMS[form])
    assert [(e.question, e.context, e.answers, e.span) for e in dataset.examples] == [
        (WHERE, BEES, ("Tartu",), (20, 25)),
        (WHO, BEES, (), None),
    ]
    assert dataset.skipped == []
    assert dataset.examples[0].context is dataset.examples[1].context


def test_ids_and_titles_are_kept(read):
    assert [(e.id, e.title) for e in read(FORMS["squad"]).examples] == [
        ("a", "Bees"),
        ("b", "Bees"),
    ]
    assert [e.id for e in read(FORMS["mrqa"]).examples] == ["a", "b"]


def test_an_articles_area_reaches_its_questions(read):
    squad = {"data": [SQUAD["data"][0] | {"area": "letters"}, SQUAD["data"][0]]}
    assert [e.area for e in read(json.dumps(squad)).examples] == ["letters", "letters", "", ""]


def test_a_short_row_is_not_taken_for_an_unanswerable_question(read):
    dataset = read("question,context,answer,notes\nWhere?,In Oslo.\nWhich?,In Oslo.,Oslo\n")
    assert [(e.question, e.answers) for e in dataset.examples] == [("Which?", ("Oslo",))]
    assert dataset.skipped == [
        "row 2: answer is missing; an empty one means that the text doesn't say."
    ]


TWO = ["Ivo's inn", "array(inn)"]


@pytest.mark.parametrize(
    ("cell", "answers", "span"),
    [
        ({"text": TWO, "answer_start": [14, 0]}, TWO, (14, 23)),
        (json.dumps({"text": TWO, "answer_start": [14, None]}), TWO, (14, 23)),
        ({"text": np.array(TWO, object), "answer_start": np.int32([14, 0])}, TWO, (14, 23)),
        ({"text": np.array(TWO), "answer_start": [np.int64(14), np.int64(0)]}, TWO, (14, 23)),
        (np.array([{"text": text, "answer_start": 14} for text in TWO]), TWO, (14, 23)),
        (np.array(TWO), TWO, (0, 9)),
        (TWO, TWO, (0, 9)),
        ({"text": np.array([], object), "answer_start": np.int32([])}, [], None),
        ([], [], None),
        ("[1]", ["[1]"], (24, 27)),
    ],
)
def test_an_answers_cell_as_a_data_frame_writes_it(read, cell, answers, span):
    rows = (
        ["", "question", "context", "answers"],
        [0, "Why?", "Ivo's inn and Ivo's inn [1] []", cell],
    )
    (example,) = read(table(*rows)).examples
    assert (list(example.answers), example.span) == (answers, span)


def test_missing_and_repeated_ids_become_unique(read):
    dataset = read(lines(*(FLAT[0] | {"id": name} for name in (None, "x", "x", 1, "x-3"))))
    assert [e.id for e in dataset.examples] == ["1-1", "x", "x-3-1", "1", "x-3"]


@pytest.mark.parametrize(
    ("question", "answer", "offset", "marked"),
    [
        ("What is taught?", "art", None, "The party teaches [art]."),
        ("When did Ivo leave?", "1990", None, "Ana came to town in 1990. Ivo did leave in [1990]."),
        ("When did Ana come?", "1990", None, "Ana did come in [1990]. Ivo left for good in 1990."),
        ("How many jars?", "5", None, "The jars weigh 2.5 kg and 5,000 g. We have [5]."),
        ("Who?", "ivo's aunt", None, "It was [Ivo\u2019s\naunt]."),
        ("Where?", "Café", None, "At the [Cafe\u0301]."),
        ("When?", 1902.0, None, "It opened in [1902]."),
        ("What?", "bee", None, "Two [bee]s."),
        ("Which?", "red", 13, "A red and a [red] one."),
        ("Which?", "red", 12, "A red and a [red] one."),
        ("Which?", "red", -4, "A [red]."),
    ],
)
def test_the_answer_is_found(read, question, answer, offset, marked):
    context = marked.replace("[", "").replace("]", "")
    row = {"question": question, "context": context, "answer": answer, "answer_start": offset}
    (example,) = read(lines(row)).examples
    start, end = marked.index("["), marked.index("]") - 1
    assert (example.span, example.answers) == ((start, end), (context[start:end],))


def test_an_accepted_answer_need_not_be_in_the_context(read):
    (example,) = read(lines(FLAT[0] | {"answers": ["Dorpat", "Tartu"]})).examples
    assert (example.answers, example.span) == (("Dorpat", "Tartu"), (20, 25))


def test_mrqa_offsets_choose_the_mention(read):
    detected = [{"text": "Tartu", "char_spans": [[10, 14]]}]
    qa = {"question": "Where?", "answers": ["tartu"], "detected_answers": detected}
    assert read(lines({"context": "Tartu and Tartu", "qas": [qa]})).examples[0].span == (10, 15)


def test_unusable_csv_rows_are_numbered_as_in_a_spreadsheet(read):
    dataset = read(
        "question,context,answer\n"
        'Where?,"In\nOslo.",Oslo\n'
        " ,In Oslo.,Oslo\n"
        "Where?,,Oslo\n"
        "\n"
        "Where?,In Oslo.,Bergen\n"
        f"{'why ' * 200},In Oslo.,Oslo\n"
        "Where?,In Oslo, Norway,Oslo\n"
        'Where?,"In Oslo.,Oslo\n'
        "Which?,In Oslo.,Oslo\n"
        "???,In Oslo.,Oslo\n"
    )
    assert [example.question for example in dataset.examples] == ["Where?", "Which?"]
    assert [reason.split(";")[0] for reason in dataset.skipped] == [
        "row 3: question is blank.",
        "row 4: context is blank.",
        "row 6: answer is not in the context.",
        "row 7: question is too long",
        "row 8: it has 4 cells under 3 headings",
        "row 9: its quotation marks do not pair up",
        "row 11: question has no words.",
    ]


def test_unusable_lines_are_numbered(read):
    unlabelled = {"question": WHERE, "context": BEES}
    odd = [7, unlabelled, FLAT[0] | {"context": [BEES]}, FLAT[0] | {"question": "Who\ud800?"}]
    dataset = read('{"question\n' + lines(FLAT[0], *odd) + "[" * 9999)
    assert len(dataset.examples) == 1
    assert [reason.split(";")[0].split(" at ")[0] for reason in dataset.skipped] == [
        "line 1: it is not valid JSON",
        "line 3: it is not a JSON object.",
        "line 4: answer is missing",
        "line 5: context is not text.",
        "line 6: question has a lone surrogate.",
        "line 7: it is not valid JSON",
    ]


def test_a_cell_may_hold_a_whole_paper(read):
    context = "Filler. " * 30_000 + "Oslo"
    assert read(f"question,context,answer\nWhere?,{context},Oslo").examples[0].span[0] == 240_000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "file is empty"),
        ("question,context\nWhere?,Oslo", "no column named answer"),
        ("question,notes,answer\nWhere?,Oslo,Oslo", "no column named context"),
        ("question,text,passage,answer\n", "passage or text could be meant"),
        ("question,context,answer,Answer\n", "more than one column named answer"),
        ("Dear Ivo,\nhello.", "neither JSON nor CSV"),
        (json.dumps(SQUAD, indent=1)[:-9], "not valid JSON at line"),
        (gzip.compress(CSV.encode())[:-12], "damaged or incomplete gzip"),
        (CSV.encode("cp1252", "ignore"), "row 2: its text is not UTF-8"),
        (b"PK\x03\x04...", "workbook"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"data: .*{cause}"):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_dataset(tmp_path / "gone.csv")
