import csv
import gzip
import io
import json
import os
import subprocess
import textwrap
from dataclasses import asdict
from itertools import count, islice

import pytest
from made_files import SCAN, pdf, word
from servers import COATTEND
from typer.testing import CliRunner

from coattend.app.cli import app
from coattend.app.commands.ask.bulk import answer_rows
from coattend.model.datasets.row import Row
from coattend.model.datasets.formats import read_rows
from coattend.model.text.sentences import sentence_around

WHERE = "Where does Nuria keep bees?"
BEES = "🦊 It rained all week. Nuria keeps bees in Tartu. Ivo repairs clocks."


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Runs the command in a folder that holds the given files."""
    monkeypatch.chdir(tmp_path)

    def ask(*args, files=None, stdin=None):
        for name, content in (files or {}).items():
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return CliRunner().invoke(app, ["ask", *args, "--device", "cpu"], input=stdin)

    return ask


def test_json_is_the_readers_answer_with_its_sentence(ask, reader):
    reply = json.loads(ask(WHERE, "--json", "--top-k", "3", stdin=BEES).stdout)
    expected = reader.answer(WHERE, BEES, top_k=3)
    assert (reply["answer"], reply["sentence"]) == ("Tartu", "Nuria keeps bees in Tartu.")
    for found, candidate in zip(reply["candidates"], expected.candidates, strict=True):
        fields = asdict(candidate)
        assert {name: found[name] for name in fields} == pytest.approx(fields, abs=1e-4)


def test_the_file_and_page_that_answered_are_named(ask):
    files = {"a.docx": word("Figs ripen in August."), "b.pdf": pdf("Contents", BEES[2:])}
    result = ask(WHERE, *files, files=files)
    answer, sentence, facts = result.stdout.splitlines()
    assert (result.exit_code, answer, sentence) == (0, "Tartu", "  Nuria keeps bees in [Tartu].")
    assert facts.endswith("% confidence, b.pdf, page 2")


def test_hard_line_breaks_change_neither_answer_nor_score(ask, reader):
    clean = "The parcel will be brought by our driver Ivo Quistgaard, who starts at noon."
    mail = "".join(f"> {line}\r\n" for line in textwrap.wrap(clean, 45))
    question = "Who will bring the parcel?"
    reply, expected = (
        json.loads(ask(question, "--json", stdin=mail).stdout),
        reader.answer(question, clean),
    )
    assert "Ivo Quistgaard" in reply["answer"]
    assert (reply["answer"], reply["score"]) == (
        expected.answer,
        pytest.approx(expected.score, abs=1e-4),
    )
    assert mail[reply["start"] : reply["end"]].replace("\r\n> ", " ") == reply["answer"]


def test_an_unreadable_file_is_reported_and_the_rest_are_read(ask):
    files = {"scan.pdf": pdf(SCAN), "bees.txt": BEES}
    result = ask(WHERE, "gone.txt", *files, files=files)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (1, "Tartu")
    assert "gone.txt: No such file" in result.stderr
    assert "scan.pdf: file has no text, so it is probably a scan" in result.stderr


def test_no_answer_still_gives_the_best_guess(ask):
    lines = ask("Who wrote Hamlet?", stdin="Figs ripen in August.").stdout.splitlines()
    assert lines[0] == "The text doesn't say. Best guess:"
    assert lines[1] in "Figs ripen in August."


def test_a_text_cannot_steer_the_terminal(ask):
    files = {"\x1b[2J.txt": "Nuria keeps bees in Tartu \x1b]0;title\x07 \x9b2J \u202e[red]now"}
    output = ask(WHERE, *files, files=files).output
    assert "Tartu" in output
    assert "[red]" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "either a question or --bulk"),
        ([WHERE, "--csv"], "--csv goes with --bulk"),
        ([WHERE, "--top-k", "0"], "top_k must be from 1"),
        ([WHERE, "a", "a", "--max-context-characters", "100"], "limit of 100 characters"),
        (["--bulk", "a"], "a: file is neither JSON nor CSV"),
    ],
)
def test_misuse_is_explained(ask, args, cause):
    assert cause in str(ask(*args, files={"a": BEES}).exception)


@pytest.mark.parametrize(
    "marked",
    [
        "One. <Dr. J. Okafor paid 3.5 euros to [Ivo] in the U.S. last year.> Two.",
        'Title\n<She said "ask [Ivo]."> Two.',
        "One? <[Ivo] did>",
        "<It was [Ivo Jr.]> Two.",
    ],
)
def test_the_sentence_around_a_span(marked):
    text = marked.translate(dict.fromkeys(map(ord, "<[]>")))
    opens, start, end, closes = map(marked.index, "<[]>")
    expected = marked[opens + 1 : start], marked[end + 1 : closes]
    assert sentence_around(text, start - 1, end - 2) == expected


def test_a_sentence_without_end_is_cut_between_words():
    before, after = sentence_around("word " * 500, 1000, 1004)
    assert (before[:6], after[-6:], len(before + after) < 500) == ("…word ", " word…", True)


def test_bulk_gives_one_result_a_line_in_order(ask):
    good = [json.dumps({"id": n, "question": WHERE, "context": BEES}) for n in range(70)]
    bad = ["{oops", json.dumps({"question": "why " * 200, "context": BEES}), '{"question": "a"}']
    content = "\n".join([good[0], *bad, "", *good[1:]]).encode()
    result = ask("--bulk", "-", stdin=gzip.compress(content))
    results = [json.loads(line) for line in result.stdout.splitlines()]
    assert [r["row"] for r in results] == [1, 2, 3, 4, *range(6, 75)]
    assert [(r["id"], r["answer"]) for r in results if "answer" in r] == [
        (n, "Tartu") for n in range(70)
    ]
    assert results[3]["error"] == "context is missing."
    assert "line 3: question is too long" in result.stderr
    assert (result.exit_code, "3 of 73 rows" in result.stderr) == (1, True)


def test_bulk_csv_is_safe_to_open_in_a_spreadsheet(ask):
    table = f"id;question;context\n=1+1;{WHERE};{BEES}\n-5;@Zoë\x1b[2J;\n".encode()
    result = ask("--bulk", "q.csv", "--top-k", "2", files={"q.csv": table + b"3;Caf\xe9?;x\n"})
    assert result.stdout_bytes.startswith(b"\xef\xbb\xbf")
    first, second, third = csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig")))
    assert (first["row"], first["id"], first["answer"]) == ("2", "'=1+1", "Tartu")
    assert first["answer_2"] in BEES.replace("Tartu", "") and first["score_2"]
    assert (second["id"], second["question"]) == ("-5", "'@Zoë\ufffd[2J")
    assert second["error"] == "context is blank."
    assert "not UTF-8" in third["error"]


def test_bulk_holds_only_a_few_rows_of_an_endless_file(reader):
    numbers = count(1)
    rows = (Row("row", n, {"question": WHERE, "context": BEES}) for n in numbers)
    assert next(answer_rows(reader, rows, 1)).outcome.answer == "Tartu"
    assert next(numbers) < 100


@pytest.mark.parametrize(
    ("head", "row"),
    [("question,context\n", "Where?,{}\n"), ("", '{{"question": "Where?", "context": "{}"}}\n')],
)
def test_rows_are_streamed_and_an_overlong_one_is_passed_over(head, row):
    text = head + "".join(map(row.format, ["Oslo", "x" * 1000] + ["Bergen"] * 100_000))
    stream = io.BytesIO(text.encode())
    first, long, last = islice(read_rows(stream, longest=100).rows, 3)
    assert (first.text("context"), last.text("context")) == ("Oslo", "Bergen")
    assert (long.number, long.fault) == (
        last.number - 1,
        "it is longer than the limit of 100 characters.",
    )
    assert stream.tell() < 100_000


def test_bulk_shows_progress_on_the_terminal_and_keeps_it_out_of_the_results(tmp_path):
    pty = pytest.importorskip("pty")
    (tmp_path / "q.csv").write_text(f"question,context\n{WHERE},{BEES}\n", encoding="utf-8")
    screen, terminal = pty.openpty()
    command = [*COATTEND, "ask", "--bulk", tmp_path / "q.csv", "--json", "--device", "cpu"]
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal, "wb") as errors:
        env = os.environ | {"TERM": "xterm"}
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, env=env, check=True)
        assert b"100%" in shown.read(10**5)
    assert json.loads(done.stdout)["answer"] == "Tartu"
