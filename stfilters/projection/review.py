"""The sanity check of PHEME section 4.3.2: people are asked whether each projected span could be right.

`questions` writes their table, `votes` counts its answers, and the `Review` stage applies those.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import blake2b
from typing import Any

import orjson

from stfilters import packs
from stfilters.cells import bare, is_missing
from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection.translation import default_source
from stfilters.records import Record, Span, span_order
from stfilters.text.headings import Names

_ANSWERS = ("yes", "no", "unsure")
# Mechanical Turk returns the columns that it was given under "Input".
QUESTION_COLUMNS = ("question_id", "input_question_id")
# An assignment is rejected on the platform, or by a reason in the downloaded file's column "Reject".
_COLUMNS = {
    "question": QUESTION_COLUMNS,
    "choices": ("choices", "input_choices"),
    "status": ("assignment_status",),
    "reject": ("reject",),
}
_NO_VOTES = ("confidence", "gold", "comment", "comments", "feedback")  # how crowd platforms' other answer columns end
_TICKED, _UNTICKED = ("on", "1", "x"), ("off", "0")
_CONTEXT = 150  # characters on each side of a span

# A row of a judge's file: where it stands, for messages, and its cells.
_AnswerRow = tuple[str, dict[str, str]]


def questions(records: Iterable[Record]) -> list[Record]:
    """A row for each span, in its record's language, least confident first."""
    rows = {
        key: {"question_id": key, **_question(record, span)}
        for record in records
        for key, span in _with_question_ids(record, record.get("spans", ()))
    }
    if not rows:
        raise StfiltersError("no spans to ask about; run project-annotations first")
    return sorted(rows.values(), key=lambda row: row["confidence"])


def _question(record: Record, span: Span) -> Record:
    text, start, end = record["text"], span["start"], span["end"]
    phrases = _phrases(record.get("lang"))
    before = ("…" if start > _CONTEXT else "") + text[max(start - _CONTEXT, 0) : start]
    after = text[end : end + _CONTEXT] + ("…" if len(text) > end + _CONTEXT else "")
    confidence = span.get("confidence")
    return {
        "text": " ".join(f"{before}[[{span['text']}]]{after}".split()),
        "question": phrases.get(span["label"], phrases["other"])[0].replace("{label}", span["label"]),
        "choices": " / ".join(phrases[answer][0] for answer in _ANSWERS),
        "answer": "",
        "label": span["label"],
        "confidence": confidence if isinstance(confidence, int | float) else 1.0,
    }


def _with_question_ids(record: Record, spans: Iterable[Span]) -> list[tuple[str, Span]]:
    """An id is the same in every run. Its letter keeps a spreadsheet from reading it as a number."""
    post = blake2b(f"{record['id']} {record['text']}".encode()).hexdigest()
    return [("q" + blake2b(f"{post} {span_order(span)}".encode(), digest_size=8).hexdigest(), span) for span in spans]


@cache
def _phrases(lang: str | None) -> dict[str, list[str]]:
    rows = packs.rows(lang or "", "review.tsv") or packs.rows(default_source(), "review.tsv")
    return {key: values for key, *values in rows}


# Counting the answers


def votes(rows: Iterable[_AnswerRow], warn: Callable[[str], None]) -> dict[str, Counter[str]]:
    """Count each question's answers. A judge has a row, or a column whose name starts with "answer"."""
    counted: dict[str, Counter[str]] = defaultdict(Counter)
    names, rejected = Names(_COLUMNS), 0
    for place, row in rows:
        cells = {field: row[heading] for field, heading in names.best(row).items()}
        answers = {heading: cell for heading, cell in row.items() if bare(heading).startswith("answer")}
        if "question" not in cells or not answers:
            raise StfiltersError(f"{place}: the columns question_id and answer are needed; found {', '.join(row)}")
        if bare(cells.get("status", "")) == "rejected" or not is_missing(cells.get("reject")):
            rejected += 1
            continue
        try:
            given = list(_answers(dict(_fields(answers))))
        except BadRecord as error:
            choices = cells.get("choices") or " / ".join(_ANSWERS)
            raise StfiltersError(f"{place}: cannot read the answer {error}; write {choices}") from None
        if given and is_missing(cells["question"]):
            raise StfiltersError(f"{place}: an answer with no question_id; copy it from the questions")
        for answer in given:
            counted[cells["question"].strip().lower()][answer] += 1
    if rejected:
        warn(f"left out {rejected:,} rejected assignment{'s' * (rejected > 1)}")
    return dict(counted)


@cache
def _meanings() -> dict[str, str]:
    return {word: answer for lang in packs.languages() for answer in _ANSWERS for word in _phrases(lang)[answer]}


