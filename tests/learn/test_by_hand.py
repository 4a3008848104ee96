"""Each algorithm of the papers on an example worked out by hand, or beside a library."""

from math import log, log2

import networkx
import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import mutual_info_classif
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from helpers import HEADER, LABELS, index_of, labels_of, predicted, site
from hypertools import api
from hypertools.arrays.sparse import tally
from hypertools.features.smart_weights import vectors
from hypertools.learn import word_selection
from hypertools.learn.clauses.covering import foil_gain, m_estimate
from hypertools.learn.clauses.hybrid import best_threshold
from hypertools.learn.clauses.predicates import Collection
from hypertools.learn.word_selection import mutual_information
from hypertools.rules.clauses import Bayes, Has, LinkTo, Page
from hypertools.rules.facts import Facts
from hypertools.rules.file.reader import parse_model
from hypertools.rules.file.writer import clause_text
from hypertools.store.index import Index

T = "http://t.example/"
COLOURS = ["red", "green", "blue", "black", "white", "pink", "brown", "gold", "grey", "teal", "tan"]


def learned(index, labels, method, **options):
    return api.learn(index, labels, api.LearnOptions(method, ["yes"], **options))


def column(table, name="score"):
    return table[name].to_pylist()


def weights(model):
    return {(row["place"], row["term"]): row["weight"] for row in model.weights.to_pylist()}


def test_gain_and_m_estimate():
    # From 4 of 16 to 3 of 4: each of the 3 saves log2(16/4) - log2(4/3) bits.
    assert foil_gain(np.array([[3.0], [1.0]]), np.array([[4.0], [12.0]])) == pytest.approx(
        3 * log2(3)
    )
    assert m_estimate(9, 1, prior=0.25) == pytest.approx(9.5 / 12)


def listed_pages(folder):
    """Nothing but the page that lists them tells a..f from g..l."""
    words = dict.fromkeys("abcdefghijkl", "same") | {
        "x": "roster names",
        "y": "links list",
        "z": "roster",
        "w": "links",
    }
    links = [*(f"x{p}" for p in "abcdef"), *(f"y{p}" for p in "ghijkl")]
    return index_of(folder, site(words, links)), labels_of(yes="abcdef", no="ghijkl")


def test_foil_looks_past_a_link_that_has_no_gain(tmp_path):
    [clause] = learned(*listed_pages(tmp_path), "foil").clauses
    assert clause.body == (Page("A"), LinkTo("B", "A"), Has("B", "text", "roster"))
    assert (clause.covers, clause.confidence) == ((6, 0), (6 + 2 * 0.5) / (6 + 2))


@pytest.mark.parametrize(
    ("to_yes", "to_no", "body"),
    [
        (["AB"], ["AB", "BC"], "link_to(A, B), \\+ link_to(B, _)"),
        (["AB", "BA"], ["AB", "CA", "BC"], "link_to(B, A), link_to(A, B)"),
        (["AB", "Bk"], ["AB", "Bm"], "link_to(A, B), link_to(B, C), has(C, text, key)"),
    ],
    ids=["a dead end", "a link back", "a chain"],
)
def test_foil_is_first_order(tmp_path, to_yes, to_no, body):
    """A few negative pages have no links at all, which draws the search to the first link."""
    words, links = {"k": "key", "k2": "key", "m": "", **{f"lone{n}": "" for n in range(6)}}, []
    for kind, shape in (("yes", to_yes), ("no", to_no)):
        for n in range(30):
            names = {letter: f"{kind}{letter}{n}" for letter in "ABC"} | {"k": "k", "m": "m"}
            words |= {names[letter]: "" for letter in "ABC"}
            links += [(names[a], names[b]) for a, b in shape]
    pages = {kind: [f"{kind}A{n}" for n in range(30)] for kind in ("yes", "no")}
    labels = labels_of(yes=pages["yes"], no=[*pages["no"], *(f"lone{n}" for n in range(6))])
    [clause] = learned(index_of(tmp_path, site(words, links)), labels, "foil").clauses
    assert clause_text(clause).endswith(f"page(A), {body}.")
    assert clause.covers == (30, 0)


