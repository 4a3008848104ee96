"""Folders of pages, and archives of them."""

import io
import os
import shutil
import tarfile
import zipfile

import pytest

from helpers import ingested, rows_of, write_files
from hypertools import api

E = "http://e.example/"
MIRROR = {
    "e.example/index.html": '<a href="a.html">a</a><a href="sub/index.html#x">s</a><a href="https://www.f.example">f</a>',
    "e.example/a.html": '<a href="/sub">s</a><a href="/%7Eann/">ann</a>',
    "e.example/sub/index.html": "<p>sub",
    "e.example/~ann/index.htm": "<p>ann",
    "e.example/logo.gif": b"GIF89a\0\0",
    "f.example/index.html": "<p>f",
}
GRAPH = {
    (E, E + "a.html"),
    (E, E + "sub/"),
    (E, "http://f.example/"),
    (E + "a.html", E + "sub/"),
    (E + "a.html", E + "~ann/index.htm"),
}


def tar_of(path, members):
    with tarfile.open(path, "w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                entry.type, entry.linkname = content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return path


@pytest.mark.parametrize("form", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_a_mirror_is_the_same_as_a_folder_or_an_archive(tmp_path, form):
    source = write_files(tmp_path / "saved" / "crawl.backup", MIRROR).parent
    if form:
        source = shutil.make_archive(tmp_path / "packed", form, source)
    corpus = ingested(tmp_path, source)
    assert corpus.graph == GRAPH
    assert {page["site"] for page in corpus.pages.values()} == {"e.example", "f.example"}
    assert corpus.reasons == ["not HTML"]


def test_a_host_folder_can_be_the_source(tmp_path):
    assert (
        E + "a.html" in ingested(tmp_path, write_files(tmp_path / "m", MIRROR) / "e.example").pages
    )


def test_names_that_wget_gives(tmp_path):
    links = [
        "list.php?id=1",
        "?p=2",
        "a%20b.html",
        "about",
        "q%3Fx=a%252Fb.html",
        "team",
        "c%2B%2B.html",
        "100%25.html",
        "w.pl?a=1",
    ]
    names = [
        "list.php?id=1",
        "index.html?p=2",
        "a b.html",
        "about",
        "q?x=a%2Fb.html",
        "team.html",
        "c++.html",
        "100%.html",
        "w.pl@a=1.html",
    ]
    files = {f"e.example:81/{name}": "<html>x" for name in names}
    files["e.example:81/index.html"] = "".join(f'<a href="{link}">.</a>' for link in links)
    corpus = ingested(
        tmp_path, write_files(tmp_path / "m", files | {"e.example:81/robots.txt": "User-agent: *"})
    )
    root = "http://e.example:81/"
    urls = [
        "list.php?id=1",
        "?p=2",
        "a%20b.html",
        "about",
        "q?x=a%2Fb.html",
        "team.html",
        "c++.html",
        "100%.html",
        "w.pl@a=1.html",
    ]
    assert [link["target"] for link in corpus.links] == [root + url for url in urls]
    assert set(corpus.pages) == {root, *(root + url for url in urls)}


def test_a_name_that_is_not_utf8(tmp_path):
    folder = write_files(tmp_path / "m", {"e.example/index.html": "<a href=caf%E9.html>.</a>"})
    with open(os.fsencode(folder) + b"/e.example/caf\xe9.html", "w") as file:
        file.write("<p>x")
    assert ingested(tmp_path, folder).graph == {(E, E + "caf%E9.html")}


def test_httrack(tmp_path):
    fetches = [
        (200, "", "index.html"),
        (200, "list?page=1", "list2679.html"),
        (404, "gone", "gone.8.delayed"),
        (301, "old", "old.4.delayed"),
    ]
    log = "".join(
        f"t\t1/1\t-\t{s}\tok\ttext/html\t\thttps://e.example/{u}\t/home/x/e.example/{f}\t()\n"
        for s, u, f in fetches
    )
    files = {
        "hts-cache/new.txt": log,
        "index.html": "<p>HTTrack's list of projects",
        "e.example/index.html": '<a href="old.html">.</a><a href="gone.html">.</a>',
        "e.example/list2679.html": '<base href="/x/"><a href="index.html">.</a>',
        "e.example/old.html": '<meta http-equiv=refresh content="0; url=list2679.html?page=1">',
        "e.example/gone.html": "<p>Not found",
    }
    corpus = ingested(tmp_path, write_files(tmp_path / "m", files))
    home, listing = "https://e.example/", "https://e.example/list?page=1"
    assert corpus.graph == {(home, listing), (listing, home)}
    assert corpus.reasons == [
        "HTTP status 404",
        "HTTrack's log",
        "a page of HTTrack's own",
        "redirect",
    ]


@pytest.mark.parametrize("packed", [False, True])
def test_a_build_folder_takes_its_base_url(tmp_path, packed):
    files = {
        "index.html": '<a href="https://e.example/docs/v1.x/a">.</a>',
        "v1.x/a.html": '<a href="/docs/">.</a>',
    }
    source = write_files(tmp_path / "site" / "public", files)
    source = shutil.make_archive(tmp_path / "p", "zip", source.parent) if packed else source
    home, page = "https://e.example/docs/", "https://e.example/docs/v1.x/a.html"
    assert ingested(tmp_path, source, base_url="https://e.example/docs").graph == {
        (home, page),
        (page, home),
    }


def test_plain_folders_are_a_site_each_even_if_named_alike(tmp_path):
    files = {"index.html": "<a href=/a.html>.</a>", "a.html": "<p>a", "jquery.ui/demo.html": "<p>b"}
    corpus = ingested(
        tmp_path, *(write_files(tmp_path / name / "html", files) for name in ("one", "two"))
    )
    assert corpus.graph == {
        (f"http://{s}-html/", f"http://{s}-html/a.html") for s in ("one", "two")
    }
    assert len(corpus.pages) == 6


@pytest.mark.parametrize(
    ("site_by", "sites"),
    [
        (None, {"a.co.uk", "blog.a.co.uk", "b.co.uk"}),
        ("domain", {"a.co.uk", "b.co.uk"}),
        ("source", {"m"}),
    ],
)
def test_site_by(tmp_path, site_by, sites):
    files = {f"{host}/index.html": "<p>x" for host in ("www.a.co.uk", "blog.a.co.uk", "b.co.uk")}
    corpus = ingested(tmp_path, write_files(tmp_path / "m", files), site_by=site_by)
    assert {page["site"] for page in corpus.pages.values()} == sites


def test_the_webkb_layout(tmp_path):
    files = {
        "webkb/staff/north/http:^^a.example^~ann^": "Date: x\nContent-type: text/html\n\n"
        "<title>Ann<!WA1></title>hi <!WA2><!WA2><a href='ftp://f.example/pub'>.</a>",
        "webkb/other/north/http:^^a.example^~ann^index.html": "<p>hi",
        "webkb/other/north/ftp:^^f.example^pub": "Server: x\nContent-Type: text/plain\n\nx < y",
        "webkb/other/misc/http:^^b.example^": "<p>elsewhere",
    }
    corpus = ingested(
        tmp_path, write_files(tmp_path / "m", files), sites=api.Sites(exclude=["misc"])
    )
    assert {url: page["site"] for url, page in corpus.pages.items()} == {
        "http://a.example/~ann/": "north",
        "ftp://f.example/pub": "north",
    }
    assert corpus.pages["ftp://f.example/pub"]["text"] == "x < y"
    labels = [
        tuple(row.values()) for row in rows_of((corpus.folder / "labels.csv").read_text(), ",")
    ]
    assert labels == [
        ("ftp://f.example/pub", "other"),
        ("http://a.example/~ann/", "other"),
        ("http://a.example/~ann/", "staff"),
    ]


def test_links_and_names_in_an_archive_never_lead_outside(tmp_path):
    (tmp_path / "secret.html").write_text("<p>secret")
    members = {
        "e.example/a.html": b"<p>a",
        "../escape.html": b"<p>b",
        "e.example/out.html": (tarfile.SYMTYPE, str(tmp_path / "secret.html")),
        "e.example/up.html": (tarfile.SYMTYPE, "../../secret.html"),
        "e.example/loop.html": (tarfile.SYMTYPE, "loop.html"),
        "e.example/soft.html": (tarfile.SYMTYPE, "a.html"),
        "e.example/hard.html": (tarfile.LNKTYPE, "e.example/a.html"),
        f"e.example/{'long' * 40}.html": b"<p>a",
    }
    corpus = ingested(tmp_path, tar_of(tmp_path / "a.tar", members))
    assert {
        url.removeprefix(E)[:4]: page["text"] for url, page in corpus.pages.items()
    } == dict.fromkeys(["a.ht", "soft", "hard", "long"], "a")
    assert len(corpus.skipped) == 4


def test_links_in_a_folder_never_lead_outside(tmp_path):
    folder = write_files(tmp_path / "m" / "e.example", {"a.html": "<p>a"})
    (tmp_path / "secret.html").write_text("<p>secret")
    for name, target in {
        "out.html": tmp_path / "secret.html",
        "x.html": "y.html",
        "y.html": "x.html",
        "self": ".",
        "b.html": "a.html",
    }.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.html")
    corpus = ingested(tmp_path, folder.parent)
    assert (set(corpus.pages), len(corpus.skipped)) == ({E + "a.html", E + "b.html"}, 5)


@pytest.mark.parametrize("form", ["tar", "gztar", "xztar", "zip"])
def test_an_archive_cut_short_gives_its_intact_pages(tmp_path, form, caplog):
    files = {f"e.example/{n:02}.html": f"<p>{n} {os.urandom(3000).hex()} end" for n in range(40)}
    path = tmp_path / shutil.make_archive(tmp_path / "a", form, write_files(tmp_path / "m", files))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    corpus = ingested(tmp_path, path)
    assert 17 <= len(corpus.pages) <= 21
    assert all(page["text"].endswith("end") for page in corpus.pages.values())
    assert "cut short" in caplog.text


def test_one_corrupt_member_of_a_zip_file_loses_only_itself(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "abc":
            archive.writestr(f"e.example/{name}.html", f"<p>{name * 9}")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"bbbb", b"xxxx"))
    assert set(ingested(tmp_path, tmp_path / "a.zip").pages) == {E + "a.html", E + "c.html"}


def test_the_output_inside_the_source_is_not_read(tmp_path):
    folder = write_files(tmp_path / "m", MIRROR)
    assert ingested(folder, folder).skipped == ingested(folder, folder).skipped
