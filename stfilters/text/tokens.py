"""Splitting a post into tokens, with one regular expression for each language; and the tokens under a span.

The expression is a list of alternatives, of which the first that matches wins. What differs between languages comes
from the pack's tokens.tsv and abbreviations.tsv, whose kinds of row docs/new-language.md lists.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate

from stfilters import packs
from stfilters.records import Record, Span

# Pieces of the tokeniser's regular expression that are the same in every language.
#
# Each piece either takes nearly all that it has looked at, or looks a bounded distance ahead. That keeps time linear on
# any text. None has a capturing group.


# Characters, to be put between square brackets.

ACCENTS = "\u0300-\u036f"
# To `re`, a combining mark is no part of a word. These are the soft hyphen and the non-joiner, the accents of Latin
# and Cyrillic, and the vowel signs of Hebrew, Arabic, the Indic scripts and Thai.
MARKS = (
    f"\xad\u200c{ACCENTS}\u0483-\u0489\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e"
)
# `re` has no classes for letter case. These are Western European and Cyrillic.
UPPER = "A-ZÀ-ÖØ-ÞА-Я"
LOWER = f"a-zß-öø-ÿа-я{ACCENTS}"

# Parts of words.

_LETTER = r"[^\W\d_]"
_WORD_END = rf"(?![\w{ACCENTS}])"
_APOSTROPHE = "['’`´]"
_HYPHEN = "[-‐‑]"
_SCHEME = "[Hh][Tt][Tt][Pp][Ss]?:/"
# A run of letters and digits ends where a link starts, since people glue links to words.
_RUN = rf"(?!{_SCHEME})(?:\w+(?={_SCHEME})|[\w{MARKS}]+)"
_INITIALS = rf"{_LETTER}(?:\.{_LETTER}[{ACCENTS}]?)+{_WORD_END}(?:\.(?!\.))?"

# Links, addresses and tags.

# A link does not end in punctuation, and holds brackets only in pairs.
_PATH = r"(?:[-\w.~:/?#@!$&'*+,;=%|]*(?:[\w/=]|\([-\w.,%]*\)))*"
_HOST = r"(?:[-A-Za-z0-9]{1,63}\.){1,4}"
# Most endings count only in lower case, so that a missing space in "hit.At" makes no link.
_ENDINGS = "(?i:com|org|net)|edu|gov|info|biz|social|eu|uk|de|bg|at|ch|ca|au|nz|io|tv|fm|pdf|jpg|png"
_LINK = rf"(?:{_SCHEME}|[Ww]{{3}}\.(?=\w)){_PATH}"
_BARE_LINK = rf"{_HOST}(?:(?:[a-z]{{2,6}}|{_ENDINGS})/{_PATH}|(?:{_ENDINGS})\b)"
_EMAIL = rf"[-\w.+]{{1,64}}@{_HOST}[A-Za-z]{{2,24}}\b"
# Mastodon's (@ana@example.social), Bluesky's (@ana.bsky.social) and Twitter's.
_HANDLE = rf"[@＠](?:\w{{1,64}}@{_HOST}[a-z]{{2,24}}\b|{_HOST}(?:{_ENDINGS})\b|{_RUN})"
_HASHTAG = rf"[#＃]{_RUN}(?:(?<=\d)\.\d+)?"
_CASHTAG = r"\$[A-Z]{1,6}\b"
_MARKUP = r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7});|</?[a-z]{1,10}/?>"

# Numbers.

_HYPHENATED_DATE = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?(?!\d)|\d\d?-\d\d?-(?:\d\d){1,2}(?!\d)"
# "7:30", "1/6/20" or "5,000.5". A comma before a year is punctuation: "May 13,2015".
_NUMBER = r"\d+(?:(?::\d+)+(?:\.\d+)?|(?:/\d+)+|(?:(?:\.|,(?!(?:19|20)\d\d\b))\d+)*)"
_SIGNED_NUMBER = rf"(?<![^\s(])[-−+.]{_NUMBER}"
# "13.5." anywhere, and "3." unless it ends the post.
_DOTTED_ORDINAL = rf"(?:[012]?\d|3[01])\.(?:0?\d|1[012])\.(?![\d.])|\d\d?\.(?=\s+[\w#@(„]|{_LETTER}|\s?[-–/,:)])"

# Emoji, emoticons and punctuation.

# Arrows, symbols, dingbats, the emoji blocks, and the private areas where phones once kept theirs.
_PICTURE = (
    "[\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ue000-\uf8ff\U000fe000-\U000fefff]"
)
# The variation selectors, the keycap, the skin tones, and the tags that spell a region's flag.
_MODIFIERS = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_FLAG = "[\U0001f1e6-\U0001f1ff]{2}"
_EMOJI = f"{_FLAG}|{_PICTURE}(?:[{_MODIFIERS}]|\u200d{_PICTURE}?)*"
_KEYCAP = "[0-9]\ufe0f?\u20e3"
_EMOTICON = "|".join(
    [
        r"[:;=]['’]?[-^o]?(?:\)+|\(+(?!\w))",  # :-) and :'(
        r"[:;=]['’]?-?(?:D+|[PpOoSsLcx*|\]\[\\]|/(?!/))(?!\.?\w)",  # :D and ;-P
        r"(?<!\S)(?:[(\[]-?[:;]|[:;]3)(?!\S)",  # (: and :3, only between spaces
        r"</?3+(?![.,]?\d)",  # <3
        r"[-^>*](?:_{1,20}|\.)[-^<*]|\^-\^|\*-\*",  # -_- and >.<
        r"\\[om]/|¯\\_\(ツ\)_/¯",
    ]
)
_ARROW = r"[-=]{1,20}>+|<+[-=]+>*"
_PUNCTUATION = r"[!?]+|\.+|…+|-+|\*+|<+|>+|/+|=+|~+|\^+|''|\[\[|\]\]|°[CF]\b"
_ANY_OTHER = rf"\S[{ACCENTS}{_MODIFIERS}]*"


# The entries of each kind of row.
_TokenRules = dict[str, list[str]]


def tokenize(text: str, lang: str) -> tuple[list[str], list[int]]:
    """The tokens, which are slices of `text` and hold all of it but white space, and the offset of each."""
    expression, splits = _compiled(lang if lang in packs.languages() else "")
    start = len(text) - len(text.lstrip())
    # Each match takes the white space after its token, so the lengths add up to the offsets.
    matches = expression.findall(text, start)
    tokens = [*map(str.rstrip, matches)]
    if splits and not splits.keys().isdisjoint(tokens):
        matches = [half for match in matches for half in _halves(match, splits)]
        tokens = [*map(str.rstrip, matches)]
    offsets = [*accumulate(map(len, matches), initial=start)]
    offsets.pop()
    return tokens, offsets


def _halves(match: str, splits: dict[str, int]) -> tuple[str, ...]:
    cut = splits.get(match.rstrip())
    return (match[:cut], match[cut:]) if cut else (match,)


@cache
def _compiled(lang: str) -> tuple[re.Pattern[str], dict[str, int]]:
    """The language's expression, and where to cut words such as "gonna"."""
    rules: _TokenRules = defaultdict(list)
    for kind, entries in packs.rows(lang, "tokens.tsv") + packs.rows(lang, "abbreviations.tsv"):
        rules[kind] += entries.split()
    splits = {
        spelling(entry.replace("|", "")): entry.index("|")
        for entry in rules["split"]
        for spelling in (str.lower, str.capitalize, str.upper)
    }
    return re.compile(rf"{_token(rules)}\s*"), splits