def test_naive_bayes(tmp_path):
    index = index_of(
        tmp_path, site({"a": "red red blue", "b": "blue green", "c": "red green green pink"})
    )
    model = learned(index, labels_of(yes="a", no="b"), "bayes")
    # Laplace: yes has red 3/6, blue 2/6, green 1/6; no has 1/5, 2/5, 2/5. Pink is unknown.
    odds = (3 / 6 / (1 / 5)) * (1 / 6 / (2 / 5)) ** 2
    assert column(api.score(model, index))[2] == pytest.approx(odds / (1 + odds), abs=1e-4)


@pytest.mark.parametrize(
    ("representation", "expected"),
    [
        (
            2,
            {
                ("page_and_neighbours", "red"): 2 / 5 / (1 / 4),
                ("page_and_neighbours", "blue"): 2 / 5 / (1 / 4),
                ("page_and_neighbours", "green"): 1 / 5 / (2 / 4),
            },
        ),
        (
            3,
            {
                ("page", "red"): 2 / 5 / (1 / 4),
                ("neighbours", "blue"): 2 / 5 / (1 / 4),
                ("page", "green"): 1 / 5 / (2 / 4),
            },
        ),
    ],
)
def test_propositional_representations(tmp_path, representation, expected):
    index = index_of(tmp_path, site({"a": "red", "b": "green", "n": "blue"}, ["an", "na"]))
    model = learned(index, labels_of(yes="a", no="b"), "bayes", representation=representation)
    assert weights(model) == pytest.approx(
        {key: log(ratio) for key, ratio in expected.items()}, abs=1e-4
    )


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    """Sixty pages of random colours, of which the first forty are labelled."""
    chance = np.random.default_rng(0)
    texts = [" ".join(chance.choice(COLOURS, chance.integers(3, 14))) for _ in range(60)]
    names, yes = [f"{n:02}" for n in range(60)], chance.random(40) < 0.4
    labels = labels_of(yes=np.array(names[:40])[yes], no=np.array(names[:40])[~yes])
    return (
        index_of(tmp_path_factory.mktemp("bags"), site(dict(zip(names, texts)))),
        labels,
        CountVectorizer().fit_transform(texts),
        yes,
    )


def test_naive_bayes_agrees_with_scikit_learn(bags):
    index, labels, counts, yes = bags
    expected = MultinomialNB().fit(counts[:40], yes).predict_proba(counts)[:, 1]
    # The tolerance is that of weights written with five digits.
    assert column(api.score(learned(index, labels, "bayes"), index)) == pytest.approx(
        expected, abs=1e-4
    )


def test_mutual_information_agrees_with_scikit_learn(bags):
    *_, counts, yes = bags
    present = (counts[:40] > 0).toarray()
    found = mutual_information(
        np.stack([present[yes].sum(0), present[~yes].sum(0)]), np.array([yes.sum(), (~yes).sum()])
    )
    assert found / 40 == pytest.approx(
        mutual_info_classif(present, yes, discrete_features=True), abs=1e-8
    )


def test_knn_agrees_with_scikit_learn(bags):
    index, labels, counts, yes = bags
    counts = counts.toarray()
    values = np.where(counts, 1 + np.log2(np.maximum(counts, 1)), 0) * np.log2(
        40 / (counts[:40] > 0).sum(0)
    )
    peer = KNeighborsClassifier(5, weights=lambda distance: 1 - distance, metric="cosine").fit(
        values[:40], yes
    )
    distance, nearest = peer.kneighbors(values[40:])
    scores = api.score(learned(index, labels, "knn"), index)[40:]
    assert column(scores) == pytest.approx(((1 - distance) * yes[nearest]).mean(1), abs=1e-3)
    assert column(scores, "predicted") == peer.predict(values[40:]).tolist()


