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
from hypertools.label.terminal import BACKSPACES, END_OF_INPUT, ENTER, Terminal, require_terminal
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
from hypertools.tables.names import name_key
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)
# With a model, sites are drawn at random until they have this many pages.
_MOST_PAGES = 100_000
# No letter is a command, so that typing a class's name cannot do something else.
_SKIP, _CLASS_KEYS = "\t", "1234567890"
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
        dialogue = _Dialogue(interview, file, terminal, _in_order_of_use(loaded, answers))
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


def _in_order_of_use(model: Model | None, answers: Labels | None) -> list[str]:
    """So that a class has the same key in a later run."""
    used = [answers.classes[n] for n in answers.label] if answers else []
    return [*dict.fromkeys(map(name_key, [*(model.targets if model else ()), *used]))]


class _Dialogue:
    def __init__(
        self, interview: Interview, file: AnswerFile, terminal: Terminal, order: list[str]
    ) -> None:
        self._rank = {name: rank for rank, name in enumerate(order)}
        self._interview, self._file, self._terminal = interview, file, terminal
        self._done: list[Suggestion] = []

    @property
    def answers(self) -> int:
        return len(self._done) - len(self._interview.skipped)

    @property
    def _menu(self) -> list[str]:
        last = len(self._rank)
        return sorted(self._interview.classes, key=lambda c: self._rank.get(name_key(c), last))

    def outlook(self) -> str:
        interview = self._interview
        pages = int(interview.web.has_text.sum())
        if len(interview.classes) < 2:
            return f"{counted(pages, 'page')}, and no two classes to tell apart yet"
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
        if menu := self._menu:
            keyed = [f"[{key}] {name}" for key, name in zip(_CLASS_KEYS, menu)]
            show("  ".join(c.replace(" ", "\xa0") for c in (*keyed, *menu[len(keyed) :])), lines=20)
        show("Type a class and Enter, or  [Tab] skip  [Backspace] undo  [Ctrl-D] quit")
        guess = (
            f"[Enter] {plain_text(question.guess)} ({question.chance:.0%}) "
            if question.guess
            else ""
        )
        self._terminal.write(f"{guess}> ")

    def _obey(self, question: Suggestion) -> bool:
        """Wait for a key that means something. Returns whether to go on."""
        interview, terminal = self._interview, self._terminal
        meaning = dict(zip(_CLASS_KEYS, self._menu))
        if question.guess:
            meaning[ENTER] = question.guess
        commands = {_SKIP, END_OF_INPUT, *BACKSPACES * bool(self._done)}
        while not ((key := terminal.key()) in {*meaning, *commands} or key.isalpha() or key == " "):
            terminal.write("\a")
        if key == END_OF_INPUT:
            return False
        if key in BACKSPACES:
            last = self._done.pop()
            if last.page not in interview.skipped:
                self._file.remove_last()
            interview.withdraw(last.page)
            terminal.show("undone")
        elif key == _SKIP:
            interview.skip(question.page)
            self._done.append(question)
            terminal.show("skipped")
        elif name := meaning.get(key) or terminal.line(key):
            if name == "q":  # as many people will try
                return False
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
