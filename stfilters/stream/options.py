"""The options that all filters share."""

from pathlib import Path
from typing import Any, NamedTuple

from stfilters.stream import fields
from stfilters.timestamps import DATE_ORDERS, NO_ZONE, zone_name

FORMATS = ("auto", "jsonl", "json", "csv", "tsv", "text")
ON_ERROR = ("emit", "skip", "fail")
_OF_A_COMMAND = frozenset({"files", "output", "stats", "resume", "jobs", "max_errors"})


class Options(NamedTuple):
    """Named as on the command line, where `--help` explains each."""

    files: tuple[str, ...] = ()
    lang: str | None = None
    format: str = "auto"
    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    time_field: str | None = None
    lang_field: str | None = None
    geo_field: str | None = None
    event_field: str | None = None
    date_order: str | None = None
    timezone: str | None = None
    careful: bool = False
    slim: bool = False
    output: Path | None = None
    stats: Path | None = None
    resume: Path | None = None
    jobs: int | None = None
    on_error: str = "emit"
    max_errors: int = 0
    quiet: bool = False
    plain_text: bool = False  # Set by a command, not the user: under "auto", what is no dump is read as text.


def checked_options(**values: Any) -> Options:
    """For callers in Python, whose values no command line has checked."""
    if misplaced := sorted(values.keys() & _OF_A_COMMAND):
        raise TypeError(f"{misplaced[0]} is an option of the commands only; leave it out")
    options = Options(**values)
    for name, allowed in (("format", FORMATS), ("on_error", ON_ERROR), ("date_order", (None, *DATE_ORDERS))):
        if getattr(options, name) not in allowed:
            raise ValueError(f"{name} is one of {', '.join(map(str, allowed))}")
    if options.lang is not None and fields.language(options.lang) is None:
        raise ValueError(f"{options.lang!r} is not a language code such as 'en'")
    if options.timezone is not None and zone_name(options.timezone) is None:
        raise ValueError(NO_ZONE.format(options.timezone))
    return options._replace(lang=options.lang and fields.language(options.lang), timezone=zone_name(options.timezone))
