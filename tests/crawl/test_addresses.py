"""One page under many addresses."""

import pytest

from helpers import contents, crawled, ingested, response, write_files
from hypertools import api

E = "http://e.example/"
MENU = "<nav>" + " ".join(f"Department{n}" for n in range(200)) + "</nav>"
FOOTER = "<footer>All rights are reserved</footer>"
STORY = " ".join(f"word{n}" for n in range(60))


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a> ' for href in hrefs)


def page(title, text, canonical=None, menu=MENU, footer=FOOTER):
    head = f'<link rel="canonical" href="{canonical}">' if canonical else ""
    return f"<title>{title}</title>{head}{menu}<p>{text}</p>{footer}"


def targets(corpus):
    return [link["target_page"] is not None and link["target"] for link in corpus.links]


def test_tracking_makes_no_new_page(tmp_path):
    pages = {
        E: links("a?utm_source=x", "a;jsessionid=F00", "b?id=1&fbclid=2", "b?id=3"),
        **dict.fromkeys((E + "a?gclid=1", E + "a?gclid=2", E + "b?id=1"), "<p>x"),
    }
    corpus = crawled(tmp_path, pages)
    assert targets(corpus) == [E + "a", E + "a", E + "b?id=1", False]
    assert corpus.reasons == ["another capture of this page was kept"]


@pytest.mark.parametrize("mark", "?@")
def test_tracking_in_a_file_name_makes_no_new_page(tmp_path, mark):
    names = ["a.html", "a?utm_id=1.html", "b?id=1.html", "b?id=1&gclid=2.html", "index.html?_ga=1"]
    files = {f"e.example/{name.replace('?', mark)}": "<p>x" for name in names}
    corpus = ingested(tmp_path, write_files(tmp_path / "m", files))
    assert set(corpus.pages) == {E, E + "a.html", f"{E}b{mark}id=1.html"}


LAMP = E + "products/lamp"


@pytest.mark.parametrize(
    ("url", "html", "is_copy"),
    [
        (E + "?p=1", page("Lamp | Shop", STORY, "/products/lamp"), True),
        (E + "sale/products/lamp", page("Lamp | Shop", f"Sale: {STORY}", LAMP), True),
        (LAMP + "/amp", page("Lamp", STORY, LAMP, "Shop, but fast", "See the full site"), True),
        (E + "amp/17", page("Lamp", STORY, LAMP, "", ""), True),
        ("http://m.e.example/products/lamp", page("Lamp | Shop", STORY, LAMP, "Menu"), True),
        ("http://other.example/products/lamp", page("Lamp | Shop", STORY, LAMP), False),
        (E + "products/stool", page("Stool | Shop", STORY, LAMP), False),
        (E + "products/stool", page("Lamp | Shop", "A stool.", LAMP), False),
        (E + "products/stool", page("Lamp | Shop", "", LAMP), False),
        (LAMP + "?page=2", page("Lamp | Shop", f"{STORY} and more", LAMP), False),
        (E + "fr/products/lamp", page("Lamp | Shop", STORY.replace("word", "mot"), LAMP), False),
    ],
    ids=lambda value: value if str(value).startswith("http") else "",
)
def test_a_canonical_counts_only_for_a_copy(tmp_path, url, html, is_copy):
    corpus = crawled(tmp_path, {E: links(url), LAMP: page("Lamp | Shop", STORY, LAMP), url: html})
    assert targets(corpus) == [LAMP if is_copy else url]
    assert corpus.reasons == (["a copy of its canonical page"] if is_copy else [])


def test_canonicals_in_chains_and_circles_lose_no_page(tmp_path):
    named = {"a": "b", "b": "c", "c": "c", "d": "e", "e": "d", "f": "g", "g": "h", "h": "f"}
    corpus = crawled(tmp_path, {E + a: page("T", STORY, b) for a, b in named.items()})
    assert set(corpus.pages) == {E + name for name in "cdfgh"}


def test_shells_are_no_copies_of_each_other(tmp_path):
    shell = '<link rel=canonical href="/"><noscript>Enable JavaScript</noscript><script></script>'
    assert len(crawled(tmp_path, {E + n: shell for n in ("", "a", "b", "404.html")}).pages) == 4


def test_a_canonical_that_wget_converted_is_followed(tmp_path):
    html = page("T", STORY, "../story%3Fp=1.html")
    files = dict.fromkeys(("e.example/story?p=1.html", "e.example/a/index.html"), html)
    assert [*ingested(tmp_path, write_files(tmp_path / "m", files)).pages] == [E + "story?p=1.html"]


def refresh(content):
    return f'<meta http-equiv="refresh" content="{content}">'


@pytest.mark.parametrize(
    ("html", "is_stub"),
    [
        (refresh("0; url=new"), True),
        ('<base href="/x/y/">' + refresh("1;URL='../../new'") + links("/new"), True),
        (refresh("0; url=/older"), True),
        ('<script>window.location.replace("/new");</script>', True),
        ("<title>Redirect</title><script>location.href = to</script>" + links("new"), True),
        (refresh("30; url=new") + "<p>Slide one", False),
        (refresh("0; url=new") + STORY, False),
        (f"<noscript>{refresh('0; url=new')}</noscript><p>App", False),
        ("<script>if (old) location.href = '/new'</script>" + links("new"), False),
    ],
)
def test_a_stub_is_a_redirect(tmp_path, html, is_stub):
    pages = {E: links("old"), E + "old": html, E + "older": refresh("0;new"), E + "new": "<p>new"}
    corpus = crawled(tmp_path, pages)
    assert targets(corpus)[0] == E + ("new" if is_stub else "old")
    assert corpus.reasons == ["a page that only redirects"] * (1 + is_stub)


