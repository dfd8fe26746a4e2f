"""The page in a real browser."""

import os
import shutil
from dataclasses import replace

import pytest
import simon

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = pytest.mark.slow

MARKUP_TEXT = "</script><img src=x onerror=\"document.title='run'\">$x"
TABLE = {
    "item 10": ["red", "green"] * 10,
    "price": [f"{number}.50" for number in range(19)] + ["ask"],
    "item 9": ["Oslo", "Bergen", "Oslo", ""] * 5,
}
LABELS = {"item 10": "categorical", "price": "float", "item 9": "city"}


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "disable-gpu", "disable-quic", "disable-component-update"]
    flags += ["disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["window-size=1200,900", "disable-dev-shm-usage"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium refuses to start as root without it.
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture
def open_page(browser, tmp_path):
    def open_page(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return browser

    yield open_page
    # The console would show a script's error, and anything that the page tried to load.
    assert browser.get_log("browser") == []


@pytest.fixture
def report():
    return simon.report(TABLE, simon.annotate(TABLE, overrides=LABELS))


def find_all(page, selector):
    return page.find_elements("css selector", selector)


def list_visible_names(page):
    return [cell.text for cell in find_all(page, ".name") if cell.is_displayed()]


def sort_by(page, title):
    page.find_element("xpath", f"//button[.='{title}']").click()
    return list_visible_names(page)


def test_row_shows_annotation_and_preview(open_page, report):
    page = open_page(report.to_html())
    [row] = find_all(page, ".doubtful")
    for part in ("price", "real", "float", "100%", "decimal numbers", "0.50", "ask in row 20"):
        assert part in row.text
    assert find_all(row, "svg path")[0].size["width"] > 100


def test_heading_click_sorts_then_reverses(open_page, report):
    page = open_page(report.to_html())
    assert sort_by(page, "Column") == ["item 9", "item 10", "price"]
    assert sort_by(page, "Column") == ["price", "item 10", "item 9"]
    assert sort_by(page, "Missing")[-1] == "item 9"
    assert sort_by(page, "#") == list(TABLE)


@pytest.mark.parametrize(
    ("query", "expected"),
    [("ITEM", ["item 10", "item 9"]), ("city bergen", ["item 9"]), ("redgreen", [])],
)
def test_search_finds_names_labels_and_cells(open_page, report, query, expected):
    page = open_page(report.to_html())
    find_all(page, "#search")[0].send_keys(query)
    assert list_visible_names(page) == expected
    assert find_all(page, "#shown")[0].text == f"{len(expected)} of 3 shown"


def test_doubtful_filter_hides_other_rows(open_page, report):
    page = open_page(report.to_html())
    find_all(page, "#doubtful")[0].click()
    assert list_visible_names(page) == ["price"]


def test_page_escapes_names_and_cells(open_page):
    table = {
        MARKUP_TEXT: [MARKUP_TEXT] * 4,
        "n": ["1", "2", "3", MARKUP_TEXT],
        "long": ["w" * 5000] * 4,
    }
    result = simon.annotate(table, overrides={MARKUP_TEXT: "categorical", "n": "int"})
    typed = replace(result[0], type=MARKUP_TEXT, labels=(MARKUP_TEXT,), reason=MARKUP_TEXT)
    result = replace(result, source=MARKUP_TEXT, columns=(typed, *result.columns[1:]))
    page = open_page(simon.report(table, result).to_html())

    assert (page.title, list_visible_names(page)[0], find_all(page, ".invalid code")[0].text) == (
        MARKUP_TEXT,
    ) * 3
    assert (len(find_all(page, "script")), find_all(page, "img")) == (1, [])
    assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_iframe_works_in_notebook_without_changing_its_style(open_page, report):
    result = report.sections[0].result
    page = open_page(f"<h1>Notes</h1>{report._repr_html_()}{result._repr_html_()}")
    assert find_all(page, "h1")[0].value_of_css_property("font-size") == "32px"
    for frame in find_all(page, "iframe"):
        page.switch_to.frame(frame)
        assert sort_by(page, "Column") == ["item 9", "item 10", "price"]
        page.switch_to.default_content()


def test_save_writes_same_html_as_to_html(report, tmp_path):
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == report.to_html()
