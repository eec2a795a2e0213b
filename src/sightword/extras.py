"""Importing what only an extra installs."""

from importlib import import_module
from typing import Any

from sightword.errors import SetupError


def require(module: str, extra: str) -> Any:
    """The module, or an error that says how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SetupError(
            f'this needs the "{extra}" extra ({module} is missing): '
            f'run pip install ".[{extra}]" in your copy of Sightword'
        ) from error
