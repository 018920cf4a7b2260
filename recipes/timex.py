"""Train the TIMEX taggers: python -m recipes.timex CORPORA [LANG ...]

Each learns from gold spans where there are any, from text labelled by the language pack or through its English
original, and from the invented examples in time_examples/, which show the doubtful words in both their senses.
English is built first, as it labels for the others.
"""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase

import click

from recipes.corpora import corpora_argument, fingerprint, held_out, raw_lines, read
from stfilters import packs
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.training import TrainingSettings, train
from stfilters.temporal.context import read_timexes
from stfilters.temporal.expression import Expression
from stfilters.temporal.finding import CandidateFinder, ExtentTagger, TimeCandidate, excerpts
from stfilters.text.stage import Tokenizer

# Gold corpora, and how often each is shown.
GOLD = {"en": {"time/tweets-timex": 3, "time/wikiwars": 1}, "de": {"time/wikiwars-de": 2}, "bg": {}}
# Raw text, and how many of its lines the pack labels.
RAW = {
    "en": {"en.tweets": 3000, "en.news": 3000},
    "de": {"de.tweets": 2500, "de.news": 1500},
    "bg": {"bg.tweets": 2000, "bg.news": 2500, "bg.wiki": 1500},
}
# English with its translation, and how many of the pairs with a doubtful candidate are used.
PARALLEL = {
    "en": {},
    "de": {"wmt-news-en-de/train": 2000, "tatoeba-en-de/train": 700, "wmt24pp-en-de/test": 300},
    "bg": {
        "europarl-en-bg/train": 1000,
        "tatoeba-en-bg/train": 1000,
        "ntrex-en-bg/test": 1000,
        "flores200-en-bg/devtest": 1000,
        "wmt24pp-en-bg/test": 1000,
    },
}
# The certainties of candidates that are times whatever the context, and those that are behind a preposition.
CERTAIN = ("sure", "ref", "end date to", "end date until", "end date and", "end length to", "end length until")
CERTAIN_IF_LED = ("year", "clock", "season", "part")
LEADS = ("in", "since", "until", "on", "at", "time at", "time to", "time until")
EXAMPLES = Path(__file__).parent / "time_examples"
VARIANTS = 25  # of one invented example, at most
BLIND_EVERY = 4
LONGEST_POST = 500  # characters; a longer text is a document
LONGEST_RAW_LINE = 400
SETTINGS = TrainingSettings(c1=0.1, c2=1.0, iterations=80)
_SENTENCE = re.compile(r".+?(?:(?<=[^\W\d]{5})\.\s+|\n+|$)", re.DOTALL)


def tokenised(records: Iterable[Record], lang: str) -> list[Record]:
    return Tokenizer()([{**record, "lang": lang} for record in records])


def sentences(record: Record) -> Iterator[Record]:
    """A document's sentences, each with its TIMEX spans."""
    text, timexes = record["text"], [span for span in record["spans"] if span["label"] == "TIMEX"]
    extents = [match.span() for match in _SENTENCE.finditer(text)] if len(text) > LONGEST_POST else [(0, len(text))]
    for start, end in extents:
        spans = [_timex(s["start"] - start, s["end"] - start) for s in timexes if start <= s["start"] < end]
        yield {"text": text[start:end], "spans": spans}


def _timex(start: int, end: int) -> dict[str, int | str]:
    return {"start": start, "end": end, "label": "TIMEX"}


def invented(lang: str) -> Iterator[Record]:
    """The examples of time_examples/LANG.txt, with their choices spelt out and their brackets turned into spans."""
    chance = random.Random(0)
    for line in (EXAMPLES / f"{lang}.txt").read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("# "):
            continue
        # Every second part stood in braces, and is a choice.
        parts = [part.split("|") if at % 2 else [part] for at, part in enumerate(re.split(r"\{(.*?)\}", line))]
        variants = list(map("".join, product(*parts)))
        for marked in chance.sample(variants, min(VARIANTS, len(variants))):
            found = enumerate(re.finditer(r"\[.*?\]", marked))
            spans = [_timex(match.start() - 2 * before, match.end() - 2 * before - 2) for before, match in found]
            yield {"text": re.sub(r"[][]", "", marked), "spans": spans}


