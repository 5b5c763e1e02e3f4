import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from steps import BEES, PHONE, QUICK, drop, paste, press, settle


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_axe_finds_nothing_and_nothing_overflows(visit, server, scheme, device):
    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    page = visit(server, color_scheme=scheme, **device)
    page.locator("#model").select_option(QUICK)
    paste(page, BEES)
    page.get_by_role("switch", name="Show why").check()
    page.get_by_label("Compare with").select_option("dcn-lstm")
    press(page, "How much is the deposit?")
    settle(page)
    expect(page.locator("mark").first).to_be_in_viewport()
    page.locator("#question").fill("")
    press(page, "Ask")
    expect(page.locator("#problem")).to_contain_text("Type a question")
    check()

    page.get_by_role("link", name="Table of files").click()
    page.locator("#table-model").select_option(QUICK)
    page.get_by_label("Question of field 1").fill("When is payment due?")
    page.get_by_label("Type of field 1").select_option("date")
    dates = {"a.txt": "03/04/2025", "b.txt": "30 April 2025"}
    drop(page, {name: f"Payment is due on {date}." for name, date in dates.items()} | {"c.txt": ""})
    expect(page.locator("#table-status")).to_contain_text("3 files · 1 failed")
    expect(page.locator("#pause")).to_be_hidden()
    page.locator("#grid td").nth(1).click()
    press(page, "Accept")
    press(page, "Next doubtful")
    expect(page.locator("#document mark")).to_have_text("03/04/2025")
    page.locator("#setup summary").click()
    check()