def test_a_source_of_nothing_but_stubs(tmp_path):
    with pytest.raises(api.DataError, match=r"gives no page.*only redirects"):
        crawled(tmp_path, {E: refresh("0; url=/gone")})


def test_near_misses_depend_on_the_site_alone(tmp_path):
    home, other = links("a//b", "a/b?v=2", "c/d"), "http://f.example/"
    pages = {
        site + path: html
        for site in (E, other)
        for path, html in {"": home, "a/b": "<p>b", "c//d": "<p>d"}.items()
    }
    corpus = crawled(tmp_path, pages | {other + "list?page=2": "<p>list"})
    assert targets(corpus) == [
        E + "a/b",
        E + "a/b",
        E + "c//d",
        other + "a/b",
        False,
        other + "c//d",
    ]


def test_a_doubled_slash_makes_a_page_only_with_other_text(tmp_path):
    pages = {"a/b": "<p>b", "a//b": "<p>b", "a/c": "<p>c", "a//c": "<p>other"}
    corpus = crawled(tmp_path, {E + path: html for path, html in pages.items()})
    assert set(corpus.pages) == {E + "a/b", E + "a/c", E + "a//c"}


def test_folders_that_wget_saved_as_files(tmp_path):
    files = {
        "dir.html": links("leaf.html", "more.html"),  # written for /dir/
        "blog.html": links("leaf.html", "missing.html"),  # written for /
        **dict.fromkeys(("leaf.html", "dir/leaf.html", "dir/more.html", "blog/leaf.html"), "<p>x"),
        **dict.fromkeys(("news.html", "news/index.html"), "<p>news"),
        "team.html": "<p>one",
        "team/index.html": "<p>another",
    }
    corpus = ingested(tmp_path, write_files(tmp_path / "e.example", files))
    assert targets(corpus) == [E + "leaf.html", False, E + "dir/leaf.html", E + "dir/more.html"]
    assert set(files) - {url.removeprefix(E) for url in corpus.pages} == {
        *("news.html", "news/index.html", "team/index.html")
    }


def test_only_files_have_unescaped_names(tmp_path):
    home = links("q?t=R%26D", "q?t=C%2b%2b")
    files = {"index.html": home, "q?t=R&D": "<p>r", "q?t=C++.html": "<p>c"}
    mirror = ingested(tmp_path, write_files(tmp_path / "e.example", files))
    assert targets(mirror) == [E + "q?t=R&D", E + "q?t=C++.html"]
    assert targets(crawled(tmp_path, {E: home, E + "q?t=R&D": "<p>r"})) == [False, False]


def test_routes_with_their_own_content_are_pages(tmp_path):
    home = links("#/lamp", "/#!/café", "#/start", "#/none", "#top", "doc#/x", "/#/none")
    rows = {"#/": home, "#/start": home, "#/lamp": "<p>lamp", "#!/café": "<p>café"}
    rows |= {"doc#/x": "<p>doc", "doc#/y": "<p>doc", "doc#part": "<p>doc"}
    corpus = crawled(tmp_path, {E + route: html for route, html in rows.items()})
    assert set(corpus.pages) == {E + end for end in ("#/", "#/lamp", "#!/caf%C3%A9", "doc")}
    assert targets(corpus) == [E + end for end in ("#/lamp", "#!/caf%C3%A9", "#/", "doc", "#/")]


@pytest.mark.parametrize(
    ("charset", "href", "saved"),
    [
        ("windows-1252", "é?q=é", "%C3%A9?q=%E9"),
        ("windows-1252", "?q=&#26085;", "?q=%26%2326085%3B"),
        ("shift_jis", "?q=日本", "?q=%93%FA%96%7B"),
        ("utf-8", "?q=é", "?q=%C3%A9"),
        ("windows-1252", "?q=é", "?q=%C3%A9"),  # as crawlers do that know only UTF-8
    ],
)
def test_a_query_is_in_its_pages_encoding(tmp_path, charset, href, saved):
    home = f"<meta charset={charset}>{links(href)}"
    (tmp_path / "c.warc").write_bytes(response(E, home.encode(charset)) + response(E + saved))
    assert targets(ingested(tmp_path, tmp_path / "c.warc")) == [E + saved]
    assert targets(crawled(tmp_path, {E: home, E + saved: "<p>x"})) == [E + saved]


def test_merging_does_not_depend_on_the_jobs(tmp_path):
    files = {}
    for n in range(300):
        text = f"{n} {STORY * 20}"
        files[f"p/{n}.html"] = page(n, text + links(f"/old/{n + 1}"))
        files[f"sale/{n}.html"] = page(n, text, f"/p/{n}.html")
        files[f"old/{n}.html"] = refresh(f"0; url=/sale/{n}.html")
    mirror = write_files(tmp_path / "e.example", files)
    for jobs in (1, 2):
        assert api.ingest([mirror], tmp_path / str(jobs), workers=api.Workers(jobs)).pages == 300
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
