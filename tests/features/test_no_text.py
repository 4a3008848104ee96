"""A page without text keeps its scores, but gets no class."""

import pytest

from helpers import MUSEUMS, NEW_SITE, ONE, index_of, predicted, rows_of
from hypertools import api

SCRIPT = "<title>App</title><script src=/app.js></script>"
NOTICE = "<noscript>You need to enable JavaScript to run this app.</noscript>"
WITHOUT_TEXT = {
    "title": "<title>Staff</title><p>",
    "shell": f"{SCRIPT}<div id=root></div>",
    "notice": f"{SCRIPT}<body>{NOTICE}<div id=root></div>",
    "notice-with-link": f"{SCRIPT}<body><noscript>Please <a href=/js>enable it</a></noscript>",
    "loading": f"{SCRIPT}<div id=app>Loading, please wait</div>",
    "angular": f"{SCRIPT}<app-root>Loading</app-root>",
}
WITH_TEXT = {
    "word": "<p>Closed",
    "frames": "<frameset><frame src=/word><frame src=/rendered></frameset>",
    "map": "<img usemap=#m><map name=m><area href=/word></map>",
    "rendered": f"{SCRIPT}<body>{NOTICE}<div id=root><p>We open daily at ten.</div>",
    "fallback": f"{SCRIPT}<body><noscript>{'The whole thread is here. ' * 10}</noscript>",
}
RULES = "format_version(2).\nsetting(method, foil).\nclass(A, any, 0.9) :- page(A).\n"


def test_which_pages_have_text(tmp_path):
    pages = {f"http://t.example/{name}": html for name, html in (WITHOUT_TEXT | WITH_TEXT).items()}
    (tmp_path / "m.rules").write_text(RULES)
    scores = api.score(tmp_path / "m.rules", index_of(tmp_path, pages), workers=ONE)
    assert scores["score"].to_pylist() == [0.9] * len(pages)
    assert predicted(scores) == {(f"http://t.example/{name}", "any") for name in WITH_TEXT}


def test_a_site_of_shells_gets_one_warning_and_no_class(demo, cli, tmp_path):
    pages = {f"http://app.example/{name}": html for name, html in WITHOUT_TEXT.items()}
    pages |= {f"http://plain.example/{name}": html for name, html in WITH_TEXT.items()}
    pages["http://plain.example/shell"] = WITHOUT_TEXT["shell"]
    run = cli("score", demo / "weighted.rules", index_of(tmp_path, pages), "--best")
    [warning] = [line for line in run.err.splitlines() if "no text" in line]
    assert "app.example" in warning and "browser" in warning
    classed = {row["url"] for row in rows_of(run.out) if row["predicted"] in ("1", "true")}
    assert classed == {f"http://plain.example/{name}" for name in WITH_TEXT}


@pytest.fixture(scope="module")
def with_a_shell(tmp_path_factory):
    """The new museum, with a shell in place of a page on its list of staff."""
    files = (MUSEUMS / "sites" / NEW_SITE).iterdir()
    pages = {f"http://{NEW_SITE}/{file.name}": file.read_text() for file in files}
    [staff] = [html for html in pages.values() if "<h1>Staff" in html]
    url = f"http://{NEW_SITE}" + staff.split('<li><a href="')[1].partition('"')[0]
    return index_of(tmp_path_factory.mktemp("shell"), pages | {url: WITHOUT_TEXT["notice"]}), url


@pytest.mark.parametrize("method", ["weighted", "foil"])
def test_explain_gives_it_no_class_either(demo, with_a_shell, method):
    index, url = with_a_shell
    [explanation] = api.explain(demo / f"{method}.rules", index, [url])
    assert explanation.accounts[0].score > 0.25
    assert not any(account.predicted for account in explanation.accounts)


@pytest.mark.parametrize(("method", "algorithm"), [("weighted", "auto"), ("foil", "2")])
def test_hubs_gives_it_no_class_either(demo, with_a_shell, method, algorithm):
    index, url = with_a_shell
    refined = api.hubs(api.score(demo / f"{method}.rules", index), index, api.HubOptions(algorithm))
    classed = {page for page, _ in predicted(refined)}
    assert classed and url not in classed
