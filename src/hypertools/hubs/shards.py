"""The hub step for the scores of one shard."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Bools, Floats, Ints, best_among
from hypertools.files import files
from hypertools.hubs.first_order import PLAIN_PATTERN, find_hubs, iterate
from hypertools.hubs.neighbour_mean import STRENGTH, neighbour_mean
from hypertools.hubs.options import HubOptions
from hypertools.hubs.recalibration import refine_probabilities
from hypertools.rules.calibration import contests, decide
from hypertools.rules.clauses import Clause
from hypertools.store.index import Index
from hypertools.store.web import Web
from hypertools.tables.names import name_key
from hypertools.tables.score_matrix import ScoreMatrix
from hypertools.tables.scores import decisions, rounds, rule_column, significant

_THESIS_SCALE = 0.1


@dataclass(frozen=True)
class ShardJob:
    """`probabilities` tells whether every score of the whole input lies between 0 and 1."""

    index: Index
    name: str
    options: HubOptions
    patterns: dict[str, list[Clause]]
    probabilities: bool
    best: bool = False
    titles: bool = False


@dataclass(frozen=True)
class _Layer:
    """Scores as pages by classes. `rows` of the table go to the `cells` of these matrices."""

    classes: list[str]
    rows: Ints
    cells: tuple[Ints, Ints]
    score: Floats  # before any run of `hubs`
    given: Floats  # as in the input, which `predicted` goes with
    predicted: Bools
    scored: Bools
    is_answered: Bools  # for each page, whether a person's answer decided it


def _layers(job: ShardJob, web: Web, table: pa.Table) -> Iterator[_Layer]:
    """A site that was scored in several folds is refined once for each."""
    page = to_numpy(table["page"])
    round_of_row = rounds(table, web.site[page], page)
    for number in range(round_of_row.max() + 1):
        rows = np.flatnonzero(round_of_row == number)
        own = table.take(rows)
        matrix = ScoreMatrix.of_rows(own, job.name, page[rows], len(web), job.probabilities)
        # A class with no row for a page gets the site's lowest score, or 0 if that is lower.
        lowest = np.fmin(
            np.fmin.reduceat(np.fmin.reduce(matrix.score, 1), web.site_offsets[:-1]), 0
        )
        given = np.where(matrix.is_scored, matrix.score, lowest[web.site, None])
        score = given.copy()
        if "unrefined" in own.column_names:
            score[matrix.cells] = to_numpy(own["unrefined"])
        is_answered = np.zeros(len(web), bool)
        if "answer" in own.column_names:
            is_answered[page[rows]] = to_numpy(
                pc.not_equal(own["answer"].cast(pa.string()).fill_null(""), "")
            )
        yield _Layer(
            matrix.classes,
            rows,
            matrix.cells,
            score,
            given,
            matrix.predicted,
            matrix.is_scored,
            is_answered,
        )


def _holds_on_site(web: Web, holds: Bools) -> Bools:
    """For each page, whether something holds for all pages of its site."""
    everywhere: Bools = web.site_sums(~holds)[web.site] == 0
    return everywhere


def _was_left_undecided(layer: _Layer) -> Bools:
    """The pages with a likeliest class but no prediction: without text, or below a threshold."""
    return np.asarray(decide(layer.given, exclusive=True).any(1) & ~layer.predicted.any(1))


def _decisions_follow(job: ShardJob, web: Web, layer: _Layer, *, exclusive: bool) -> Bools:
    """The pages of the sites whose input was probabilities, and decided by them alone."""
    follows = np.asarray((decide(layer.given, exclusive=exclusive) == layer.predicted).all(1))
    if exclusive:
        follows |= _was_left_undecided(layer)
        follows &= layer.score.sum(1) < 1.001
    # Rules give most pages the score 0, which is no probability but the lack of a rule.
    return _holds_on_site(web, follows) & job.probabilities & _is_graded(web, layer)


def _is_graded(web: Web, layer: _Layer) -> Bools:
    has_score = np.asarray((layer.score > 0).any(1) | ~layer.scored.any(1))
    graded: Bools = web.site_means(has_score)[web.site] > 0.9
    return graded


def _by_neighbour_mean(
    job: ShardJob, web: Web, layer: _Layer, strength: float
) -> tuple[Floats, Floats]:
    scored = np.asarray(layer.scored.any(1))
    refined, merit, _ = neighbour_mean(web, layer.score, scored, strength)
    sums_to_one = _holds_on_site(web, (np.abs(layer.score.sum(1) - 1) < 0.001) | ~scored)
    competing = _decisions_follow(job, web, layer, exclusive=True) | sums_to_one & job.probabilities
    separate = _decisions_follow(job, web, layer, exclusive=False) & ~competing
    for exclusive, pages in ((True, competing), (False, separate)):
        for classes in contests(len(layer.classes), exclusive=exclusive) if pages.any() else ():
            found = refine_probabilities(web, layer.score[:, classes], scored, strength)
            refined[np.ix_(np.flatnonzero(pages), np.array(classes))] = found[pages]
    return refined, merit


def _run(job: ShardJob, web: Web, layer: _Layer) -> tuple[Floats, Floats]:
    """Refined scores, and each page's score as a hub."""
    algorithm, scale = job.options.algorithm, job.options.scale
    if algorithm == "auto":
        return _by_neighbour_mean(job, web, layer, STRENGTH if scale is None else scale)
    guess = layer.score
    if algorithm == "1":
        guess, scale = np.zeros(guess.shape), 1
    elif not job.probabilities:  # the algorithm adds up scores from 0 to 1
        low, high = (
            f.reduceat(guess, web.site_offsets[:-1])[web.site] for f in (np.minimum, np.maximum)
        )
        guess = (guess - low) / np.maximum(high - low, 1e-300)
    results = []
    for column, name in enumerate(layer.classes):
        patterns = job.patterns.get(name_key(name), [PLAIN_PATTERN])
        found = [web.remember((p.head, p.body), partial(find_hubs, web, p)) for p in patterns]
        results.append(
            iterate(web, found, guess[:, column], _THESIS_SCALE if scale is None else scale)
        )
    authority, as_hub = np.moveaxis(np.array(results), 0, 2)
    return authority, as_hub


