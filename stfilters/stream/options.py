"""The options that all filters share."""

from pathlib import Path
from typing import NamedTuple

FORMATS = ("auto", "jsonl", "json", "csv", "tsv", "text")
ON_ERROR = ("emit", "skip", "fail")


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
    slim: bool = False
    output: Path | None = None
    stats: Path | None = None
    jobs: int = 1
    on_error: str = "emit"
    max_errors: int = 0
    quiet: bool = False
