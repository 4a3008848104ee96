"""What a few answers do for a site that the model has never seen.

usage: answers.py OUT [TABLE]...
"""

import logging
import sys
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

import common
from hypertools import api
from hypertools.answers.interview import Interview, Opinion
from hypertools.crossval.folds import make_folds
from hypertools.features.groups import groups_by
from hypertools.learn.learn import fit
from hypertools.learn.training import Training
from hypertools.score.scorers import scorer_for
from hypertools.score.verdicts import Judge
from hypertools.tables.labels import Labelled, Labels
from quality_tables.bench import WORKERS, Bench

# So many questions are drawn up, since those about pages without a label are passed over.
SPARE_QUESTIONS = 100


@dataclass(frozen=True)
class Trial:
    """Some labelled sites, and a model that has not seen them, or none. `asked` is a mask."""

    sites: Training
    model: api.Model | None

    @property
    def web(self):
        return self.sites.web

    def judge(self, labels=None, model=None):
        model = model or self.model
        return Judge(model, scorer_for(model), self.sites.evidence, labels)

    @cached_property
    def opinion(self):
        if not self.model:
            return Opinion([], np.zeros((len(self.web), 0)), self.sites.evidence)
        score = self.judge().verdicts(self.web).scored.score
        return Opinion(self.model.targets, score, self.sites.evidence)

    def answers(self, asked):
        truth = self.sites.labels
        given = truth.positive[asked].any(0)
        classes = np.compress(given, truth.classes).tolist()
        return Labelled(classes, (truth.positive & asked[:, None])[:, given], asked)

    def rounds(self, *sizes):
        """After each round, the pages that have been asked about. A round is asked at once."""
        asked, known = np.zeros(len(self.web), bool), self.sites.labels.known
        for size in sizes:
            found = Interview(self.web, self.opinion, self.answers(asked)).ask(
                None, SPARE_QUESTIONS
            )
            pages = np.array([one.page for one in found if known[one.page]], int)
            asked = asked.copy()
            for site in range(len(self.web.site_names)):
                asked[pages[self.web.site[pages] == site][:size]] = True
            yield asked

    def labels(self, asked, wrong=None):
        """The true labels, but the next class for the `wrong` pages."""
        truth = self.sites.labels
        label = truth.positive.argmax(1) + (0 if wrong is None else wrong)
        names = np.take(truth.classes, label[asked], mode="wrap")
        return Labels(
            pa.table({"url": self.web.url.filter(asked), "label": names}), allow_empty=True
        )

    def is_right(self, classes, best):
        truth = self.sites.labels
        column = np.array([truth.classes.index(name) for name in classes])
        return truth.positive[np.arange(len(best)), column[best]]

    def right_after(self, asked, wrong=None, model=None):
        judge = self.judge(self.labels(asked, wrong) if asked.any() else None, model)
        verdicts = judge.verdicts(self.web)
        return self.is_right(verdicts.classes, verdicts.best)

    def accuracies(self, is_right, asked):
        """Of each site, on its labelled pages that were not asked about."""
        counted = self.sites.labels.known & ~asked
        right, pages = (self.web.site_sums(x) for x in (is_right & counted, counted))
        return (right[pages > 0] / pages[pages > 0]).tolist()


@cache
def bench_of(corpus):
    return Bench(replace(corpus, classes=()))


def _model_without(training, left_out, sites):
    others = training.take_sites(~sites)
    if left_out is not None:
        others = others.without_labels_of(others.labels.positive[:, left_out])
        others = replace(others, targets=[n for n in others.targets if n != left_out])
    return fit(others)


def fold_sites(corpus):
    return [fold.sites for fold in make_folds(bench_of(corpus).training, corpus.folds, None)]


@cache
def trials(corpus, left_out=None):
    training, folds = bench_of(corpus).training, fold_sites(corpus)
    models = WORKERS.map(partial(_model_without, training, left_out), folds)
    return [Trial(training.take_sites(sites), model) for sites, model in zip(folds, models)]


def over_sites(measure, some_trials):
    """`measure` gives, for each column of a table, a figure for each site of a trial."""
    found = WORKERS.map(lambda number: measure(some_trials[number]), range(len(some_trials)))
    return [float(np.mean(np.concatenate(column))) for column in zip(*found)]


