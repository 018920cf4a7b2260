"""More training records from the same gold: other names, invented facilities, other letter case."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from recipes.space.gold import tokenised
from recipes.space.words import person_names
from stfilters.records import Record, Span

# From the text before a span and the span's name: what to write in their place, and the label.
Swap = Callable[[str, str, str], tuple[str, str, str]]


def in_lower_case(records: Sequence[Record], share: float) -> Iterator[Record]:
    """People who write in a hurry leave out the capitals."""
    rng = random.Random(0)
    for record in records:
        if rng.random() < share and len(lower := record["text"].lower()) == len(record["text"]):
            yield record | {"text": lower, "tokens": [token.lower() for token in record["tokens"]]}


def with_other_names(records: Sequence[Record], names: Sequence[str], share: float) -> list[Record]:
    """The records, `share` of them with their one-word locations swapped for `names`.

    A corpus names the same few places again and again. Swapping them makes the model trust context and gazetteer.
    """
    rng = random.Random(0)

    def swap(before: str, name: str, label: str) -> tuple[str, str, str]:
        if label == "LOCATION" and name.isalpha() and name.istitle():
            name = rng.choice(names)
        return before, name.replace(" ", "") if before.endswith("#") else name, label

    return [_swapped(record, swap) if record["spans"] and rng.random() < share else record for record in records]


def with_facilities(records: Sequence[Record], names: Sequence[str], signals: set[str], count: int) -> list[Record]:
    """Records in which "in Leeds" has become something like "at Leeds Station". Real ones are scarce."""
    rng, lang = random.Random(0), records[0]["lang"]
    table = Path(__file__).with_name("facility_names.tsv").read_text("utf-8").splitlines()
    kinds = [row[1:] for line in table if (row := line.split("\t"))[0] == lang]
    first, last = person_names(lang)
    parts = {"PLACE": names, "FIRST": first, "LAST": last, "NUMBER": [str(number) for number in range(1, 100)]}

    def swap(before: str, name: str, label: str) -> tuple[str, str, str]:
        head, _, signal = before.removesuffix(" ").rpartition(" ")
        if label != "LOCATION" or signal not in signals or not before.endswith(" "):
            return before, name, label
        prepositions, patterns = rng.choice(kinds)
        name = re.sub("|".join(parts), lambda part: rng.choice(parts[part[0]]), rng.choice(patterns.split("|")))
        return f"{head} {rng.choice(prepositions.split()).replace('_', ' ')} ", name, "SPATIAL_ENTITY"

    singles = [record for record in records if len(record["spans"]) == 1 and len(record["tokens"]) < 30]
    rng.shuffle(singles)
    changed = (_swapped(record, swap) for record in singles if record["spans"][0]["label"] == "LOCATION")
    return [record for record in changed if record["spans"][0]["label"] == "SPATIAL_ENTITY"][:count]


def _swapped(record: Record, swap: Swap) -> Record:
    old, text, done = record["text"], "", 0
    spans: list[Span] = []
    for span in sorted(record["spans"], key=lambda span: span["start"]):
        start = span["start"] + (old[span["start"]] == "#")
        if start >= done:
            before, name, label = swap(old[done:start], old[start : span["end"]], span["label"])
            text += before + name
            spans.append({"start": len(text) - len(name), "end": len(text), "label": label})
            done = span["end"]
    return tokenised({"lang": record["lang"], "text": text + old[done:], "spans": spans})