def _fields(cells: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """The cells that may be votes. Mechanical Turk can give a whole form as JSON, under Answer.taskAnswers."""
    for name, cell in cells.items():
        if isinstance(cell, str) and cell.startswith("[{"):
            with suppress(ValueError):
                [cell] = orjson.loads(cell)
        if isinstance(cell, dict):
            yield from _fields(cell, f"{prefix}{name}.")
        elif not bare(name).endswith(_NO_VOTES):
            yield prefix + name, str(cell).lower().strip().strip(" .!")


def _answers(cells: dict[str, str]) -> Iterator[str]:
    """A column holds a judge's answer, or is named after one, as Answer.yes.on is, and says whether it was chosen."""
    meanings = _meanings()
    words = {heading: word for heading, word in cells.items() if word in meanings or not _is_empty(word)}
    for heading, word in words.items():
        if (choice := _choice(heading)) is None:
            if word not in meanings:
                raise BadRecord(repr(word[:40]))
            yield meanings[word]
        # A plain form sends only the box that is ticked, with the box's own name as its value.
        elif word in _TICKED or meanings.get(word) == "yes" or (word == choice and len(words) == 1):
            yield meanings[choice]
        elif word not in _UNTICKED and meanings.get(word) != "no":
            raise BadRecord(f"{word[:40]!r} under {heading}")


def _is_empty(word: str) -> bool:
    return is_missing(word) or is_missing(f"{word}.")  # "n.a." has lost its last dot


@lru_cache(maxsize=256)
def _choice(heading: str) -> str | None:
    """The answer that a column is named after. A single letter is more likely a judge's initial."""
    words = " ".join(re.findall(r"[^\W_]+", heading.lower())).removesuffix(" on")
    return next((word for word in _meanings() if len(word) > 1 and words.endswith(f" {word}")), None)


# Applying the votes


_REASON = "review"


class Review:
    """Removes a span only when more than half of its judges said no. Doubt keeps it (section 4.4.4)."""

    name = "review"

    def __init__(self, votes: dict[str, Counter[str]]) -> None:
        self._votes = votes
        self.unmatched = set(votes)  # the questions whose spans have not come by

    def __call__(self, records: list[Record]) -> list[Record]:
        for record in records:
            dropped = record.get("dropped_spans") or []
            # A span that an earlier round removed is judged again with the rest.
            spans = [*record.get("spans", ()), *filter(_is_voted_out, dropped)]
            never_arrived = [span for span in dropped if not _is_voted_out(span)]
            judged = [(key, span) for key, span in _with_question_ids(record, spans) if key in self._votes]
            for key, span in judged:
                self.unmatched.discard(key)
                _judge(span, self._votes[key])
            if judged:
                _sort_out(record, sorted(spans, key=span_order), never_arrived)
        return records


def _is_voted_out(span: Span) -> bool:
    return span.get("reason") == _REASON


def _judge(span: Span, votes: Counter[str]) -> None:
    span["votes"] = {answer: votes[answer] for answer in _ANSWERS}
    if _is_voted_out(span):
        del span["reason"]
    if 2 * votes["no"] > votes.total():
        span["reason"] = _REASON


def _sort_out(record: Record, spans: list[Span], never_arrived: list[Span]) -> None:
    record.update(spans=[span for span in spans if not _is_voted_out(span)], dropped_spans=[])
    # A span that comes back brings its links.
    if "links" in (original := record.get("original") or {}):
        record["links"] = original["links"]
    drop_spans(record, [*never_arrived, *filter(_is_voted_out, spans)])


# Dropped spans, and all that refers to them. Projection drops its own in the same way.


# The attributes by which TimeML and SpatialML links name a span.
_IDS = ("id", "eid", "eiid", "tid", "sid")
# The attributes by which one TimeML span names another.
_REFERENCES = ("anchorTimeID", "beginPoint", "endPoint", "signalID")


def drop_spans(record: Record, dropped: list[Span]) -> None:
    """List the spans as dropped, and remove the `links` that name one, so that all the others still hold."""
    record["dropped_spans"] = [*(record.get("dropped_spans") or ()), *dropped]
    gone = _ids(dropped)
    links = record.get("links")
    # What goes may have an id of its own, as an event's second instance has.
    while isinstance(links, list) and (broken := [link for link in links if _names(link, gone)]):
        gone |= _ids(broken)
        links = record["links"] = [link for link in links if not _names(link, gone)]
    for span in record["spans"] if gone else ():
        for name in [name for name in _REFERENCES if str(span.get(name)) in gone]:
            del span[name]


def _ids(items: list[Span]) -> set[str]:
    return {str(item[name]) for item in items for name in _IDS if name in item}


def _names(link: object, ids: set[str]) -> bool:
    return isinstance(link, dict) and any(str(value) in ids for name, value in link.items() if name not in _IDS)