def corrected(sizes, trial):
    nothing = np.zeros(len(trial.web), bool)
    return [
        trial.accuracies(trial.right_after(asked), asked)
        for asked in (nothing, *trial.rounds(*sizes))
    ]


def learned_again(corpus, sizes, trial):
    """Ours and the SVM, from the other sites' labels and the same answers."""
    bench = bench_of(corpus)
    own = np.isin(bench.web.key, trial.web.key)
    columns = []
    for asked in trial.rounds(*sizes):
        hidden = own.copy()
        hidden[own] = ~asked
        training = bench.training.without_labels_of(hidden)
        ours = trial.right_after(asked & False, model=fit(training))
        margins = bench.svm(training.labels, ~hidden).margins(
            bench.whole_svm_views, np.flatnonzero(own)
        )
        theirs = trial.is_right(bench.classes, margins.argmax(1))
        columns += [trial.accuracies(ours, asked), trial.accuracies(theirs, asked)]
    return columns


def with_a_model(corpora):
    rows = []
    for corpus, sizes in (
        (corpora[name], (5, 15) if name == "WebKB" else (5, 5)) for name in WHOLE
    ):
        before, *after = over_sites(partial(corrected, sizes), trials(corpus))
        assert bench_of(corpus).whole_svm_views  # once, before the workers are forked
        again = over_sites(partial(learned_again, corpus, sizes), trials(corpus))
        for n, answers in enumerate(np.cumsum(sizes).tolist()):
            rows.append([corpus.name, answers, before, after[n], *again[2 * n : 2 * n + 2]])
    header = ["Corpus", "Answers", "Before", "`score --labels`", "`learn` again", "SVM again"]
    common.print_table("Accuracy after a few answers for each site", header, rows)


def from_nothing(sizes, trial):
    """The accuracy of the model that is learned from the answers, without them and with them."""
    *_, asked = trial.rounds(*sizes)
    if len(trial.answers(asked).classes) < 2:
        is_right = trial.sites.labels.positive[:, trial.sites.labels.positive[asked].any(0)][:, 0]
        return [trial.accuracies(is_right, asked)] * 2
    answers = trial.answers(asked)
    model = fit(replace(trial.sites, labels=answers, targets=[*range(len(answers.classes))]))
    return [
        trial.accuracies(trial.right_after(given, model=model), asked)
        for given in (asked & False, asked)
    ]


def single_sites(corpus):
    bench = bench_of(corpus)
    return [Trial(bench.training.take_sites(bench.sites == site), None) for site in bench.sites]


def without_a_model(corpora):
    plan = [("blogs", (10,)), ("blogs", (5, 5)), ("labs", (10,)), ("labs", (5, 5))]
    plan += [("labs", (1,) * 10), ("docs7", (10, 10)), ("docs7", (5, 5, 5, 5))]
    rows = [
        [
            name,
            f"{sum(sizes)}, {sizes[0]} at a time",
            *over_sites(partial(from_nothing, sizes), single_sites(corpora[name])),
        ]
        for name, sizes in plan
    ]
    header = ["Corpus", "Answers", "`learn`, `score`", "`learn`, `score --labels`"]
    common.print_table("Accuracy from a site's own answers alone", header, rows)


def more_answers(corpora):
    sizes = 1, 1, 1, 2, 5, 10, 20, 40
    row = over_sites(partial(corrected, sizes), trials(corpora["WebKB"]))
    common.print_table("WebKB by number of answers", ["0", *map(str, np.cumsum(sizes))], [row])


def cost_of_a_slip(trial):
    """With each of ten answers wrong in turn: pages lost, in its group, and lost outside it."""
    *_, asked = trial.rounds(5, 5)
    web, counted = trial.web, trial.sites.labels.known & ~asked
    group, right = groups_by(web, trial.sites.evidence), trial.right_after(asked)
    turn = np.cumsum(asked) - 1 - np.searchsorted(web.site[asked], web.site)
    columns = [], [], []
    for number in range(10):
        wrong = asked & (turn == number)
        lost = (right.astype(int) - trial.right_after(asked, wrong)) * counted
        inside, sites = np.isin(group, group[wrong]), web.site_sums(wrong) > 0
        for column, pages in zip(columns, (lost, inside, lost * ~inside)):
            column.extend(web.site_sums(pages)[sites])
    return columns


