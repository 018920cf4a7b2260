"""The table in which judges are asked about spans: writing its questions, and counting its answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.projection.translation import default_source
from stfilters.records import Record, Span, span_order

ANSWERS = ("yes", "no", "unsure")
# Mechanical Turk returns the columns that it was given under "Input".
QUESTION_COLUMNS = ("question_id", "input_question_id")
_CONTEXT = 150  # characters on each side of a span

# A row of a judge's file: where it stands, for messages, and its cells.
Row = tuple[str, dict[str, str]]


@cache
def _phrases(lang: str | None) -> dict[str, list[str]]:
    rows = packs.rows(lang or "", "review.tsv") or packs.rows(default_source(), "review.tsv")
    return {key: values for key, *values in rows}


def with_question_ids(record: Record, spans: Iterable[Span]) -> list[tuple[str, Span]]:
    """An id is the same in every run. Its letter keeps a spreadsheet from reading it as a number."""
    post = blake2b(f"{record['id']} {record['text']}".encode()).hexdigest()
    return [("q" + blake2b(f"{post} {span_order(span)}".encode(), digest_size=8).hexdigest(), span) for span in spans]


def questions(records: Iterable[Record]) -> list[Record]:
    """A row for each span, in its record's language, least confident first."""
    rows = {
        key: {"question_id": key, **_question(record, span)}
        for record in records
        for key, span in with_question_ids(record, record.get("spans", ()))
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
        "choices": " / ".join(phrases[answer][0] for answer in ANSWERS),
        "answer": "",
        "label": span["label"],
        "confidence": confidence if isinstance(confidence, int | float) else 1.0,
    }


def votes(rows: Iterable[Row]) -> dict[str, Counter[str]]:
    """Count each question's answers. A judge has a row, or a column whose name starts with "answer"."""
    meanings = {word: answer for lang in packs.languages() for answer in ANSWERS for word in _phrases(lang)[answer]}
    counted: dict[str, Counter[str]] = defaultdict(Counter)
    for place, row in rows:
        # Crowd platforms add columns such as answer_confidence and answer_gold, which are no votes.
        columns = [name for name in row if name.startswith("answer") and not name.endswith(("confidence", "gold"))]
        key = next((row[name] for name in QUESTION_COLUMNS if name in row), None)
        if not columns or key is None:
            raise StfiltersError(f"{place}: the columns question_id and answer are needed; found {', '.join(row)}")
        for word in filter(None, (row[name].lower().strip(" .!") for name in columns)):
            if word not in meanings:
                choices = row.get("choices") or " / ".join(ANSWERS)
                raise StfiltersError(f"{place}: cannot read the answer {word[:40]!r}; write {choices}")
            counted[key.lower()][meanings[word]] += 1
    return dict(counted)
