"""Records and spans: plain dictionaries, exactly as they are written in JSON."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from hashlib import blake2b
from operator import itemgetter
from typing import Any, Protocol

from stfilters.cells import is_missing

Record = dict[str, Any]
Span = dict[str, Any]


class Stage(Protocol):
    """From a batch of records to a batch of records. It may change them in place."""

    @property
    def name(self) -> str: ...

    def __call__(self, records: list[Record], /) -> list[Record]: ...


SPATIAL_LABELS = frozenset({"LOCATION", "SPATIAL_ENTITY"})
TEMPORAL_LABELS = frozenset({"TIMEX", "EVENT"})
TAGGER_LABELS = {"tag-time": TEMPORAL_LABELS, "tag-space": SPATIAL_LABELS}

# How the id starts that a post without one is given. It is made from the text, which two people's posts can share.
MADE_ID = "text-"
UNDETERMINED = "und"  # the `lang` of a post with no letters
REJECTED = ["rejected"]  # the `steps` of an error record

span_order = itemgetter("start", "end", "label")


def replace_spans(record: Record, labels: Container[str], spans: list[Span]) -> None:
    """Put the sorted `spans` in place of the record's spans with these labels, and keep all others."""
    if earlier := record.get("spans"):
        spans = [span for span in earlier if span["label"] not in labels] + spans
        spans.sort(key=span_order)
    record["spans"] = spans


class Cohort(list[Record]):
    """A batch whose records, languages and tokens stay as they are while it passes through several stages.

    What one stage has worked out from those, the next finds in `notes`.
    """

    def __init__(self, records: Iterable[Record]) -> None:
        super().__init__(records)
        self.notes: dict[object, Any] = {}


def notes_on(records: Sequence[Record]) -> dict[object, Any]:
    """A cohort's notes. Those on any other batch last only as long as the caller keeps them."""
    return records.notes if isinstance(records, Cohort) else {}


def by_language(records: list[Record]) -> dict[str, Cohort]:
    """Split a batch into the records of each language."""
    notes: dict[object, dict[str, Cohort]] = notes_on(records)
    if by_language not in notes:
        groups = defaultdict(list)
        for record in records:
            groups[record["lang"]].append(record)
        notes[by_language] = {lang: Cohort(group) for lang, group in groups.items()}
    return notes[by_language]


def post_key(record: Record) -> int:
    """What makes a post the same post: its id and its text together. Two tables may both number their rows from 1.

    State files hold these 64-bit numbers, so the way to make one belongs to their format.
    """
    digest = blake2b(f"{record['id']}\t{record['text']}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def event_id_of(record: Record) -> str | None:
    """The id of a post's or a template's event. A number and its digits name the same one, and "NA" none."""
    event_id = record.get("event_id")
    return None if is_missing(event_id) else str(event_id).strip() or None


def time_of_writing(record: Record) -> str | None:
    """When the words were written: a retweet's are as old as the original."""
    stamp: str | None = record.get("written_at") or record.get("created_at")
    return stamp


def is_error_record(record: Record) -> bool:
    return record.get("steps") == REJECTED


def is_template(record: Record) -> bool:
    """Whether this is an event's template, or a line of a knowledge base, rather than a post."""
    return type(record.get("slots")) is dict and "text" not in record