def wrong_answers(corpora):
    rows = [
        [name, *(f"{pages:.1f}" for pages in over_sites(cost_of_a_slip, trials(corpora[name])))]
        for name in WHOLE
    ]
    header = ["Corpus", "Pages lost", "Pages in its group", "Lost outside its group"]
    common.print_table("One wrong answer in ten", header, rows)


def unknown_class(corpora):
    corpus, rows = corpora["docs7"], []
    for column, name in enumerate(bench_of(corpus).labels.classes):
        rows.append([name, *over_sites(partial(corrected, (5, 5)), trials(corpus, column))])
    rows.append(["Mean", *np.mean([row[1:] for row in rows], 0).tolist()])
    common.print_table("docs7 with a class left out of training", ["Class", "0", "5", "10"], rows)


def wrong_pages(trial):
    """Estimated as `label` does, and counted, before any answer and after ten."""
    columns, known = [], trial.sites.labels.known
    for asked in (known & False, [*trial.rounds(5, 5)][-1]):
        interview = Interview(trial.web, trial.opinion, trial.answers(asked))
        interview.ask(1)
        # Only the labelled pages can be counted, so the estimate is taken for their share.
        verdicts = trial.judge(trial.labels(asked) if asked.any() else None).verdicts(trial.web)
        error = 1 - verdicts.scored.score.max(1)
        share = error[known].sum() / max(error.sum(), 1e-9)
        columns += [[interview.wrong_pages * share], [(known & ~trial.right_after(asked)).sum()]]
    return columns


def trust(corpora):
    rows = []
    for corpus in corpora.values():
        counts = np.zeros(4)
        for trial in trials(corpus):
            judge, known = replace(trial.judge(), precision=0.95), trial.sites.labels.known
            verdicts = judge.verdicts(trial.web)
            predicted = verdicts.scored.predicted.any(1) & known
            right = predicted & trial.is_right(verdicts.classes, verdicts.best)
            unfamiliar = trial.web.site_sums(verdicts.is_unfamiliar) > 0
            counts += known.sum(), predicted.sum(), right.sum(), unfamiliar.sum()
        wrong = np.multiply(over_sites(wrong_pages, trials(corpus)), len(trials(corpus)))
        pairs = [f"{estimate:.0f} / {true:.0f}" for estimate, true in wrong.reshape(2, 2)]
        sites = f"{counts[3]:.0f} of {len(bench_of(corpus).sites)}"
        rows.append([corpus.name, counts[2] / counts[1], counts[1] / counts[0], sites, *pairs])
    header = ["Corpus", "Precision at 0.95", "Share predicted", "Sites called unfamiliar"]
    common.print_table(
        "Trust", [*header, "Wrong pages, estimated / true", "After ten answers"], rows
    )


def other_corpora(corpora):
    rows = []
    for name in ("labs", "docs7"):
        training = bench_of(corpora[name]).training
        model, row = fit(training), [name]
        for web in (bench_of(corpora[other]).web for other in WHOLE):
            verdicts = Trial(training, model).judge().verdicts(web)
            unfamiliar = web.site_sums(verdicts.is_unfamiliar) > 0
            row.append("" if web is training.web else f"{unfamiliar.sum()} of {len(unfamiliar)}")
        rows.append(row)
    common.print_table("Sites of other corpora that are called unfamiliar", ["Model", *WHOLE], rows)


WHOLE = ("blogs", "labs", "docs7", "WebKB")
TABLES = (
    with_a_model,
    without_a_model,
    more_answers,
    wrong_answers,
    unknown_class,
    trust,
    other_corpora,
)


def main(out, *names):
    logging.getLogger("hypertools").setLevel(logging.ERROR)
    Path(out).mkdir(parents=True, exist_ok=True)
    makers = common.blogs, common.labs, common.docs7, common.webkb, common.wcxb
    corpora = {corpus.name: corpus for corpus in (make(Path(out)) for make in makers)}
    for table in TABLES:
        if not names or table.__name__ in names:
            table(corpora)


if __name__ == "__main__":
    main(*sys.argv[1:])
