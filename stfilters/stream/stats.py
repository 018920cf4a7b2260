"""The account of a run, for `--stats`."""

import os
import time
from collections import Counter

from stfilters.records import Record
from stfilters.stream.processor import Outcome


class Stats:
    def __init__(self) -> None:
        self.read = self.written = self.bad = self.ignored = 0
        self._languages: Counter[str] = Counter()
        self._started = time.monotonic()

    def add(self, outcome: Outcome) -> None:
        self.read += outcome.read
        self.bad += len(outcome.faults)
        self.ignored += outcome.ignored
        self._languages += outcome.languages

    def summary(self, command: str, complete: bool) -> Record:
        seconds = time.monotonic() - self._started
        return {
            "command": command,
            "complete": complete,
            "read": self.read,
            "written": self.written,
            "bad": self.bad,
            "ignored": self.ignored,
            "by_language": dict(self._languages.most_common()),
            "seconds": round(seconds, 3),
            "cpu_seconds": round(sum(os.times()[:4]), 3),  # With that of the workers, which have ended by now.
            "posts_per_second": round(self.read / seconds, 1),
        }
