"""Reslice from Python: `explore`, `check`, `audit` and `views`. Their results show themselves in a notebook.

The package also holds the web application and the command line.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reslice.library import audit, check, explore, views

__all__ = ["audit", "check", "explore", "views"]


def __getattr__(name: str) -> Any:
    """The analysis is loaded on first use, so that the command line starts fast."""
    if name not in __all__:
        raise AttributeError(f"module 'reslice' has no attribute {name!r}")
    from reslice import library

    return getattr(library, name)


def __dir__() -> list[str]:
    return __all__
