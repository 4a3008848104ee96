"""The three kinds of path: local, on S3, and standard input or output."""

import os
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
STANDARD = "-"


def is_remote(path: str) -> bool:
    return path.startswith("s3://")


def absolute(path: PathLike) -> str:
    """A spelling that means the same in every worker, whatever its current folder."""
    path = os.fspath(path)
    return path.rstrip("/") if is_remote(path) else os.path.realpath(path)
