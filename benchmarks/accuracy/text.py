"""Tokens and language identification, on the test splits of the `text` corpora."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Figure
from recipes.corpora import read
from stfilters.text.language import LanguageIdentifier
from stfilters.text.tokens import tokenize

# The target and the floor of each.
TOKENS = {"tweebank": (98, 98), "empirist-cmc": (98, 97.5), "empirist-web": (None, 98), "btb": (99, 99)}
LANGUAGES = {"en": (95, 96.5), "de": (97, 98), "bg": (92, 95)}


def f1(gold: set, predicted: set) -> float:
    return 200 * len(gold & predicted) / (len(gold) + len(predicted))


def measure(corpora: Path) -> Iterator[Figure]:
    for name, bounds in TOKENS.items():
        gold, predicted = set(), set()
        for number, record in enumerate(read(corpora, f"text/tok-{name}", "test")):
            tokens, offsets = tokenize(record["text"], record["lang"])
            gold |= {(number, start, end) for start, end in record["tokens"]}
            predicted |= {(number, start, start + len(token)) for token, start in zip(tokens, offsets, strict=True)}
        yield Figure(f"{name} tokens, F1", f1(gold, predicted), *bounds)

    posts = read(corpora, "text/langid", "test")
    answers = LanguageIdentifier()([post["text"] for post in posts])
    for lang, bounds in LANGUAGES.items():
        gold = {number for number, post in enumerate(posts) if post["lang"] == lang}
        predicted = {number for number, answer in enumerate(answers) if answer == lang}
        yield Figure(f"language {lang}, F1", f1(gold, predicted), *bounds)
