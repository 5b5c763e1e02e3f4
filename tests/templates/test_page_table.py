import datetime
import io
import json
import subprocess

import openpyxl
from made_files import pdf
from playwright.sync_api import expect
from servers import COATTEND, environment, running_server
from steps import QUICK, drop, hold_next, press

from coattend.app.sheets.checked import read_checked

FIELDS = (
    "name,question,type\n"
    "town,Where does Nuria keep bees?,\n"
    "due,When is payment due?,date\n"
    "total,What is the total?,money\n"
)


def invoice(town, due="30 April 2025"):
    return f"Nuria keeps bees in {town}. Payment is due on {due}. The total is £90.00."


def choose_files(page, button, files):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(
        [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    )


def load_fields(page, fields=FIELDS):
    choose_files(page, "Load CSV or XLSX", {"fields.csv": fields.encode()})
    expect(page.locator("#table-notice")).to_contain_text("Now add files")


def filled(page, files):
    expect(page.locator("#table-status")).to_contain_text(f"{files} file")
    expect(page.locator("#grid thead th").nth(1)).to_be_visible()
    page.wait_for_function("() => pause.hidden", polling=200, timeout=300_000)


def grid(page):
    return page.locator("#grid tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(c => c.querySelector('.clip')?.textContent))"
    )


def cell(page, row, column):
    return page.locator("#grid tbody tr").nth(row).locator("th, td").nth(column)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def doubt(page, *places):
    """Makes just these (file, field) cells of the real replies doubtful."""

    def amend(route):
        reply = route.fetch().json()
        for row in reply["rows"]:
            for name, found in row["fields"].items():
                found["review"] = (row["id"], name) in places
        route.fulfill(json=reply)

    page.route("**/answer/table", amend)


def download(page, folder):
    with page.expect_download() as saved:
        press(page, "Download workbook")
    saved.value.save_as(path := folder / saved.value.suggested_filename)
    return path


def values(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def test_a_folder_gives_the_workbook_that_the_command_writes(table, tmp_path):
    (folder := tmp_path / "in" / "old").mkdir(parents=True)
    (folder.parent / "a.pdf").write_bytes(pdf("Contents", invoice("Tartu")))
    (folder / "b.txt").write_text("🦊 " + invoice("Ghent", "03/04/2025"), encoding="utf-8")
    (folder / ".hidden.txt").write_text(invoice("Oslo"), encoding="utf-8")
    (folder / "song.mp3").write_bytes(b"ID3")
    (tmp_path / "fields.csv").write_text(FIELDS, encoding="utf-8")
    load_fields(table)
    with table.expect_file_chooser() as chooser:
        press(table, "Add folder")
    chooser.value.set_files(folder.parent)
    filled(table, 2)
    expect(table.locator("#table-notice")).to_have_text(
        "Left out 1 file of other types: in/old/song.mp3"
    )
    assert grid(table) == [
        ["in/a.pdf", "Tartu", "30 April 2025", "£90.00"],
        ["in/old/b.txt", "Ghent", "03/04/2025", "£90.00"],
    ]
    expect(cell(table, 1, 2)).to_have_class("doubtful")
    cell(table, 0, 2).click()
    expect(table.locator("#document [data-page='2'] mark")).to_have_text("30 April 2025")
    expect(table.locator("#cell-facts")).to_contain_text("page 2 · read as 2025-04-30")

    command = ["table", "in", "--fields", "fields.csv", "--model", QUICK, "--out", "own.xlsx"]
    subprocess.run([*COATTEND, *command], cwd=tmp_path, env=environment(), check=True)
    ours, theirs = values(download(table, tmp_path)), values(tmp_path / "own.xlsx")
    assert ours == theirs


def test_the_keyboard_checks_a_table_that_outlives_a_reload_and_can_be_trained_on(table, tmp_path):
    doubt(table, ("a.txt", "due"), ("a.txt", "total"), ("c.txt", "town"))
    load_fields(table)
    later = "🦊 Sent on 1 May 2025, and again on 1 May 2025. "
    drop(
        table,
        {"a.txt": later + invoice("Tartu"), "b.txt": invoice("Oslo"), "c.txt": invoice("Riga")},
    )
    filled(table, 3)
    expect(table.locator("#table-status")).to_have_text(
        "3 files · 3 doubtful cells · 0 rows checked"
    )
    keys(table, "n", "w")
    table.keyboard.type("1 may ... 2025")
    keys(table, "ArrowDown", "Enter")
    expect(cell(table, 0, 2)).to_be_focused()
    keys(table, "n", "Delete", "Home", "ArrowRight", "Enter", "n")
    expect(cell(table, 2, 1)).to_be_focused()
    expect(table.locator("#document mark")).to_have_text("Riga")
    keys(table, "Delete", "ArrowUp", "Space")

    table.route("**/answer/table", lambda route: route.abort())
    table.reload()
    expect(table.locator("#table-status")).to_have_text(
        "3 files · 0 doubtful cells · 2 rows checked"
    )
    expect(table.locator("#document mark")).to_have_text("Oslo")
    assert [row[1:] for row in grid(table)] == [
        ["Tartu", "1 May 2025", None],
        ["Oslo", "30 April 2025", "£90.00"],
        [None, "30 April 2025", "£90.00"],
    ]
    cell(table, 1, 1).focus()
    keys(table, "u", "u")
    expect(cell(table, 2, 1)).to_have_accessible_name("Riga doubtful")

    path = download(table, tmp_path)
    april, may = datetime.datetime(2025, 4, 30), datetime.datetime(2025, 5, 1)
    assert [row[:5] for row in values(path)["Answers"][1:]] == [
        ("a.txt", "yes", "Tartu", may, None),
        ("b.txt", None, "Oslo", april, 90),
        ("c.txt", None, "Riga", april, 90),
    ]
    start = later.rindex("1 May")
    assert json.loads(values(path)["Texts"][1][1])[1] == [start, start + len("1 May 2025")]
    assert [example.question for example in read_checked(path).examples] == [
        line.split(",")[1] for line in FIELDS.splitlines()[1:]
    ]


def test_selected_words_become_the_answer_and_outlast_changes_to_the_fields(table):
    table.get_by_label("Question of field 1").fill("Where does Nuria keep bees?")
    drop(table, {"<b>.txt": f"🦊 <i>Hive</i>\tTown\nWillow\tGhent\n\n{invoice('Tartu')}"})
    filled(table, 1)
    cell(table, 0, 1).click()
    table.locator("#document").get_by_text("Ghent").dblclick(position={"x": 12, "y": 12})
    press(table, "Use words")
    expect(table.locator("#document mark")).to_have_text("Ghent")
    assert table.locator("main b, main i").count() == 0

    table.locator("#setup summary").click()
    table.get_by_label("Name of field 1").fill("__proto__")
    press(table, "Add field")
    table.keyboard.type("When is payment due?")
    table.locator("#table-exact").check()
    table.locator("#date-order").select_option("dmy")
    with table.expect_request("**/answer/table") as sent:
        press(table, "Fill in")
    body = sent.value.post_data_json
    assert [field["name"] for field in body["fields"]] == ["When is payment due?"]
    assert (body["model"], body["exact"], body["date_order"]) == (QUICK, True, "dmy")
    expect(cell(table, 0, 2)).to_contain_text("30 April 2025")
    expect(table.locator("#grid thead th").nth(1)).to_have_text("__proto__")
    assert grid(table) == [["<b>.txt", "Ghent", "30 April 2025"]]

    press(table, "Remove")
    press(table, "Undo")
    press(table, "Try an example")
    table.reload()
    press(table, "__proto__, When is payment due? 1 file")
    assert grid(table) == [["<b>.txt", "Ghent", "30 April 2025"]]


def test_a_bad_file_costs_only_its_row_and_a_busy_server_only_time(table):
    for path in ("extract", "answer/table"):
        busy = {"status": 429, "headers": {"Retry-After": "1"}}
        table.route(f"**/{path}", lambda route, _, busy=busy: route.fulfill(**busy), times=1)
    load_fields(table)
    choose_files(table, "Add files", {"a.txt": invoice("Tartu").encode(), "b.txt": b""})
    filled(table, 2)
    assert [row[:2] for row in grid(table)] == [["a.txt", "Tartu"], ["b.txt", "The file is empty."]]
    drop(table, {"b.txt": invoice("Riga"), "a.txt": invoice("Tartu")})
    expect(cell(table, 1, 1)).to_contain_text("Riga")
    filled(table, 2)
    drop(table, {"a.txt": invoice("Oslo")})
    filled(table, 3)
    assert [row[:2] for row in grid(table)] == [
        ["a.txt", "Tartu"],
        ["b.txt", "Riga"],
        ["a (2).txt", "Oslo"],
    ]


def test_a_folder_dropped_on_the_first_view_becomes_a_table(page, tmp_path):
    (folder := tmp_path / "in" / "old").mkdir(parents=True)
    for path in (folder.parent / "a.txt", folder / "a.txt", folder / "a (2).txt"):
        path.write_text(invoice("Tartu"), encoding="utf-8")
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(folder.parent)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data})
    expect(page.locator("#table-status")).to_have_text("3 files")
    assert grid(page) == [["in/a.txt"], ["in/old/a (2).txt"], ["in/old/a.txt"]]

    page.locator("#table-model").select_option(QUICK)
    page.get_by_label("Name of field 1").fill("long")
    press(page, "Fill in")
    expect(page.locator("#table-problem")).to_have_text("The field “long” needs a question.")
    page.get_by_label("Question of field 1").fill("why " * 500)
    press(page, "Fill in")
    expect(page.locator("#table-problem")).to_contain_text("The field “long”: question is too long")
    expect(page.get_by_label("Question of field 1")).to_be_visible()


