"""The sanity check of PHEME section 4.3.2: people are asked whether each projected span could be right."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.projection.stage import drop_spans
from stfilters.projection.translation import DEFAULT_SOURCE
from stfilters.records import Record, Span, span_order

ANSWERS = ("yes", "no", "unsure")
# Mechanical Turk returns the columns that it was given under "Input".
QUESTION_COLUMNS = ("question_id", "input_question_id")
_CONTEXT = 150

# A row of a judge's file: where it stands, for messages, and its cells.
Row = tuple[str, dict[str, str]]


@cache
def _phrases(lang: str | None) -> dict[str, list[str]]:
    rows = packs.rows(lang or "", "review.tsv") or packs.rows(DEFAULT_SOURCE, "review.tsv")
    return {key: values for key, *values in rows}


def _with_question_ids(record: Record, spans: Iterable[Span]) -> list[tuple[str, Span]]:
    """An id is the same in every run. Its letter keeps a spreadsheet from reading it as a number."""
    post = blake2b(f"{record['id']} {record['text']}".encode()).hexdigest()
    return [("q" + blake2b(f"{post} {span_order(span)}".encode(), digest_size=8).hexdigest(), span) for span in spans]


def questions(records: Iterable[Record]) -> list[Record]:
    """A row for each span, in its record's language, least confident first."""
    rows = {key: _question(r, span) for r in records for key, span in _with_question_ids(r, r.get("spans", ()))}
    if not rows:
        raise StfiltersError("no spans to ask about; run project-annotations first")
    return sorted(({"question_id": key, **row} for key, row in rows.items()), key=lambda row: row["confidence"])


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
        columns = [name for name in row if name.startswith("answer") and not name.endswith(("confidence", "gold"))]
        key = next((row[name] for name in QUESTION_COLUMNS if name in row), None)
        if not columns or key is None:
            raise StfiltersError(f"{place}: the columns question_id and answer are needed; found {', '.join(row)}")
        for word in filter(None, (row[name].lower().strip(" .!") for name in columns)):
            if word not in meanings:
                raise StfiltersError(
                    f"{place}: cannot read the answer {word[:40]!r}; write {row.get('choices') or ' / '.join(ANSWERS)}"
                )
            counted[key.lower()][meanings[word]] += 1
    return dict(counted)


class Review:
    """Removes a span only when more than half of its judges said no. Doubt keeps it (section 4.4.4)."""

    name = "review"

    def __init__(self, counted: dict[str, Counter[str]]) -> None:
        self._votes = counted
        self.unmatched = set(counted)  # the questions whose spans have not come by

    def __call__(self, records: list[Record]) -> list[Record]:
        for record in records:
            dropped = record.get("dropped_spans") or []
            # A span that an earlier round removed is judged again with the rest.
            spans = [*record.get("spans", ()), *(span for span in dropped if span.get("reason") == "review")]
            judged = [(key, span) for key, span in _with_question_ids(record, spans) if key in self._votes]
            for key, span in judged:
                self.unmatched.discard(key)
                span["votes"] = {answer: self._votes[key][answer] for answer in ANSWERS}
                span.pop("reason", None)
                if 2 * self._votes[key]["no"] > self._votes[key].total():
                    span["reason"] = "review"
            if judged:
                _sort_out(record, spans, [span for span in dropped if span.get("reason") not in ("review", None)])
        return records


def _sort_out(record: Record, spans: list[Span], never_arrived: list[Span]) -> None:
    spans.sort(key=span_order)
    record.update(spans=[span for span in spans if span.get("reason") != "review"], dropped_spans=[])
    if "links" in (original := record.get("original") or {}):
        record["links"] = original["links"]
    drop_spans(record, never_arrived + [span for span in spans if span.get("reason") == "review"])
