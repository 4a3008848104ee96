"""Filtering, going back, correcting and downloading, in a real browser."""

import shutil

import numpy as np
import pyarrow as pa
import pytest
from playwright.sync_api import expect

from helpers import ONE, TODAY, needs, rows_of
from hypertools import api
from hypertools.choices import STARTER_MODEL

pytestmark = needs("chromium")
SHOP = "http://fernhill.example"


@pytest.fixture(scope="module")
def written(today, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    scores = api.score(STARTER_MODEL, today, workers=ONE)
    api.report([scores], path, labels=TODAY / "labels.csv", model=STARTER_MODEL, index=today)
    return path


@pytest.fixture
def shop(reader, written):
    shutil.copy(written, reader.path)
    return reader


def correct(page, button, name, scope=None):
    page.click(button)
    if page.locator(f"#editor [value={name}]").count():
        page.check(f"#editor [value={name}]")
    else:
        page.fill("[name=other]", name)
    if scope:
        page.check(f"[value={scope}]")
    page.click("text=Save")


def test_filters(reader):
    rows = [
        ("red-mug", 0.9, 0.1, "a"),
        ("mug-in-red", 0.6, 0.4, "b"),
        ("blue-mug", 0.2, 0.8, ""),
        ("caf%C3%A9", 0.3, 0.1, "a"),
    ]
    names, a, b, labels = map(list, zip(*rows))
    urls = [f"http://t.example/{name}" for name in names]
    scores = pa.table({"url": urls * 2, "class": ["a"] * 4 + ["b"] * 4, "score": a + b})
    page = reader.report([scores], "#pages", labels=pa.table({"url": urls, "label": labels}))
    for filters, expected in [
        ({"search": "RED mug", "order": "highest"}, [0, 1]),
        ({"search": "café"}, [3]),
        ({"class": "(none)"}, [3]),
        ({"label": "(none)"}, [2]),
        ({"label": "a"}, [3, 0]),
        ({"show": "mistakes", "order": "lowest"}, [3, 1]),
        ({"least": "0.7"}, [2, 0]),
    ]:
        for name, value in filters.items():
            field = page.locator(f"#filters [name={name}]")
            (field.fill if name in ("search", "least") else field.select_option)(value)
        assert reader.texts("#rows a") == [urls[n] for n in expected]
        page.click("#clear")
        reader.lists("4 pages")
    page.select_option("#filters [name=class]", "b")
    page.select_option("[name=order]", "highest")
    page.check("[name=rank]")
    assert reader.texts("#rows .score") == ["80%", "40%", "10%", "10%"]


def test_the_review_filter(today, reader):
    table = api.classify(today, precision=0.99, report=reader.path, workers=ONE).to_pylist()
    page = reader.open("#pages")
    reviews = {row["review"] for row in table} - {""}
    assert reviews
    for value, wanted in [("review", reviews), *((name, {name}) for name in reviews)]:
        page.select_option("[name=show]", value)
        expected = {row["url"] for row in table if row["review"] in wanted}
        assert {row["url"] for row in reader.listed()} == expected


def test_going_back_and_reloading_keep_the_fields_and_the_list_together(shop):
    page = shop.open()
    elsewhere = shop.path.with_name("elsewhere.html")
    elsewhere.write_text("<title>Elsewhere</title>")
    page.click(".class-total >> text=product")
    shop.lists("19 pages")
    page.select_option("[name=order]", "lowest")
    page.locator("#filters [name=search]").press_sequentially("pan milk")
    shop.lists("1 page")

    def has(search, order, count):
        shop.lists(count)
        values = "all => all.map(field => field.value)"
        names = "[name=search], [name=site], [name=class], [name=order]"
        found = page.locator(f"#filters :is({names})").evaluate_all(values)
        assert found == [search, "fernhill.example", "product", order]

    page.reload()
    has("pan milk", "lowest", "1 page")
    page.goto(elsewhere.as_uri())
    page.go_back()
    has("pan milk", "lowest", "1 page")
    page.go_back()
    has("", "lowest", "19 pages")
    page.go_back()
    page.go_back()
    expect(page.locator("#site-list")).to_be_visible()


def test_corrections_survive_a_reload_and_change_the_scores(cli, today, shop):
    page = shop.open()
    correct(page, ".group:has-text('/products/*') button", "goods")
    assert shop.texts(".class-total")[0].split() == ["goods", "19"]
    page.click(".class-total >> text=goods")
    shop.lists("19 pages")
    # The first page of the group is the one that its row would name.
    correct(page, ".change", "service")
    assert shop.texts("#rows .class")[:2] == ["service", "goods"]
    assert page.evaluate("document.activeElement === document.querySelector('.change')")
    page.reload()
    shop.lists("18 pages")
    page.click("nav >> text=Corrections")
    labels = shop.download("#download-corrections")
    assert len(labels.read_text().splitlines()) == 3

    for command in (
        ("score", STARTER_MODEL, today, "--best"),
        ("classify", today, "--model", STARTER_MODEL),
    ):
        classes = {
            row["url"]: row["class"] for row in rows_of(cli(*command, "--labels", labels).out)
        }
        products = [name for url, name in classes.items() if url.startswith(f"{SHOP}/products/")]
        assert products == ["service", *["goods"] * 18]

    page.click(".correction:has-text('Butter') button")
    assert shop.texts("#correction-count") == ["1"]
    page.click("#remove-corrections")
    shop.open()
    assert shop.texts(".class-total")[0].split() == ["product", "19"]


def test_a_group_is_corrected_and_restored_from_one_of_its_pages(shop):
    page = shop.open("#pages?search=products")
    correct(page, ".change", "service")
    correct(page, ".change", "event", "group")
    assert shop.texts("#rows .class") == ["event"] * 19
    assert {(row["class"], row["review"]) for row in shop.listed()} == {("event", "")}
    page.click(".change")
    page.check("[value=group]")
    page.click("#undo")
    assert shop.texts("#rows .class") == ["product"] * 19


def test_a_browser_that_keeps_nothing_says_so(shop):
    shop.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page = shop.open("#pages")
    correct(page, ".change", "event")
    expect(page.locator("#unsaved")).to_be_visible()
    assert shop.texts("#rows .class")[0] == "event"


def test_on_a_phone_and_by_keyboard(shop):
    shop.page.set_viewport_size({"width": 360, "height": 700})
    page = shop.open()
    for name in shop.texts("nav a"):
        page.click(f"nav >> text={name}")
        page.wait_for_selector(f"[aria-label={name}]:visible")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    shop.open("#pages")
    for part in (".score", ".why"):
        expect(page.locator(f"#rows {part}").first).to_be_in_viewport(ratio=1)
    page.click(".list-foot button:visible >> text=Next")
    shop.lists("51 to 77 of 77 pages")
    for part in ("nav", "#rows li"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shop.lists("1 to 50 of 77 pages")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shop.lists("51 to 77 of 77 pages")


def test_100_000_pages_put_one_screenful_in_the_document(reader):
    urls = [f"http://s{n % 500}.example/{n}" for n in range(100_000)]
    scores = pa.table(
        {"url": urls, "class": ["a"] * len(urls), "score": np.linspace(0, 1, len(urls))}
    )
    page = reader.report([scores])
    page.fill("#site-filter input", "s7.example")
    page.click("#site-list .total")
    page.click("#page-tools >> text=Next")
    reader.lists("51 to 100 of 200 pages")
    assert page.locator("*").count() < 3000
