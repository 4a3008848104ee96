"""The loop of question and answer."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from hypertools.answers.interview import Interview, Suggestion
from hypertools.arrays.numeric import evenly_spaced
from hypertools.errors import UsageError
from hypertools.features.spellings import words_in
from hypertools.files.paths import PathLike
from hypertools.groups.groups import EXAMPLE_TITLES
from hypertools.label.answer_file import AnswerFile
from hypertools.label.terminal import END_OF_INPUT, ENTER, Terminal, require_terminal
from hypertools.messages import counted, plain_text
from hypertools.preparation import Preparation, prepared
from hypertools.rules.file.reader import load_model
from hypertools.rules.model import Model
from hypertools.score.score import open_answers
from hypertools.score.scorers import open_model, require_classes
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.store.web import Web
from hypertools.suggest.interviews import (
    POOL_PAGES,
    interview_with_model,
    interview_without_model,
    pool,
)
from hypertools.tables.labels import Labels
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)
# With a model, sites are drawn at random until they have this many pages.
_MOST_PAGES = 100_000
_NEW, _SKIP, _UNDO, _QUIT = "nsuq"
_CLASS_KEYS = "1234567890abcdefghijklmoprtvwxyz"
_OPENING_WORDS = 45


def label(
    sources: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    model: Model | PathLike | None = None,
    labels: Sequence[PathLike] = (),
    without: Sequence[str] = (),
    preparation: Preparation | None = None,
    workers: Workers = ALL_CORES,
) -> int:
    """Ask about pages until the person quits. Returns how many answers `output` gained."""
    require_terminal()
    file = AnswerFile(output)
    if model is not None and without:
        raise UsageError("--without is for learning; a --model reads what it was learned with")
    given = [*labels, *[output] * file.has_content]
    answers = Labels(given, allow_empty=True) if given else None
    loaded = None if model is None else require_classes(load_model(model))
    with prepared(sources, (preparation or Preparation()).for_model(loaded), workers) as ready:
        interview = _open(ready.index, loaded, open_answers(answers, ready.index), without)
    with Terminal() as terminal:
        dialogue = _Dialogue(interview, file, terminal)
        with suppress(KeyboardInterrupt):
            dialogue.run()
        terminal.show()
    log.info("%s: %s added; %s", output, counted(dialogue.answers, "answer"), dialogue.outlook())
    return dialogue.answers


def _open(
    index: Index, model: Model | None, answers: Labels | None, without: Sequence[str]
) -> Interview:
    sites = pool(index, POOL_PAGES if model is None else _MOST_PAGES, 0)
    if len(sites) < index.chosen.sum():
        log.info(
            "asking about %s of %s; choose others with --site",
            f"{len(sites):,}",
            counted(int(index.chosen.sum()), "site"),
        )
    if model is None:
        return interview_without_model(index, answers, sites, without)
    judge = Judge.of(open_model(model, index), index, answers)
    return interview_with_model(index, judge, sites)


class _Dialogue:
    def __init__(self, interview: Interview, file: AnswerFile, terminal: Terminal) -> None:
        self._interview, self._file, self._terminal = interview, file, terminal
        self._done: list[Suggestion] = []

    @property
    def answers(self) -> int:
        return len(self._done) - len(self._interview.skipped)

    def outlook(self) -> str:
        interview = self._interview
        pages = int(interview.web.has_text.sum())
        if not interview.classes:
            return f"none of {counted(pages, 'page')} has a class yet"
        wrong = round(interview.wrong_pages)
        right = f"{1 - wrong / max(pages, 1):.1%} right"
        return f"about {wrong:,} of {counted(pages, 'page')} probably still wrong ({right})"

    def run(self) -> None:
        while found := self._interview.ask(1):
            self._show(found[0])
            if not self._obey(found[0]):
                return
        self._terminal.show("No page is left to ask about.")

    def _show(self, question: Suggestion) -> None:
        web, show, page = self._interview.web, self._terminal.show, question.page
        show()
        show(f"Question {len(self._done) + 1}: {self.outlook()}")
        show()
        show(web.title[page].as_py() or "(no title)", indent="  ", lines=2)
        self._terminal.write(f"  {plain_text(web.url[page].as_py())}\n")  # whole, to be clicked
        show(opening_words(web, page, _OPENING_WORDS), indent="  ", lines=3)
        show()
        others = question.followers[question.followers != page]
        show(
            f"It stands for {counted(len(others) + 1, 'page')}{', such as' * bool(len(others))}",
            indent="  ",
        )
        for other in evenly_spaced(others, EXAMPLE_TITLES).tolist():
            show(web.title[other].as_py() or web.url[other].as_py(), indent="    - ")
        show()
        if classes := self._interview.classes:
            choices = (
                f"[{key}] {name}".replace(" ", "\xa0") for key, name in zip(_CLASS_KEYS, classes)
            )
            show("  ".join(choices), lines=20)
        show(f"[{_NEW}] type a class  [{_SKIP}] skip  [{_UNDO}] undo  [{_QUIT}] quit")
        guess = (
            f"[Enter] {plain_text(question.guess)} ({question.chance:.0%}) "
            if question.guess
            else ""
        )
        self._terminal.write(f"{guess}> ")

    def _obey(self, question: Suggestion) -> bool:
        """Wait for a key that means something. Returns whether to go on."""
        interview, terminal = self._interview, self._terminal
        meaning = dict(zip(_CLASS_KEYS, interview.classes))
        if question.guess:
            meaning[ENTER] = question.guess
        commands = {_NEW, _SKIP, _QUIT, END_OF_INPUT, *[_UNDO] * bool(self._done)}
        while (key := terminal.key().lower()) not in {*meaning, *commands}:
            terminal.write("\a")
        if key in (_QUIT, END_OF_INPUT):
            return False
        if key == _UNDO:
            last = self._done.pop()
            if last.page not in interview.skipped:
                self._file.remove_last()
            interview.withdraw(last.page)
            terminal.show("undone")
        elif key == _SKIP:
            interview.skip(question.page)
            self._done.append(question)
            terminal.show("skipped")
        elif name := terminal.line("class: ") if key == _NEW else meaning[key]:
            web, name = interview.web, interview.answer(question.page, name)
            self._file.add(
                url=web.url[question.page].as_py(),
                label=name,
                title=web.title[question.page].as_py(),
            )
            self._done.append(question)
            terminal.show(f"saved as {name}")
        return True


def opening_words(web: Web, page: int, count: int) -> str:
    """Of the page's main text, where that is known. An index keeps no punctuation."""
    own = words_in(web, "content" if web.markup else "text", page)[:count]
    return " ".join(web.vocabulary.written.take(own).to_pylist())
