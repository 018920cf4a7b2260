"""The posts that belief is learnt from: each has a trigger, and either reports a real, current incident or does not."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2s
from pathlib import Path
from random import Random
from typing import NamedTuple

import stfilters
from recipes.corpora import fingerprint, raw_lines, read
from stfilters import packs
from stfilters.events.credence import Context, context
from stfilters.events.reading import Reader
from stfilters.events.schema import Kinds
from stfilters.events.tracking import NEEDS
from stfilters.records import Record

LABELS = Path(__file__).with_name("labels.tsv")
INVENTED = Path(__file__).with_name("invented.tsv")
RAW = "en.tweets", "en.news", "de.tweets", "de.news", "bg.tweets", "bg.news", "bg.parseme", "bg.wiki"
GERMAN_TYPES = {"Accident", "Disaster", "CanceledRoute", "CanceledStop", "Delay", "Obstruction"}
GERMAN_TYPES |= {"RailReplacementService", "TrafficJam"}
# Nearly every crisis tweet with a trigger is a report, so all of them would drown the other texts.
PER_CRISIS = 100
# When a raw line is taken to be written. Without a time "on Monday" is no date, and only years long past would be.
UNDATED = "2024-06-12T18:00:00Z"


class Example(NamedTuple):
    lang: str
    origin: str  # the disaster that it was collected for, or else its own text
    context: Context
    is_report: bool


def key_of(text: str) -> str:
    """What a table of verdicts holds in place of a text."""
    return blake2s(text.encode(), digest_size=6).hexdigest()


def labelled_lines(corpora: Path) -> Iterator[Record]:
    """Raw lines and German texts with a verdict in labels.tsv, and the German ones with an annotated incident.

    A German text without one proves nothing, since many plain reports of accidents and jams have none.
    """
    rows = packs.read_table(LABELS, packs.Layout("a key and a verdict", 2, 2))
    verdicts = {key: verdict == "1" for key, verdict in rows}
    for record in read(corpora, "events/german-incidents", "train"):
        verdict = verdicts.pop(key_of(record["text"]), None)
        if (is_annotated := any(e["type"] in GERMAN_TYPES for e in record.get("events", ()))) or verdict is not None:
            yield _post(record, is_annotated or bool(verdict))
    for name in RAW:
        for line in raw_lines(corpora, name):
            if (verdict := verdicts.pop(key_of(line), None)) is not None:
                yield _post({"text": line, "lang": name[:2]}, verdict)


def crisis_tweets(corpora: Path) -> Iterator[Record]:
    """For each disaster, some tweets that the crowd found informative, and some that it found unrelated."""
    categories = read(corpora, "events/crisis-categories", "train")
    informative = [
        record
        for record in categories
        if record.get("source") == "crisislex-t26" and record["informativeness"] == "Related and informative"
    ]
    unrelated = [record for record in read(corpora, "events/crisis-stream", "train") if record.get("related") is False]
    groups = defaultdict(list)
    for record in informative + unrelated:
        if record["lang"] == "en":
            groups[record["event_id"], record["related"]].append(record)
    for (crisis, is_related), records in groups.items():
        for record in Random(0).sample(records, min(len(records), PER_CRISIS)):
            yield _post(record, is_related) | {"origin": crisis}


def invented_posts() -> Iterator[Record]:
    for lang, verdict, text in packs.read_table(INVENTED, packs.Layout("a language, a verdict and a post", 3, 3)):
        yield _post({"text": text, "lang": lang}, verdict == "1")


def _post(record: Record, is_report: bool) -> Record:
    fields = {"text": record["text"], "lang": record["lang"], "created_at": record.get("created_at") or UNDATED}
    return fields | {"origin": record["text"], "is_report": is_report}


def training_posts(corpora: Path, kept_out: set[str]) -> list[Record]:
    posts = [*labelled_lines(corpora), *crisis_tweets(corpora), *invented_posts()]
    return [post for post in posts if fingerprint(post["text"]) not in kept_out]


def examples(posts: list[Record]) -> Iterator[Example]:
    """Those of the posts in which today's tables find a trigger."""
    readers = {lang: Reader(Kinds(), lang) for lang in {post["lang"] for post in posts}}
    for post in stfilters.annotate(posts, steps=NEEDS):
        reader = readers[post["lang"]]
        reading = reader.finish(reader.skim(post))
        if triggers := [trigger for trigger in reading.triggers if trigger.real]:
            yield Example(post["lang"], post["origin"], context(reading, triggers), post["is_report"])