def _is_certain(candidate: TimeCandidate) -> bool:
    """Whether the pack alone is enough to call this a time."""
    return candidate.certainty in CERTAIN or (candidate.certainty in CERTAIN_IF_LED and candidate.lead in LEADS)


def _is_plain_noun(candidate: TimeCandidate) -> bool:
    """The "day" of "a hard day", which the English gold marks and TimeML's guidelines do not."""
    return candidate.certainty == "unit" and candidate.lead in ("other", "of")


def pack_labelled(lines: Iterable[str], lang: str) -> Iterator[Record]:
    """The lines in which every candidate is certain, with those as their spans."""
    find = CandidateFinder(lang)
    for line in lines:
        [record] = tokenised([{"text": line}], lang)
        if (candidates := dict(find([record])).get(0)) and all(map(_is_certain, candidates)):
            yield record | {"spans": [_timex(candidate.start, candidate.end) for candidate in candidates]}


def _gist(e: Expression) -> tuple[object, ...]:
    """What a translation keeps of an expression."""
    unit = e.length[0][1] if e.length else e.unit
    on_the_dial, only_a_part_of_day = e.hour and e.hour % 12, bool(e.part) and not e.hour
    return e.ref, e.year, e.month, e.day, e.weekday, e.division, on_the_dial, only_a_part_of_day, unit


def projected(pairs: list[Record], lang: str) -> Iterator[Record]:
    """Translations whose doubtful candidates the English tagger settles.

    One is a time if the English has a time with the same gist, and none if all the English times are accounted for.
    """
    find = CandidateFinder(lang)
    english = ExtentTagger(Tagger(Model.load(packs.MODELS / "en" / "timex.stf")), "en")
    for pair in pairs:
        [record] = tokenised([{"text": pair["translation"]}], lang)
        candidates = dict(find([record])).get(0, [])
        if all(map(_is_certain, candidates)):
            continue
        [source] = tokenised([{"text": pair["text"]}], "en")
        said = [_gist(timex.expression) for timex in read_timexes(source, next(english.spans([source])), True)]
        timexes = read_timexes(record, [candidate._asdict() for candidate in candidates], False)
        gists = {timex.start: _gist(timex.expression) for timex in timexes}
        times = [c for c in candidates if _is_certain(c) or (gists.get(c.start) in said and not _is_plain_noun(c))]
        if len(times) + sum(map(_is_plain_noun, candidates)) == len(candidates) or len(times) == len(said):
            yield record | {"spans": [_timex(candidate.start, candidate.end) for candidate in times]}


def training_records(corpora: Path, lang: str) -> list[Record]:
    unseen = held_out(corpora, "time")
    records = tokenised(invented(lang), lang)
    for name, repeats in GOLD[lang].items():
        gold = [record for record in read(corpora, name, "train") if fingerprint(record["text"]) not in unseen]
        records += tokenised((sentence for record in gold for sentence in sentences(record)), lang) * repeats
    for name, count in RAW[lang].items():
        lines = (
            line
            for line in raw_lines(corpora, name)
            if len(line) < LONGEST_RAW_LINE and fingerprint(line) not in unseen
        )
        records += islice(pack_labelled(lines, lang), count)
    for name, count in PARALLEL[lang].items():
        pairs = read(corpora, *f"parallel/{name}".rsplit("/", 1))
        records += islice(projected([p for p in pairs if fingerprint(p["translation"]) not in unseen], lang), count)
    return records


def build(records: list[Record], lang: str) -> Model:
    examples, marks = excerpts(records, lang)
    # Without their words, some examples teach the marks alone, which is all there is to know of an unseen form.
    chance = random.Random(0)
    for at in range(0, len(examples), BLIND_EVERY):
        noise = ["".join(chance.choices(ascii_lowercase, k=len(token))) for token in examples[at]["tokens"]]
        examples.append(examples[at] | {"tokens": noise})
        marks.append(marks[at])
    return train(examples, Lexicon.for_language(lang), SETTINGS, marks)


@click.command(help=__doc__)
@corpora_argument
@click.argument("languages", nargs=-1, type=click.Choice(list(GOLD)))
def main(corpora: Path, languages: tuple[str, ...]) -> None:
    for lang in languages or GOLD:
        build(training_records(corpora, lang), lang).save(packs.MODELS / lang / "timex.stf")


if __name__ == "__main__":
    main()
