"""The options that all filters share."""

from pathlib import Path
from typing import NamedTuple

FORMATS = ("auto", "jsonl", "text")
ON_ERROR = ("emit", "skip", "fail")


class Options(NamedTuple):
    """Named as on the command line, where `--help` explains each."""

    files: tuple[str, ...] = ()
    format: str = "auto"
    lang: str | None = None
    slim: bool = False
    output: Path | None = None
    jobs: int = 1
    on_error: str = "emit"
    max_errors: int = 0
    quiet: bool = False
