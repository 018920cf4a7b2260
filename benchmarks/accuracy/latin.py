"""Bulgarian in Latin letters, against what the same text gets in Cyrillic.

The input is generated: Cyrillic text that the model has not learnt from is respelt letter by letter, in three styles.
People are less regular, and mix in more English.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import stfilters
from benchmarks.accuracy import Bounds, Figure
from benchmarks.accuracy.text import f1
from recipes.corpora import fingerprint, raw_lines, read
from stfilters.records import Record
from stfilters.text.language import LanguageIdentifier
from stfilters.text.token_forms import Respelling


def _letters(pairs: str) -> dict[str, str]:
    return {pair[0]: pair[1:] for pair in pairs.split()}


_COMMON = _letters("аa бb вv гg дd еe зz иi кk лl мm нn оo пp рr сs тt уu фf хh")
OFFICIAL = _COMMON | _letters("жzh йy цts чch шsh щsht ъa ьy юyu яya")
STYLES = {
    "official": OFFICIAL,
    "chat": _COMMON | _letters("жj йi цc ч4 ш6 щ6t ъu ьi юiu яq"),
    "keyboard": _COMMON | _letters("вw жzh йj хx цc чch шsh щsht ъy ьj юju яq"),
}
_SERBIAN = _COMMON | _letters("жz цc чc шs јj љlj њnj џdz ђdj ћc")
NEIGHBOURS = {
    "mk": _SERBIAN | _letters("ѓgj ќk ѕdz ѐe ѝi"),
    "sr": _SERBIAN,
    "ru": OFFICIAL | _letters("щsch ыy эe ёe ь ъ"),
    "uk": OFFICIAL | _letters("гh ґg иy іi їyi єye хkh щshch ь"),
}
POSTS = 1000
# People leave the letters of a hashtag alone, or it would be another tag.
_WORD = re.compile(r"(?<![#@\w])\w*[Ѐ-ӿ]\w*")
_WRITTEN = "2021-03-09T12:00:00Z"


def in_latin(text: str, letters: dict[str, str]) -> Respelling:
    def spelt(word: str) -> str:
        latin = (letters.get(letter.lower(), letter) for letter in word)
        cased = "".join(new.capitalize() if old.isupper() else new for old, new in zip(word, latin, strict=True))
        return (cased.upper() if len(word) > 1 and word.isupper() else cased) or word

    return Respelling(text, ((word.start(), word[0], spelt(word[0])) for word in _WORD.finditer(text)))


def texts(corpora: Path) -> dict[str, list[str]]:
    tuned_on = {fingerprint(post["text"]) for post in read(corpora, "text/langid", "dev")}
    tweets = (line for line in raw_lines(corpora, "bg.tweets") if fingerprint(line) not in tuned_on)
    news = (record["text"] for record in read(corpora, "space/slavicner-bg", "dev"))
    return {"bg.tweets": [*islice(tweets, POSTS)], "slavicner-bg dev": [*islice(news, POSTS)]}


def annotated(posts: list[str], lang: str | None = None) -> list[Record]:
    return stfilters.annotate([{"text": text, "created_at": _WRITTEN, "lang": lang} for text in posts])


def findings(records: list[Record], respellings: list[Respelling] | None = None) -> set[tuple]:
    """A span counts with its value or its place. `respellings` move the offsets into the text in Latin letters."""
    return {
        (
            span["label"].replace("SPATIAL_ENTITY", "LOCATION"),
            number,
            respellings[number].forward(span["start"], span["end"]) if respellings else (span["start"], span["end"]),
            span.get("value") or (span.get("place") or {}).get("name"),
        )
        for number, record in enumerate(records)
        for span in record["spans"]
    }


def measure(corpora: Path) -> Iterator[Figure]:
    for name, posts in texts(corpora).items():
        cyrillic = annotated(posts, "bg")
        for style, letters in STYLES.items():
            respellings = [in_latin(text, letters) for text in posts]
            records, title = annotated([each.text for each in respellings]), f"{name}, generated, {style}"
            share = 100 * sum(record["lang"] == "bg" for record in records) / len(records)
            row = f"{name}, {style}"
            yield Figure(f"{title}: % identified", share, Bounds(floor=92)).at("latin", row, "% identified")
            wanted, found = findings(cyrillic, respellings), findings(records)
            for label in ("LOCATION", "TIMEX", "EVENT"):
                score = f1(*({span for span in spans if span[0] == label} for spans in (wanted, found)))
                figure = Figure(f"{title}: {label} F1 against Cyrillic", score, Bounds(floor=96))
                yield figure.at("latin", row, f"`{label}`")
    posts, identify = read(corpora, "text/langid", "dev"), LanguageIdentifier()
    for lang, letters in NEIGHBOURS.items():
        answers = identify([in_latin(post["text"], letters).text for post in posts if post["lang"] == lang])
        share = 100 * answers.count("bg") / len(answers)
        yield Figure(f"langid dev {lang}, generated: % taken for Bulgarian", share, Bounds(floor=1), True)