def _token(rules: _TokenRules) -> str:
    # Where hyphens join words, they also join one to a number, an abbreviation or a tag: "10-дневен", "зам.-кмет".
    compound = "" if rules["hyphen-prefix"] else f"(?:{_HYPHEN}(?={_LETTER}){_RUN})*"
    # The look-aheads pass quickly over groups that cannot match.
    starting_with_letter_or_digit = _first_of(
        r"(?=[-\w+]{1,64}[.@]\w)" + _first_of(_EMAIL, _BARE_LINK, _INITIALS),
        r"(?=\d)" + _number(rules) + compound,
        rf"(?=[-\w{ACCENTS}]{{1,32}}\.(?!\.))" + _abbreviation(rules) + compound,
        _around_early_clitic(rules),
        _before_missing_space(rules),
        _word(rules),
    )
    return _first_of(
        *_plain(rules),
        _LINK,
        rf"{_one_of(rules['whole'])}(?:(?<=/)|{_WORD_END})",
        r"(?=\w)" + starting_with_letter_or_digit,
        _one_of(rules["clitic"]) + _WORD_END,
        _HANDLE,
        _HASHTAG + compound,
        _SIGNED_NUMBER,
        _MARKUP,
        _EMOTICON,
        _ARROW,
        _PUNCTUATION,
        f"(?:{_EMOJI})+" if rules["emoji-runs"] else _EMOJI,
        _ANY_OTHER,
    )


def _plain(rules: _TokenRules) -> list[str]:
    """Short cuts for most tokens: a word, a tag or a stop, with nothing after it that could belong to it."""
    word = f"[{UPPER}{LOWER}][{LOWER}]*" if rules["missing-space"] else f"[{UPPER}{LOWER}]+"
    return [
        rf'{word}(?![^ ,!?)"…:])(?!:[^ ])',
        r"[@#][A-Za-z0-9_]+(?![^ :,!?…])",
        r"[.,:!?&@)\"…%-](?![^ ])",
        _CASHTAG,
    ]


