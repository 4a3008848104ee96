"""Which of the captures of one address is its page."""

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Ints, find_first, run_starts
from hypertools.crawl.catalogue.entries import Entries
from hypertools.crawl.records import Flaw, Kind
from hypertools.crawl.symptoms import Symptom


def mark_answers_to_posts(entries: Entries) -> None:
    """A request names its response, or the other way round. Failing that, they share a date."""
    is_post = entries.kind == Kind.POST
    if not is_post.any():
        return
    posts, others = np.flatnonzero(is_post), np.flatnonzero(~is_post)
    own, named = entries.numbers("identifier"), entries.numbers("concurrent")
    moment = entries.key ^ entries.date.astype(np.uint64)
    for of_answer, of_post in ((own, named), (named, own), (moment, moment)):
        found = np.where(of_post[posts] != 0, find_first(of_answer[others], of_post[posts]), -1)
        entries.flaw[others[found[found >= 0]]] = Flaw.POST
        posts = posts[found < 0]
    entries.skip(is_post, "request record")


def fill_copies(entries: Entries) -> None:
    """Give each revisit, and each link inside an archive, the content of the record it names."""
    originals = entries.latest_first(entries.kind == Kind.PAGE)
    originals = originals[np.argsort(entries.flaw[originals], kind="stable")]
    digest, identifier = entries.numbers("digest"), entries.numbers("identifier")
    for known, wanted in (
        (digest, digest),
        (identifier, identifier),
        (entries.key, entries.numbers("original_key")),
    ):
        copies = np.flatnonzero((entries.kind == Kind.COPY) & (wanted != 0))
        if len(copies):
            found = find_first(known[originals], wanted[copies])
            copies, original = copies[found >= 0], originals[found[found >= 0]]
            entries.kind[copies] = Kind.PAGE
            entries.copy_content(copies, original)
            entries.flaw[copies] = np.maximum(entries.flaw[copies], entries.flaw[original])
    entries.skip(entries.kind == Kind.COPY, "a revisit of, or link to, no page of these sources")


def redirect_stubs(entries: Entries) -> None:
    stubs = np.flatnonzero((entries.kind == Kind.PAGE) & entries.show(Symptom.STUB))
    entries.target_key[stubs] = entries.stated_keys(stubs, "refresh")
    entries.kind[stubs] = Kind.REDIRECT
    entries.reason[stubs[entries.reason[stubs] == ""]] = "a page that only redirects"


def pick_captures(entries: Entries, site: Ints) -> Ints:
    """One capture of each page, in order of site and URL.

    The least flawed wins, then the latest, the URL that sorts first, and the one read first.
    """
    captures = np.flatnonzero(entries.kind == Kind.PAGE)
    flaw = np.select(
        [entries.show(Symptom.DOUBTFUL | Symptom.NOT_FOUND), entries.show(Symptom.PLACEHOLDER)],
        [Flaw.DOUBTFUL, Flaw.NO_TEXT],
    )
    flaw = np.maximum(flaw, entries.flaw)[captures]
    url = to_numpy(pc.rank(entries.url.take(captures), tiebreaker="dense"))
    key = entries.key[captures]
    order = np.lexsort((url, -entries.date[captures], entries.flaw[captures], flaw, key))
    wins = run_starts(key[order])
    entries.skip(captures[order[~wins]], "another capture of this page was kept")
    kept = order[wins]
    return captures[kept[np.lexsort((url[kept], site[captures[kept]]))]]
