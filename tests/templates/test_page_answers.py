import json
import subprocess

import pytest
from made_files import SCAN, pdf
from playwright.sync_api import expect
from steps import (
    BEES,
    CLOCKS,
    PHONE,
    QUICK,
    WHERE,
    ask,
    drop,
    open_file,
    paste,
    press,
    rescore,
    settle,
)

BEFORE_MARK = """mark => {
    const range = new Range();
    range.setStart(mark.closest('#viewer'), 0);
    range.setEndBefore(mark);
    return [...range.toString()].length;
}"""


def test_emoji_before_the_answer_do_not_shift_the_mark(page):
    ask(page, WHERE, "🦊🦊 Nuria keeps bees in Tartu.")
    assert page.locator("mark").all_text_contents() == ["Tartu"]
    expect(page.locator(".confidence")).to_contain_text("% confidence")
    expect(page.locator("#spoken")).to_contain_text("answers: Tartu")


def test_markup_stays_text(page):
    text = f"<img src=x onerror=alert(1)> &amp; </div> {BEES} <script>alert(2)</script>"
    ask(page, f"<i>{WHERE}</i>", text)
    assert page.locator("#viewer").text_content() == text
    expect(page.locator("#history")).to_contain_text(f"<i>{WHERE}</i>")
    assert page.locator("main img, main script, main i").count() == 0


def test_candidates_jump_to_their_place_and_scraps_are_left_out(page, quick_reader):
    rescore(page, 0.9, 0.01, 0.0099, 0.0001)
    ask(page, WHERE, BEES)
    second = quick_reader.answer(WHERE, BEES, top_k=2).candidates[1]
    expect(page.locator(".card li .what")).to_have_text([second.answer])
    page.locator(".card li button").click()
    expect(page.locator("mark")).to_have_text(second.answer)
    assert page.locator("mark").evaluate(BEFORE_MARK) == second.start
    expect(page.locator("#caption .remark")).to_have_text("the mark is only a guess")


@pytest.mark.parametrize(
    ("refuse", "verdict"), [(True, "The text doesn't say"), (False, "No likely answer")]
)
def test_a_scrap_is_neither_an_answer_nor_a_guess(page, refuse, verdict):
    rescore(page, 0.009, 0.003, 0.002, 0.001, refuse=refuse)
    ask(page, WHERE, BEES)
    assert page.locator(".card, #history .outcome").all_text_contents() == [verdict, verdict]
    assert page.locator("mark").count() == 0


def test_on_a_phone_a_guess_is_never_in_view_without_its_verdict(visit, server):
    page = visit(server, **PHONE)
    page.locator("#model").select_option(QUICK)
    rescore(page, 0.2, 0.1, 0.05, 0.02, refuse=True)
    ask(page, WHERE, "It rained.\n" * 30 + BEES + "\nIt rained." * 30)
    expect(page.locator(".verdict")).to_have_text("The text doesn't say")
    expect(page.locator(".card h3")).to_have_text("Best guesses")
    expect(page.locator("mark.guess")).to_have_text("Tartu")
    expect(page.locator("#caption .outcome")).to_have_text("The text doesn't say")
    in_view = page.evaluate(
        """() => Array.from({ length: 60 }, (_, step) => {
            scrollTo(0, 10 * step);
            return ["mark", "#caption .outcome"].map((selector) => {
                const node = document.querySelector(selector);
                const { x, y, height } = node.getBoundingClientRect();
                return document.elementFromPoint(x + 2, y + height / 2) === node;
            });
        })"""
    )
    assert {verdict for mark, verdict in in_view if mark} == {True}
    assert in_view[-1] == [False, False]


def test_a_reader_that_always_answers_says_so_beside_its_answer(page):
    ask(page, WHERE, BEES)
    assert "always answers" not in page.locator("#ask-view").inner_text()
    page.locator("#model").select_option("dcn-lstm")
    for part in (".card .caution", "#caption", "#history li:first-child"):
        expect(page.locator(part)).to_contain_text("always answers")


