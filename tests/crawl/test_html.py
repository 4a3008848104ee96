"""Reading one page, with both parsers."""

import pytest

from helpers import ingested, response, write_files

ROOT = "http://t.example/"


@pytest.fixture(params=["turbohtml", "bs4"])
def read(request, tmp_path):
    def read(html, name="d/p.html"):
        folder = write_files(tmp_path / "in", {f"t.example/{name}": html})
        corpus = ingested(tmp_path, folder, parser=request.param)
        return corpus.pages[ROOT + name], corpus.links

    return read


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<table><tr><td>fig</td><td>lime</td></tr></table><ul><li>a<li>b</ul>c", "fig lime a b c"),
        ("one<br>two<hr>three<div>four</div>five<img src=x>six", "one two three four five six"),
        (
            "<p><b>W</b>ord and <a href=x>link</a>s, com<!-- x -->ment</p>",
            "Word and links, comment",
        ),
        ("<style>p{}</style><script>'<p>x'</script><template>t</template>kept", "kept"),
        ("<p>caf&eacute;&nbsp;&amp;\n\t tea \x1b[31m", "café & tea [31m"),
        ("<html><body><p>before</p></body></html><p>after", "before after"),
        ("<b>one<i>two</b>three</i><p>four", "onetwothree four"),
        ("<noscript>shown</noscript><iframe>hidden</iframe>", "shown"),
        ("a &lt;b&gt; &amp;lt; <xmp><i>&amp;</i></xmp>", "a <b> &lt; <i>&amp;</i>"),
        ("<x-a><template shadowrootmode=open><p>shadow</template>light</x-a>", "shadow light"),
        ("<my-card>one</my-card><my-card>two</my-card>", "one two"),
    ],
)
def test_text(read, html, text):
    assert read(html)[0]["text"] == text


def test_title_and_headings(read):
    page, _ = read(
        "<title> A &amp;\n B </title><h1>One <i>1</i></h1>x<h3>Two</h3><svg><title>s</title></svg>"
    )
    assert (page["title"], page["headings"], page["text"]) == ("A & B", "One 1 Two", "One 1 x Two")


def test_anchor_and_context(read):
    _, links = read(
        "<p>other</p><ul><li>See <a href=a>the <b>first</b></a> one<ul><li>below</ul></ul>"
        "<a href=b><div>two</div><div>blocks</div></a><p><a href=c><img alt='A logo'></a>"
    )
    assert [(link["anchor"], link["context"]) for link in links] == [
        ("the first", "See the first one"),
        ("two blocks", "two blocks"),
        ("A logo", ""),
    ]


def test_a_named_place_inside_a_link_does_not_end_it(read):
    _, [link] = read("<a href=x><object><a name=top></a>Staff <a href='#t'>list</a></object></a>")
    assert (link["anchor"], link["context"]) == ("Staff list", "Staff list")


def test_an_unclosed_link_costs_no_other_link_its_target(read):
    later = "".join(f"<b><a href={n}></b>x</a>" for n in range(50))
    _, links = read(f"<p><a href={'y' * 200}>" + "<p>line" * 500 + f"</a>{later}")
    names = {"y" * 200, *map(str, range(50))}
    assert {link["target"] for link in links} == {f"{ROOT}d/{name}" for name in names}


@pytest.mark.parametrize("word", ["word ", "слово ", "語"])
def test_long_context_is_capped_around_its_link(read, word):
    [link] = read(f"<meta charset=utf-8><p>{word * 900}<a href=a>HERE</a>{word * 900}")[1]
    assert "HERE" in link["context"]
    assert 100 < len(link["context"].encode()) <= 204
    assert set(link["context"].replace("HERE", "")) <= set(word)


@pytest.mark.parametrize(
    ("html", "targets"),
    [
        ("<base href=/x/><base href=/y/><a href=a>.</a>", ["x/a"]),
        ("<base href='javascript:x'><a href=a>.</a>", ["d/a"]),
        ("<frameset><frame src=a><frame src=b></frameset>", ["d/a", "d/b"]),
        ("<iframe src=a></iframe><map><area href=b alt=B></map>", ["d/a", "d/b"]),
        ("<meta http-equiv=Refresh content=\"5; URL='a'\">", ["d/a"]),
        ("<a href=' ../../a\n'>.</a><a href='HTTP://T.example:80/b/./c'>.</a>", ["a", "b/c"]),
        (
            "<a href='//t.example/a#x'>.</a><a href='\\b'>.</a><a href='?q=1&amp;r'>.</a>",
            ["a", "b", "d/p.html?q=1&r"],
        ),
        (
            "<a href='http://[x/'>.</a><a href='javascript:go()'>.</a>"
            "<a href='#top'>.</a><a name=x>.</a>",
            [],
        ),
        ("<template><base href=/x/><a href=t>.</a></template><a href=a>.</a>", ["d/a"]),
        (
            "<a title='x href=' href=a>.</a><a title=' href='>.</a><a id='=' href=b>.</a>",
            ["d/a", "d/b"],
        ),
        (
            "<a href='a&#13;b&nbsp;&quot;<'>.</a><a href='?a&'>.</a>",
            ["d/ab%C2%A0%22%3C", "d/p.html?a&"],
        ),
        ("<noscript><meta http-equiv=refresh content='0; url=a'></noscript>x", []),
        ("<x-a><template shadowrootmode=open><a href=a id=b>.</a></template></x-a>", ["d/a"]),
        ("<!-- <a href=a>.</a> --><script>'<a href=b>'</script>", []),
        ("<a href=e/index.html>.</a><a href=genindex.html>.</a>", ["d/e/", "d/genindex.html"]),
    ],
)
def test_links(read, html, targets):
    assert [link["target"] for link in read(html)[1]] == [ROOT + target for target in targets]


def test_xhtml_closes_its_own_tags(read):
    page, links = read(
        '<html><head><title/><script src="s"/></head><body><a href="a"/>text</body></html>',
        "p.xhtml",
    )
    assert (page["text"], [link["anchor"] for link in links]) == ("text", [""])


@pytest.mark.parametrize("opening", ["<div><font size=2>row ", "<b>row ", "<table><tr><td>row "])
def test_deeply_nested_page_is_read_in_full(read, opening):
    page, [link] = read(
        opening * 2500 + "<script>no</script><h2>End</h2><p>see <a href=a>the link</a></p>last"
    )
    assert page["text"] == "row " * 2500 + "End see the link last"
    assert (page["headings"], link["anchor"], link["context"]) == (
        "End",
        "the link",
        "see the link",
    )


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<meta charset=koi8-r><p>мир".encode("koi8-r"), "text/html"),
        ("<meta charset=utf-8><p>мир".encode("cp1251"), "text/html; charset=windows-1251"),
        ("<p>мир".encode("utf-8-sig"), "text/html; charset=latin1"),
        ("<p>мир".encode("utf-16"), "text/html"),
        ("<p>мир".encode(), "text/html"),
    ],
)
def test_encodings(tmp_path, body, content_type):
    (tmp_path / "a.warc").write_bytes(response(ROOT, body, headers={"Content-Type": content_type}))
    assert ingested(tmp_path, tmp_path / "a.warc").pages[ROOT]["text"] == "мир"
