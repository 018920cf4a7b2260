"""Records and spans, which are plain dictionaries exactly as they are written in JSON; batches, and stages."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import wraps
from hashlib import blake2b
from operator import itemgetter
from typing import Any, Protocol, TypeVar, cast

from stfilters.cells import is_missing

Record = dict[str, Any]
Span = dict[str, Any]

T = TypeVar("T")


class Stage(Protocol):
    """From a batch of records to a batch of records. It may change them in place.

    Besides its `name`, a stage may declare three things:

    - `needs`: the steps that a record must have been through first.
    - `serves(lang)`, if it needs a model for each language: whether it has one. A user is warned if it has none.
    - `keeps_tokens`: True if it changes no record's `lang` or `tokens`, nor the list that it is given. It then shares
      the `Batch`'s cache with other such stages. A subclass with a `__call__` of its own declares it again.
    """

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


class Batch(list[Record]):
    """Records whose languages and tokens stay as they are while they pass through several stages.

    What one stage has worked out from those with a `per_batch` function, the next gets from the batch's cache.
    """

    def __init__(self, records: Iterable[Record]) -> None:
        super().__init__(records)
        self._cache: dict[object, object] = {}

    def cached(self, compute: Callable[[Sequence[Record]], T]) -> T:
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        return cast(T, self._cache[compute])

    def part(self, positions: tuple[int, ...]) -> "Batch":
        """The records at these positions. Stages that ask for the same ones share their cache too."""
        if positions not in self._cache:
            self._cache[positions] = Batch(map(self.__getitem__, positions))
        return cast(Batch, self._cache[positions])

    def clear_cache(self) -> None:
        self._cache.clear()


def per_batch(compute: Callable[[Sequence[Record]], T]) -> Callable[[Sequence[Record]], T]:
    """Make a function of the records' languages and tokens run once for a `Batch`. For a plain list it always runs."""

    @wraps(compute)
    def cached(records: Sequence[Record]) -> T:
        return records.cached(compute) if isinstance(records, Batch) else compute(records)

    return cached


@per_batch
def by_language(records: Sequence[Record]) -> dict[str, Batch]:
    """Split a batch into the records of each language."""
    groups = defaultdict(list)
    for record in records:
        groups[record["lang"]].append(record)
    return {lang: Batch(group) for lang, group in groups.items()}


def post_key(record: Record) -> int:
    """What makes a post the same post: its id and its text together. Two tables may both number their rows from 1.

    State files hold these 64-bit numbers, so the way to make one belongs to their format.
    """
    digest = blake2b(f"{record['id']}\t{record['text']}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def event_id_of(record: Record) -> str | None:
    """The id of a post's or a template's event. A number and its digits name the same one, and "NA" none."""
    event_id = record.get("event_id")
    return None if is_missing(event_id) else event_name(event_id) or None


def event_name(event_id: object) -> str:
    """An event's id as text. pandas writes 1 as 1.0 in a column that has an empty cell."""
    name = str(event_id).strip()
    return name[:-2] if name.endswith(".0") and name[:-2].removeprefix("-").isdecimal() else name


def is_known_time(stamp: str) -> bool:
    """Years 1 and 9999 are what databases write for "unknown"."""
    return "1000" < stamp < "3000"


def time_of_writing(record: Record) -> str | None:
    """When the words were written: a retweet's are as old as the original."""
    stamp: str | None = record.get("written_at") or record.get("created_at")
    return stamp


def is_error_record(record: Record) -> bool:
    return record.get("steps") == REJECTED


def is_template(record: Record) -> bool:
    """Whether this is an event's template, or a line of a knowledge base, rather than a post."""
    return type(record.get("slots")) is dict and "text" not in record


def withdrawal(event_id: str, merged_into: str | None = None) -> Record:
    """The line that takes back the earlier ones of an incident."""
    cause = {"merged_into": merged_into} if merged_into else {"withdrawn": True}
    return {"event_id": event_id, **cause, "slots": {}, "evidence": {}}


def is_withdrawn(template: Record) -> bool:
    """Whether this line takes back the earlier ones with its `event_id`: that incident was merged, or is in doubt."""
    return bool(template.get("merged_into") or template.get("withdrawn"))
