import csv
import gzip
import io
import json
import os
import subprocess
import sys
import tomllib
from dataclasses import asdict
from itertools import count, islice
from pathlib import Path

import pytest
from made_files import SCAN, pdf, word
from servers import COATTEND
from typer.testing import CliRunner

from coattend.app.cli import app
from coattend.app.commands.ask.bulk import Result, answer_rows
from coattend.app.commands.ask.contexts import Contexts
from coattend.app.commands.ask.ranking import PASSAGE, select
from coattend.app.commands.ask.report import print_text
from coattend.app.commands.ask.sources import STDIN, Source
from coattend.app.commands.ask.writers import CsvWriter
from coattend.app.documents import Document
from coattend.model import Answer, Candidate, Query, Reader
from coattend.model.datasets.formats import read_rows
from coattend.model.datasets.row import Row
from coattend.model.text.sentences import sentence_around

WHERE = "Where does Nuria keep bees?"
BEES = "🦊 It rained all week. Nuria keeps bees in Tartu. Ivo repairs clocks."


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Runs the command in a folder that holds the given files."""
    monkeypatch.chdir(tmp_path)

    def ask(*args, files=None, stdin=None):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        line = ["ask", "--model", "dcn-minilm", "--device", "cpu", *args]
        return CliRunner().invoke(app, line, input=stdin)

    return ask


def test_json_is_the_readers_answer_with_its_sentence(ask, reader):
    reply = json.loads(ask(WHERE, "--json", "--top-k=3", "--model", reader.name, stdin=BEES).stdout)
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


def test_offsets_count_in_a_plain_file_as_it_is(ask):
    mail = "> It rained all week.\r\n> Nuria keeps\r\n> bees in Tartu.\r\n"
    reply = json.loads(ask(WHERE, "--json", stdin=mail.encode("utf-8-sig")).stdout)
    assert (reply["answer"], reply["start"]) == ("Tartu", mail.index("Tartu"))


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


def test_the_threshold_decides_what_is_refused(ask):
    def answer(question, threshold):
        asked = ask(question, "--json", "--no-answer-threshold", threshold, stdin=BEES)
        return json.loads(asked.stdout)

    assert answer(WHERE, "0")["answer"] is None
    forced = answer("Who wrote Hamlet?", "1")
    assert forced["answer"] == forced["candidates"][0]["answer"]


def test_exact_is_the_exact_readers_answer(ask):
    reply = json.loads(ask(WHERE, "--json", "--exact", stdin=BEES).stdout)
    expected = Reader.load("dcn-minilm", device="cpu", exact=True).answer(WHERE, BEES)
    assert (reply["answer"], reply["score"]) == ("Tartu", pytest.approx(expected.score, abs=1e-6))


def test_scraps_are_not_shown_as_answers(capsysbinary):
    spans = [("Tartu", 0.6), ("Ivo", 0.01), ("clocks", 0.009)]
    found = [Candidate(s, BEES.index(s), BEES.index(s) + len(s), 0, score) for s, score in spans]
    selection = select(WHERE, [Source(STDIN, Document(BEES))], 1000)

    def shown(candidates):
        print_text(Answer(**vars(candidates[0]), candidates=candidates), selection)
        lines = capsysbinary.readouterr().out.decode().splitlines()
        return [line for line in lines if line[:1].strip()]

    assert shown(found) == ["Tartu", "Ivo"]
    assert shown(found[2:]) == ["The text doesn't say. Best guess:", "clocks"]
    CsvWriter(3, False).write(Result(Row("row", 2, {}), Answer(**vars(found[0]), candidates=found)))
    (row,) = csv.DictReader(capsysbinary.readouterr().out.decode("utf-8-sig").splitlines())
    assert (row["answer"], row["answer_2"], row["answer_3"]) == ("Tartu", "Ivo", "")


def test_a_folder_of_many_files_is_read_whole(ask):
    files = {f"in/{n // 100}/{n}.txt": f"Figs {n}." for n in range(300)} | {"in/9/b.txt": BEES}
    reply = json.loads(ask(WHERE, "in", "--json", files=files).stdout)
    assert (reply["answer"], reply["file"], reply["passage"]) == ("Tartu", "in/9/b.txt", 300)
    size = sum(map(len, files.values()))
    assert list(reply["read"].values()) == [size, size, 301, 301]


def test_past_the_budget_the_likeliest_passages_are_read_and_it_says_so(ask):
    rain = "Rain fell on the harbour all day, and the ferry was late.\n\n"
    files = {f"in/{n}.txt": rain * 25 for n in range(40)}
    small = "in", "--read-characters"
    files["in/diary.txt"] = diary = rain * 100 + f"{BEES}\n\n" + rain * 100
    reply = json.loads(ask(WHERE, *small, "1500", "--json", files=files).stdout)
    assert (reply["answer"], reply["file"], reply["passage"]) == ("Tartu", "in/diary.txt", 40)
    assert (reply["start"], reply["end"]) == (diary.index("Tartu"), diary.index("Tartu") + 5)
    assert list(reply["read"].values()) == [1486, 70_870, 1, 41]
    lines = ask("Who wrote Hamlet?", *small, "3000").stdout.splitlines()
    assert (lines[0], lines[-1]) == (
        "Not found in the part that was read. Best guess:",
        "Read the likeliest 2,950 of 70,870 characters, in 2 of 41 files. "
        "Raise --read-characters for more.",
    )


@pytest.mark.parametrize(
    ("question", "file"),
    [
        ("Who is keeping a bee?", "bees"),
        ('Is the "cafe" NEAR(x) OR* open?', "shop"),
        ("What is the total for Quistgaard?", "quistgaard_2041"),
        ("谁养蜜蜂", "chinese"),
    ],
)
def test_ranking_finds_other_forms_of_a_word_and_names_of_files(question, file):
    texts = {"okafor": "Total: 80", "quistgaard_2041": "Total: 90", "bees": "Nuria keeps bees."}
    texts |= {"shop": "Café", "chinese": "努里亚在塔尔图养蜜蜂。", "a": "Figs", "b": "Salt"}
    sources = [Source(Path(f"{name}.txt"), Document(text)) for name, text in texts.items()]
    assert [stretch.text for stretch in select(question, sources, 1).stretches] == [texts[file]]


@pytest.mark.parametrize("unit", ["x", "word ", "It is 2.5 km. ", "Figs.\n\n"])
def test_passages_lose_nothing_and_neighbours_are_read_as_one(unit):
    text = unit * (9000 // len(unit))
    (stretch,) = select("Who?", [Source(STDIN, Document(text))], len(text) - 1).stretches
    assert (stretch.start, stretch.text) == (0, text[: len(stretch.text)])
    assert len(stretch.text) >= len(text) - PASSAGE
    assert stretch.text.rstrip().endswith(unit.rstrip())


def test_a_file_past_the_limit_costs_only_itself(ask):
    files = {"long.txt": BEES * 2, "bees.txt": BEES}
    result = ask(WHERE, *files, "--max-context-characters", "100", files=files)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (1, "Tartu")
    assert "long.txt: file has more text than the limit of 100 characters" in result.stderr


def test_an_answer_on_a_cpu_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", *COATTEND[1:], "ask", WHERE, "--device", "cpu"]
    done = subprocess.run(command, input=BEES, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.stdout.splitlines()[0], "onnxruntime" in imported) == ("Tartu", True)
    assert not imported & {"torch", "fastapi", "pypdfium2", "openpyxl", "babel"}


def test_the_version_is_the_packages():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert CliRunner().invoke(app, ["--version"]).stdout == f"coattend {project['version']}\n"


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
        ([WHERE, "--no-answer-threshold", "2"], "no_answer_threshold must be from 0 to 1"),
        (["--bulk", "a", "--read-characters", "9"], "--read-characters goes with a question"),
        ([WHERE, "."], "No documents were found"),
        (["???", "a"], "question has no words"),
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
    assert (first["answer_2"], first["score_2"]) == ("", "")
    assert (second["id"], second["question"]) == ("-5", "'@Zoë\ufffd[2J")
    assert second["error"] == "context is blank."
    assert "not UTF-8" in third["error"]


def test_bulk_reads_the_files_that_rows_name(ask):
    names = ["diary.pdf", "bees.txt", "gone.txt", "twice.txt", "empty.txt", "", "diary.pdf"]
    files = {
        "in/q.csv": "Question,File name\n" + "".join(f"{WHERE},{name}\n" for name in names),
        "in/diary.pdf": pdf("Contents", BEES[2:]),
        "in/empty.txt": "",
        **dict.fromkeys(["bees.txt", "twice.txt", "in/twice.txt"], BEES),
    }
    result = ask("--bulk", "in/q.csv", files=files)
    rows = list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"))))
    assert [row["file"] for row in rows] == names
    assert [(row["answer"] or row["error"].split(";")[0], row["page"]) for row in rows] == [
        ("Tartu", "2"),
        ("Tartu", ""),
        ("file is neither beside the questions nor in the current folder.", ""),
        ("file is both beside the questions and in the current folder", ""),
        ("file is empty.", ""),
        ("file is blank.", ""),
        ("Tartu", "2"),
    ]


def test_a_path_is_never_read_as_the_text_itself(ask):
    given = [{"file": "bees.txt"}, {"context": "bees.txt"}, {"file": "x.txt", "context": BEES}]
    lines = "\n".join(json.dumps(each | {"question": WHERE}) for each in given)
    result = ask("--bulk", "-", stdin=lines, files={"bees.txt": BEES})
    assert [r.get("answer") or r["error"] for r in map(json.loads, result.stdout.splitlines())] == [
        "Tartu",
        "context is a file's name; put that in a column named file.",
        "Tartu",
    ]


def test_bulk_holds_only_a_few_rows_of_an_endless_file(reader):
    numbers = count(1)
    rows = (Row("row", n, {"question": WHERE, "context": BEES}) for n in numbers)
    assert (
        next(answer_rows(reader, rows, Query("", []), Contexts(Path(), 1000))).outcome.answer
        == "Tartu"
    )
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
