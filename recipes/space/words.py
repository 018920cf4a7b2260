"""What raw text and name lists say about single words: the tagger's "case" table."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from recipes.corpora import raw_lines
from stfilters import packs
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.forms import normal
from stfilters.text.tokens import tokenize
from stfilters.text.word_table import WordTable

# Faker's lists of people's names, by locale.
PERSON_LOCALES = {"en": ["en", "en_US", "en_GB"], "de": ["de_DE", "de_AT", "en_US"], "bg": ["bg_BG"]}
CASE_BANDS = ([0.03, 0.25, 0.6, 0.9], ["lower", "lower mostly", "mixed", "title mostly", "title"])
LEAST_COUNT = 2


def word_table(corpora: Path, lang: str) -> WordTable:
    classes: dict[str, list[str]] = defaultdict(list)
    for word, name in (*_usage(corpora, lang), *_people(lang), *head_words(lang).items()):
        classes[word].append(name)
    return WordTable.build({word: " ".join(names) for word, names in classes.items()})


def head_words(lang: str) -> dict[str, str]:
    """Word -> kind of place, such as "avenue" -> "street"."""
    return {word: kind for kind, words in packs.rows(lang, "facilities.tsv") for word in words.split()}


def _people(lang: str) -> Iterator[tuple[str, str]]:
    lists = [import_module(f"faker.providers.person.{locale}").Provider for locale in PERSON_LOCALES.get(lang, [])]
    first = {normal(name) for names in lists for name in names.first_names}
    last = {normal(name) for names in lists for name in names.last_names}
    return ((word, "first-name" if word in first else "last-name") for word in sorted(first | last))


def _usage(corpora: Path, lang: str) -> Iterator[tuple[str, str]]:
    """How a word is cased inside a sentence, how common it is, and how often a spatial signal goes before it."""
    priors = {word: senses["spatial"] for word, senses in Lexicon.for_language(lang).signals.items()}
    pairs: Counter[tuple[float, str]] = Counter()
    for path in sorted((corpora / "text" / "raw").glob(f"{lang}.*.txt.xz")):
        for line in raw_lines(corpora, path.name.removesuffix(".txt.xz")):
            tokens, _ = tokenize(line, lang)
            # Headlines and shouting say nothing of a word's own case.
            if 3 * sum(map(str.islower, tokens)) > len(tokens):
                pairs.update(
                    (priors.get(before, 0.0), token)
                    for before, token in pairwise(tokens)
                    if token.isalpha() and (before.isalpha() or before == ",")
                )
    counts, capitals, uppers, signalled = (Counter[str]() for _ in range(4))
    for (prior, token), count in pairs.items():
        word = normal(token)
        counts[word] += count
        capitals[word] += count * token[0].isupper()
        uppers[word] += count * (token.isupper() and len(token) > 1)
        signalled[word] += count * prior / max(priors.values())
    for word, count in counts.items():
        if count >= LEAST_COUNT:
            share = capitals[word] / count
            yield word, "upper" if 2 * uppers[word] > count else CASE_BANDS[1][bisect(CASE_BANDS[0], share)]
            yield word, f"count{bisect([6, 100], count)}"
            if share > 0.25 and count > 3:
                yield word, f"signalled{bisect([0.02, 0.08, 0.2], signalled[word] / (count + 2))}"
