"""`label`, driven through a real pseudo-terminal."""

import os
import re
import select
import subprocess
from contextlib import contextmanager

import pytest

from helpers import COMMAND, TODAY, index_of, rows_of
from hypertools.choices import STARTER_MODEL
from hypertools.label.answer_file import AnswerFile
from hypertools.tables.labels import Labels


class Session:
    def __init__(self, process, terminal):
        self.process, self._terminal = process, terminal
        self.screen = self._until_prompt()

    def _until_prompt(self):
        seen = b""
        while not seen.endswith(b"> "):
            assert select.select([self._terminal], [], [], 90)[0], seen
            try:
                seen += os.read(self._terminal, 4096)
            except OSError:  # the program has ended
                break
        return seen.decode()

    def press(self, keys):
        os.write(self._terminal, keys.encode())
        self.screen = self._until_prompt()

    @property
    def url(self):
        return re.findall(r"^  (http\S+)", self.screen, re.MULTILINE)[-1]


@contextmanager
def session(*arguments):
    ours, theirs = os.openpty()
    command = [*COMMAND, "label", *map(str, arguments)]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            yield Session(process, ours)
        finally:
            process.kill()
            os.close(ours)


def saved(path):
    return [(row["url"], row["label"]) for row in rows_of(path.read_text(), ",")]


def test_every_key_and_a_kill_in_the_middle(today, tmp_path):
    path = tmp_path / "answers.csv"
    arguments = today, "--model", STARTER_MODEL, "-o", path
    with session(*arguments) as one:
        assert re.search(r"about \d+ of 77 pages probably still wrong", one.screen)
        assert re.search(r"It stands for \d+ pages, such as", one.screen)
        expected = [(one.url, re.search(r"\[Enter\] (\w+)", one.screen)[1])]
        one.press("\r")
        asked = one.url
        one.press("?\x1b[A2")  # keys that mean nothing, and then the second class
        assert saved(path) == [*expected, (asked, "collection")]
        one.press("\x7f")
        assert (saved(path), one.url) == (expected, asked)
        one.press("\t")
        assert one.url != asked
        one.press("typo\r")
        one.press("\x7f")
        assert "typo" not in one.screen
        expected.append((one.url, "Café, menu"))
        one.press("Cafex\x7f\x7fé, menu\r")
        assert "service  Café, menu" in one.screen
        one.process.kill()
    assert saved(path) == expected

    with session(*arguments) as two:
        assert two.url not in dict(expected)
        expected.append((two.url, "Café, menu"))
        two.press("CAFÉ, menu\r")
        two.press("q\r")
        assert (two.process.wait(), saved(path)) == (0, expected)
        assert "1 answer added" in two.screen


def test_own_classes_from_a_crawl(tmp_path):
    with session(TODAY / "sites", "--site", "fernhill.example", "-o", tmp_path / "a.csv") as one:
        assert "/products/" in (url := one.url)
        assert "[Enter]" not in one.screen
        one.press("ware\r")
        assert "/products/" not in one.url
        one.press("story\r")
        one.press("\x04")
        assert one.process.wait() == 0
    assert saved(tmp_path / "a.csv")[0] == (url, "ware")
    with session(TODAY / "sites", "-o", tmp_path / "a.csv") as two:
        assert "[1] ware  [2] story" in two.screen


def test_page_text_stays_text(tmp_path):
    page = "<title>=1+1 \x1b[2J\x1b]0;x\x07\x9b \u202e</title><p>words \x1b[31m here"
    index = index_of(tmp_path, {"http://t.example/": page})
    with session(index, "-o", tmp_path / "a.csv") as one:
        assert "=1+1" in one.screen
        assert not {*"\x1b\x07\x9b\u202e"} & {*one.screen}
        one.press("x\r")
        assert "No page is left" in one.screen
    assert ",=1+1" not in (tmp_path / "a.csv").read_text()


def test_without_a_terminal_it_points_to_suggest(today, tmp_path):
    command = [*COMMAND, "label", today, "-o", tmp_path / "a.csv"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, "hypertools suggest" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "url,label\nhttp://t.example/a,x",
        "\ufeffNote;Class;URL\r\nhm;x;http://t.example/a\r\n",
        "url\tlabel\nhttp://t.example/a\tx\n",
    ],
)
def test_answers_follow_the_header_of_a_file_that_is_there(tmp_path, text):
    (path := tmp_path / "a.csv").write_bytes(text.encode())
    file = AnswerFile(path)
    file.add(url="http://t.example/b?c,d;e", label="y; z", title="B")
    labels = Labels(path)
    assert (labels.urls[1], labels.classes) == ("http://t.example/b?c,d;e", ["x", "y; z"])
    file.remove_last()
    assert path.read_bytes() == text.encode()
