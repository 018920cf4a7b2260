"""What happened, where and when, in tweets."""

from typing import TYPE_CHECKING

from stfilters import errors as errors

__version__ = "0.1.0"
__all__ = ["annotate", "annotate_stream", "extract_events", "select", "to_arrow"]

if TYPE_CHECKING:
    from stfilters.api import annotate, annotate_stream, extract_events, select, to_arrow


def __getattr__(name: str) -> object:
    """Import the API on first use, so that a filter's start pays only for what it runs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from stfilters import api

    return getattr(api, name)
