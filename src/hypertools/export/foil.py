"""One class as a task for Quinlan's FOIL 6."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.numeric import Array
from hypertools.errors import DataError
from hypertools.export.lines import as_text, joined_lines, write_lines
from hypertools.features.stem_counts import content_counts
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike
from hypertools.learn.clauses.candidates import frequent_words
from hypertools.learn.options import LearnOptions
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.tables.labels import Labels, LabelSource
from hypertools.tables.names import choose_names


@guarding()
def export_foil(
    index: PathLike,
    output: PathLike,
    *,
    labels: LabelSource,
    target: str,
    without: Sequence[str] = (),
    test_sites: Sequence[str] = (),
    sites: Sites = ALL_SITES,
) -> None:
    """One class as a task for Quinlan's FOIL 6, with the thesis's words and links.

    Pages are p1, p2 and so on, in the index's order. Those of `test_sites` become test cases.
    """
    files.check_writable(output)
    opened, rows = Index(index, sites), Labels.of(labels)
    evidence = LearnOptions(without=without).evidence(
        LearnOptions("foil", without=without).method_for(relations=False)
    )
    web = opened.load(rows.sites_in(opened), ["text"])
    labelled = rows.match(web.url, web.directory)
    [column] = choose_names(rows.classes, [target], f"{rows.name}: no page has the class {{}}")
    trains = np.array(Sites(exclude=test_sites).choose(web.site_names, opened.name))[web.site]
    positive = labelled.positive[:, column]
    if not (positive & trains).any():
        raise DataError(f"{rows.name}: no training page has the class {target}")
    names = pc.binary_join_element_wise("p", as_text(np.arange(1, len(web) + 1)), "")
    relation = f"{_foil_name(rows.classes[column])}_page"

    def tuples(pages: Array, after: str = "") -> str:
        return joined_lines(
            "", [names.filter(pages) if pages.dtype == bool else names.take(pages)], "", after
        )

    def pieces() -> Iterator[str]:
        yield "#page: " + ",\n".join(names.to_pylist()) + ".\n\n"
        examples = labelled.known & trains
        yield f"{relation}(page)\n{tuples(examples & positive)};\n{tuples(examples & ~positive)}.\n"
        if "links" in evidence:
            edges = joined_lines(
                "", [names.take(web.graph.start), names.take(web.graph.end)], ",", ""
            )
            yield f"*link_to(page,page)\n{edges}.\n"
        if "text" in evidence:
            counts = content_counts(web, "text")
            words = frequent_words(counts[np.flatnonzero(trains)])
            by_word = counts[:, words].tocsc()
            for n, stem in enumerate(web.vocabulary.stems.take(words).to_pylist()):
                having = by_word.indices[by_word.indptr[n] : by_word.indptr[n + 1]]
                yield f"*has_{_foil_name(stem)}(page)\n{tuples(having)}.\n"
        if (tests := labelled.known & ~trains).any():
            cases = tuples(tests & positive, ": +") + tuples(tests & ~positive, ": -")
            yield f"\n{relation}\n{cases}.\n"

    write_lines(output, pieces())


def _foil_name(text: str) -> str:
    """FOIL reads ASCII names of under 100 characters."""
    return re.sub(r"[^A-Za-z0-9]", lambda other: f"_{ord(other[0]):x}_", text)[:80]
