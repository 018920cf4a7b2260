"""What each language's CRF is trained on, and how: shares of the gold, and variants of it.

The variants have other names, invented facilities or no capitals. The shares were chosen on the dev splits.
"""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from recipes.corpora import tokenised
from recipes.space.words import person_names
from stfilters.records import Record, Span
from stfilters.tagging.model import Model
from stfilters.tagging.training import TrainingSettings

SETTINGS = TrainingSettings(iterations=70, c1=0.05, c2=1.0, mark_ends=True)
# Source -> how much of its records with a place, and of those without, is used; 1 and 1 where it is not listed.
SHARES = {
    "space/wnut16": (2, 1),
    "space/idrisi-re": (0.5, 0.3),
    "space/btc": (1, 0.5),
    "ground/geocorpora": (1, 0.3),
    "space/germeval14": (1, 0.5),
    "space/mobie-tweets": (2, 1),
    "space/smartdata": (1, 0.1),
    "space/slavicner-bg": (0.7, 0.4),
    "space/bg-ner": (0.7, 0.4),
}
SWAPPED = {"en": 0.1, "de": 0.1, "bg": 0.5}
LOWER_CASED = 0.04
INVENTED_FACILITIES = {"en": 300, "de": 200, "bg": 800}
IN = {"en": {"in", "at", "near"}, "de": {"in", "bei"}, "bg": {"в", "във", "край", "до"}}
# These are added to the scores of all places, and of facilities besides, to balance what is missed and invented.
RECALL_BIAS = {"en": (-0.5, 1.2), "de": (0.25, 0.0), "bg": (0.2, 0.0)}

# From the text before a span and the span's name: what to write in their place, and the label.
Swap = Callable[[str, str, str], tuple[str, str, str]]


def mixture(lang: str, sources: Mapping[str, list[Record]], names: Sequence[str], seed: int = 0) -> list[Record]:
    rng = random.Random(seed)
    records: list[Record] = []
    for source, own in sources.items():
        with_a_place, without = SHARES.get(source, (1, 1))
        for record in own:
            # A fraction of a copy is rounded up or down by chance.
            records += [record] * int((with_a_place if record["spans"] else without) + rng.random())
    return [
        *_with_other_names(records, names, SWAPPED[lang], rng),
        *_with_facilities(records, names, INVENTED_FACILITIES[lang], rng),
        *recased(records, str.lower, LOWER_CASED, rng),
    ]


def biased(model: Model, lang: str) -> Model:
    place, facility = RECALL_BIAS[lang]
    shifts = [0.0, *(place + facility * tag.endswith("SPATIAL_ENTITY") for tag in model.tags[1:])]
    return replace(model, bias=(model.bias + shifts).astype(model.bias.dtype))


def recased(
    records: Iterable[Record], case: Callable[[str], str], share: float, rng: random.Random
) -> Iterator[Record]:
    """People who write in a hurry leave out the capitals, and others use nothing else."""
    for record in records:
        if rng.random() < share and len(text := case(record["text"])) == len(record["text"]):
            yield record | {"text": text, "tokens": list(map(case, record["tokens"]))}


def _with_other_names(
    records: Sequence[Record], names: Sequence[str], share: float, rng: random.Random
) -> list[Record]:
    """The records, `share` of them with their one-word locations swapped for `names`.

    A corpus names the same few places again and again. Swapping them makes the model trust context and gazetteer.
    """

    def swap(before: str, name: str, label: str) -> tuple[str, str, str]:
        if label == "LOCATION" and name.isalpha() and name.istitle():
            name = rng.choice(names)
        return before, name.replace(" ", "") if before.endswith("#") else name, label

    return [_swapped(record, swap) if record["spans"] and rng.random() < share else record for record in records]


def _with_facilities(records: Sequence[Record], names: Sequence[str], count: int, rng: random.Random) -> list[Record]:
    """Records in which "in Leeds" has become something like "at Leeds Station". Real ones are scarce."""
    lang = records[0]["lang"]
    table = Path(__file__).with_name("facility_names.tsv").read_text("utf-8").splitlines()
    kinds = [row[1:] for line in table if (row := line.split("\t"))[0] == lang]
    first, last = person_names(lang)
    parts = {"PLACE": names, "FIRST": first, "LAST": last, "NUMBER": [str(number) for number in range(1, 100)]}

    def swap(before: str, name: str, label: str) -> tuple[str, str, str]:
        head, _, signal = before.removesuffix(" ").rpartition(" ")
        if label != "LOCATION" or signal not in IN[lang] or not before.endswith(" "):
            return before, name, label
        prepositions, patterns = rng.choice(kinds)
        name = re.sub("|".join(parts), lambda part: rng.choice(parts[part[0]]), rng.choice(patterns.split("|")))
        return f"{head} {rng.choice(prepositions.split()).replace('_', ' ')} ", name, "SPATIAL_ENTITY"

    singles = [record for record in records if len(record["spans"]) == 1 and len(record["tokens"]) < 30]
    rng.shuffle(singles)
    changed = (_swapped(record, swap) for record in singles if record["spans"][0]["label"] == "LOCATION")
    return list(islice((record for record in changed if record["spans"][0]["label"] == "SPATIAL_ENTITY"), count))


def _swapped(record: Record, swap: Swap) -> Record:
    old, text, done = record["text"], "", 0
    spans: list[Span] = []
    for span in sorted(record["spans"], key=lambda span: span["start"]):
        start = span["start"] + (old[span["start"]] == "#")
        if start >= done:
            before, name, label = swap(old[done:start], old[start : span["end"]], span["label"])
            text += before + name
            unsure = span.get("unsure") and label == span["label"]
            spans.append({"start": len(text) - len(name), "end": len(text), "label": label, "unsure": unsure})
            done = span["end"]
    return tokenised({"lang": record["lang"], "text": text + old[done:], "spans": spans})
