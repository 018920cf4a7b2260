"""`select`'s part of a worker: a chunk's records are judged, and those that may pass stay the bytes that they were."""

from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import orjson

from stfilters.errors import BadRecord
from stfilters.pipeline import Pipeline
from stfilters.records import UNDETERMINED, Record, is_error_record, is_template
from stfilters.selection.question import Pending, Question, Verdict
from stfilters.stream import documents, platforms
from stfilters.stream.options import Options
from stfilters.stream.platforms.post import Notice
from stfilters.stream.posts import Normaliser
from stfilters.stream.processor import Outcome, Processor, Result, collector_paused
from stfilters.stream.sources import Chunk


class Candidate(NamedTuple):
    number: int  # of the line that it came from
    is_whole: bool  # whether it is all of that line, and not one post of a page
    line: bytes
    verdict: Verdict


@dataclass
class Sifted(Outcome):
    candidates: list[Candidate] = field(default_factory=list)
    has_templates: bool = False  # whether they pass or not


class Sifter(Processor):
    """With `as_records`, posts are written as a filter writes them, with the steps that they have been through."""

    def __init__(self, options: Options, question: Question, as_records: bool = False) -> None:
        super().__init__(options, Pipeline(), encode=True, templates=True, passes_raw=True)
        self._normaliser = Normaliser(options, trusts_annotated=not (as_records or question.reads_annotated_anew))
        self._question = question
        self._as_records = as_records
        self.has_met_templates = False

    @collector_paused()
    def __call__(self, chunk: Chunk) -> Sifted:
        origins, results, posts = self._read(chunk)
        verdicts = self._judge(results)
        outcome = Sifted(warnings=self._normaliser.warnings() | self._question.warnings, read=len(results))
        if len(posts) < len(results):
            outcome.has_templates = any(type(result) is dict and is_template(result) for result in results)
        if self.options.stats:
            good = (post for at in posts if type(post := results[at]) is dict)
            outcome.languages = Counter(post["lang"] or UNDETERMINED for post in good)
        sizes = Counter(origins)
        page: list[Record] = []  # the posts of a line that has several, last first
        for at, result, verdict in zip(origins, results, verdicts, strict=True):
            number, item = chunk.numbers[at], cast(bytes, chunk.items[at])
            if sizes[at] > 1:
                page = page or platforms.members(documents.parse(item) or {})[::-1]
                item = orjson.dumps(page.pop())
            if isinstance(result, BadRecord):
                self._reject(outcome, result, number, item)
                if outcome.faults and self.options.on_error == "fail":
                    break
                if outcome.lines and not isinstance(result, Notice):
                    line = bytes(outcome.lines[:-1])
                    outcome.candidates.append(Candidate(number, sizes[at] == 1, line, Pending(False)))
                outcome.lines.clear()
            elif verdict and not (self.options.on_error == "skip" and is_error_record(result)):
                line = orjson.dumps(result) if self._as_records else _on_one_line(item)
                outcome.candidates.append(Candidate(number, sizes[at] == 1, line, verdict))
        return outcome

    def _judge(self, results: list[Result]) -> list[Verdict]:
        """A record that cannot be judged makes way for its fault."""
        sound = [at for at, result in enumerate(results) if type(result) is dict]
        records = cast(list[Record], [results[at] for at in sound])
        verdicts: list[Verdict] = [False] * len(results)
        for at, verdict, record in zip(sound, self._question.judge(records), records, strict=True):
            results[at], verdicts[at] = (verdict, False) if isinstance(verdict, BadRecord) else (record, verdict)
        return verdicts

    def passed(self, outcome: Outcome) -> list[Candidate]:
        """For the outcomes in their order, and in one process."""
        self.has_met_templates |= cast(Sifted, outcome).has_templates
        passed = []
        for candidate in cast(Sifted, outcome).candidates:
            if (settled := self._question.settle(candidate.verdict)) is True:
                passed.append(candidate)
            elif settled:
                passed.append(candidate._replace(is_whole=False, line=orjson.dumps(settled)))
        return passed

    def lines(self, outcome: Outcome) -> bytes:
        """Those that have `passed`."""
        lines = [candidate.line for candidate in self.passed(outcome)]
        outcome.kept = len(lines)
        return b"\n".join([*lines, b""])


def _on_one_line(document: bytes) -> bytes:
    return orjson.dumps(documents.parse(document)) if b"\n" in document else document.removeprefix(BOM_UTF8)
