import shutil

import pytest

from tests.support import EXAMPLES, HUMAN, MACHINE, cli

pytestmark = pytest.mark.system
HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=2<'


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


def open_page(browser, path):
    page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    return page


def test_the_report_keeps_text_as_text_marks_without_colour_and_prints(browser, tmp_path):
    (tmp_path / f"{HOSTILE}.txt").write_text(f"{HUMAN} </div>{HOSTILE}/script>")
    (tmp_path / "machine.txt").write_text(MACHINE)
    assert cli("check", tmp_path, "--html", tmp_path / "report.html") == 0
    page = open_page(browser, tmp_path / "report.html")
    assert page.locator("img, script").count() == 0
    assert HOSTILE in page.locator("#document-1 h2").inner_text()
    assert page.locator("#document-1 .text").inner_text().endswith(f"</div>{HOSTILE}/script>")
    page.get_by_role("link", name="machine.txt").click()
    assert page.url.endswith("#document-2")
    page.emulate_media(media="print", forced_colors="active")
    mark = page.locator("#document-2 mark")
    assert mark.inner_text() == MACHINE
    assert "underline" in mark.evaluate("element => getComputedStyle(element).textDecorationLine")
    assert page.pdf().count(b"/Type /Page\n") == 3


def test_the_evaluation_page_draws_both_plots(browser, tmp_path):
    cli("predict", EXAMPLES / "texts", tmp_path)
    assert (
        cli(
            "evaluate",
            tmp_path / "predictions.jsonl",
            EXAMPLES / "texts/truth.jsonl",
            tmp_path,
            "--html",
            tmp_path / "page.html",
        )
        == 0
    )
    lines = open_page(browser, tmp_path / "page.html").locator("polyline").all()
    assert [line.bounding_box()["width"] > 200 for line in lines] == [True, True]
