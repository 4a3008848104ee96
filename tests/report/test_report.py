"""What a report shows, in a real browser."""

import re

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from helpers import LABELS, NEW_SITE, ONE, index_of, needs, rows_of
from hypertools import api
from hypertools.choices import STARTER_MODEL
from hypertools.tables.labels import Labels

pytestmark = needs("chromium")


def follow_counts(reader, selector):
    """Each of these counts leads to just so many pages."""
    links = reader.page.locator(selector).evaluate_all(
        "all => all.map(a => [a.hash, a.textContent])"
    )
    assert links
    links = dict(links).items()
    found = reader.page.evaluate(
        """async (hashes) => {
          const found = [];
          for (const hash of hashes) {
            location.hash = hash;
            await new Promise((done) => addEventListener("hashchange", done, { once: true }));
            found.push(document.querySelector("#page-tools .range").innerText);
          }
          return found;
        }""",
        [address for address, _ in links],
    )
    counts = [re.search(r"\d+", text)[0] for _, text in links]
    assert [re.search(r"(\d+) pages?$", text)[1] for text in found] == counts


@pytest.mark.parametrize("options", [(), ("--precision", "0.97")])
def test_the_report_of_classify_has_the_rows_of_its_table(cli, today, reader, tmp_path, options):
    answers = tmp_path / "answers.csv"
    answers.write_text("url,label\nhttp://fernhill.example/products/whetstone/,tool\n")
    table = tmp_path / "table.csv"
    given = "--model", STARTER_MODEL, "--labels", answers, *options
    cli("classify", today, *given, "-o", table, "--report", reader.path)
    reader.open("#pages")
    rows, listed = rows_of(table.read_text(), ","), reader.listed()
    assert {"tool", *[""] * bool(options)} <= {row["class"] for row in rows}
    for row in (*rows, *listed):
        row["score"] = float(row["score"])
    assert sorted(listed, key=lambda row: row["url"]) == sorted(rows, key=lambda row: row["url"])


@pytest.mark.parametrize("best", [False, True])
def test_answered_scores_get_the_reasons_of_classify(today, reader, best):
    answers = pa.table({"url": ["http://fernhill.example/products/whetstone/"], "label": ["tool"]})
    scores = api.score(STARTER_MODEL, today, labels=answers, best=best, workers=ONE)
    reader.report([scores], "#pages", model=STARTER_MODEL, index=today)
    table = api.classify(today, model=STARTER_MODEL, labels=answers, workers=ONE)
    # Of a page that an answer has moved, the best class alone does not tell the runner-up.
    rows = [row for row in table.to_pylist() if not best or row["site"] != "fernhill.example"]
    columns = "url", "title", "class", "review", "why", "group"
    expected, listed = (
        {tuple(r[c] for c in columns) for r in own} for own in (rows, reader.listed())
    )
    assert expected <= listed
    assert "You labelled it" in reader.texts(".why")


def test_it_opens_with_what_each_site_is_made_of(today, reader):
    api.classify(today, report=reader.path, workers=ONE)
    page = reader.open()
    assert reader.texts("#site-list h2") == ["fernhill.example", "larkfield.example"]
    first = page.locator(".class-row").first
    assert first.locator(".class-total").inner_text().split() == ["product", "19"]
    assert first.locator(".pattern").inner_text() == "/products/*"
    assert "Butter Dish" in first.locator(".examples").inner_text()
    follow_counts(reader, "#site-list .card:last-child a[href^='#']:visible")


def test_counts_of_measures_and_of_a_comparison_lead_to_their_pages(demo, index, truth, reader):
    foil = api.crossval(index, LABELS, api.LearnOptions("foil", without=["links"]), workers=ONE)
    # One page has two labels, and the model behind the second scores has seen most labels.
    labels = pa.concat_tables([truth, truth[:1].set_column(1, "label", pa.array(["staff"]))])
    scores = {"words": foil, "default": demo / "scores.csv"}
    page = reader.report(scores, "#measures", labels=labels, index=index)
    assert reader.texts("nav a")[:4] == ["Sites", "Measures", "Comparison", "Pages"]
    assert page.locator(".charts polyline").count() == 2 * 4
    assert "Pages with several labels (1)" in page.inner_text("[data-view=measures]")
    first = ".side-by-side > :first-child a:not(details tr:nth-child(n+3) a)"
    follow_counts(reader, f"[data-view=measures] :is(p a, {first}), .comparison a")


def test_a_second_system_is_shown_without_labels(reader):
    urls = [f"http://a.example/{n}" for n in range(3)]
    one = pa.table({"url": urls[:2], "class": ["a", "a"], "score": [0.9, 0.9]})
    other = pa.table({"url": urls, "class": ["A", "b", "b"], "score": [0.9, 0.9, 0.9]})
    page = reader.report({"one": one, "other": other}, "#comparison")
    assert "another class to 1 of the 2 pages" in page.inner_text("main")
    assert "also scored 1 page" in page.inner_text("main")
    page.click("[data-view=comparison] p a")
    reader.lists("1 page")
    assert reader.texts(".verdict small") == ["other: b"]