def _ranks_within_sites(web: Web, order: Ints) -> Ints:
    """`order` sorts the pages by site first."""
    rank = np.empty(len(web), np.int64)
    rank[order] = np.arange(len(web)) - web.site_offsets[web.site]
    return rank


def _decide_again(job: ShardJob, web: Web, layer: _Layer, refined: Floats) -> Bools:
    """Where the input predicted each page's likeliest class, so does the output.

    Any other classifier keeps its number of predictions for each site and class, and they go to
    the pages that now score highest.
    """
    was, counts = layer.predicted, web.site_sums(layer.predicted)[web.site]
    may_have_class = web.has_text | was.any(1)
    refined = np.where(layer.scored & may_have_class[:, None], refined, -np.inf)
    orders = (np.lexsort((~old, -new, web.site)) for old, new in zip(was.T, refined.T))
    predicted = np.column_stack([_ranks_within_sites(web, order) for order in orders]) < counts
    one_at_most = web.site_sums(was.sum(1) > 1)[web.site] == 0
    best = best_among(refined, predicted)
    predicted &= ~one_at_most[:, None] | (best[:, None] == np.arange(was.shape[1]))
    if job.options.algorithm == "auto":
        likeliest = _decisions_follow(job, web, layer, exclusive=True)
        predicted[likeliest] = decide(np.maximum(refined, 0), exclusive=True)[likeliest]
        predicted[likeliest & _was_left_undecided(layer)] = False
    return predicted & may_have_class[:, None]


def _read(task: tuple[Ints, list[str]]) -> pa.Table:
    return pa.concat_tables(map(files.read_scratch, task[1]))


def refine_shard(job: ShardJob, task: tuple[Ints, list[str]]) -> pa.Table:
    """`task` is the shard's sites and the files of its rows. With no sites, nothing changes."""
    table = _read(task)
    score, predicted = to_numpy(table["score"]).copy(), decisions(table, job.probabilities).copy()
    given = table.column_names
    site = table["site"].cast(pa.string()) if "site" in given else pa.repeat("", len(table))
    title, kept = pa.repeat("", len(table)), np.arange(len(table))
    if len(task[0]):
        web, page, best_rows = job.index.load(task[0], ()), to_numpy(table["page"]), []
        site, title = strings(web.site_names).take(web.site[page]), web.title.take(page)
        for layer in _layers(job, web, table):
            stays = layer.is_answered[:, None]
            refined = np.where(stays, layer.score, significant(_run(job, web, layer)[0]))
            decided = np.where(stays, layer.predicted, _decide_again(job, web, layer, refined))
            score[layer.rows], predicted[layer.rows] = refined[layer.cells], decided[layer.cells]
            best = best_among(
                refined, np.where(decided.any(1, keepdims=True), decided, layer.scored)
            )
            best_rows.append(layer.rows[best[layer.cells[0]] == layer.cells[1]])
        kept = np.sort(np.concatenate(best_rows))
    rule = rule_column(
        to_numpy(table["rule"]) if "rule" in given else np.zeros(len(table), np.int32)
    )
    columns = {"url": table["url"], "site": site, "class": table["class"].cast(pa.string())}
    columns |= {"score": score, "predicted": predicted, "rule": rule}
    columns |= {name: table[name] for name in ("fold", "label_seen", "answer") if name in given}
    columns["unrefined"] = table["unrefined" if "unrefined" in given else "score"]
    table = pa.table(columns | ({"title": title} if job.titles else {}))
    return table.take(kept) if job.best else table


def top_hubs_of_shard(job: ShardJob, count: int, task: tuple[Ints, list[str]]) -> pa.Table:
    web = job.index.load(task[0], ())
    layer = next(_layers(job, web, _read(task)))
    merit = np.round(_run(job, web, layer)[1], 6)
    merit[web.site_sums(layer.scored)[web.site] == 0] = 0
    rank = np.column_stack(
        [_ranks_within_sites(web, np.lexsort((-column, web.site))) for column in merit.T]
    )
    page, target = np.nonzero((rank < count) & (merit > 0))
    order = np.lexsort((rank[page, target], target, web.site[page]))
    page, target = page[order], target[order]
    return pa.table(
        {
            "site": strings(web.site_names).take(web.site[page]),
            "class": strings(layer.classes).take(target),
            "rank": rank[page, target] + 1,
            "score": merit[page, target],
            "url": web.url.take(page),
            "title": web.title.take(page),
        }
    )
