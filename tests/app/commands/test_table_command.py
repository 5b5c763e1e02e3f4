import csv
import io
import json
import os
import subprocess
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from made_files import pdf
from servers import COATTEND, wait_until
from typer.testing import CliRunner

from coattend.app.cli import app
from coattend.app.commands.files import find_files
from coattend.app.commands.table import run

FIELDS = "name,question,type\ntotal,What is the total?,money\ndue,When is payment due?,date\n"
INVOICE = "The total is £90.00. Payment is due on 30 April 2025."
OPTIONS = ["--model", "dcn-minilm", "--device", "cpu"]


def put(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def table(*arguments):
    return CliRunner().invoke(app, ["table", "in", "--fields", "in/f.csv", *arguments, *OPTIONS])


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put({"in/f.csv": FIELDS, "in/a.txt": INVOICE})


def test_folders_give_each_readable_file_once_and_in_order(capsys):
    put(dict.fromkeys(["in/B.PDF", "in/sub/c.md", "in/.git/d.txt", "in/~$e.docx", "in/f.exe"], "x"))
    Path("in/sub/loop").symlink_to("..")
    os.mkfifo("in/pipe.txt")
    found = find_files(map(Path, ["in", "in/a.txt", "gone", "in/f.exe"]), [Path("in/f.csv")])
    assert list(map(str, found)) == ["in/B.PDF", "in/a.txt", "in/sub/c.md", "gone", "in/f.exe"]
    assert ".exe (1)" in capsys.readouterr().err


def test_json_lines_have_pages_and_a_bad_file_costs_only_its_row():
    put({"in/b.pdf": b"%PDF-1.4 broken", "in/c.pdf": pdf("Terms follow.", INVOICE)})
    assert table("--out", "out.jsonl").exit_code == 1
    first, bad, last = lines("out.jsonl")
    assert list(first) == ["file", "error", "notes", "fields"]
    assert [row["file"] for row in (first, bad, last)] == ["in/a.txt", "in/b.pdf", "in/c.pdf"]
    assert "damaged" in bad["error"]
    total = first["fields"]["total"]
    assert (total["start"], total["end"], total["sentence"]) == (13, 19, "The total is £90.00.")
    assert (last["fields"]["due"]["value"], last["fields"]["due"]["page"]) == ("2025-04-30", 2)
    assert sorted(path.name for path in Path().iterdir()) == ["in", "out.jsonl"]


def test_csv_goes_to_standard_output():
    put({"=b.txt": "The total is -5,50 €. Payment is due on 03/04/2025."})
    result = table("=b.txt")
    head, first, second = csv.reader(io.StringIO(result.stdout.removeprefix("\ufeff")))
    assert result.exit_code == 0
    assert (
        " ".join(head) == "file total total_value total_currency due due_value review error notes"
    )
    assert first[:6] == ["in/a.txt", "£90.00", "90.00", "GBP", "30 April 2025", "2025-04-30"]
    assert second[:6] == ["'=b.txt", "'-5,50 €", "-5.50", "EUR", "03/04/2025", ""]
    assert "due" in second[6]
    assert "2025-03-04" in table("=b.txt", "--date-order", "mdy", "--exact").stdout


def test_checked_rows_are_never_overwritten_and_can_be_evaluated():
    for _ in range(2):  # the output is no document of the second run
        assert table("--out", "in/out.xlsx").exit_code == 0
    book = openpyxl.load_workbook("in/out.xlsx")
    assert list(book.active.values)[1:] == [("in/a.txt", None, 90, datetime(2025, 4, 30), None)]
    book.active["B2"] = "yes"
    book.save("in/out.xlsx")
    saved = Path("in/out.xlsx").read_bytes()
    assert "has checked rows" in str(table("--out", "in/out.xlsx").exception)
    assert Path("in/out.xlsx").read_bytes() == saved
    Path("in/a.txt").unlink()
    scored = CliRunner().invoke(app, ["evaluate", "in/out.xlsx", "--json", *OPTIONS])
    assert [json.loads(scored.stdout)[name] for name in ("questions", "em")] == [2, 100]


@pytest.mark.parametrize(
    ("out", "message"),
    [("out.xls", "must end in"), ("no/out.csv", "a folder that exists"), ("in/f.csv", "an input")],
)
def test_a_bad_output_is_refused(out, message):
    assert message in str(table("--out", out).exception)


def test_an_interrupted_run_reads_again_only_what_it_lacks_or_what_changed(monkeypatch):
    put({f"in/{name}.txt": INVOICE for name in "bcd"} | {"out.jsonl": "old"})
    read, opened, stops = run.read_document, [], ["d.txt"] * 2

    def watched(path):
        if path.name in stops:
            stops.pop()
            raise KeyboardInterrupt
        opened.append(path.name)
        return read(path)

    monkeypatch.setattr(run, "read_document", watched)
    for options in ["--date-order", "dmy"], []:
        opened.clear()
        assert table("--out", "out.jsonl", *options).exit_code == 130
        assert (sorted(opened), Path("out.jsonl").read_text()) == (
            ["a.txt", "b.txt", "c.txt"],
            "old",
        )
    put({"in/b.txt": INVOICE.replace("90", "75")})
    opened.clear()
    assert table("--out", "out.jsonl").exit_code == 0
    assert sorted(opened) == ["b.txt", "d.txt"]
    totals = [row["fields"]["total"]["answer"] for row in lines("out.jsonl")]
    assert totals == ["£90.00", "£75.00", "£90.00", "£90.00"]


def test_a_killed_run_leaves_no_output_and_bars_a_second_only_while_it_lives():
    put({f"in/b{index:02}.txt": INVOICE for index in range(20)} | {"in/c.txt": ""})
    os.mkfifo("stall.txt")
    command = ["table", "in", "stall.txt", "--fields", "in/f.csv", "--out", "out.xlsx", *OPTIONS]
    with Path("log").open("w") as log, subprocess.Popen([*COATTEND, *command], stderr=log) as first:
        try:
            wait_until(lambda: "c.txt" in Path("log").read_text())
            assert "Another run is writing" in str(table("--out", "out.xlsx").exception)
        finally:
            first.kill()
    assert not Path("out.xlsx").exists()
    assert "kept from an earlier run: 21" in table("--out", "out.xlsx").stderr
    assert openpyxl.load_workbook("out.xlsx").active.max_row == 23
