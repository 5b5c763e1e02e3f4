"""What a user does on the page."""

from playwright.sync_api import expect

WHERE = "Where does Nuria keep bees?"
CLOCKS = "Where does Ivo repair clocks?"
BEES = "Nuria keeps bees in Tartu. Her brother Ivo repairs clocks in Ghent."


def paste(page, text):
    page.get_by_role("textbox", name="Text").fill(text)


def submit(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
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
