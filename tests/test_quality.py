"""Floors under the measures on the real corpora. Lowering one is a deliberate act."""

import hashlib

import pyarrow as pa
import pyarrow.csv
import pytest

from hypertools import api
from hypertools.learn.training import Training
from hypertools.learn.weighted.few_labels import spread_over_groups
from hypertools.rules.clauses import Has, LinkTo, joins
from hypertools.store.index import Index

CHECKSUMS = {
    "webkb-data.gtar.gz": "328fcc3313944eb8",
    "docs7.tar.xz": "c1877f242cddecb9",
}


def measured(corpus, *systems):
    return api.evaluate(
        systems, corpus.labels, classes=corpus.classes, min_positives=corpus.min_positives
    )


def crossval(corpus, method=None, without=(), models=None, **options):
    options = api.LearnOptions(method, corpus.classes, [*corpus.without, *without], **options)
    return api.crossval(corpus.index, corpus.labels, options, models=models)


def test_the_floors_belong_to_these_files(data):
    assert {
        name: hashlib.sha256((data / name).read_bytes()).hexdigest()[:16] for name in CHECKSUMS
    } == CHECKSUMS


@pytest.mark.parametrize(
    ("name", "floors"), [("webkb", (0.875, 0.80, 0.89)), ("docs7", (0.95, 0.89, 0.966))]
)
def test_the_default_method(request, tmp_path, name, floors):
    corpus = request.getfixturevalue(name)
    scores = crossval(corpus, models=tmp_path)
    plain, refined = measured(corpus, scores, api.hubs(scores, corpus.index))
    assert plain.map >= floors[0]
    assert refined.f1 >= plain.f1 >= floors[1]
    assert refined.map >= floors[2]
    assert max(path.stat().st_size for path in tmp_path.iterdir()) < 2_000_000


def test_a_model_of_300_rules(webkb):
    assert measured(webkb, crossval(webkb, max_rules=300))[0].map >= 0.84


def test_a_model_of_50_rules(webkb):
    assert measured(webkb, crossval(webkb, max_rules=50))[0].map >= 0.81


def test_foil_and_what_follows_from_it(webkb, tmp_path):
    scores = crossval(webkb, "foil", models=tmp_path, patterns=True)
    models = {path.stem: api.load_model(path) for path in tmp_path.iterdir()}
    patterns = [
        api.hubs(scores, webkb.index, api.HubOptions("3", model=m), sites=api.Sites([s]))
        for s, m in models.items()
    ]
    refined = (
        api.hubs(scores, webkb.index, api.HubOptions(algorithm)) for algorithm in ("2", "auto")
    )
    others = (
        crossval(webkb, "foil", ["links"]),
        crossval(webkb, "pilfs"),
        pa.concat_tables(patterns),
    )
    foil, second, auto, words, pilfs, third = measured(webkb, scores, *refined, *others)
    assert foil.f1 >= 0.53
    assert pilfs.map > foil.map >= 0.39
    assert min(second.map, auto.map, third.map) >= 0.55
    assert words.map < foil.map - 0.1
    for model in models.values():
        widest = next(clause for clause in model.clauses if clause.target == "student")
        assert LinkTo("B", "A") in widest.body
        assert any(isinstance(x, Has) and x.variable == "B" for x in widest.body)
        assert next(p for p in model.patterns if p.target == "student").body == (
            LinkTo("Hub", "A"),
        )


def test_relations(webkb, data, tmp_path):
    pairs = data / "webkb-relations.csv"

    def measures(key, classes=None, models=None, **options):
        scores = api.crossval(
            webkb.index,
            webkb.labels,
            api.LearnOptions(**options),
            relations=pairs,
            classes=classes,
            models=models,
        )
        return [
            own[key]
            for own in api.evaluate([scores], relations=pairs)[0].measures["classes"].values()
        ]

    assert all(
        f1 >= floor for f1, floor in zip(measures("f1", models=tmp_path), (0.95, 0.83, 0.80))
    )
    classes = api.crossval(webkb.index, webkb.labels)
    found = measures("f1", classes)
    assert all(f1 >= floor for f1, floor in zip(found, (0.90, 0.67, 0.50))), found
    assert measures("recall")[0] > max(
        measures("recall", method="foil", heuristic=h)[0] for h in ("gain", "m-estimate")
    )
    assert any(
        len(joins(clause.body)) > 1 for clause in api.load_model(tmp_path / "texas.rules").clauses
    )


def test_hubs_keeps_small_classes_and_calibration(webkb):
    scores = api.crossval(webkb.index, webkb.labels)
    plain, refined = api.evaluate([scores, api.hubs(scores, webkb.index)], webkb.labels)
    assert refined.f1 >= plain.f1 - 0.005
    assert refined.map > plain.map
    score, positive = (x.reshape(-1, 7) for x in (refined.truth.score, refined.truth.positive))
    accuracy = positive[range(len(score)), score.argmax(1)].mean()
    assert score.max(1).mean() == pytest.approx(accuracy, abs=0.03)


def test_a_few_labels_on_large_groups_do_not_upset_the_calibration(docs7):
    sites, options = api.Sites(["postgresql.example"]), docs7.learn_options()
    truth = dict(
        zip(*pyarrow.csv.read_csv(docs7.labels).select(["url", "label"]).to_pydict().values())
    )
    asked = api.suggest(docs7.index, count=100, without=["url"], sites=sites)["url"].to_pylist()
    urls = [url for url in asked if url in truth][:10]
    labels = pa.table({"url": urls, "label": [truth[url] for url in urls]})
    model = api.learn(docs7.index, labels, options, sites=sites)
    assert model.column("slope", 0).min() > 4
    [found] = docs7.evaluate(api.score(model, docs7.index, sites=sites))
    assert found.measures["best_class"]["micro_precision"] > 0.9


@pytest.mark.parametrize(("name", "floors"), [("blogs", (0.98, 0.96)), ("labs", (0.9, 0.85))])
def test_todays_sites(request, name, floors):
    corpus = request.getfixturevalue(name)
    found = corpus.figures(corpus.crossval())
    assert all(figure >= floor for figure, floor in zip(found, floors)), found


def test_labels_do_not_spread_on_a_hand_made_site(webkb):
    some = pyarrow.csv.read_csv(webkb.labels).take(list(range(0, 4000, 50)))
    training = Training.open(Index(webkb.index), some, None, api.LearnOptions())
    assert not spread_over_groups(training).implied.any()