@pytest.mark.parametrize("method", ["weighted", "foil"])
def test_rules_are_a_sample_with_examples_of_their_class(index, reader, tmp_path, method):
    folds = tmp_path / "folds"
    scores = api.crossval(index, LABELS, api.LearnOptions(method), models=folds, workers=ONE)
    page = reader.report([scores], "#rules", model=folds, index=index)
    assert "one of 4 folds' models" in page.inner_text("main")
    predicted = {(r["url"], r["class"]) for r in scores.filter(scores["predicted"]).to_pylist()}
    cards = page.locator("[data-view=rules] .card").all()
    assert len(cards) >= 3
    for card in cards:
        assert re.fullmatch(r"\d of [\d,]+ rules?", card.locator(".note").inner_text())
        urls = card.locator("a").evaluate_all("all => all.map(a => a.href)")
        name = card.locator("h3").inner_text()
        assert urls and {(url, name) for url in urls} <= predicted
    assert "_" not in page.inner_text("main")
    page.click("nav >> text=Pages")
    assert all(row["why"] for row in reader.listed())


def test_a_page_that_hubs_moved_says_so(demo, index, reader):
    scores = api.hubs(demo / "scores.csv", index, workers=ONE)
    url = scores.filter(pc.equal(scores["site"], NEW_SITE))["url"][0].as_py()
    rows = scores.to_pylist()
    own = [row for row in rows if row["url"] == url]
    was, now = (choose(own, key=lambda row: row["score"]) for choose in (max, min))
    for column in ("score", "predicted"):
        was[column], now[column] = now[column], was[column]
    table = pa.Table.from_pylist(rows, scores.schema)
    reader.report([table], "#pages", model=demo / "weighted.rules", index=index)
    [row] = [row for row in reader.listed() if row["url"] == url]
    assert row["class"] == now["class"]
    assert f"moved it here from {was['class']}. " in row["why"]


def test_a_menu_or_a_short_list_is_no_hub(reader, tmp_path):
    def links(kind, count):
        return "".join(f'<a href="/{kind}{n}">x</a> ' for n in range(count))

    kinds = {"menu": 6, "long": 6, "short": 4}
    classes = {f"{kind}{n}": kind for kind, count in kinds.items() for n in range(count)}
    bodies = dict.fromkeys(classes, "") | {"a": links("long", 6), "b": links("short", 4)}
    site = {f"http://t.example/{name}": links("menu", 6) + body for name, body in bodies.items()}
    names = [classes.get(name, "list") for name in bodies]
    scores = pa.table({"url": [*site], "class": names, "score": [0.9] * len(site)})
    reader.report([scores], "#hubs", index=index_of(tmp_path, site))
    [hub] = reader.texts(".hub")
    assert hub.split("\n") == [
        "http://t.example/a",
        "t.example",
        "long",
        "links to 6 of 6 such pages",
    ]


def test_page_text_stays_text(reader, tmp_path):
    title = '=1+1 </script><script>alert(1)</script><img src=x onerror=alert(2)>",;{{ 1 }}<!--'
    html = f"<title>{title.replace('<', '&lt;')}</title>Some text"
    index = index_of(tmp_path, {"http://t.example/": html})
    urls = ["http://t.example/", "javascript:alert(3)", 'http://t.example/"><i>']
    scores = pa.table({"url": urls, "class": [title] * 3, "score": [0.9, 0.8, 0.7]})
    labels = pa.table({"url": urls[::2], "label": ["x", title]})
    systems = {title: scores, "<i>": scores}
    page = reader.report(systems, "#pages?order=highest", labels=labels, index=index, title=title)
    assert reader.texts("#rows a")[0] == reader.texts("#rows .class")[0] == page.title() == title
    assert "javascript:alert(3)" in page.inner_text("#rows")
    assert reader.listed()[0]["title"] == f"'{title}"
    page.click(".change")
    page.click("text=Save")
    for view in ("Sites", "Measures", "Comparison", "Corrections"):
        page.click(f"nav >> text={view}")
        page.wait_for_selector(f"[aria-label={view}]:visible")
        assert title in page.inner_text("main")
    assert page.locator("img, i, a:not([href^=http], [href^='#'])").count() == 0
    read = Labels(reader.download("#download-corrections"))
    assert (read.urls, read.classes) == (urls[:1], [title])


def test_the_same_input_gives_the_same_bytes(index, tmp_path):
    folds = tmp_path / "folds"
    scores = api.crossval(index, LABELS, api.LearnOptions("bayes"), models=folds, workers=ONE)
    for jobs in (1, 2):
        path, workers = tmp_path / f"{jobs}.html", api.Workers(jobs)
        api.report([scores], path, labels=LABELS, model=folds, index=index, workers=workers)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_scores_of_another_model_or_index_are_refused(demo, index, today, tmp_path):
    scores, output = [demo / "scores.csv"], tmp_path / "r.html"
    with pytest.raises(api.DataError, match="not made by --model"):
        api.report(scores, output, model=demo / "foil.rules", index=index)
    with pytest.raises(api.DataError, match="scores no page"):
        api.report(scores, output, model=demo / "weighted.rules", index=today)
    assert not output.exists()
