from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from hypertools.cli import shared
from hypertools.cli.output import print_json, print_lines


@click.command("explain", short_help="Say why a page got its scores.")
@click.argument("model", metavar="MODEL.rules", type=shared.PATH)
@click.argument("index", type=shared.PATH)
@click.argument("urls", metavar="URL [URL]...", nargs=-1, required=True)
@shared.classes_file
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    help="Reasons for each class, and as many against.",
)
@shared.as_json
@shared.sites
def command(classes_file: str | None, as_json: bool, **values: Any) -> None:
    """Show the rules that fired or weighed most for a page, in its own words, with the neighbours
    that supplied evidence. For a model of relations, give the pair's two URLs.

    \b
        hypertools explain model.rules index https://example.org/about
    """
    from hypertools.score.explain import explain

    explanations = explain(classes=classes_file, **values)
    if as_json:
        print_json({"explanations": [asdict(explanation) for explanation in explanations]})
    else:
        print_lines(
            [line for explanation in explanations for line in ("", *_lines(explanation))][1:]
        )


def _lines(explanation: Any) -> Iterator[str]:
    yield from (f"{page.url}  {page.title}" for page in explanation.pages)
    own = [page.url for page in explanation.pages]
    for account in explanation.accounts:
        yield from (
            "",
            f"{account.target}: {account.score:.3f}{', predicted' if account.predicted else ''}",
        )
        sign = "" if account.total is None else "+"
        for reason in account.reasons:
            yield f"  {reason.amount:{sign}7.3f}  {reason.says}  (line {reason.line})"
            for page in reason.pages:
                if page.anchor:
                    yield f'{"":13}{page.role}: "{page.anchor}"'
                elif page.url not in own:
                    yield f"{'':13}{page.role}{' = ' if page.role else ''}{page.url}  {page.title}"
        if account.total is not None:
            yield f"  {account.rest:+7.3f}  all other rules"
            yield f"  {account.bias:+7.3f}  bias"
            yield f"  {account.total:+7.3f}  in all, before calibration"
        elif not account.reasons:
            yield "  no clause fires"
