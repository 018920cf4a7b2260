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
MARKS = (
    "\xad\u200c\u0300-\u036f\u0483-\u0489\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e"
)
_LETTER = r"[^\W\d_]"
_END = r"(?![\w\u0300-\u036f])"
_APOSTROPHE = "['’`´]"
_HYPHEN = "[-‐‑]"
_SCHEME = "[Hh][Tt][Tt][Pp][Ss]?:/"
# People glue a link to the word before it.
_RUN = rf"(?:\w+(?={_SCHEME})|[\w{MARKS}]+)"

_URL_TAIL = r"(?:[-\w.~:/?#@!$&'*+,;=%|]*(?:[\w/=]|\([-\w.,%]*\)))*"
_HOST = r"(?:[-A-Za-z0-9]{1,63}\.){1,4}"
# Those that are also words count only in lower case.
_DOMAINS = "(?i:com|org|net)|edu|gov|info|biz|social|eu|uk|de|bg|at|ch|ca|au|nz|io|tv|fm|pdf|jpg|png"
_LINK = rf"(?:{_SCHEME}|[Ww]{{3}}\.(?=\w)){_URL_TAIL}"
_BARE_LINK = rf"{_HOST}(?:[a-z]{{2,6}}/|(?:{_DOMAINS})(?:/|\b))(?:(?<=/){_URL_TAIL})?"
_EMAIL = rf"[-\w.+]{{1,64}}@{_HOST}[A-Za-z]{{2,24}}\b"
# Besides Twitter's handles, Mastodon's (@ana@example.social) and Bluesky's (@ana.bsky.social).
_MENTION = rf"[@＠](?:\w{{1,64}}@{_HOST}[a-z]{{2,24}}\b|{_HOST}(?:{_DOMAINS})\b|{_RUN})"
_HASHTAG = rf"[#＃]{_RUN}(?:(?<=\d)\.\d+)?"
_CASHTAG = r"\$[A-Z]{1,6}\b"

_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?(?!\d)|\d\d?-\d\d?-(?:\d\d){1,2}(?!\d)"
# A comma before a year is punctuation: "May 13,2015".
_NUMBER = r"\d+(?:(?::\d+)+(?:\.\d+)?|(?:/\d+)+|(?:(?:\.|,(?!(?:19|20)\d\d\b))\d+)*)"
_SIGNED_NUMBER = rf"(?<![^\s(])[-−+.]{_NUMBER}"
# "13.5." anywhere, and "3." unless it ends the post.
_DOTTED_ORDINAL = rf"(?:[012]?\d|3[01])\.(?:0?\d|1[012])\.(?![\d.])|\d\d?\.(?=\s+[\w#@(„]|{_LETTER}|\s?[-–/,:)])"
_INITIALS = rf"{_LETTER}(?:\.{_LETTER}[\u0300-\u036f]?)+{_END}(?:\.(?!\.))?"

_PICTURES = (
    "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ue000-\uf8ff\U0001f000-\U0001faff\U000fe000-\U000fefff"
)
# The variation selectors, the keycap, the skin tones, and the tags that spell a region's flag.
_MODIFIERS = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_EMOJI = f"[\U0001f1e6-\U0001f1ff]{{2}}|[{_PICTURES}](?:[{_MODIFIERS}]|\u200d[{_PICTURES}]?)*"
_KEYCAP = "[0-9]\ufe0f?\u20e3"
_EMOTICON = "|".join(
    [
        r"[:;=]['’]?[-^o]?(?:\)+|\(+(?!\w))",
        r"[:;=]['’]?-?(?:D+|[PpOoSsLcx*|\]\[\\]|/(?!/))(?!\.?\w)",
        r"(?<!\S)(?:[(\[]-?[:;]|[:;]3)(?!\S)",
        r"</?3+(?![.,]?\d)",
        r"[-^>*](?:_{1,20}|\.)[-^<*]|\^-\^|\*-\*",
        r"\\[om]/|¯\\_\(ツ\)_/¯",
    ]
)
_ARROW = r"[-=]{1,20}>+|<+[-=]+>*"
_MARKUP = r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7});|</?[a-z]{1,10}/?>"
_PUNCTUATION = r"[!?]+|\.+|…+|-+|\*+|<+|>+|/+|=+|~+|\^+|''|\[\[|\]\]|°[CF]\b"
_ANY_OTHER = rf"\S[\u0300-\u036f{_MODIFIERS}]*"

