"""Trains the TIMEX taggers: python -m recipes.timex CORPORA [LANG ...]

Each learns from gold spans where there are any, from text labelled by the language pack, and from the invented
examples in time_examples/, which show the doubtful words in both their senses.
"""

import random
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase

from recipes.corpora import fingerprint, held_out, raw_lines, read
from stfilters import packs
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.training import Settings, train
from stfilters.temporal.candidates import Candidate, CandidateFinder
from stfilters.temporal.extents import excerpt
from stfilters.text.stage import Tokenizer

# Gold corpora, and how often each is shown.
GOLD = {"en": {"time/tweets-timex": 3, "time/wikiwars": 1}}
# Raw text, and how many of its lines the pack labels.
RAW = {"en": {"en.tweets": 3000, "en.news": 3000}}
EXAMPLES = Path(__file__).parent / "time_examples"
VARIANTS = 25  # of one invented example, at most
BLIND_EVERY = 4
SETTINGS = Settings(c1=0.1, c2=1.0, iterations=80)
_SENTENCE = re.compile(r".+?(?:(?<=[^\W\d]{5})\.\s+|\n+|$)", re.DOTALL)


def tokenised(records: Iterable[Record], lang: str) -> list[Record]:
    return Tokenizer()([{**record, "lang": lang} for record in records])


def sentences(record: Record) -> Iterator[Record]:
    """A document's sentences, each with its TIMEX spans."""
    timexes = [span for span in record["spans"] if span["label"] == "TIMEX"]
    for match in (
        _SENTENCE.finditer(record["text"]) if len(record["text"]) > 500 else [re.match("(?s).*", record["text"])]
    ):
        start, end = match.span()
        spans = [_timex(s["start"] - start, s["end"] - start) for s in timexes if start <= s["start"] < end]
        yield {"text": match[0], "spans": spans}


def _timex(start: int, end: int) -> dict[str, int | str]:
    return {"start": start, "end": end, "label": "TIMEX"}


def invented(lang: str) -> Iterator[Record]:
    """The examples of time_examples/LANG.txt, with their choices spelt out and their brackets turned into spans."""
    chance = random.Random(0)
    for line in (EXAMPLES / f"{lang}.txt").read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("# "):
            continue
        parts = [part.split("|") if at % 2 else [part] for at, part in enumerate(re.split(r"\{(.*?)\}", line))]
        variants = list(map("".join, product(*parts)))
        for marked in chance.sample(variants, min(VARIANTS, len(variants))):
            found = enumerate(re.finditer(r"\[.*?\]", marked))
            spans = [_timex(match.start() - 2 * before, match.end() - 2 * before - 2) for before, match in found]
            yield {"text": re.sub(r"[][]", "", marked), "spans": spans}


def _is_certain(candidate: Candidate) -> bool:
    """Whether the pack alone is enough to call this a time."""
    led = candidate.lead in ("in", "since", "until", "on", "at", "time at", "time to", "time until")
    if candidate.lead == "time at" and candidate.grade == "hour":
        return True
    return candidate.grade in ("sure", "ref", "end date to") or (led and candidate.grade in ("year", "clock", "season"))


def pack_labelled(lines: Iterable[str], lang: str) -> Iterator[Record]:
    """The lines in which every candidate is certain, with those as their spans."""
    find = CandidateFinder(lang)
    for line in lines:
        [record] = tokenised([{"text": line}], lang)
        if (candidates := find(record)) and all(map(_is_certain, candidates)):
            yield record | {"spans": [_timex(candidate.start, candidate.end) for candidate in candidates]}


def training_records(corpora: Path, lang: str) -> list[Record]:
    unseen = held_out(corpora, "time")
    records = tokenised(invented(lang), lang)
    for name, repeats in GOLD[lang].items():
        gold = [record for record in read(corpora, name, "train") if fingerprint(record["text"]) not in unseen]
        records += tokenised((sentence for record in gold for sentence in sentences(record)), lang) * repeats
    for name, count in RAW[lang].items():
        lines = (line for line in raw_lines(corpora, name) if len(line) < 400 and fingerprint(line) not in unseen)
        records += islice(pack_labelled(lines, lang), count)
    return records


def build(records: list[Record], lang: str) -> Model:
    find = CandidateFinder(lang)
    excerpts, marks = [], []
    for record in records:
        if candidates := find(record):
            part, features = excerpt(record, candidates)
            excerpts.append(part | {"spans": record["spans"]})
            marks.append(features)
    # Without their words, some examples teach the marks alone, which is all there is to know of an unseen form.
    chance = random.Random(0)
    for at in range(0, len(excerpts), BLIND_EVERY):
        noise = ["".join(chance.choices(ascii_lowercase, k=len(token))) for token in excerpts[at]["tokens"]]
        excerpts.append(excerpts[at] | {"tokens": noise})
        marks.append(marks[at])
    return train(excerpts, Lexicon.for_language(lang), SETTINGS, marks)


if __name__ == "__main__":
    for language in sys.argv[2:] or GOLD:
        build(training_records(Path(sys.argv[1]), language), language).save(packs.MODELS / language / "timex.stf")