def _number(rules: _TokenRules) -> str:
    """An ending stays on its number, as in "21st". Other letters are a word: "6", "pm"."""
    return _first_of(
        _KEYCAP,
        _HYPHENATED_DATE,
        _DOTTED_ORDINAL if rules["ordinal-dot"] else "",
        f"{_NUMBER}(?:{_one_of(rules['number-ending'])}{_WORD_END})?",
    )


def _abbreviation(rules: _TokenRules) -> str:
    return _first_of(
        rf"{_one_of(rules['always'])}\.",
        rf"{_one_of(rules['before-number'])}\.(?=\s?\d)",
        rf"[-\w{ACCENTS}]+{_one_of(rules['word-ending'])}\." if rules["word-ending"] else "",
    )


def _around_early_clitic(rules: _TokenRules) -> str:
    """Most clitics start at their apostrophe, but "n't" takes a letter from the word before it. Match either part."""
    clitic = _one_of(entry for entry in rules["clitic"] if entry[0].isalpha()) + _WORD_END
    return rf"{clitic}|\w{{1,8}}(?={clitic})"


def _before_missing_space(rules: _TokenRules) -> str:
    """One capital inside a word starts another, as in "inBerlin". Several are a name's spelling."""
    second = f"(?=[{UPPER}][{LOWER}]+{_WORD_END})(?!{_one_of(rules['word-tail'])}{_WORD_END})"
    return f"[{UPPER}]?[{LOWER}]{{2,}}{second}" if rules["missing-space"] else ""


def _word(rules: _TokenRules) -> str:
    """Runs of letters and digits, and what joins them. A hyphen does, unless the pack lists the prefixes it follows."""
    joiner = _first_of(
        f"(?!{_one_of(rules['clitic'])}{_WORD_END}){_APOSTROPHE}(?={_LETTER})",  # O'Brien
        rf"(?<!{_LETTER}{{3}})&(?=\w\w?\b(?!;))",  # AT&T
        r"(?<=\b\w)\*+(?=\w\w)",  # d*mn
        rf"(?={_one_of(rules['word-tail'])}{_WORD_END})\W+",  # Lehrer/-innen
        r"(?<=\d)(?:[.:](?=\d)|,(?=\d\b))",  # M5.8
        "" if rules["hyphen-prefix"] else rf"{_HYPHEN}(?=\w)",
    )
    prefix = f"{_one_of(rules['hyphen-prefix'])}{_HYPHEN}(?={_LETTER})"
    open_hyphen = rf"{_HYPHEN}(?=\s?{_one_of(rules['after-open-hyphen'])}(?:(?<!\w)|\W))"
    return f"(?:{prefix})?{_RUN}(?:{joiner}{_RUN})*(?:{open_hyphen})?"


def _first_of(*alternatives: str) -> str:
    """Empty alternatives are left out. With none, nothing matches."""
    return f"(?:{'|'.join(filter(None, alternatives)) or '(?!)'})"


def _one_of(entries: Iterable[str]) -> str:
    """Match any entry, composed or not. Letter case is free, except that an initial capital is required.

    Entries are grouped by their first character, because `re` skips a branch quickly only on a plain character or set.
    """
    tails = defaultdict(list)
    forms = {unicodedata.normalize(form, entry) for entry in entries for form in ("NFC", "NFD")}
    for entry in sorted(forms, key=lambda form: (-len(form), form)):
        first = _APOSTROPHE if entry[0] == "'" else f"[{re.escape(entry[0])}{re.escape(entry[0].upper())}]"
        tails[first].append(re.escape(entry[1:]).replace("'", _APOSTROPHE))
    return _first_of(*(f"{first}(?i:{'|'.join(rest)})" for first, rest in tails.items()))


# Between a span's code points and the tokens under it.


def tokens_under(tokens: Sequence[str], offsets: Sequence[int], span: Span) -> tuple[int, int]:
    """The first token that the span touches, and the one after its last."""
    first = bisect_right(offsets, span["start"])
    if first and offsets[first - 1] + len(tokens[first - 1]) > span["start"]:
        first -= 1
    return first, bisect_left(offsets, span["end"])


def span_over(record: Record, first: int, stop: int) -> Span:
    """The span, as yet without a label, of the tokens from `first` to before `stop`."""
    offsets = record["offsets"]
    start, end = offsets[first], offsets[stop - 1] + len(record["tokens"][stop - 1])
    return {"start": start, "end": end, "text": record["text"][start:end]}