def test_exact_is_sent_and_its_answer_listed_apart(page):
    with page.expect_request("**/answer") as plain:
        ask(page, WHERE, BEES)
    with page.expect_request("**/answer") as exact:
        page.get_by_role("switch", name="Exact").check()
    assert exact.value.post_data_json == plain.value.post_data_json | {"exact": True}
    assert "exact" not in plain.value.post_data_json
    expect(page.locator("#history .fact")).to_have_text([f"{QUICK} · exact", QUICK])
    expect(page.locator("#history .outcome")).to_have_text(["Tartu", "Tartu"])


def test_questions_stay_listed_and_are_asked_again_after_an_edit(page):
    ask(page, WHERE, BEES)
    ask(page, CLOCKS)
    press(page, f"{WHERE} Tartu")
    expect(page.locator("mark")).to_have_text("Tartu")
    press(page, "Edit")
    page.keyboard.press("ControlOrMeta+Home")
    page.keyboard.type("Hello. ")
    expect(page.locator("#result")).to_be_hidden()
    press(page, f"{CLOCKS} Ask again")
    expect(page.locator("mark")).to_have_text("Ghent")
    press(page, "Edit")
    paste(page, "Another text altogether.")
    expect(page.locator("#history")).to_be_hidden()


def test_each_models_entry_stays_under_its_name(page):
    ask(page, WHERE, BEES)
    page.locator("#model").select_option("dcn-lstm")
    expect(page.locator("#history .fact")).to_have_text(["dcn-lstm · always answers", QUICK])
    page.route("**/answer", lambda route: route.abort())
    press(page, f"{WHERE} Tartu {QUICK}")
    expect(page.locator("#model")).to_have_value(QUICK)
    expect(page.locator("#spoken")).to_contain_text(f"{QUICK} answers: Tartu")


def test_compared_marks_carry_their_models_letters(page):
    ask(page, WHERE, BEES)
    page.get_by_label("Compare with").select_option("dcn-lstm")
    expect(page.locator(".card .name")).to_have_text([f"A {QUICK}", "B dcn-lstm"])
    expect(page.locator("#caption .tag")).to_have_text(["A", "B"])
    expect(page.locator("#caption .model")).to_have_text([QUICK, "dcn-lstm"])
    for side, letter in (("first", "A"), ("second", "B")):
        marks = page.locator(f"mark.{side}")
        answer = page.locator(f".card.{side} .verdict").text_content()
        assert "".join(marks.all_text_contents()) == answer
        assert letter in marks.last.evaluate("mark => getComputedStyle(mark, '::after').content")
    page.locator("#model").select_option("dcn-lstm")
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator("mark[data-tag]")).to_have_count(0)


def test_why_starts_on_a_word_that_explains_the_answer(page):
    page.get_by_role("switch", name="Show why").check()
    paste(page, "The fee is £40. It was set by Ivo in 2019.")
    for question, word in [("What is the fee?", "fee"), ("When was it set?", "set")]:
        ask(page, question)
        expect(page.locator("#why [aria-current=true]")).to_have_text(word)


def test_why_shades_the_models_real_attention(page, quick_reader):
    text = f"🦊 {BEES}"
    ask(page, WHERE, text)
    page.get_by_role("switch", name="Show why").check()
    expect(page.locator("#why button")).to_have_text(WHERE.rstrip("?").split())
    page.locator("#why").get_by_role("button", name="bees").click()
    attention = quick_reader.answer(WHERE, text, explain=True).explanation[-1].attention
    shaded = page.locator(".heat").evaluate_all(
        "spans => spans.map(span => [span.textContent, +span.style.getPropertyValue('--heat')])"
    )
    assert shaded == [
        [text[word.start : word.end], pytest.approx(word.weight / attention[0].weight, abs=1e-3)]
        for word in sorted(attention, key=lambda word: word.start)
    ]
    page.get_by_role("switch", name="Show why").uncheck()
    expect(page.locator(".heat")).to_have_count(0)


