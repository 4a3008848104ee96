"""From an index and labels to a model, by any method."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module

from hypertools.choices import CLAUSE_METHODS
from hypertools.errors import DataError
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.rules.model import Model, Setting
from hypertools.rules.seen_pages import SeenPages
from hypertools.rules.writer import numbered
from hypertools.store import files
from hypertools.store.arrays import Bools
from hypertools.store.index import Index
from hypertools.store.labels import Labelled, Labels, LabelSource, choose_names
from hypertools.store.relations import Relations
from hypertools.store.sheets import Source
from hypertools.store.sites import ALL_SITES, Sites, some_of
from hypertools.store.web import PAGE_VIEWS, Web

log = logging.getLogger(__name__)
_MODULES = {"bayes": "naive_bayes"}


@dataclass(frozen=True)
class Study:
    """The labelled sites of an index, in memory, and what is to be learned from them."""

    web: Web
    labels: Labelled
    relations: Relations | None
    targets: list[int]
    method: str
    options: LearnOptions
    preprocessing: dict[str, Setting]
    labels_name: str

    @classmethod
    def open(
        cls, index: Index, labels: LabelSource, relations: Source | None, options: LearnOptions
    ) -> "Study":
        method = options.method_for(relations=relations is not None)
        index.use_installed_stemmer()
        rows = Labels(labels)
        pairs = None if relations is None else Relations(relations)
        views = options.views(method, relations=pairs is not None)
        loaded = (*PAGE_VIEWS, "anchors") if method == "weighted" or pairs else views
        web = index.load((pairs or rows).sites_in(index), loaded)
        labelled = rows.match(web.url, web.key)
        if options.unlabelled == "negative":
            labelled = labelled.with_the_rest_negative(web.site)
        if pairs:
            targets = choose_names(
                pairs.names, options.classes, f"{pairs.name}: has no relation {{}}"
            )
        else:
            missing = f"{rows.name}: no page has the class {{}}"
            present = [
                name for name, pages in zip(rows.classes, labelled.positive.T) if pages.any()
            ]
            chosen = choose_names(present, options.classes, missing)
            targets = [rows.classes.index(present[n]) for n in chosen]
            if not options.classes and (absent := {*rows.classes} - {*present}):
                log.warning("%s: no page of these sites is %s", rows.name, some_of(absent))
        return cls(web, labelled, pairs, targets, method, options, index.settings, rows.name)

    def take_sites(self, wanted: Bools) -> "Study":
        return replace(
            self, web=self.web.take_sites(wanted), labels=self.labels.take(wanted[self.web.site])
        )

    def without_labels_of(self, pages: Bools) -> "Study":
        labels = self.labels
        rest = Labelled(labels.classes, labels.positive & ~pages[:, None], labels.known & ~pages)
        return replace(self, labels=rest)

    def learn(self) -> Model:
        if self.relations:
            from hypertools.learn import relations

            pairs = self.relations.match(self.web.key, self.web.site)
            model = relations.learn(
                self.web, self.labels, pairs, self.targets, self.method, self.options
            )
            kind: dict[str, Setting] = {"learns": "relations"}
            seen = self.web.key  # every other pair of these sites is a negative example
        else:
            model = self._learn_classes()
            kind = {"labels": "exclusive" if self.labels.exclusive else "overlapping"}
            seen = self.web.key[self.labels.known]
        settings = {"method": self.method, **self.preprocessing, **kind, **model.settings}
        return replace(model, settings=settings, seen=SeenPages.of_keys(seen))

    def _learn_classes(self) -> Model:
        training = Training(
            self.web, self.labels, self.targets, self.options.views(self.method), self.options
        )
        positive = self.labels.positive[self.labels.known][:, self.targets]
        if positive.all(0).any() and (positive == positive[0]).all():
            raise DataError(
                f"{self.labels_name}: every labelled training page is"
                f" {training.names[int(positive[0].argmax())]}, so there is nothing to tell it"
                " from; label some other pages, or use --unlabelled negative"
            )
        module = import_module(f"hypertools.learn.{_MODULES.get(self.method, self.method)}")
        method: Callable[[Training], Model] = module.learn
        model = method(training)
        if self.options.patterns:
            from hypertools.learn.patterns import learn_patterns

            model = replace(model, patterns=list(learn_patterns(training)))
        return model


def learn(
    index: files.PathLike,
    labels: LabelSource,
    options: LearnOptions | None = None,
    *,
    relations: Source | None = None,
    sites: Sites = ALL_SITES,
) -> Model:
    """Learn the classes in `labels` or, with `relations`, the relations between their pages.

    Only the sites that have labels are read.
    """
    study = Study.open(Index(index, sites), labels, relations, options or LearnOptions())
    model = study.learn()
    if model.is_relational or model.method in CLAUSE_METHODS:
        for target in sorted({*model.targets} - {clause.target for clause in model.clauses}):
            log.warning("no clause was good enough for %s, so it will never be predicted", target)
    return numbered(model)
