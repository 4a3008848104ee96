"""The options that several commands share, each declared once."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hypertools import choices
from hypertools.learn.options import LearnOptions
from hypertools.methods import METHODS

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
PATH = click.Path(allow_dash=True, readable=False)


def choice(values: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def bundled(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """Declare some options, and hand the command one object, `name`, built from their values."""

    def apply(command: Command) -> Command:
        @wraps(command)
        def with_bundle(**values: Any) -> None:
            command(**{name: build(**{key: values.pop(key) for key in keys})}, **values)

        earlier = len(getattr(with_bundle, "__click_params__", []))
        result = together(*options)(with_bundle)
        keys = [option.name for option in vars(result)["__click_params__"][earlier:]]
        return result

    return apply


def _sites(**values: Any) -> Any:
    from hypertools.store.sites import Sites

    return Sites(**values)


def _ingest_options(only: Any, exclude: Any, **values: Any) -> Any:
    from hypertools.crawl.options import IngestOptions

    return IngestOptions(**values, sites=_sites(only=only, exclude=exclude))


def _preparation(keep: str | None, language: str | None, **values: Any) -> object:
    from hypertools.preparation import Preparation

    return Preparation(_ingest_options(**values), language, keep)


def _workers(**values: Any) -> object:
    from hypertools.workers.dispatch import Workers

    owns_process = bool(click.get_current_context().obj)
    return Workers(**values, progress=True, fork=owns_process)


def output(what: str, *, required: bool = False) -> Decorator:
    more: dict[str, Any] = {"required": True} if required else {"default": "-"}
    default = "" if required else " Default: standard output."
    return click.option("-o", "--output", type=PATH, help=f"{what}{default}", **more)


def labels(*, required: bool = False) -> Decorator:
    return click.option(
        "--labels",
        type=PATH,
        multiple=True,
        required=required,
        callback=lambda _context, _option, paths: paths or None,
        help="A table of url and label. A URL may hold * for any characters. Repeatable.",
    )


TABLE = "The file to write: .xlsx, .parquet, .csv, .tsv or .jsonl."
_site_options = together(
    click.option(
        "--site", "only", metavar="NAME", multiple=True, help="Use only this site. Repeatable."
    ),
    click.option(
        "--exclude-site",
        "exclude",
        metavar="NAME",
        multiple=True,
        help="Leave this site out. Repeatable.",
    ),
)
sites = bundled("sites", _sites, _site_options)
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
_reading_options = together(
    click.option(
        "--site-by",
        type=choice(choices.SITE_RULES),
        help="What makes a site. Default: the host, less a leading www.",
    ),
    click.option(
        "--base-url",
        metavar="URL",
        help="The address of a plain folder of pages, such as a static site's build.",
    ),
    click.option(
        "--parser",
        type=choice(choices.PARSERS),
        default=choices.DEFAULT_PARSER,
        show_default=True,
        help="The HTML reader.",
    ),
    click.option(
        "--url-column",
        metavar="NAME",
        help="In JSON and Parquet; a.b is b inside a. Default: url, or a like name.",
    ),
    click.option(
        "--html-column",
        metavar="NAME",
        help="In JSON and Parquet. Default: html, or a like name.",
    ),
    _site_options,
)
reading = bundled("options", _ingest_options, _reading_options)
preparation = bundled(
    "preparation",
    _preparation,
    click.option(
        "--keep",
        metavar="DIR",
        type=PATH,
        help="Keep the corpus and the index here, for later runs on the same input.",
    ),
    click.option(
        "--language",
        metavar="NAME",
        help="Any language that Snowball stems. Default: the model's, or english.",
    ),
    _reading_options,
)
_jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    help="How many processes to use. Default: one for each core.",
)
jobs = bundled("workers", _workers, _jobs)
workers = bundled(
    "workers",
    _workers,
    _jobs,
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on this Dask cluster, whose workers must reach the same paths.",
    ),
)
best = click.option("--best", is_flag=True, help="One row for each page, with its best class.")
titles = click.option("--titles", is_flag=True, help="Add each page's title.")
precision = click.option(
    "--precision",
    metavar="P",
    type=float,
    help="Predict only as far as a share P of the predictions should be right, such as 0.95.",
)


def model(what: str) -> Decorator:
    return click.option(
        "--model", type=PATH, help=f"{what}: a rules file, or {choices.STARTER_MODEL}."
    )


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
relations = click.option(
    "--relations", type=PATH, help="A table of relation, source and target: work on pairs of pages."
)
classes_file = click.option(
    "--classes",
    "classes_file",
    type=PATH,
    help="For relations: a scores or labels file that gives each page's class.",
)
classes = click.option(
    "--class",
    "classes",
    metavar="NAME",
    multiple=True,
    help="Only this class or relation. Repeatable.",
)
without = click.option(
    "--without",
    type=choice(choices.EVIDENCE),
    multiple=True,
    help="Do not read this kind of evidence. Repeatable.",
)
unlabelled = click.option(
    "--unlabelled",
    type=choice(choices.UNLABELLED),
    default=choices.DEFAULT_UNLABELLED,
    show_default=True,
    help="What the unlabelled pages of a labelled site count as.",
)
min_positives = click.option(
    "--min-positives",
    type=click.IntRange(1),
    default=choices.DEFAULT_MIN_POSITIVES,
    show_default=True,
    help="Leave a site's class out of mAP if it has fewer positives.",
)
learning = bundled(
    "options",
    LearnOptions,
    click.option(
        "--method",
        type=choice(tuple(METHODS)),
        help="Default: weighted, or path-mcp for relations.",
    ),
    classes,
    without,
    click.option(
        "--with",
        "with_views",
        type=choice(choices.EVIDENCE),
        multiple=True,
        help="Let a method from the papers read this kind of evidence too. Repeatable.",
    ),
    unlabelled,
    click.option(
        "--max-rules", type=click.IntRange(1), help="At most this many rules for each class."
    ),
    click.option(
        "--min-sites",
        metavar="N",
        type=click.IntRange(1),
        help="Learn only terms that N or more sites have, so that a model names none of them.",
    ),
    click.option(
        "--patterns", is_flag=True, help="Also learn rule patterns for `hubs --algorithm 3`."
    ),
    click.option(
        "--heuristic",
        type=choice(choices.HEURISTICS),
        help="foil, path-mcp: what picks a literal. Default: gain, or m-estimate for path-mcp.",
    ),
    click.option(
        "--word-literals/--no-word-literals",
        default=LearnOptions.word_literals,
        help="pilfs: whether clauses may also test single words. Default: they may.",
    ),
    click.option(
        "--thesis-form",
        is_flag=True,
        help="pilfs: without the cures of section 4.4. hybrid: the Simple Hybrid.",
    ),
    click.option(
        "--epsilon",
        type=float,
        default=LearnOptions.epsilon,
        show_default=True,
        help="pilfs: words in a predicate, for each example.",
    ),
    click.option(
        "--representation",
        type=click.IntRange(1, 3),
        default=LearnOptions.representation,
        show_default=True,
        help="bayes, knn: 1 the page; 2 merged with its neighbours; 3 beside them.",
    ),
    click.option(
        "--features", type=click.IntRange(1), help="bayes, knn: keep only this many words."
    ),
    click.option(
        "--neighbours",
        type=click.IntRange(1),
        default=LearnOptions.neighbours,
        show_default=True,
        help="knn: k.",
    ),
    click.option(
        "--weighting",
        type=choice(choices.WEIGHTINGS),
        default=LearnOptions.weighting,
        show_default=True,
        help="knn: binary, augmented or log counts, with (t) or without (n) IDF.",
    ),
)
