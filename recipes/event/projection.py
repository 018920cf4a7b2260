"""What is known of German and Bulgarian event words before there is a teacher.

A single projected label is noisy, but a word's record over the whole text is not (Täckström et al. 2013). So a word's
share of event labels decides which labels stand.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from stfilters import packs
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import OUTSIDE, encode
from stfilters.temporal.reading.vocabulary import spellings
from stfilters.temporal.stage import word_classes
from stfilters.text.forms import normal
from stfilters.text.word_table import WordTable

SURE = 0.65
STEM = 6
ALWAYS = 0.5  # Over this share a word is always an event.
CORRECTIONS = Path(__file__).with_name("words.tsv")


def listed(kind: str) -> set[str]:
    rows = spellings(packs.read_table(CORRECTIONS, packs.Layout("a kind and its words")))
    return {word for name, words, _ in rows if name == kind for word in words}


def sure_english_events(tagger: Tagger, records: list[Record]) -> list[Record]:
    """Away from the news that it learnt from, the English tagger marks too much."""
    found = tagger.tag(records, confidence=True)
    never = listed("en never")
    return [
        record | {"spans": [s for s in spans if s["confidence"] >= SURE and s["text"].lower() not in never]}
        for record, spans in zip(records, found, strict=True)
    ]


def _is_word(token: str) -> bool:
    return token.replace("-", "").isalpha()


def _marked(record: Record) -> list[bool]:
    return [tag != OUTSIDE for tag in encode(record, record["spans"], mark_ends=False)]


def event_shares(records: list[Record], lang: str) -> Callable[[str], float]:
    """How often a word was labelled. A rare one leans on the words with its stem, and the lists overrule both."""
    seen: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    for record in records:
        for token, marked in zip(record["tokens"], _marked(record), strict=True):
            keys = (normal(token), f"{normal(token)[:STEM]}-")
            seen.update(keys)
            labelled.update(keys if marked else ())
    never, always = listed(f"{lang} never"), listed(f"{lang} always") | word_classes(lang).keys()
    endings = tuple(listed(f"{lang} never ending"))

    def share(token: str) -> float:
        word = normal(token)
        if word in always and word not in never:
            return 1
        if word in never or word.endswith(endings) or not _is_word(word):
            return 0
        stem = f"{word[:STEM]}-"
        prior = (labelled[stem] + 0.2) / (seen[stem] + 1)
        return (labelled[word] + 2 * prior) / (seen[word] + 2)

    return share


def lexicon(lang: str) -> Lexicon:
    known = dict.fromkeys([*listed(f"{lang} always"), *word_classes(lang)], "event")
    known |= dict.fromkeys(listed(f"{lang} never"), "never")
    return replace(Lexicon.for_language(lang, {"event": WordTable.build(known)}), stem_length=STEM)