def test_the_copied_command_runs_and_gives_the_same_answer(visit, server, tmp_path):
    page = visit(server, permissions=["clipboard-read", "clipboard-write"])
    page.locator("#model").select_option(QUICK)
    text = f"It's $(touch ran) `touch ran` \\n\nJSON\n🦊 {BEES}"
    ask(page, WHERE, text)
    press(page, "Copy as curl")
    expect(page.locator("#curl")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    reply = json.loads(subprocess.check_output(["sh"], input=command.encode(), cwd=tmp_path))
    assert (reply["answer"], reply["start"]) == ("Tartu", text.index("Tartu"))
    assert not any(tmp_path.iterdir())


def test_an_opened_pdf_gives_the_page_of_the_answer(page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    open_file(page, "private.pdf", pdf("Contents", SCAN, BEES))
    expect(page.locator("#about")).to_have_text("private.pdf · 3 pages")
    expect(page.locator("#text-notice")).to_contain_text("no text was found on page 2")
    ask(page, WHERE)
    expect(page.locator(".confidence")).to_contain_text("page 3")
    expect(page.locator("[data-page='3'] mark")).to_have_text("Tartu")
    assert "private" not in "".join(urls)


def test_a_dropped_markdown_file_is_read_as_markdown(page):
    drop(page, {"NOTES.MD": "Bees live in **Tartu**."})
    expect(page.locator("#viewer")).to_have_text("Bees live in Tartu.")


def test_tables_show_as_aligned_rows(page):
    tabs = "Item\tCount\tPrice\nA very long name for honey\t\t£9\n\t12\t£140\n"
    spaces = "Hive    Frames\nWillow  11\n"
    text = f"{tabs}\n{spaces}\n\tAn indented line. {BEES}"
    ask(page, WHERE, text)
    assert page.locator("#viewer").text_content() == text
    assert page.locator("mark").evaluate(BEFORE_MARK) == text.index("Tartu")
    where = """(viewer, words) => words.map((word) => {
        const walker = document.createTreeWalker(viewer, NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(word));
        const [range, at] = [new Range(), walker.currentNode.data.indexOf(word)];
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + 1);
        return Math.round(range.getBoundingClientRect().x);
    })"""
    for column in (["Count", "12"], ["Price", "£9", "£140"], ["Frames", "11"]):
        assert len(set(page.locator("#viewer").evaluate(where, column))) == 1
    assert page.locator(".table-block").count() == 1


def test_a_long_text_scrolls_to_the_answer_and_redraws_only_around_it(page):
    filler = "It rained, and then it rained some more, as it often does 🐦. " * 1650
    text = f"{filler}The mill was built in 1874.\n{filler}"
    assert len(text) > 200_000
    rescore(page, 0.8, 0.1, 0.05, 0.02)
    with page.expect_response("**/answer", timeout=120_000) as response:
        ask(page, "When was the mill built?", text)
    best = response.value.json()["candidates"][0]
    assert best["answer"] == "1874"
    assert page.locator("mark").all_text_contents() == [best["answer"]]
    assert page.locator("mark").evaluate(BEFORE_MARK) == best["start"]
    expect(page.locator("mark")).to_be_in_viewport()
    assert page.locator("#viewer").text_content() == text
    page.evaluate(
        """() => new MutationObserver((changes) => {
            window.redrawn = changes.reduce((n, { target }) => n + target.textContent.length, 0);
        }).observe(document.getElementById("viewer"), { childList: true, subtree: true })"""
    )
    page.locator(".card li button").first.click()
    assert 0 < page.evaluate("redrawn") < 35_000


def test_the_keyboard_is_enough(page):
    for _ in ("One text", "Table of files", "API docs", "Open file", "Text"):
        page.keyboard.press("Tab")
    page.keyboard.type(BEES)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{WHERE}\n")
    settle(page)
    reached = []
    for _ in range(8):
        page.keyboard.press("Tab")
        reached.append(
            page.evaluate("document.activeElement.id || document.activeElement.innerText")
        )
    assert {"Ask", "model", "explain", "exact", "curl", "Tartu"} <= set(reached)


def test_each_example_gets_the_answer_it_was_written_for(visit, server):
    page = visit(server)
    for question, answer in [
        ("When is payment due?", "2 April 2025"),
        ("How much is the deposit?", "2,300"),
        ("Who must approve a trip?", "line manager"),
    ]:
        press(page, question)
        expect(page.locator(".verdict")).to_contain_text(answer)
        page.locator("#suggestion-list button").last.click()
        expect(page.locator(".verdict")).to_have_text("The text doesn't say")