@pytest.mark.parametrize(("kind", "values"), [("b", [1, 2]), ("a", [1, 1.25]), ("l", [3, 2])])
def test_term_weights_of_knn(kind, values):
    counts = tally(np.zeros(5), np.array([0, 0, 0, 0, 1]), (1, 2))
    assert vectors(counts, kind, np.array([1, 2])).toarray()[0] == pytest.approx(
        values / np.linalg.norm(values)
    )


def test_inventing_a_predicate(tmp_path):
    """Algorithm 5: b is in both sets and counts as positive, and d has no word that is known."""
    web = Index(
        index_of(
            tmp_path,
            site({"a": "red red pink", "b": "red", "c": "blue pink", "d": "gold", "e": "blue"}),
        )
    ).load()
    positive, negative = np.array([1, 1, 0, 0, 0], bool), np.array([0, 1, 1, 0, 1], bool)
    predicate = Collection(Facts(web), "text", held_out=False, among_all=False).invent(
        positive, negative, 2
    )
    assert predicate.terms.to_pylist() == ["blue", "red"]
    assert predicate.weights == pytest.approx(
        [log(1 / 5 / (3 / 4)), log(4 / 5 / (1 / 4))], abs=1e-4
    )
    assert (predicate.odds.known & (predicate.odds.value > 0)).tolist() == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert not predicate.odds.known[3]


