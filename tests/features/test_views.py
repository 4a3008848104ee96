"""Every view of the registry works in every command, and the measures mean what they say."""

import re
from dataclasses import replace

import pyarrow as pa
import pytest

from helpers import ONE, ROOT, index_of, site, terms
from hypertools import api
from hypertools.features import views
from hypertools.store.index import Index

NEW = api.Sites(["d.example"])
KINDS = {
    "person": (
        "Ann Lee",
        "She studies rivers and teaches the first years how to read old maps of the coast",
        "<dl><dt>Room<dd>B12</dl>",
    ),
    "product": (
        "Oak stool 45cm",
        "Add this to your basket today and we will send it within 2 days at no cost to you",
        "<form><button>Buy</button></form><p>$ 20",
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Four sites on which every view tells the classes apart, and the labels of three."""
    pages, labels = {}, []
    for host in "abcd":
        for size, (kind, (title, text, extra)) in enumerate(KINDS.items()):
            folder, count = f"http://{host}.example/{kind}/", 4 + 6 * size
            urls = [f"{folder}{n}{'.html' * size}" for n in range(count)]
            items = "".join(f"<li>See {kind} <a href={url}>{title}</a>" for url in urls)
            pages[folder] = f"<title>All</title><h1>Each {kind}</h1><ul>{items}</ul>"
            head = f"<title>{title}</title><meta name=description content='{text}'>"
            head += f"<meta property=og:type content={kind}>"
            back = f"<a href={folder}>{title} list</a>"
            pages |= dict.fromkeys(
                urls, f"{head}<article class={kind}><h1>{title}</h1><p>{text}</p>{extra}{back}"
            )
            labels += [{"url": url, "label": kind} for url in urls if host != "d"]
    return index_of(tmp_path_factory.mktemp("built"), pages), pa.Table.from_pylist(labels)


@pytest.fixture
def only(monkeypatch):
    def learn_only(view):
        for name, other in list(views.VIEWS.items()):
            monkeypatch.setitem(views.VIEWS, name, replace(other, shares={}))
        monkeypatch.setitem(
            views.VIEWS, view.name, replace(view, shares=view.shares or {"page": 1})
        )

    return learn_only


def works_in_every_command(view, built, folder):
    index, labels = built
    api.write_model(api.learn(index, labels), folder / "m.rules")
    model = api.load_model(folder / "m.rules")
    assert set(model.weights["view"].to_pylist()) == {view.name}
    scores = api.score(model, index, sites=NEW, workers=ONE)
    assert len(set(scores["score"].to_pylist())) > len(model.targets)
    urls = scores["url"].unique().to_pylist()
    reasons = [r for e in api.explain(model, index, urls) for a in e.accounts for r in a.reasons]
    assert reasons
    where = view.says.rpartition("}")[2]
    assert all(view.name in reason.rule and where in reason.says for reason in reasons)
    assert not any("_" in reason.says for reason in reasons)
    api.report([scores], folder / "r.html", model=model, index=index)
    assert (
        where in re.search(r'class="rule">(.*?)<small>', (folder / "r.html").read_text(), re.S)[1]
    )
    for kind in view.evidence:
        assert not len(api.learn(index, labels, api.LearnOptions(without=[kind])).weights)


@pytest.mark.parametrize("view", list(views.VIEWS.values()), ids=lambda view: view.name)
def test_a_view_works_in_every_command(view, only, built, tmp_path, caplog):
    only(view)
    works_in_every_command(view, built, tmp_path)
    assert "never take effect" not in caplog.text


def test_the_recipe_for_a_new_view(only, built, tmp_path):
    recipe = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "code.md").read_text(), re.S)
    names = dict(vars(views))
    exec(f"{recipe[0]}\nview = {recipe[1].strip().rstrip(',')}", names)
    only(names["view"])
    works_in_every_command(names["view"], built, tmp_path)


@pytest.fixture(scope="module")
def star(tmp_path_factory):
    """The page a lists b, c and d, and d links back."""
    words = {"a": "one", "b": "one two", "c": "one two three", "d": "one two three four"}
    return Index(
        index_of(tmp_path_factory.mktemp("star"), site(words, ["ab", "ac", "ad", "da"]))
    ).load()


def test_standing(star):
    assert {
        "pages_only_it_links_to_near_3",
        "share_of_links_given_near_3",
        "share_of_links_received_near_1",
        "most_links_out_of_a_linking_page_near_1",
    } < {*terms(star, "standing", 0)}
    assert {"most_links_out_of_a_linking_page_near_3", "links_to_dead_ends_near_0"} < {
        *terms(star, "standing", 1)
    }


def test_size_rank(star):
    # The middle of the last quarter, 87.5%, lies a quarter of the way from 83% to 100%.
    found = terms(star, "size_rank", 3)
    assert found["text_words_percentile_83"] == pytest.approx(
        3 * found["text_words_percentile_100"]
    )
    assert {t for t in found if t.startswith("links_in")} == {"links_in_percentile_50"}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("people/~ann/cv2.html", {"depth:2", "ending:html", "name:a0.a", "path:a/~a/a0.a"}),
        ("News/2024/", {"depth:2", "ending:/", "name:0", "path:Aa/0/"}),
        ("find?q=1", {"depth:0", "ending:?", "name:a?a=0", "path:a?a=0"}),
    ],
)
def test_url_shape(tmp_path, path, expected):
    assert {*terms(Index(index_of(tmp_path, site({path: "x"}))).load(), "url_shape", 0)} == expected
