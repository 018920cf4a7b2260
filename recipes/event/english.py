"""The English EVENT gold, and a table of what WordNet and raw text say of each English word.

`stfilters train` passes that table on to users' own EVENT models.
"""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import chain
from math import log2
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from recipes.corpora import fingerprint, held_out, raw_lines, read
from stfilters.records import Record, Span
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import OUTSIDE
from stfilters.tagging.training import TrainingSettings, train
from stfilters.temporal.stage import word_classes
from stfilters.text.stage import Tokenizer
from stfilters.text.word_table import WordTable

SETTINGS = TrainingSettings(c1=0.05, c2=0.5, bigrams=())
# So little gold leaves the model shy of words it has not seen. Chosen on the ECB+ dev split.
EAGERNESS = 0.9
FEWEST_USES = 3
# What stands before a word that is a noun, a verb, or the name of something that happens.
FRAMES = {
    "noun": re.compile(r"\b(?:the|a|an|his|their|its) ([a-z]+)(?= (?:of|in|to|on|is|was|and|that)\b|[.,])"),
    "verb": re.compile(r"\b(?:will|would|could|has|have|had|he|she|they|we|who|been) (?=([a-z]+))"),
    "happens": re.compile(
        r"\b(?:during|after|before|since|following|amid) (?:the|a|an|his|her|their) (?:\w+ )??"
        r"([a-z]+)(?= (?:of|in|on|at|that|by)\b|[.,])"
    ),
}
PARTICLES = {"in", "into", "out", "up", "down", "off", "on", "over", "away", "to", "back", "place", "for", "through"}
VERB_ENDINGS = {"ed": ("", "e"), "ied": ("y",), "ing": ("", "e"), "s": ("",), "es": ("",), "ies": ("y",)}
NOUN_ENDINGS = {
    "ation": ("", "e"),
    "ion": ("", "e"),
    "ment": ("",),
    "al": ("", "e"),
    "ance": ("", "e"),
    "ure": ("", "e"),
    "sion": ("de", "t"),
    "ication": ("y",),
}


def _wordnet(name: str) -> Any:
    with xopen(str(files("spacy_lookups_data") / "data" / f"en_lemma_{name}.json.gz"), "rb", threads=0) as file:
        return orjson.loads(file.read())


def _stems(word: str, endings: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, str]]:
    for ending, restored in endings.items():
        if word.endswith(ending):
            yield from ((word.removesuffix(ending) + end, ending) for end in restored)


def word_table(corpora: Path) -> WordTable:
    """For each word of the raw text: its parts of speech, the frames that it favours, and its listed class."""
    text = "\n".join(chain(raw_lines(corpora, "en.news"), raw_lines(corpora, "en.tweets"))).lower()
    uses = Counter(chain.from_iterable(re.findall(r"[a-z]+", line) for line in text.split("\n")))
    framed = {name: Counter(frame.findall(text)) for name, frame in FRAMES.items()}
    lemmas = {part: set(words) for part, words in _wordnet("index").items()}
    irregular, listed = _wordnet("exc")["verb"], word_classes("en")

    def classes(word: str) -> Iterator[str]:
        singular = word.removesuffix("s") if word not in lemmas["noun"] else word
        yield from (part for part in ("verb", "adj", "adv") if word in lemmas[part])
        if singular in lemmas["noun"]:
            yield "noun"
            if any(stem in lemmas["verb"] for stem, _ in _stems(singular, NOUN_ENDINGS)):
                yield "deverbal"
        # A verb form is named by its last letter: -ed, -ing or -s.
        forms = {ending[-1] for stem, ending in _stems(word, VERB_ENDINGS) if stem in lemmas["verb"]}
        if word in irregular:
            forms = {word[-1] if word.endswith(("ing", "es")) else "d"}
        yield from (f"verb-{form}" for form in sorted(forms))
        for name, counts in framed.items():
            if counts[word] > 1:  # The share of its uses, in steps of a factor of four.
                yield f"{name}{min(4, int(log2(uses[word] / counts[word]) / 2))}"
        if word in listed:
            yield from ("event", listed[word])

    words = sorted({word for word, count in uses.items() if count >= FEWEST_USES} | listed.keys())
    return WordTable.build({word: found for word in words if (found := " ".join(classes(word)))})


def head_of(span: Span) -> Span:
    """The first word of "checked into", but the last of "attempted murder"."""
    words = list(re.finditer(r"\w+", span["text"]))
    head = words[0] if len(words) > 2 or words[-1][0].lower() in PARTICLES else words[-1]
    return {"start": span["start"] + head.start(), "end": span["start"] + head.end(), "label": "EVENT"}


def training_records(corpora: Path) -> list[Record]:
    seen = held_out(corpora, "time")
    records = []
    for name in ("time/ecbplus", "time/eventstoryline"):
        for record in read(corpora, name, "train"):
            if (key := fingerprint(record["text"])) not in seen:
                seen.add(key)
                events = [s for s in record["spans"] if s["label"] == "EVENT" and s["class"] != "STATE"]
                heads = [head_of(event) for event in events if re.search(r"\w", event["text"])]
                records.append({"text": record["text"], "lang": "en", "spans": heads})
    return Tokenizer()(records)


def gold_tagger(corpora: Path, lexicon: Lexicon) -> Tagger:
    """From the gold alone."""
    model = train(training_records(corpora), lexicon, SETTINGS)
    model.bias[model.tags.index(OUTSIDE)] -= EAGERNESS
    return Tagger(model)
