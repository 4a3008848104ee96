"""The report, in a real browser."""

import shutil

import numpy as np
import pyarrow as pa
import pytest
from playwright.sync_api import sync_playwright

from helpers import LABELS, index_of, needs
from hypertools import api

pytestmark = needs("chromium")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Write a report and open it. Any error, dialog or request then fails the test."""
    page, path, trouble = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def show(scores, **options):
        api.report(scores, path, **options)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def column(page, number):
    return page.locator(f"#rows td:nth-child({number})").all_inner_texts()


def test_a_full_report(demo, index, show, tmp_path):
    foil = api.crossval(
        index, LABELS, api.LearnOptions("foil", without=["links"]), models=tmp_path / "folds"
    )
    page = show(
        {"words": foil, "default": demo / "scores.csv"},
        labels=LABELS,
        model=tmp_path / "folds",
        index=index,
    )
    assert page.locator("h2").all_inner_texts() == [
        "Measures",
        "Curves",
        "Confusion",
        "Sites",
        "Rules",
        "Hubs",
        "Mistakes",
        "Pages",
    ]
    assert page.locator(".charts polyline").count() == 2 * 4
    assert 'A has "' in page.locator("#rules").inner_text()
    assert "in its text" in page.locator("#mistakes tbody tr").first.inner_text()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_filtering_and_sorting(demo, index, truth, show):
    page = show([demo / "scores.csv"], model=demo / "weighted.rules", index=index)
    assert "in the headings above its incoming links" in page.locator("#rules").inner_text()
    page.fill("#site", "windmill")
    page.select_option("#class", label="staff")
    staff = sum(row["label"] == "staff" and "windmill" in row["url"] for row in truth.to_pylist())
    assert [*zip(column(page, 2), column(page, 3))] == [("windmill.example", "staff")] * staff
    page.uncheck("#predicted")
    page.click("[data-sort=score]")
    assert len(column(page, 4)) > staff
    assert column(page, 4) == sorted(column(page, 4))
    page.fill("#least", "0.5")
    assert len(column(page, 4)) == staff


def test_page_text_stays_text(demo, show, tmp_path):
    title = "<script>alert(1)</script><img src=x onerror=alert(2)><!--"
    index = index_of(
        tmp_path, {"http://t.example/": f"<title>{title.replace('<', '&lt;')}</title>"}
    )
    urls = ["http://t.example/", "javascript:alert(3)", 'http://t.example/"><b>']
    scores = pa.table({"url": urls, "class": [title] * 3, "score": [0.9, 0.8, 0.7]})
    labels = pa.table({"url": urls[::2], "label": ["x", title]})
    page = show({title: scores}, labels=labels, index=index, title=title)
    assert (
        page.locator("#rows a").first.inner_text()
        == page.locator("#mistakes a").inner_text()
        == page.title()
        == title
    )
    assert "javascript:alert(3)" in page.locator("#rows").inner_text()
    assert page.locator("img, b, a:not([href^=http], [href^='#'])").count() == 0


def test_100_000_pages_put_one_screenful_in_the_document(show):
    urls = [f"http://s{n % 500}.example/{n}" for n in range(100_000)]
    page = show(
        [pa.table({"url": urls, "class": ["a"] * len(urls), "score": np.linspace(0, 1, len(urls))})]
    )
    assert page.locator("#count").inner_text() == "1 to 50 of 100,000"
    page.fill("#site", "s7.example")
    page.click("#next")
    assert page.locator("#count").inner_text() == "51 to 100 of 200"
    assert page.locator("*").count() < 3000