def test_a_held_out_predicate_gets_no_credit_for_what_it_memorised(tmp_path):
    words = {f"{n:02}": COLOURS[n // 3] for n in range(12)}
    collection = Collection(Facts(Index(index_of(tmp_path, site(words))).load()), "text")
    positive, fold = np.arange(12) // 3 % 2 == 0, np.arange(12) // 6
    assert ((collection.invent(positive, ~positive, 4).odds.value > 0) == positive).all()
    assert not collection.invent(positive, ~positive, 4, fold).odds.known.any()


def test_pilfs_needs_one_clause_where_no_single_word_will_do(tmp_path):
    words = {f"y{n}": COLOURS[n % 4] for n in range(12)} | {
        f"n{n}": COLOURS[4 + n % 4] for n in range(12)
    }
    labels = labels_of(yes=[w for w in words if w[0] == "y"], no=[w for w in words if w[0] == "n"])
    model = learned(index_of(tmp_path, site(words)), labels, "pilfs", thesis_form=True, epsilon=0.5)
    [clause] = model.clauses
    assert (clause.body, clause.covers) == ((Page("A"), Bayes(("A",), ("words_1",), 0)), (12, 0))
    assert column(model.weights, "weight") == pytest.approx([log(4)] * 4 + [-log(4)] * 4, abs=1e-4)


def test_the_hybrids_threshold():
    # Precision times recall: 1/3 at the first page, 4/6 at two, 9/12 at four.
    assert best_threshold(np.array([5.0, 4, 3, 2, 0]), np.array([1, 1, 0, 1, 0], bool)) == 1


def test_the_simple_hybrid_reaches_a_list_that_lacks_foils_word(tmp_path):
    index, labels = listed_pages(tmp_path / "training")
    new = index_of(tmp_path / "new", site({"a": "same", "x": "names names"}, ["xa"]))
    hybrid = learned(index, labels, "hybrid", thesis_form=True)
    # Only B is truth: by roster and name, at log 2 each, against link and list.
    assert hybrid.clauses[0].body == (Page("A"), LinkTo("B", "A"), Bayes(("B",), ("words_1",), 0))
    assert predicted(api.score(hybrid, new)) == {(T + "a", "yes")}
    assert predicted(api.score(learned(index, labels, "foil"), new)) == set()


def test_the_improved_hybrid_judges_all_pages_of_a_clause_at_once(index):
    [clause] = api.learn(index, LABELS, api.LearnOptions("hybrid", ["staff"])).clauses
    assert [type(literal) for literal in clause.body] == [Page, LinkTo, Bayes]
    assert clause.body[2].variables == ("A", "B")
    assert clause.confidence > 0.8


def guesses(**scores):
    return pa.table(
        {
            "url": [T + page for page in scores],
            "class": ["yes"] * len(scores),
            "score": [*map(float, scores.values())],
        }
    )


def test_hubs_1_agrees_with_hits(tmp_path):
    graph = networkx.gnp_random_graph(30, 0.15, seed=1, directed=True)
    names = [f"p{n:02}" for n in graph]
    index = index_of(
        tmp_path, site(dict.fromkeys(names, "x"), [(names[a], names[b]) for a, b in graph.edges])
    )
    authority = np.array([networkx.hits(graph, tol=1e-12)[1][n] for n in graph])
    found = api.hubs(guesses(**dict.fromkeys(names, 0)), index, api.HubOptions("1"))
    assert column(found) == pytest.approx(authority / authority.max(), abs=1e-5)


def test_hubs_2(tmp_path):
    """h lists a and b, and g lists c. At rest c's authority is 0.1 * c / (a + b), which is 0."""
    index = index_of(tmp_path, site(dict.fromkeys("abcgh", "x"), ["ha", "hb", "gc"]))
    scores = guesses(a=0.8, b=0, c=0, g=0, h=0)
    assert column(api.hubs(scores, index, api.HubOptions("2"))) == pytest.approx(
        [0.9, 0.1, 0, 0, 0], abs=1e-6
    )
    assert column(api.hubs(scores, index, api.HubOptions("2", scale=0.5)))[:2] == pytest.approx(
        [1.3, 0.5], abs=1e-6
    )
    assert api.top_hubs(scores, index, 1, api.HubOptions("2")).select(
        ["url", "score"]
    ).to_pylist() == [{"url": T + "h", "score": 1.0}]


def test_hubs_3_with_patterns_written_by_hand(tmp_path):
    """a and b point to t; a and c are listed by h."""
    index = index_of(tmp_path, site(dict.fromkeys("abcht", "x"), ["at", "bt", "ha", "hc"]))
    patterns = (
        "pattern(A, yes, [H], 9) :- link_to(A, H).\npattern(A, yes, [H], 5) :- link_to(H, A)."
    )
    model, scores = parse_model(HEADER + patterns, "m"), guesses(a=0.8, b=0, c=0, h=0, t=0)
    found = [
        column(api.hubs(scores, index, api.HubOptions("3", model=model, patterns=use)))[:3]
        for use in ("best", "all")
    ]
    assert found == [
        pytest.approx([0.9, 0.1, 0], abs=1e-6),
        pytest.approx([0.9, 0.05, 0.05], abs=1e-6),
    ]


def test_a_pattern_is_learned_from_a_named_page(tmp_path):
    [pattern] = learned(*listed_pages(tmp_path), "foil", patterns=True).patterns
    assert clause_text(pattern, pattern=True) == "pattern(A, yes, [Hub], 6) :- link_to(Hub, A)."


@pytest.mark.parametrize("among_all", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_ruling_words_out_early_changes_no_choice(monkeypatch, seed, among_all):
    monkeypatch.setattr(word_selection, "_FEW_WORDS", 0)
    chance = np.random.default_rng(seed)
    counts = chance.poisson(3 / np.arange(1, 401) ** 0.8, (90, 400))
    positive, negative = chance.random((2, 90)) < chance.random((2, 1))
    fold, size = np.arange(90) % 3, int(chance.integers(1, 9))
    chooser = word_selection.WordChooser(csr_array(counts.astype(np.float32)), among_all=among_all)
    found = chooser.choose(positive, negative, size, fold)
    for left_out, (words, weights) in zip(range(-1, 3), found, strict=True):
        sides = np.stack([positive, negative & ~positive]) & (fold != left_out)
        having, occurrences = sides @ (counts > 0).astype(int), sides @ counts
        merit = mutual_information(having, sides.sum(1))
        best = sorted(sorted(np.flatnonzero(having.any(0)), key=lambda w: -merit[w])[:size])
        among = occurrences if among_all else occurrences[:, best]
        shares = (occurrences[:, best] + 1) / (among + 1).sum(1, keepdims=True)
        assert words.tolist() == best
        assert weights == pytest.approx(np.log(shares[0] / shares[1]), abs=1e-3)
