"""What a user does on the page."""

from playwright.sync_api import expect

QUICK = "dcn-minilm"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
WHERE = "Where does Nuria keep bees?"
CLOCKS = "Where does Ivo repair clocks?"
BEES = "Nuria keeps bees in Tartu. Her brother Ivo repairs clocks in Ghent."


def paste(page, text):
    page.get_by_role("textbox", name="Text", exact=True).fill(text)


def submit(page, question):
    page.get_by_role("textbox", name="Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def settle(page):
    expect(page.locator("#result")).to_be_visible()
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def ask(page, question, text=None):
    if text is not None:
        paste(page, text)
    submit(page, question)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def open_file(page, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Open file")
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def hold_next(page, path):
    """Keeps the next request to `path` from the server; the list gets its route."""
    held = []
    page.route(f"**/{path}", lambda route: held.append(route), times=1)
    return held


def rescore(page, *scores, refuse=False):
    """Gives the candidates of each real reply these scores, which no model can be relied on for."""

    def amend(route):
        reply = route.fetch().json()
        for candidate, score in zip(reply["candidates"], scores, strict=True):
            candidate["score"] = score
        best = reply["candidates"][0]
        route.fulfill(json=reply | (dict.fromkeys(best) if refuse else best))

    page.route("**/answer", amend)


def drop(page, files):
    """Drops {name: text} on the page."""
    transfer = page.evaluate_handle(
        """(files) => {
            const transfer = new DataTransfer();
            for (const [name, text] of files) transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [list(pair) for pair in files.items()],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def put_caret(page, start, end=None):
    page.locator("#text").evaluate(
        "(editor, [start, end]) => (editor.focus(), editor.setSelectionRange(start, end ?? start))",
        [start, end],
    )
