"""Tokens and language identification, on the test splits of the `text` corpora."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Bounds, Figure
from recipes.corpora import read
from stfilters.text.language import LanguageIdentifier
from stfilters.text.tokens import tokenize

TOKENS = {
    "tweebank": Bounds(target=98, floor=98),
    "empirist-cmc": Bounds(target=98, floor=97.5),
    "empirist-web": Bounds(floor=98),
    "btb": Bounds(target=99, floor=99),
}
LANGUAGES = {"en": Bounds(target=95, floor=96.5), "de": Bounds(target=97, floor=98), "bg": Bounds(target=92, floor=95)}


def f1(gold: set, predicted: set) -> float:
    return 200 * len(gold & predicted) / (len(gold) + len(predicted))


def measure(corpora: Path) -> Iterator[Figure]:
    for name, bounds in TOKENS.items():
        gold, predicted = set(), set()
        for number, record in enumerate(read(corpora, f"text/tok-{name}", "test")):
            tokens, offsets = tokenize(record["text"], record["lang"])
            gold |= {(number, start, end) for start, end in record["tokens"]}
            predicted |= {(number, start, start + len(token)) for token, start in zip(tokens, offsets, strict=True)}
        yield Figure(f"{name} tokens, F1", f1(gold, predicted), bounds).at("text", name, "F1")

    posts = read(corpora, "text/langid", "test")
    answers = LanguageIdentifier()([post["text"] for post in posts])
    for lang, bounds in LANGUAGES.items():
        gold = {number for number, post in enumerate(posts) if post["lang"] == lang}
        predicted = {number for number, answer in enumerate(answers) if answer == lang}
        yield Figure(f"language {lang}, F1", f1(gold, predicted), bounds).at("text", f"language {lang}", "F1")
