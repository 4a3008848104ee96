"""The matcher and the literal counter against slow, obvious twins, on seeded random graphs."""

import random
from itertools import product

import numpy as np
import pytest

from helpers import index_of, random_body, random_web, site
from hypertools.learn.clauses import candidates
from hypertools.learn.clauses.foil import PageTask
from hypertools.rules import matcher
from hypertools.rules.clauses import Bayes, Differ, Has, LinkTo, Page, all_variables, page_variables
from hypertools.rules.facts import Facts, Odds
from hypertools.store.index import Index


def slow_bindings(body, words, links, odds):
    """Try every page and link for every variable, as Prolog would."""
    pairs = {link[:2] for link in links}
    bindings = [{}]
    for literal in body:
        bindings = [
            new for old in bindings for new in extended(literal, old, words, links, pairs, odds)
        ]
    return bindings


def extended(literal, old, words, links, pairs, odds):
    match literal:
        case Page(name):
            return [old] if name in old else [{**old, name: page} for page in range(len(words))]
        case LinkTo(a, b, link, negated):
            options = links if link else pairs
            fits = [o for o in options if old.get(a, o[0]) == o[0] and old.get(b, o[1]) == o[1]]
            if not negated:
                return [{**old, a: o[0], b: o[1], **({link: o} if link else {})} for o in fits]
            true = not fits
        case Has(name, view, word, negated):
            true = (
                word == old[name][2] if view == "anchor" else word in words[old[name]]
            ) != negated
        case Differ(a, b):
            true = old[a] != old[b]
        case Bayes(names, _, threshold, negated):
            true = (sum(odds[old[name]] for name in names) > threshold) != negated
    return [old] * bool(true)


@pytest.mark.parametrize("seed", range(8))
def test_the_matcher_agrees_with_its_twin(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(matcher, "_SLICE_TUPLES", 7 if seed % 2 else 1 << 20)
    web, words, links = random_web(tmp_path, seed)
    chance, facts, matched = random.Random(seed), Facts(web), 0
    odds = np.array([chance.randint(-3, 3) for _ in words], float)
    facts.odds_by_name["p"] = Odds(odds, np.ones(len(odds), bool))
    for _ in range(150):
        body = random_body(chance)
        pages = page_variables(body)
        keep = chance.sample(pages, chance.randint(1, len(pages)))
        expected = {
            tuple(binding[name] for name in keep)
            for binding in slow_bindings(body, words, links, odds)
        }
        found = matcher.match(facts, body, keep)
        assert sorted(zip(*(found[name].tolist() for name in keep))) == sorted(expected), (
            body,
            keep,
        )
        matched += bool(expected)
    assert matched > 30


@pytest.mark.parametrize("seed", range(4))
def test_the_counter_agrees_with_its_twin(tmp_path, seed):
    web, words, links = random_web(tmp_path, seed, size=7)
    chance, facts = random.Random(seed), Facts(web)
    tests = candidates.Tests.of(facts, {"text": np.arange(len(web.vocabulary.stems))}, len(web))
    positive = np.array([chance.random() < 0.4 for _ in words])
    task = PageTask(
        facts,
        positive,
        np.ones(len(web), bool),
        candidates.CandidateCounter(facts, tests, 3).candidates,
    )
    checked = 0
    for body in (random_body(chance, extras=False) for _ in range(10)):
        old = all_variables(body)
        for group in task.candidates(body, task.sample(body, np.ones(task.positives, bool))):
            for column, kept in enumerate(group.kept.reshape(2, task.groups, -1).sum(1).T):
                bindings = slow_bindings(body + group.step(column), words, links, None)
                signs = [
                    positive[pages[0]]
                    for pages in {tuple(b[name] for name in old) for b in bindings}
                ]
                assert kept.tolist() == [sum(signs), len(signs) - sum(signs)], group.step(column)
                checked += 1
    assert checked > 300


@pytest.fixture(scope="module")
def clique(tmp_path_factory):
    names = [str(n) for n in range(120)]
    return Facts(
        Index(
            index_of(
                tmp_path_factory.mktemp("clique"),
                site(dict.fromkeys(names, "x"), [*product(names, names)]),
            )
        ).load()
    )


def test_a_sample_is_bounded_and_stands_for_all_tuples(clique):
    body = LinkTo("A", "B"), LinkTo("B", "C")
    sample = matcher.match(clique, body, "ABC", sample=1000)
    assert len(sample) <= 1000
    assert sample.weight.sum() == pytest.approx(120 * 119 * 119)


def test_a_chain_lists_no_tuples_and_a_runaway_join_is_refused(clique, monkeypatch):
    monkeypatch.setattr(matcher, "MOST_TUPLES", 0)
    chain = tuple(LinkTo(a, b) for a, b in zip("ABCDEFGH", "BCDEFGHI"))
    assert matcher.covered(clique, chain, "A").all()
    with pytest.raises(matcher.TooManyTuples):
        matcher.match(clique, chain, "ABCDEFGHI")
