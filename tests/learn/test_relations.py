"""Relations between pages."""

import pyarrow as pa
import pytest
import rdflib

from helpers import LABELS, NEW_SITE, RELATIONS, index_of, labels_of, rows_of, site
from hypertools import api
from hypertools.rules.clauses import joins
from hypertools.rules.file.reader import parse_model

T = "http://t.example/"
HEADER = "format_version(1). setting(method, 'path-mcp'). setting(learns, relations).\n"
DIRECT = HEADER + "relation(A, B, r, 0.9) :- is_a(A, [x]), is_a(B, [y]), link_to(A, B).\n"


def pairs(*rows, host="t.example", **more):
    ends = {
        name: [f"http://{host}/{row[n]}" for row in rows]
        for n, name in enumerate(("source", "target"))
    }
    return pa.table({"relation": ["r"] * len(rows), **ends, **more})


def found(table):
    return {
        row["source"][len(T) :] + row["target"][len(T) :]: row["score"] for row in table.to_pylist()
    }


def test_path_mcp_finds_the_two_link_path_that_foil_misses(index):
    f1 = {
        method: api.evaluate(
            [api.crossval(index, LABELS, api.LearnOptions(method), relations=RELATIONS)],
            relations=RELATIONS,
        )[0].f1
        for method in ("path-mcp", "foil")
    }
    assert f1 == {"path-mcp": 1, "foil": 0}


def test_the_most_common_path_is_refined_by_a_links_words(tmp_path):
    """Each of a..f links to two people, and only the anchor says which is its own."""
    pages = {
        f"{T}{c}": f'<a href="{c.upper()}">owner</a><p><a href="Z">visitor</a>' for c in "abcdef"
    }
    pages |= {f"{T}{c}": "person" for c in "ABCDEFZ"}
    related = pairs(*(c + c.upper() for c in "abcdef"))
    [clause] = api.learn(
        index_of(tmp_path, pages), labels_of(x="abcdef", y="ABCDEFZ"), relations=related
    ).clauses
    assert (len(joins(clause.body)), clause.body[-1].term, clause.covers) == (1, "owner", (6, 0))


def test_types_alone_are_never_an_answer(tmp_path):
    index = index_of(tmp_path, site(dict.fromkeys("abcdz", "x")))
    assert (
        api.learn(
            index, labels_of(x="abcd", y="z"), relations=pairs("az", "bz", "cz", "dz")
        ).clauses
        == []
    )


def chances(**pages):
    rows = [(T + page, name, chance) for page, (name, chance) in pages.items()]
    return pa.table(dict(zip(("url", "class", "score"), zip(*rows))))


def test_class_probabilities_weigh_a_pair(tmp_path):
    index = index_of(tmp_path, site(dict.fromkeys("abyz", "x"), ["ay", "by", "az"]))
    classes = chances(a=("x", 1), b=("x", 0.5), y=("y", 0.2), z=("y", 0.001))
    assert found(api.score(parse_model(DIRECT, "m"), index, classes=classes)) == {
        "ay": 0.18,
        "by": 0.09,
    }
    # If a site has just one y, its likeliest candidate is taken, however unsure.
    assert found(api.score(parse_model(DIRECT + "single(y, 1).", "m"), index, classes=classes)) == {
        "ay": 0.9,
        "by": 0.45,
    }


def test_a_page_that_all_link_to_joins_no_pairs(tmp_path):
    from hypertools.learn.clauses.relations import path_body
    from hypertools.rules.facts import Facts
    from hypertools.rules.matcher import match
    from hypertools.store.index import Index

    names = [f"p{n}" for n in range(300)]
    links = [*((name, "home") for name in names), ("p0", "few"), ("p1", "few")]
    web = Index(index_of(tmp_path, site(dict.fromkeys([*names, "home", "few"], "x"), links))).load()
    assert len(match(Facts(web), path_body([True, False]), "AB")) == 2


def test_a_pair_that_was_never_proposed_is_missed():
    scores = pairs("ab", "ac", score=[0.9, 0.8])
    labelled = pa.concat_tables(
        [pairs("ab", "xy", "xz", "xw"), pairs("ab", host="unscored.example")]
    )
    measures = api.evaluate([scores], relations=labelled)[0].measures["classes"]["r"]
    assert (measures["precision"], measures["recall"], measures["ap"]) == (0.5, 0.25, 0.25)


def test_from_classes_to_facts_explanations_and_triples(demo, index, cli, tmp_path):
    classes = "--classes", demo / "scores.csv"
    cli(
        "score",
        demo / "pairs.rules",
        index,
        *classes,
        "--site",
        NEW_SITE,
        "-o",
        tmp_path / "pairs.csv",
    )
    rows = rows_of((tmp_path / "pairs.csv").read_text(), ",")
    assert [row["predicted"] for row in rows] == ["true"] * 4
    told = cli(
        "explain", demo / "pairs.rules", index, rows[0]["source"], rows[0]["target"], *classes
    ).out
    assert f"curator: {float(rows[0]['score']):.3f}, predicted" in told
    assert 'A to C: "Credits"' in told
    graph = rdflib.Graph().parse(
        data=cli("export", demo / "scores.csv", tmp_path / "pairs.csv", "--format", "ntriples").out,
        format="nt",
    )
    assert {
        (str(a), str(b)) for a, b in graph.subject_objects(rdflib.URIRef("urn:hypertools:curator"))
    } == {(r["source"], r["target"]) for r in rows}
    assert len([*graph.subjects(rdflib.RDF.type)]) == api.info(index)["pages"]


def test_odd_names_make_valid_triples(tmp_path):
    table = pa.table(
        {"url": ["http://a.example/x|y?q={1}^\\"], "class": ['a "b" <é>'], "score": [1.0]}
    )
    api.export_ntriples([table], tmp_path / "t.nt", namespace="https://terms.example/")
    [(page, _, kind)] = rdflib.Graph().parse(tmp_path / "t.nt")
    assert (str(page), str(kind)) == (
        "http://a.example/x%7Cy?q=%7B1%7D%5E%5C",
        "https://terms.example/a%20%22b%22%20%3C%C3%A9%3E",
    )


def test_classes_that_do_not_fit_are_named(demo, index):
    with pytest.raises(
        api.DataError, match=r"has no class (exhibition|staff), which the rules need"
    ):
        api.score(demo / "pairs.rules", index, classes=labels_of(x="a"))
    with pytest.raises(api.DataError, match="gives no page"):
        api.score(demo / "pairs.rules", index, classes=labels_of(staff="a", exhibition="b"))


@pytest.mark.parametrize("written", ["caf\u00e9", "cafe\u0301", "\uff43af\u00e9"])
def test_a_type_matches_its_class_in_any_unicode_form(tmp_path, written):
    index = index_of(tmp_path, site({"a": "x", "b": "y"}, [("a", "b")]))
    classes = pa.table({"url": [T + "a", T + "b"], "label": [written, "y"]})
    model = parse_model(DIRECT.replace("[x]", f"['{written}']"), "model")
    assert found(api.score(model, index, classes=classes)) == {"ab": 0.9}
    api.export_prolog(index, tmp_path / "facts.pl", labels=classes)
    assert written in (tmp_path / "facts.pl").read_text()
