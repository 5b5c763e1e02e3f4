import json
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe
from made_files import SCAN, pdf
from playwright.sync_api import expect
from steps import BEES, CLOCKS, WHERE, ask, open_file, paste, press, settle

BEFORE_MARK = """mark => {
    const range = new Range();
    range.setStart(mark.closest('#viewer'), 0);
    range.setEndBefore(mark);
    return [...range.toString()].length;
}"""
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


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


def test_a_candidate_jumps_to_its_place(page, reader):
    ask(page, WHERE, BEES)
    second = reader.answer(WHERE, BEES, top_k=2).candidates[1]
    page.locator(".card li button").first.click()
    expect(page.locator("mark")).to_have_text(second.answer)
    assert page.locator("mark").evaluate(BEFORE_MARK) == second.start


def test_no_answer_is_said_and_offers_the_best_guess(page, reader):
    question, text = "Who wrote Hamlet?", "Figs ripen in August."
    ask(page, question, text)
    expect(page.locator(".verdict")).to_have_text("The text doesn't say")
    expect(page.locator(".card")).to_contain_text("Best guess")
    expect(page.locator("mark.guess")).to_have_text(
        reader.answer(question, text).candidates[0].answer
    )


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


def test_models_can_be_switched_and_compared(page):
    ask(page, WHERE, BEES)
    page.get_by_label("Compare with").select_option("dcn-lstm")
    expect(page.locator(".card .model")).to_have_text(["dcn-minilm", "dcn-lstm"])
    for side in ("first", "second"):
        marked = "".join(page.locator(f"mark.{side}").all_text_contents())
        assert (
            marked
            == page.locator(f".card.{side} button").first.locator("span").first.text_content()
        )
    page.locator("#model").select_option("dcn-lstm")
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator("#spoken")).to_contain_text("dcn-lstm")


def test_why_shades_the_models_real_attention(page, reader):
    text = f"🦊 {BEES}"
    ask(page, WHERE, text)
    page.get_by_role("switch", name="Show why").check()
    expect(page.locator("#why button")).to_have_text(WHERE.rstrip("?").split())
    page.locator("#why").get_by_role("button", name="bees").click()
    attention = reader.answer(WHERE, text, explain=True).explanation[-1].attention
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
    files = page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["Bees live in **Tartu**."], "NOTES.MD"));
            return transfer;
        }"""
    )
    page.dispatch_event("#text", "drop", {"dataTransfer": files})
    expect(page.locator("#viewer")).to_have_text("Bees live in Tartu.")


def test_a_long_text_scrolls_to_the_answer_and_redraws_only_around_it(page):
    filler = "It rained, and then it rained some more, as it often does 🐦. " * 1650
    text = f"{filler}The mill was built in 1874.\n{filler}"
    assert len(text) > 200_000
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
    expect(page.locator("#model")).to_have_value("dcn-minilm")
    for key in ("Tab", "Tab", "Tab"):
        page.keyboard.press(key)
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
    assert {"Ask", "model", "explain", "curl", "Tartu"} <= set(reached)


def test_each_example_gets_the_answer_it_was_written_for(page):
    for question, answer in [
        ("Who designed the lighthouse?", "Marit Halloran"),
        ("How much is the deposit?", "2,300"),
        ("What caused the outage?", "expired certificate"),
    ]:
        press(page, question)
        expect(page.locator(".verdict")).to_contain_text(answer)
        page.locator("#suggestion-list button").last.click()
        expect(page.locator(".verdict")).to_have_text("The text doesn't say")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_axe_finds_nothing_and_nothing_overflows(visit, server, scheme, device):
    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    page = visit(server, color_scheme=scheme, **device)
    press(page, "Ask")
    expect(page.locator("#problem")).to_contain_text("Paste a text")
    check()
    page.get_by_role("switch", name="Show why").check()
    page.get_by_label("Compare with").select_option(index=2)
    press(page, "Who designed the lighthouse?")
    settle(page)
    expect(page.locator("mark").first).to_be_in_viewport()
    check()
