"""What the EVENT teacher learns from.

A lesson is a tokenised record whose `allowed` holds one number for each token: NO_EVENT, EVENT, or UNKNOWN where its
source cannot tell. Only the head word of an event is an EVENT.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

from recipes.corpora import PARALLEL_SPLITS, fingerprint, held_out, parallel_text, raw_lines, read
from recipes.credence.examples import key_of
from recipes.event.english import PARTICLES, head_of
from recipes.event.projection import ALWAYS, event_shares, sure_english_events
from recipes.projected.records import is_sound
from stfilters import packs
from stfilters.projection.stage import Projector
from stfilters.records import Record, Span
from stfilters.tagging.tagger import Tagger
from stfilters.text.stage import Tokenizer

# A bit for each of the tags that a token may have.
TAGS = ["O", "EVENT"]
NO_EVENT, EVENT = 1, 2
UNKNOWN = NO_EVENT | EVENT

LABELS = Path(__file__).with_name("labels.tsv")
# Words in the triggers of german-incidents that are no events by our guidelines: states, things and particles.
NOT_HEADS = re.compile(
    r"aus|ab|sich|durch|war|wurden?|worden|komplett|schwerer|lautstark|luft|erde|busse|vorsicht|i\W*i?\W*|stellen|jobs?"
    r"|arbeit|arbeitsplätzen?|tochter.*|.*mutter|ableger|insolvent.*|zahlungsunfähig|erdbebenstärke|streikende",
    re.IGNORECASE,
)
NAMES = "location", "organization", "person", "date", "time", "number", "distance", "duration"
# Set by judgement, not tuned: a word that is marked this often is not surely "no event" where it is unmarked.
DOUBTFUL_SHARE = 0.15
MOST_UNKNOWN = 0.25
PER_CORPUS, LONGEST_TEXT, MOST_PROJECTED = 2_500, 200, 1_500

Mark = tuple[int, int, int]  # start, end, and what is allowed there


def lesson(record: Record, source: str, marks: Iterable[Mark], rest: Callable[[str], int] | None = None) -> Record:
    """A token takes the last mark that overlaps it. Without one it is no event, or what `rest` says of it."""
    tokens, offsets = record["tokens"], record["offsets"]
    allowed = [rest(token) if rest else NO_EVENT for token in tokens]
    for start, end, value in marks:
        for at, (token, offset) in enumerate(zip(tokens, offsets, strict=True)):
            if offset < end and start < offset + len(token):
                allowed[at] = value
    return {name: record[name] for name in ("lang", "text", "tokens", "offsets")} | {
        "source": source,
        "allowed": allowed,
    }


def _words(span: Span) -> list[tuple[int, int, str]]:
    return [(span["start"] + w.start(), span["start"] + w.end(), w[0]) for w in re.finditer(r"\w+", span["text"])]


def _gold_marks(record: Record) -> list[Mark]:
    events = [span for span in record["spans"] if span["label"] == "EVENT" and _words(span)]
    heads = [head_of(event) for event in events if event["class"] != "STATE"]
    inside = [(start, end, UNKNOWN) for event in events for start, end, word in _words(event) if word not in PARTICLES]
    return inside + [(head["start"], head["end"], EVENT) for head in heads]


def ecbplus(records: list[Record]) -> list[Record]:
    """States, and an event's words beside its head, are unknown. The corpus holds only fully annotated sentences."""
    return [lesson(record, "ecbplus", _gold_marks(record)) for record in Tokenizer()(records)]


def eventstoryline(records: list[Record], complete: list[Record]) -> list[Record]:
    """Its sentences are annotated only in part, so a word is no event only if the `complete` lessons agree."""
    uses: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for record in complete:
        for token, allowed in zip(record["tokens"], record["allowed"], strict=True):
            uses[token.lower()] += 1
            marked[token.lower()] += allowed != NO_EVENT

    def rest(token: str) -> int:
        if not uses[word := token.lower()]:
            return UNKNOWN if token.islower() else NO_EVENT
        return UNKNOWN if marked[word] / uses[word] >= DOUBTFUL_SHARE else NO_EVENT

    return [lesson(record, "eventstoryline", _gold_marks(record), rest) for record in Tokenizer()(records)]


def _unknown_if_word(token: str) -> int:
    return UNKNOWN if re.match(r"#?[^\W\d_]", token) and "/" not in token else NO_EVENT


def _trigger_marks(record: Record, known: set[str]) -> Iterator[Mark]:
    for event in record["events"]:
        yield from ((a["start"], a["end"], NO_EVENT) for a in event["args"] if a["source_label"].startswith(NAMES))
    # The other triggers are also those of relations, such as "Firmensitz".
    others = [span for span in record["other_spans"] if span["label"] == "disaster-type" or span["text"] in known]
    for trigger in (*record["spans"], *others):
        yield trigger["start"], trigger["end"], UNKNOWN
        heads = [word for word in re.finditer(r"\w[\w-]*", trigger["text"]) if not NOT_HEADS.fullmatch(word[0])]
        if len(heads) == 1:
            yield trigger["start"] + heads[0].start(), trigger["start"] + heads[0].end(), EVENT


