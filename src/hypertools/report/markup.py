"""Building HTML in which every string is text unless it was built here."""

from collections.abc import Iterable, Sequence
from html import escape

from hypertools.messages import plain_text


class Html(str):
    """Markup that is already safe."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An attribute named `class_` or `data_x` becomes `class` or `data-x`."""
    pairs = (
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    return Html(
        f"<{name}{''.join(pairs)}>{join(children)}"
        + ("" if name in ("img", "input") else f"</{name}>")
    )


def join(children: Iterable[object]) -> Html:
    return Html("".join(c if isinstance(c, Html) else escape(plain_text(str(c))) for c in children))


def link(url: str, title: str = "") -> Html:
    """Only a web address becomes a link; any other scheme could run code or open a local file."""
    if url.lower().startswith(("http://", "https://")):
        return tag("a", title or url, href=url, title=url, rel="noopener noreferrer")
    return tag("span", title or url, title=url)


def _cell(value: object) -> Html:
    if isinstance(value, Html) and value.startswith("<td"):
        return value
    if value is None or isinstance(value, int | float):
        text = "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
        return tag("td", text, class_="number")
    return tag("td", value)


def table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> Html:
    """Numbers are set to the right, and so are their headings."""
    first = [_cell(value) for value in rows[0]] if rows else [Html("")] * len(header)
    head = tag(
        "tr",
        *(
            tag("th", name, class_="number" if 'class="number' in cell[:20] else "")
            for name, cell in zip(header, first)
        ),
    )
    body = (tag("tr", *map(_cell, row)) for row in rows)
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), class_="scroll")


def shaded(count: int, share: float, kind: str = "good") -> Html:
    return tag("td", f"{count:,}", class_=f"number {kind} shade{round(8 * share**0.5)}")


def note(text: str) -> Html:
    return tag("p", text, class_="note")
