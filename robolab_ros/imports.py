"""Objects named by text, so that a table can point at heavy code without loading it."""

import importlib
from typing import Any


def load_object(reference: str) -> Any:
    """The object that `package.module:name` names."""
    module, _, name = reference.partition(":")
    return getattr(importlib.import_module(module), name)
