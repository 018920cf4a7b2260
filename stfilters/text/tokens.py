"""Splitting a post into tokens, with one regular expression for each language.

The expression is a list of alternatives, of which the first that matches wins. Each one either takes nearly all that
it has looked at, or looks a bounded distance ahead, so time is linear on any text. What differs between languages
comes from the pack's tokens.tsv and abbreviations.tsv.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from stfilters import packs

# To `re`, a combining mark is no part of a word. These are the soft hyphen and the non-joiner, the accents of Latin
# and Cyrillic, and the vowel signs of Hebrew, Arabic, the Indic scripts and Thai.
_MARKS = (
    "\xad\u200c\u0300-\u036f\u0483-\u0489\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e"
)
_LETTER = r"[^\W\d_]"
_END = r"(?![\w\u0300-\u036f])"
_APOSTROPHE = "['’`´]"
_HYPHEN = "[-‐‑]"
_SCHEME = "[Hh][Tt][Tt][Pp][Ss]?:/"
# People glue a link to the word before it.
_RUN = rf"(?:\w+(?={_SCHEME})|[\w{_MARKS}]+)"

_URL_TAIL = r"(?:[-\w.~:/?#@!$&'*+,;=%|]*(?:[\w/=]|\([-\w.,%]*\)))*"
_HOST = r"(?:[-A-Za-z0-9]{1,63}\.){1,4}"
_DOMAINS = "com|org|net|edu|gov|info|biz|social|eu|uk|de|bg|ch|ca|au|nz|io|tv|fm"
LINK = rf"(?:{_SCHEME}|[Ww]{{3}}\.(?=\w)){_URL_TAIL}"
_BARE_LINK = rf"{_HOST}(?:[a-z]{{2,6}}/|(?i:{_DOMAINS})(?:/|\b))(?:(?<=/){_URL_TAIL})?"
_EMAIL = rf"[-\w.+]{{1,64}}@{_HOST}[A-Za-z]{{2,24}}\b"
# Besides Twitter's handles, Mastodon's (@ana@example.social) and Bluesky's (@ana.bsky.social).
_MENTION = rf"[@＠](?:\w{{1,64}}@{_HOST}[a-z]{{2,24}}\b|{_HOST}(?:{_DOMAINS})\b|{_RUN})"
_HASHTAG = rf"[#＃]{_RUN}"
_CASHTAG = r"\$[A-Z]{1,6}\b"

_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?(?!\d)|\d\d?-\d\d?-(?:\d\d){1,2}(?!\d)"
# A comma before a year is punctuation: "May 13,2015".
_NUMBER = r"\d+(?:(?::\d+)+(?:\.\d+)?|(?:/\d+)+|(?:(?:\.|,(?!(?:19|20)\d\d\b))\d+)*)"
_SIGNED_NUMBER = rf"(?<![^\s(])[-−+.]{_NUMBER}"
# "13.5." anywhere, and "3." unless it ends the post.
_DOTTED_ORDINAL = rf"(?:[012]?\d|3[01])\.(?:0?\d|1[012])\.(?![\d.])|\d\d?\.(?=\s+[^\W_]|{_LETTER}|\s?[-–/])"
_INITIALS = rf"{_LETTER}(?:\.{_LETTER})+{_END}(?:\.(?!\.))?"

_PICTURES = "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ue000-\uf8ff\U0001f000-\U0001faff"
# The joiner, the variation selectors, the keycap, and the tags that spell a region's flag.
_MODIFIERS = "\u200d\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f"
_EMOJI = f"[{_PICTURES}][{_PICTURES}{_MODIFIERS}]*"
_KEYCAP = "[0-9]\ufe0f?\u20e3"
_EMOTICON = "|".join(
    [
        r"[:;=]['’]?[-^o]?(?:\)+|\(+(?!\w))",
        r"[:;=]['’]?-?(?:D+|[PpOoSsLcx3*|\]\[\\]|/(?!/))(?!\w)",
        r"(?<!\S)[(\[]-?[:;](?!\S)",
        r"</?3+(?![.,]?\d)",
        r"[-^>*](?:_{1,20}|\.)[-^<*]",
        r"\\[om]/|¯\\_\(ツ\)_/¯",
    ]
)
_ARROW = r"[-=]{1,20}>+|<+[-=]+>*"
_PUNCTUATION = r"[!?]+|\.+|…+|-+|\*+|<+|>+|/+|=+|~+|\^+|°[CF]\b"
_ANY_OTHER = rf"\S[\u0300-\u036f{_MODIFIERS}]*"
# Nine tokens in ten are plain words, tags or stops before a space. Listed letters match faster than `\w`.
_PLAIN = r"[A-Za-zß-öø-ÿÄÖÜА-я]+(?=[ ,!?]|\Z)|[@#][A-Za-z0-9_]+(?=[ :]|\Z)|[.,:!?&-](?= |\Z)"

Rules = dict[str, list[str]]


def tokenize(text: str, lang: str) -> tuple[list[str], list[int]]:
    """The tokens, which are slices of `text` and hold all of it but white space, and the offset of each."""
    expression, splits = _compiled(lang if lang in packs.languages() else "")
    start = len(text) - len(text.lstrip())
    # Each match takes the white space after its token, so the lengths add up to the offsets.
    matches = expression.findall(text, start)
    if not splits.keys().isdisjoint(tokens := [*map(str.rstrip, matches)]):
        matches = [half for match in matches for half in _halves(match, splits)]
        tokens = [*map(str.rstrip, matches)]
    *offsets, _ = accumulate(map(len, matches), initial=start)
    return tokens, offsets


def _halves(match: str, splits: dict[str, int]) -> tuple[str, ...]:
    cut = splits.get(match.rstrip())
    return (match[:cut], match[cut:]) if cut else (match,)


@cache
def _compiled(lang: str) -> tuple[re.Pattern[str], dict[str, int]]:
    """The language's expression, and where to cut words such as "gonna"."""
    rules: Rules = defaultdict(list)
    for kind, entries in packs.rows(lang, "tokens.tsv") + packs.rows(lang, "abbreviations.tsv"):
        rules[kind] += entries.split()
    alternatives = [
        _PLAIN,
        LINK,
        rf"(?=\w)(?:{'|'.join(_word_alternatives(rules))})",
        _one_of(rules["clitic"]) + _END,
        *(_MENTION, _HASHTAG, _CASHTAG, _SIGNED_NUMBER, _EMOTICON, _ARROW, _PUNCTUATION, _EMOJI, _ANY_OTHER),
    ]
    splits = {
        spelling(entry.replace("|", "")): entry.index("|")
        for entry in rules["split"]
        for spelling in (str.lower, str.capitalize, str.upper)
    }
    return re.compile(rf"(?:{'|'.join(alternatives)})\s*"), splits