def test_filling_can_be_stopped_and_goes_on_after_a_reload(table, tmp_path):
    load_fields(table)
    hold_next(table, "answer/table")
    with table.expect_request("**/answer/table"):
        drop(table, {"a.txt": invoice("Tartu")})
    with table.expect_event("requestfailed"):
        press(table, "Stop")
    expect(table.locator("#table-status")).to_contain_text("0 of 1 file done")
    assert values(download(table, tmp_path))["Answers"][1][-1] == "Not filled in: town, due, total."
    table.reload()
    press(table, "Go on")
    expect(cell(table, 0, 1)).to_contain_text("Tartu")

    hold_next(table, "extract")
    with table.expect_request("**/extract"):
        drop(table, {"b.txt": invoice("Riga")})
    table.once("dialog", lambda dialog: dialog.accept())
    table.reload()
    expect(cell(table, 1, 1)).to_contain_text("Add it again")


def test_low_limits_split_the_requests_and_the_workbook(visit):
    limits = ("--max-batch-requests", 2, "--max-body-bytes", 3000)
    with running_server("--model", QUICK, *limits) as url:
        page = visit(url)
        towns = {
            "a.txt": "Tartu",
            "b.txt": "Oslo",
            "c.txt": "Riga",
            "d.txt": "Ghent",
            "e.txt": "Rome",
        }
        drop(page, {name: invoice(town) for name, town in towns.items()})
        expect(page.locator("#table-status")).to_have_text("5 files")
        choose_files(page, "Load CSV or XLSX", {"fields.csv": FIELDS.encode()})
        filled(page, 5)
        saved = []
        page.on("download", lambda file: saved.append(file))
        with page.expect_download(lambda file: "2-of-2" in file.suggested_filename):
            press(page, "Download workbook")
    books = [values(io.BytesIO(file.path().read_bytes())) for file in saved]
    rows = [row for book in books for row in book["Answers"][1:]]
    assert [(row[0], row[2], row[4]) for row in rows] == [(*pair, 90) for pair in towns.items()]


