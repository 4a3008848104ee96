"""What every learner is given."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from hypertools.answers.beliefs import answers_on
from hypertools.arrays.numeric import Bools
from hypertools.errors import DataError, UsageError
from hypertools.features.fields import FIELDS, MARKUP_CLAUSE_FIELDS
from hypertools.learn.options import LearnOptions
from hypertools.messages import some_of
from hypertools.methods import METHODS, Form
from hypertools.rules.model import Setting
from hypertools.store.index import Index, load_together
from hypertools.store.web import ALL_FIELDS, PLAIN_FIELDS, Web
from hypertools.tables.labels import Labelled, Labels, LabelSource
from hypertools.tables.names import choose_names
from hypertools.tables.reader import TableSource
from hypertools.tables.relations import Relations

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """The labelled sites of an index, in memory, and what is to be learned from them."""

    web: Web
    labels: Labelled
    relations: Relations | None
    targets: list[int]  # the classes, or the relations, to learn
    method: str
    options: LearnOptions
    preprocessing: dict[str, Setting]  # the index's settings, which a model must share
    labels_name: str

    @classmethod
    def open(
        cls,
        indexes: Index | Sequence[Index],
        labels: LabelSource,
        relations: TableSource | None,
        options: LearnOptions,
    ) -> "Training":
        method = options.method_for(relations=relations is not None)
        indexes = [indexes] if isinstance(indexes, Index) else indexes
        for index in indexes:
            index.use_installed_stemmer()
        rows = Labels.of(labels)
        pairs = None if relations is None else Relations(relations)
        plain = next((index for index in indexes if not index.has("markup")), None)
        if plain:
            if any(index.has("markup") for index in indexes):
                log.info("%s: has no markup, so none is learned from any index", plain.name)
            if "markup" in options.with_views:
                raise DataError(
                    f"{plain.name}: has no markup; ingest and preprocess the crawl again"
                )
            options = replace(options, without=[*options.without, "markup"])
        fields: Sequence[str] = options.evidence(method)
        if pairs:
            fields = PLAIN_FIELDS
        elif METHODS[method].form is Form.WEIGHTS:
            fields = ALL_FIELDS if "markup" in fields else PLAIN_FIELDS
        elif "markup" in fields:
            fields = (*PLAIN_FIELDS, "markup")
        if rows.has_group_rows and not plain:
            fields = (*fields, "markup")
        find = pairs.sites_in if pairs else partial(rows.sites_in, report=len(indexes) == 1)
        web = load_together([(index, find(index)) for index in indexes], fields)
        if pairs and web.family.max() + 1 < len(web.family):
            raise UsageError(
                "--relations takes each site from one index only; leave out the older crawl"
            )
        labelled = answers_on(web, rows, required=True)
        if len(indexes) > 1:  # a label holds for its URL in every crawl
            rows.match(web.url, web.directory, report=all(index.chosen.all() for index in indexes))
            labelled = labelled.take(web.directory.find(web.key))
        if options.unlabelled == "negative":
            labelled = labelled.with_the_rest_negative(web.site)
        if pairs:
            missing = f"{pairs.name}: has no relation {{}}"
            targets = choose_names(pairs.names, options.classes, missing)
        else:
            targets = _classes_to_learn(labelled, options.classes, rows.name)
        return cls(web, labelled, pairs, targets, method, options, indexes[0].settings, rows.name)

    @property
    def names(self) -> list[str]:
        names = self.relations.names if self.relations else self.labels.classes
        return [names[target] for target in self.targets]

    @property
    def evidence(self) -> list[str]:
        return self.options.evidence(self.method, relations=self.relations is not None)

    @property
    def word_fields(self) -> list[str]:
        """The fields whose words a method of the papers reads."""
        evidence, removed = self.evidence, {*self.options.without}
        of_markup = (FIELDS[name] for name in MARKUP_CLAUSE_FIELDS)
        return [
            *(kind for kind in evidence if kind in FIELDS),
            *(
                f.name
                for f in of_markup
                if f.view and f.is_allowed(evidence) and not removed & {*f.view.evidence}
            ),
        ]

    def take_sites(self, wanted: Bools) -> "Training":
        labels = self.labels.take(wanted[self.web.site])
        return replace(self, web=self.web.take_sites(wanted), labels=labels)

    def without_labels_of(self, pages: Bools) -> "Training":
        labels = self.labels
        rest = Labelled(labels.classes, labels.positive & ~pages[:, None], labels.known & ~pages)
        return replace(self, labels=rest)


def _classes_to_learn(labelled: Labelled, wanted: Sequence[str], source: str) -> list[int]:
    present = [name for name, pages in zip(labelled.classes, labelled.positive.T) if pages.any()]
    chosen = choose_names(present, wanted, f"{source}: no page has the class {{}}")
    if not wanted and (absent := {*labelled.classes} - {*present}):
        log.warning("%s: no page of these sites is %s", source, some_of(absent))
    return [labelled.classes.index(present[n]) for n in chosen]
