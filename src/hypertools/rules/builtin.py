"""The models that come with the program."""

import os

from hypertools.choices import STARTER_MODEL
from hypertools.errors import UsageError
from hypertools.files.paths import PathLike

_PREFIX = "builtin:"


def model_path(model: PathLike) -> PathLike:
    """Where a model is stored, which for most is just its name."""
    if not (name := os.fspath(model)).startswith(_PREFIX):
        return model
    if name != STARTER_MODEL:
        raise UsageError(f"{name}: no such model is built in; there is {STARTER_MODEL}")
    return os.path.join(os.path.dirname(__file__), f"{name.removeprefix(_PREFIX)}.rules")