def _word_alternatives(rules: Rules) -> list[str]:
    """The tokens that start with a letter or a digit."""
    # Most clitics start at their apostrophe, but "n't" takes a letter from the word before it.
    early_clitic = _one_of(entry for entry in rules["clitic"] if entry[0].isalpha()) + _END
    abbreviation = rf"{_one_of(rules['always'])}\.|{_one_of(rules['before-number'])}\.(?=\s?\d)"
    return [
        rf"(?=[-\w+]{{1,64}}[.@]\w)(?:{_EMAIL}|{_BARE_LINK}|{_INITIALS})",
        rf"{_one_of(rules['whole'])}(?:(?<!\w)|{_END})",
        rf"(?=\d)(?:{_number(rules)})",
        rf"(?=[\w\u0300-\u036f]{{1,8}}\.(?!\.))(?:{abbreviation})",
        rf"{early_clitic}|\w{{1,8}}(?={early_clitic})",
        _word(rules),
    ]


def _number(rules: Rules) -> str:
    """An ending stays on its number, as in "21st" and "10-дневен". Other letters are a word: "6", "pm"."""
    endings = [_one_of(rules["number-ending"]) + _END]
    if not rules["hyphen-prefix"]:
        endings.append(rf"{_HYPHEN}{_LETTER}[-\w{_MARKS}]*")
    ordinals = [_DOTTED_ORDINAL] if rules["ordinal-dot"] else []
    return "|".join([_KEYCAP, _TIMESTAMP, *ordinals, f"{_NUMBER}(?:{'|'.join(endings)})?"])


def _word(rules: Rules) -> str:
    """Runs of letters and digits, and what joins them. A hyphen does, unless the pack lists the prefixes it follows."""
    joiners = [
        rf"(?!{_one_of(rules['clitic'])}{_END}){_APOSTROPHE}(?={_LETTER})",  # O'Brien
        r"(?<![^\W\d_]{3})&(?=\w\w?\b)",  # AT&T
        rf"\*+(?={_LETTER})",  # Bürger*innen
        rf"(?<=\b{_LETTER}\d)[.,](?=\d)",  # M5.8
    ]
    if not rules["hyphen-prefix"]:
        joiners.append(rf"{_HYPHEN}(?=\w)")
    prefix = f"{_one_of(rules['hyphen-prefix'])}{_HYPHEN}(?={_LETTER})(?!{_SCHEME})"
    return f"(?:{prefix})?{_RUN}(?:(?:{'|'.join(joiners)})(?!{_SCHEME}){_RUN})*"


def _one_of(entries: Iterable[str]) -> str:
    """Match any entry, composed or not. Letter case is free, except that an initial capital is required.

    Entries are grouped by their first character, because `re` skips a branch quickly only on a plain character or set.
    """
    tails = defaultdict(list)
    forms = {unicodedata.normalize(form, entry) for entry in entries for form in ("NFC", "NFD")}
    for entry in sorted(forms, key=lambda form: (-len(form), form)):
        first = _APOSTROPHE if entry[0] == "'" else f"[{re.escape(entry[0])}{re.escape(entry[0].upper())}]"
        tails[first].append(re.escape(entry[1:]).replace("'", _APOSTROPHE))
    branches = [f"{first}(?i:{'|'.join(rest)})" for first, rest in tails.items()]
    return f"(?:{'|'.join(branches) or '(?!)'})"
