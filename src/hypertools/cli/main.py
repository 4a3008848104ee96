"""The `hypertools` command: its subcommands, its messages and its exit status."""

import atexit
import logging
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from hypertools import __version__
from hypertools.errors import HypertoolsError, UsageError
from hypertools.files.guard import guarding
from hypertools.messages import plain_text

# In the order of the pipeline.
COMMANDS = (
    *("classify", "label", "groups", "ingest", "preprocess", "suggest", "learn", "score", "hubs"),
    *("explain", "crossval", "evaluate", "report", "export", "info"),
)
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"hypertools.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with guarding():
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has all that it wanted
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        _say(prefix + record.getMessage())


def _say(message: str) -> None:
    click.echo(f"hypertools: {plain_text(message)}", err=True)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="hypertools %(version)s")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
def hypertools(quiet: bool) -> None:
    """Classify every page of a website from its words, its markup and its links, with rules and
    reasons that you can read.

    \b
        hypertools classify crawl.warc.gz -o pages.xlsx
        hypertools label crawl.warc.gz -o answers.csv
        hypertools classify crawl.warc.gz --labels answers.csv -o pages.xlsx
    """
    logger = logging.getLogger("hypertools")
    logger.handlers = [_Messages()]
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


def main(arguments: list[str] | None = None, *, owns_process: bool = False) -> int:
    """Run one command, and return 0, or 1 for bad data, or 2 for a wrong call.

    A command that `owns_process` knows that no other threads run, and so forks its workers.
    """
    try:
        status = hypertools.main(arguments, "hypertools", standalone_mode=False, obj=owns_process)
        return int(status or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "hypertools"
        _say(f"{' '.join(error.format_message().split())} See `{where} --help`.")
        return 2
    except HypertoolsError as error:
        _say(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        _say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except MemoryError:
        _say("out of memory; lower --jobs, or work on fewer sites at a time with --site")
        return 1
    except click.Abort:
        return _INTERRUPTED
    except Exception as error:
        if not _is_overflow(error):
            raise
        _say("over 2 GB of text in one column; work on fewer sites at a time with --site")
        return 1


def _is_overflow(error: Exception) -> bool:
    import pyarrow as pa

    return isinstance(error, pa.ArrowCapacityError) or (
        isinstance(error, pa.ArrowInvalid) and "offset overflow" in str(error)
    )


def run() -> NoReturn:
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (None if the caller closed it)
    if len(sys.argv) > 2 and not {"-h", "--help"} & {*sys.argv}:
        from hypertools.cli.process_settings import tune_process

        tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status: list[int] = []
    atexit.register(_leave, status)  # first registered, so last called
    status.append(main(owns_process=True))
    sys.exit(status[0])


def _leave(status: list[int]) -> None:
    """End without taking the libraries apart, which takes longer than a small job."""
    if status:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(status[0])
