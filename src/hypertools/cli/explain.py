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
    help="Also list N single rules for each class, and as many against. Default with --json: 3.",
)
@shared.labels()
@shared.precision
@shared.as_json
@shared.sites
def command(classes_file: str | None, as_json: bool, top: int | None, **values: Any) -> None:
    """Say in a few sentences why a page has its class and not the runner-up. --top adds the single
    rules. For a model of relations, give the pair's two URLs.

    \b
        hypertools explain model.rules index https://example.org/about
    """
    from hypertools.explain.explain import explain

    explanations = explain(classes=classes_file, top=3 if top is None else top, **values)
    if as_json:
        print_json({"explanations": [asdict(explanation) for explanation in explanations]})
    else:
        print_lines(
            [line for explanation in explanations for line in ("", *_lines(explanation, top))][1:]
        )


def _lines(explanation: Any, top: int | None) -> Iterator[str]:
    yield from (f"{page.url}  {page.title}" for page in explanation.pages)
    if explanation.decision:
        yield from _decision_lines(explanation.decision)
    if top is not None or not explanation.decision:
        yield from _rule_lines(explanation)


def _decision_lines(decision: Any) -> Iterator[str]:
    own, rival = f"{decision.target} ({decision.score:.3f})", decision.rival or "none of these"
    other = f"{rival} ({decision.rival_score:.3f})"
    verdict = (
        f"{own} rather than {other}"
        if decision.predicted
        else f"no class; nearest is {own}, beside {other}"
    )
    yield f"{verdict}{f'; review: {decision.review}' * bool(decision.review)}"
    for ground in decision.grounds:
        against = f"But for {rival}: " * (ground.share < 0)
        yield f"  {ground.share:4.0%}  {against}{ground.says}"


def _rule_lines(explanation: Any) -> Iterator[str]:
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