# Listed letters match faster than `\w`. A word with any other letter only takes the longer way.
_UPPER = "A-ZÀ-ÖØ-ÞА-Я"
_LOWER = "a-zß-öø-ÿа-я\u0300-\u036f"
_PLAIN_TAG_OR_STOP = r"[@#][A-Za-z0-9_]+(?=[ :]|\Z)|[.,:!?&-](?= |\Z)"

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
    # Where hyphens join words, they also join one to a tag, a number or an abbreviation: "10-дневен", "зам.-кмет".
    compound = "" if rules["hyphen-prefix"] else f"(?:{_HYPHEN}(?!{_SCHEME})(?={_LETTER}){_RUN})*"
    plain_word = f"[{_UPPER}{_LOWER}][{_LOWER}]*" if rules["missing-space"] else f"[{_UPPER}{_LOWER}]+"
    alternatives = [
        # A short cut for nine tokens in ten.
        rf"{plain_word}(?=[ ,!?]|\Z)|{_PLAIN_TAG_OR_STOP}",
        _LINK,
        rf"{_one_of(rules['whole'])}(?:(?<=/)|{_END})",
        rf"(?=\w)(?:{'|'.join(_word_alternatives(rules, compound))})",
        _one_of(rules["clitic"]) + _END,
        *(_MENTION, _HASHTAG + compound, _CASHTAG, _SIGNED_NUMBER, _MARKUP, _EMOTICON, _ARROW, _PUNCTUATION),
        f"(?:{_EMOJI})+" if rules["emoji-runs"] else _EMOJI,
        _ANY_OTHER,
    ]
    splits = {
        spelling(entry.replace("|", "")): entry.index("|")
        for entry in rules["split"]
        for spelling in (str.lower, str.capitalize, str.upper)
    }
    return re.compile(rf"(?:{'|'.join(alternatives)})\s*"), splits


def _word_alternatives(rules: Rules, compound: str) -> list[str]:
    """The tokens that start with a letter or a digit."""
    # Most clitics start at their apostrophe, but "n't" takes a letter from the word before it.
    early_clitic = _one_of(entry for entry in rules["clitic"] if entry[0].isalpha()) + _END
    abbreviation = rf"{_one_of(rules['always'])}\.|{_one_of(rules['before-number'])}\.(?=\s?\d)"
    if rules["word-ending"]:
        abbreviation += rf"|[-\w\u0300-\u036f]+{_one_of(rules['word-ending'])}\."
    # One capital inside a word is a missing space ("inBerlin"). Several are a name's spelling.
    first_of_two = f"[{_UPPER}]?[{_LOWER}]{{2,}}(?=[{_UPPER}][{_LOWER}]+{_END})(?!{_one_of(rules['word-tail'])}{_END})"
    return [
        rf"(?=[-\w+]{{1,64}}[.@]\w)(?:{_EMAIL}|{_BARE_LINK}|{_INITIALS})",
        rf"(?=\d)(?:{_number(rules)}){compound}",
        rf"(?=[-\w\u0300-\u036f]{{1,32}}\.(?!\.))(?:{abbreviation}){compound}",
        rf"{early_clitic}|\w{{1,8}}(?={early_clitic})",
        *([first_of_two] if rules["missing-space"] else []),
        _word(rules),
    ]


def _number(rules: Rules) -> str:
    """An ending stays on its number, as in "21st". Other letters are a word: "6", "pm"."""
    ordinals = [_DOTTED_ORDINAL] if rules["ordinal-dot"] else []
    return "|".join([_KEYCAP, _TIMESTAMP, *ordinals, f"{_NUMBER}(?:{_one_of(rules['number-ending'])}{_END})?"])


def _word(rules: Rules) -> str:
    """Runs of letters and digits, and what joins them. A hyphen does, unless the pack lists the prefixes it follows."""
    joiners = [
        rf"(?!{_one_of(rules['clitic'])}{_END}){_APOSTROPHE}(?={_LETTER})",  # O'Brien
        r"(?<![^\W\d_]{3})&(?=\w\w?\b(?!;))",  # AT&T
        r"(?<=\b\w)\*+(?=\w\w)",  # f*ck
        rf"(?={_one_of(rules['word-tail'])}{_END})\W+",  # Lehrer/-innen
        r"(?<=\d)(?:[.:](?=\d)|,(?=\d\b))",  # M5.8
    ]
    if not rules["hyphen-prefix"]:
        joiners.append(rf"{_HYPHEN}(?=\w)")
    prefix = f"{_one_of(rules['hyphen-prefix'])}{_HYPHEN}(?={_LETTER})(?!{_SCHEME})"
    open_hyphen = rf"{_HYPHEN}(?=\s?{_one_of(rules['after-open-hyphen'])}(?:(?<!\w)|\W))"
    return f"(?:{prefix})?{_RUN}(?:(?:{'|'.join(joiners)})(?!{_SCHEME}){_RUN})*(?:{open_hyphen})?"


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
