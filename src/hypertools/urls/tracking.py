"""The parts of a URL that tell who followed a link, and never which page it leads to."""

import re

_PREFIXES = ("utm_", "mtm_", "hsa_", "piwik_", "matomo_", "gad_", "__hs", "__cf_chl_", "pd_rd_")
_CLICK_IDS = (
    *("gclid", "gclsrc", "dclid", "gbraid", "wbraid", "srsltid", "fbclid", "msclkid", "yclid"),
    *("ysclid", "twclid", "ttclid", "igshid", "igsh", "li_fat_id", "epik", "rdt_cid", "mibextid"),
    *("irclickid", "cjevent", "s_kwcid", "ef_id"),
)
_CAMPAIGNS = (
    *("_ga", "_gl", "_hsenc", "_hsmi", "hsctatracking", "mc_cid", "mc_eid", "mkt_tok", "_kx"),
    *("vero_id", "vero_conv", "oly_anon_id", "oly_enc_id", "ck_subscriber_id", "_openstat"),
    *("pk_campaign", "pk_kwd", "pk_keyword", "pk_source", "pk_medium", "pk_content", "pk_cid"),
    *("ref_src", "wt.mc_id", "pr_prod_strat", "pr_rec_id", "pr_rec_pid", "pr_ref_pid", "pr_seq"),
)
_SESSIONS = ("jsessionid", "phpsessid", "cfid", "cftoken", "oscsid", "zenid", "asp.net_sessionid")
_NAMES = "|".join(map(re.escape, (*_CLICK_IDS, *_CAMPAIGNS, *_SESSIONS)))
_PARAMETER = re.compile(
    # `amp;` is what is left of an `&` that was escaped twice.
    rf"(?:amp;)?(?:(?:(?:{'|'.join(_PREFIXES)}|aspsessionid)[\w.%-]*|{_NAMES})(?:=.*)?"
    # These names may also mean a story or a conference's session, so the value must look random.
    r"|(?:session_?id|sessid)=(?=.*\d[a-z]|.*[a-z]\d|\d{12})[\w-]{6,}"
    r"|(?:sid|session)=(?=.*\d)[a-z\d]{26,}|s=[a-f\d]{32})",
    re.IGNORECASE,
)
# Java's `;jsessionid=...`, and the `/(S(...))` of ASP.NET without cookies.
_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z\d]{24}\)\)(?=/)", re.IGNORECASE)


def untracked(url: str) -> str:
    """The URL without tracking parameters and session ids. It must have no fragment."""
    path, _, query = url.partition("?")
    given = query.split("&")
    kept = [parameter for parameter in given if not _PARAMETER.fullmatch(parameter)]
    if ";" in path or "(" in path:
        path, url = _IN_PATH.sub("", path), _IN_PATH.sub("", path) + url[len(path) :]
    if len(kept) == len(given):
        return url
    query = "&".join(filter(None, kept))
    return f"{path}?{query}" if query else path
