"""The user's work is never lost."""

import base64
import random

from made_files import pdf
from playwright.sync_api import expect
from steps import BEES, CLOCKS, QUICK, WHERE, ask, drop, open_file, paste, press, put_caret


def pages(page):
    return page.locator("#viewer [data-page]").evaluate_all(
        "nodes => nodes.map(node => [+node.dataset.page, node.textContent.trim()])"
    )


def noise(seed):
    """A text that packs to about 20,000 characters."""
    return base64.b64encode(random.Random(seed).randbytes(36_000)).decode()


def test_a_reload_keeps_text_name_pages_questions_and_answers(page):
    open_file(page, "diary.pdf", pdf("Contents", BEES))
    ask(page, WHERE)
    ask(page, CLOCKS)
    page.get_by_role("textbox", name="Question").fill("Half a ques")
    page.route("**/answer", lambda route: route.abort())
    page.reload()
    expect(page.locator("#about")).to_have_text("diary.pdf · 2 pages")
    expect(page.locator("#history .what")).to_have_text([CLOCKS, WHERE])
    expect(page.locator("[data-page='2'] mark")).to_have_text("Ghent")
    expect(page.locator("#question")).to_have_value("Half a ques")
    expect(page.locator("#model")).to_have_value(QUICK)
    press(page, f"{WHERE} Tartu")
    expect(page.locator("[data-page='2'] mark")).to_have_text("Tartu")
    assert page.evaluate("async () => [localStorage.length, await indexedDB.databases()]") == [
        0,
        [],
    ]


def test_every_replaced_text_can_be_brought_back(page):
    ask(page, WHERE, BEES)
    press(page, "How much is the deposit?")
    press(page, "Undo")
    expect(page.locator("mark")).to_have_text("Tartu")
    press(page, "How much is the deposit?")
    page.reload()
    for name in ("a.txt", "b.txt"):
        open_file(page, name, f"The text of {name}".encode())
        expect(page.locator("#about")).to_contain_text(name)
    press(page, "Clear")
    paste(page, "Typed.")
    paste(page, "Pasted over it.")
    page.reload()
    earlier = page.locator("#earlier-texts .what")
    expect(earlier).to_have_text(["Typed.", "b.txt", "a.txt", BEES[:60]])
    earlier.last.click()
    expect(page.locator("mark")).to_have_text("Tartu")
    expect(earlier).to_have_text(["Pasted over it.", "Typed.", "b.txt", "a.txt"])

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Forget a.txt")
    page.reload()
    expect(earlier).to_have_text(["Pasted over it.", "Typed.", "b.txt"])
    assert "a.txt" not in page.evaluate("Object.values(sessionStorage).join()")


def test_pages_follow_edits(page):
    open_file(page, "diary.pdf", pdf("Contents", "Nothing here", BEES))
    press(page, "Edit")
    put_caret(page, 0, len("Contents"))
    page.keyboard.insert_text("🦊🦊 A longer title")
    put_caret(page, page.locator("#text").evaluate("editor => editor.value.indexOf('Nuria')"))
    page.keyboard.type("Now ")
    ask(page, WHERE)
    edited = [[1, "🦊🦊 A longer title"], [2, "Nothing here"], [3, f"Now {BEES}"]]
    assert pages(page) == edited
    expect(page.locator(".confidence")).to_contain_text("page 3")

    press(page, "Edit")
    put_caret(page, 4, page.locator("#text").evaluate("editor => editor.value.indexOf('Nuria')"))
    page.keyboard.press("Delete")
    page.keyboard.press("ControlOrMeta+z")
    ask(page, WHERE)
    assert pages(page) == edited
    press(page, "Edit")
    put_caret(page, 4, page.locator("#text").evaluate("editor => editor.value.indexOf('Nuria')"))
    page.keyboard.type(" ")
    ask(page, WHERE)
    assert pages(page) == [[1, "🦊🦊"], [3, BEES]]


def test_another_file_is_shown_from_its_top(page):
    for name in ("a.txt", "b.txt"):
        open_file(page, name, f"A line of {name}.\n".encode() * 300)
        expect(page.locator("#about")).to_contain_text(name)
        assert page.locator("#viewer").evaluate("viewer => viewer.scrollTop") == 0
        page.locator("#viewer").evaluate("viewer => viewer.scrollTop = 2000")


def test_texts_past_the_browsers_room_are_packed_and_past_that_the_user_is_told(page):
    page.evaluate("sessionStorage.setItem('ballast', 'x'.repeat(5 * 2 ** 20 - 30_000))")
    text = f"{BEES} 🦊\n" * 1000
    drop(page, {"long.txt": text})
    page.wait_for_function("() => Object.values(sessionStorage).join().includes('long.txt')")
    page.reload()
    expect(page.locator("#about")).to_contain_text("long.txt")
    assert page.locator("#text").input_value() == text

    drop(page, {"one.txt": noise(1)})
    expect(page.locator("#about")).to_contain_text("one.txt")
    page.wait_for_function("() => Object.values(sessionStorage).join().includes('one.txt')")
    drop(page, {"two.txt": noise(2)})
    expect(page.locator("#storage-problem")).to_contain_text("a reload would lose it")
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.locator("#question").click()
    page.reload()
    expect(page.locator("#about")).to_contain_text("one.txt")
    assert asked == ["beforeunload"]

    drop(page, {"two.txt": noise(2)})
    expect(page.locator("#storage-problem")).to_contain_text("forget an earlier text")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Forget one.txt")
    expect(page.locator("#storage-problem")).to_be_empty()
    page.reload()
    expect(page.locator("#text")).to_have_value(noise(2))
