"""The sanity check of PHEME section 4.3.2: people are asked whether each projected span could be right."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.projection.stage import drop_spans
from stfilters.projection.translation import DEFAULT_SOURCE
from stfilters.records import Record, Span

ANSWERS = ("yes", "no", "unsure")
_CONTEXT = 150

# A row of a judge's file: where it stands, for messages, and its cells.
Row = tuple[str, dict[str, str]]


@cache
def _phrases(lang: str | None) -> dict[str, list[str]]:
    rows = packs.rows(lang or "", "review.tsv") or packs.rows(DEFAULT_SOURCE, "review.tsv")
    return {key: values for key, *values in rows}


def question_id(record: Record, span: Span) -> str:
    """The same in every run. The letter keeps a spreadsheet from reading it as a number."""
    identity = (record["id"], record.get("lang"), span["start"], span["end"], span["label"], span["text"])
    return "q" + blake2b(repr(identity).encode(), digest_size=8).hexdigest()


def questions(records: Iterable[Record]) -> list[Record]:
    """A row for each span, in its record's language, least confident first."""
    rows = {
        question_id(record, span): _question(record, span) for record in records for span in record.get("spans", ())
    }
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
        if not columns or "question_id" not in row:
            raise StfiltersError(f"{place}: the columns question_id and answer are needed; found {', '.join(row)}")
        for word in filter(None, (row[name].lower().strip(" .!") for name in columns)):
            if word not in meanings:
                raise StfiltersError(
                    f"{place}: cannot read the answer {word[:40]!r}; write {row.get('choices') or ' / '.join(ANSWERS)}"
                )
            counted[row["question_id"].lower()][meanings[word]] += 1
    return dict(counted)


class Review:
    """Removes a span only when more than half of its judges said no. Doubt keeps it (section 4.4.4)."""

    name = "review"

    def __init__(self, counted: dict[str, Counter[str]]) -> None:
        self._votes = counted
        self.unmatched = set(counted)  # the questions whose spans have not come by

    def __call__(self, records: list[Record]) -> list[Record]:
        for record in records:
            kept, rejected = [], []
            earlier = [s for s in record.get("dropped_spans") or () if s.get("reason") == "review"]
            self.unmatched -= {question_id(record, span) for span in (*record.get("spans", ()), *earlier)}
            for span in record.get("spans", ()):
                if given := self._votes.get(question_id(record, span)):
                    span["votes"] = {answer: given[answer] for answer in ANSWERS}
                if given and 2 * given["no"] > given.total():
                    rejected.append(span | {"reason": "review"})
                else:
                    kept.append(span)
            if rejected:
                record["spans"] = kept
                drop_spans(record, rejected)
        return records
