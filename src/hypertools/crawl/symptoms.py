"""Signs that a parsed document is not the page at its address: a stub, a shell, an error."""

import re
from collections.abc import Sequence
from enum import IntFlag
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from hypertools.arrays.arrow import combine_chunks, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.spans import bytes_of
from hypertools.crawl.html.head import Head


class Symptom(IntFlag):
    STUB = 1  # nearly empty, and leaves at once for another address
    SCRIPTED = 2  # has little text, and a script that may add more
    PLACEHOLDER = 4  # has no text, or only asks to wait or to enable JavaScript
    NOT_FOUND = 8  # says that there is no such page
    CHALLENGE = 16  # is the test that a known service sets for bots
    DOUBTFUL = 32  # is short, and speaks of bots or of access denied


# Bytes of text. Only up to SHORT_TEXT is a document's markup searched.
SHORT_TEXT, NEARLY_EMPTY = 1_500, 300
_STUB_LINKS, _STUB_SECONDS = 3, 1

# These are matched in any letter case. A dot stands for an apostrophe or a letter with an accent.
_NOT_FOUND = (
    r"(^|[|:·–—-] ?|error |erreur |fehler |oops\W*)404\b|\bnot found|no longer (exists|available)"
    r"|(not|n.t) (be found|exist|find)|nothing (was )?found|nicht gefunden|existiert nicht"
    r"|introuvable|non trouv.e|n.existe pas|no encontrad|n.o encontrad|non trovat|niet gevonden"
    r"|nie znaleziono|hittades inte|bulunamad|не найден|見つかりません|不存在|未找到|찾을 수 없"
)
_PLACEHOLDER = r"javascript|^\W*(loading|please wait)"
_DOUBTFUL = (
    r"captcha|(are|re) (you )?(a |not a )?(human|robot|bot)\b|checking (your|if the site)"
    r"|access (to this page has been )?denied|(request|you).{0,12} (blocked|rejected|unsuccessful)"
    r"|unusual traffic|too many requests|security check|verif\w+ (your|the) (browser|request)"
    r"|enable (javascript|js) and|just a moment|one moment, please|attention required|bot verif"
)
_CHALLENGE_TITLE = (
    r"^(just a moment(\.\.\.|…)|attention required! \| cloudflare|pardon our interruption"
    r"|making sure you.re not a bot!|robot challenge screen|vercel security checkpoint|ddos-guard"
    r"|client challenge|checking your browser.*)$"
)
# Only what challenges alone have: these services also put scripts on the pages that they guard.
_CHALLENGE_MARKUP = (
    r"window\._cf_chl_opt|id=.cf-browser-verification|window\.gokuProps|id=.px-captcha"
    r"|Incapsula incident ID|\.captcha-delivery\.com/[ci]\.js|/\.well-known/sgcaptcha/"
    r"|id=.anubis_challenge|[?&]bm-verify=|sucuri_cloudproxy_js"
)
_LEAVES = r"location(?:\.href)?\s*=\s*|location\.(?:replace|assign)\(\s*"
_ONLY_LEAVES = re.compile(
    rf"""<script[^>]{{0,99}}>\s*(?:\w+\.)?(?:{_LEAVES})["']([^"'<]+)["'][\s);]*</script""".encode()
)
# A page that is not found may repeat its address, or give the time.
_VARYING = re.compile(r"/|\d:\d\d|\d{6}")


class Findings(NamedTuple):
    """For each document. Equal digests mean the same title and text."""

    symptoms: Array
    digest: Array
    refresh: list[str]  # where it leads, by a meta refresh or as a stub with a script


def examine(content: pa.Table, heads: Sequence[Head], bodies: Sequence[bytes]) -> Findings:
    """`content` has a row for each document, and `bodies` its markup."""
    title, headings, text = (combine_chunks(content[n]) for n in ("title", "headings", "text"))
    size, links = to_numpy(pc.binary_length(text)), combine_chunks(content["links"])
    short, tiny = size <= SHORT_TEXT, size <= NEARLY_EMPTY
    markup = pa.array([body if s else b"" for body, s in zip(bodies, short)], pa.large_binary())
    scripted = _has(markup, "<script", short)
    doubtful = _has(title, _DOUBTFUL, short) | _has(text, _DOUBTFUL, short)
    challenge = _has(markup, _CHALLENGE_MARKUP, scripted | doubtful | tiny)
    challenge |= _has(title, _CHALLENGE_TITLE, scripted | doubtful)
    everywhere = np.ones(len(size), bool)
    not_found = _has(title, _NOT_FOUND, everywhere) | _has(headings, _NOT_FOUND, everywhere)
    not_found |= _has(text, _NOT_FOUND, short)

    refresh = [head.refresh for head in heads]
    stub = np.array([bool(head.refresh) and head.refresh_delay <= _STUB_SECONDS for head in heads])
    bare = tiny & (to_numpy(links.value_lengths()) <= _STUB_LINKS)
    for row in np.flatnonzero(_has(markup, _LEAVES, bare & scripted & ~stub)).tolist():
        says = f"{title[row]} {text[row]}".lower()
        if target := _script_target(bodies[row], says, size[row], links[row].as_py()):
            stub[row], refresh[row] = True, target

    found = {
        Symptom.STUB: stub & bare,
        Symptom.SCRIPTED: scripted,
        Symptom.PLACEHOLDER: (size == 0) | _has(text, _PLACEHOLDER, tiny & scripted),
        Symptom.NOT_FOUND: not_found,
        Symptom.CHALLENGE: challenge,
        Symptom.DOUBTFUL: doubtful,
    }
    symptoms = np.stack([*found.values()], 1) @ np.array([*found], np.uint8)
    return Findings(symptoms, _digests(title, text), refresh)


def _has(texts: pa.Array, pattern: str, among: Bools) -> Bools:
    found = among.copy()
    if among.any():
        some = texts if among.all() else texts.filter(among)
        found[among] = to_numpy(pc.match_substring_regex(some, pattern, ignore_case=True))
    return found


def _script_target(body: bytes, says: str, size: int, links: list[dict[str, str]]) -> str:
    """Where a nearly empty document's script leads, if leaving is plainly all that it does."""
    says_so = "redirect" in says
    if (says_so or not size) and (found := _ONLY_LEAVES.search(body)):
        return found[1].decode(errors="replace")
    return links[0]["href"] if says_so and len(links) == 1 else ""


def _digests(titles: pa.Array, texts: pa.Array) -> Array:
    data, offsets = bytes_of(texts)
    view, bounds = data.data, offsets.tolist()
    bodies = (view[start:stop] for start, stop in pairwise(bounds))
    seeds = map(xxh3_64_intdigest, titles.view(pa.binary()).to_pylist())
    return np.fromiter(map(xxh3_64_intdigest, bodies, seeds), np.uint64, len(texts))


def steady_digests(content: pa.Table) -> Ints:
    """A digest of each title and text, without the words that are like a path, a time or an id."""
    texts = zip(content["title"].to_pylist(), content["text"].to_pylist())
    words = ([w for w in " ".join(both).split() if not _VARYING.search(w)] for both in texts)
    return np.array([xxh3_64_intdigest(" ".join(own).encode()) for own in words], np.uint64)