def test_two_hundred_files_by_ten_fields(table):
    """One real reply stands for each row, since it is the page that is being tried."""
    real = {}

    def repeat(route):
        body = route.request.post_data_json
        real.update(real or route.fetch().json()["rows"][0]["fields"])
        rows = [
            {
                "id": name,
                "error": None,
                "fields": {
                    f: c | {"review": (name, f) == ("200.txt", "f9")} for f, c in real.items()
                },
            }
            for name in (document["id"] for document in body["documents"])
        ]
        route.fulfill(json={"rows": rows})

    table.route("**/answer/table", repeat)
    lines = (f"f{number},Where does Nuria keep bees?" for number in range(10))
    load_fields(table, "\n".join(["name,question", *lines]))
    drop(table, {f"{number}.txt": "Nuria keeps bees in Tartu." for number in range(200, 0, -1)})
    filled(table, 200)
    table.reload()
    filled(table, 200)
    assert grid(table) == [[f"{number}.txt", *["Tartu"] * 10] for number in range(1, 201)]
    assert table.locator("#grid [tabindex='0']").count() == 1
    table.evaluate(
        """() => {
            window.redrawn = new Set();
            new MutationObserver((changes) => {
                for (const { target } of changes) redrawn.add(target.closest("tr"));
            }).observe(document.getElementById("grid"), { childList: true, subtree: true });
        }"""
    )
    keys(table, "n", "Enter")
    expect(cell(table, 199, 10)).to_be_focused()
    expect(cell(table, 199, 10)).to_be_in_viewport(ratio=0.9)
    expect(cell(table, 199, 10)).to_have_class("checked")
    assert table.evaluate("redrawn.size") == 1
    keys(table, "Control+Home", "PageDown", "End")
    expect(cell(table, 10, 10)).to_be_focused()


def test_the_example_fills_in_with_one_click(table):
    press(table, "Try an example")
    filled(table, 8)
    assert grid(table)[0][2] == "HP-20418"
    assert grid(table)[2][4] == "04/05/2025"
    expect(cell(table, 2, 4)).to_have_class("doubtful")
    expect(table.locator("#document")).to_contain_text("Harbour Print Ltd")