def german_incidents(records: list[Record]) -> list[Record]:
    """The texts with a trigger. Only some kinds of event are marked, so other words are unknown, but for
    the names and times that are its arguments.
    """
    known = {span["text"] for record in records for span in record["spans"]}
    found = (lesson(r, "german-incidents", _trigger_marks(r, known), _unknown_if_word) for r in Tokenizer()(records))
    return [record for record in found if EVENT in record["allowed"]]


def projected_lesson(record: Record, share: Callable[[str], float]) -> Record:
    """A label stands where the projection and the word's share of event labels in the whole text agree."""
    words = [(share(t), at, at + len(t)) for t, at in zip(record["tokens"], record["offsets"], strict=True)]
    marks = []
    for span in record["spans"]:
        if inside := [word for word in words if word[1] < span["end"] and span["start"] < word[2]]:
            best, start, end = max(inside)
            marks.append((start, end, EVENT if best >= ALWAYS else UNKNOWN))

    def rest(token: str) -> int:
        return UNKNOWN if share(token.removeprefix("#")) >= DOUBTFUL_SHARE else NO_EVENT

    return lesson(record, "projected", marks, rest)


def projected(corpora: Path, lang: str, english: Tagger) -> list[Record]:
    """From an even sample of the parallel corpora: the English tagger's events, where all of them arrived."""
    random = Random(0)
    text = [record for record in parallel_text(corpora, lang) if len(record["text"]) <= LONGEST_TEXT]
    random.shuffle(text)
    sample = [r for name in PARALLEL_SPLITS[lang] for r in [r for r in text if r["corpus"] == name][:PER_CORPUS]]
    random.shuffle(sample)
    records = Tokenizer()(Projector(lang)(sure_english_events(english, Tokenizer()(sample))))
    share = cache(event_shares(records, lang))
    found = (projected_lesson(record, share) for record in records if is_sound(record))
    return [
        record
        for record in found
        if EVENT in record["allowed"] and record["allowed"].count(UNKNOWN) <= MOST_UNKNOWN * len(record["tokens"])
    ][:MOST_PROJECTED]


def _posts(corpora: Path) -> Iterator[tuple[str, str]]:
    for lang in ("en", *PARALLEL_SPLITS):
        yield from ((lang, line) for line in raw_lines(corpora, f"{lang}.tweets"))
    yield from (("en", record["text"]) for record in read(corpora, "events/crisis-stream", "train"))


def _listed_marks(cell: str) -> list[Mark]:
    return [(int(a), int(b), UNKNOWN if doubt else EVENT) for a, b, doubt in re.findall(r"(\d+)-(\d+)(\??)", cell)]


def tweets(corpora: Path, labels: Path = LABELS) -> list[Record]:
    """The posts that the table of labels names. They are model-labelled."""
    rows = packs.read_table(labels, packs.Layout("a language, a key and event words", 3, 3))
    cells = {(lang, key): cell for lang, key, cell in rows}
    records = [
        {"lang": lang, "text": text, "marks": _listed_marks(cell)}
        for lang, text in _posts(corpora)
        if (cell := cells.pop((lang, key_of(text)), None))
    ]
    return [lesson(record, "tweets", record["marks"]) for record in Tokenizer()(records)]


def unseen(records: Iterable[Record], seen: set[str]) -> list[Record]:
    """The first record with each wording, unless its fingerprint is among `seen`."""
    firsts: dict[str, Record] = {}
    for record in records:
        firsts.setdefault(fingerprint(record["text"]), record)
    return [record for key, record in firsts.items() if key not in seen]


def lessons(corpora: Path, english: Tagger) -> list[Record]:
    """All lessons. None is a dev or test text of the time or events corpora."""
    seen = held_out(corpora, "time", "events")
    complete = unseen(ecbplus(read(corpora, "time/ecbplus", "train")), seen)
    records = [
        *complete,
        *eventstoryline(read(corpora, "time/eventstoryline", "train"), complete),
        *german_incidents(read(corpora, "events/german-incidents", "train")),
        *tweets(corpora),
        *(record for lang in PARALLEL_SPLITS for record in projected(corpora, lang, english)),
    ]
    return unseen(records, seen)


def as_training_record(lesson: Record) -> Record:
    """For a CRF: with `spans`, and with the runs of tokens that are not unknown as its `parts`."""
    marks = zip(lesson["tokens"], lesson["offsets"], lesson["allowed"], strict=True)
    spans = [{"start": at, "end": at + len(token), "label": "EVENT"} for token, at, mark in marks if mark == EVENT]
    unknown = [-1, *(at for at, mark in enumerate(lesson["allowed"]) if mark == UNKNOWN), len(lesson["tokens"])]
    return lesson | {"spans": spans, "parts": [(a + 1, b) for a, b in pairwise(unknown) if a + 1 < b]}
