import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from made_files import pdf
from playwright.sync_api import expect
from servers import server_process
from steps import BEES, CLOCKS, WHERE, ask, hold_next, open_file, paste, press, settle, submit

KEY = "clé-4417"
# Without this the browser drops the earlier request, and no late reply is left to ignore.
DEAF_TO_ABORTS = """() => {
    const real = fetch;
    window.replies = 0;
    window.fetch = async (url, options) => {
        const response = await real(url, { ...options, signal: null });
        const reply = await response.json();
        setTimeout(() => window.replies++);
        return Object.assign(response, { json: async () => reply });
    };
}"""


def let_through(page, held):
    before = page.evaluate("replies")
    held[0].continue_()
    page.evaluate(
        "async (before) => { while (replies === before) await new Promise(requestAnimationFrame) }",
        before,
    )


def test_a_slow_earlier_reply_never_replaces_a_later_one(page):
    page.evaluate(DEAF_TO_ABORTS)
    held = hold_next(page, "answer")
    paste(page, BEES)
    with page.expect_request("**/answer"):
        submit(page, WHERE)
    ask(page, CLOCKS)
    let_through(page, held)
    assert page.locator("mark, .verdict").all_text_contents() == ["Ghent", "Ghent"]


@pytest.mark.parametrize("path", ["answer", "extract"])
def test_a_late_reply_does_not_touch_a_text_that_was_edited_since(page, path):
    page.evaluate(DEAF_TO_ABORTS)
    held = hold_next(page, path)
    paste(page, BEES)
    with page.expect_request(f"**/{path}"):
        submit(page, WHERE) if path == "answer" else open_file(page, "a.txt", b"From the file.")
    paste(page, "Typed since.")
    let_through(page, held)
    assert page.locator("#text").input_value() == "Typed since."
    assert page.locator("#text").is_visible()
    assert page.locator("#result").is_hidden()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": 429, "headers": {"Retry-After": "7"}}, "busy. Try again in 7 seconds."),
        ({"status": 504, "json": {"error": "Too late."}}, "took too long"),
        ({"status": 502, "body": "<h1>Bad Gateway</h1>"}, "can't be reached"),
    ],
)
def test_a_passing_failure_is_explained_and_can_be_tried_again(page, reply, message):
    page.route("**/answer", lambda route: route.fulfill(**reply), times=1)
    paste(page, BEES)
    submit(page, WHERE)
    expect(page.locator("#problem")).to_contain_text(message)
    press(page, "Try again")
    expect(page.locator("mark")).to_have_text("Tartu")
    expect(page.locator("#problem")).to_be_empty()


def test_a_question_waits_for_the_file_that_is_being_read(page):
    paste(page, "Nuria keeps bees in Oslo.")
    held, asked = hold_next(page, "extract"), []
    page.on("request", lambda sent: sent.url.endswith("answer") and asked.append(sent))
    with page.expect_request("**/extract"):
        open_file(page, "bees.txt", BEES.encode())
    submit(page, WHERE)
    expect(page.locator("#progress")).to_contain_text("once bees.txt is read")
    held[0].continue_()
    expect(page.locator("mark")).to_have_text("Tartu")
    assert [sent.post_data_json["context"] for sent in asked] == [BEES]

    held = hold_next(page, "extract")
    with page.expect_request("**/extract"):
        open_file(page, "locked.pdf", pdf("Oslo", encrypt="secret"))
    submit(page, CLOCKS)
    held[0].continue_()
    expect(page.locator("#text-problem")).to_contain_text(
        "locked.pdf was not opened. The file is enc"
    )
    expect(page.locator("#problem")).to_contain_text("The question was not asked")
    expect(page.locator("#viewer")).to_have_text(BEES)
    assert len(asked) == 1


@pytest.mark.parametrize(("path", "region"), [("answer", "#problem"), ("extract", "#text-problem")])
def test_a_request_that_hangs_can_be_cancelled_and_times_out(page, path, region):
    def send():
        hold_next(page, path)
        with page.expect_request(f"**/{path}"):
            submit(page, WHERE) if path == "answer" else open_file(page, "a.txt", b"A file.")

    page.clock.install()
    paste(page, BEES)
    send()
    with page.expect_event("requestfailed"):
        press(page, "Cancel")
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(page.locator(region)).to_be_empty()
    send()
    page.clock.fast_forward(130_000)
    expect(page.locator(region)).to_contain_text("The server did not reply in 130 seconds.")
    expect(page.locator("#text")).to_have_value(BEES)
    press(page, "Try again")
    expect(page.locator("#viewer")).to_have_text(BEES if path == "answer" else "A file.")


def test_a_keyed_server_with_low_limits_that_then_goes_down(visit):
    limits = ("--max-context-characters", 100, "--max-body-bytes", 2000, "--max-top-k", 2)
    with server_process("--model", "dcn-minilm", "--api-key", KEY, *limits) as server:
        assert httpx.post(f"{server.url}/extract", content=b"Tartu").status_code == 401
        page = visit(server.url)
        page.get_by_label("API key").fill("wrong")
        assert Axe().run(page).violations_count == 0
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("did not accept")
        page.get_by_label("API key").fill(KEY)
        page.keyboard.press("Enter")

        for text, limit in [(BEES * 2, "the limit is 100"), (BEES * 40, "the limit is 2,000")]:
            paste(page, text)
            submit(page, WHERE)
            expect(page.locator("#problem")).to_contain_text("Too large")
            expect(page.locator("#problem")).to_contain_text(limit)
            expect(page.locator("#text")).to_have_value(text)

        open_file(page, "bees.txt", BEES.encode())
        expect(page.locator("#viewer")).to_have_text(BEES)
        submit(page, WHERE)
        settle(page)
        page.evaluate("delete Navigator.prototype.clipboard")
        press(page, "Copy as curl")
        command = page.locator("#curl-text").input_value()
        assert ("$COATTEND_API_KEY" in command, KEY in command) == (True, False)
        line = "First set the key in your shell: export COATTEND_API_KEY=your-key"
        assert command.splitlines()[0] == f"# {line}"
        press(page, "Done")
        expect(page.locator("#curl-hint")).to_have_text(line)

    submit(page, CLOCKS)
    expect(page.locator("#problem")).to_contain_text("The server can't be reached.")
    expect(page.locator("#viewer")).to_have_text(BEES)


def test_the_page_forbids_other_hosts_and_serves_only_its_own_assets(server):
    policy = httpx.get(server).headers["Content-Security-Policy"]
    sources = {source for rule in policy.split("; ") for source in rule.split()[1:]}
    assert (policy.split(";")[0], sources) == (
        "default-src 'none'",
        {"'none'", "'self'", "'script'"},
    )
    assert httpx.get(f"{server}/static/..%2Fpage.html").status_code == 404
