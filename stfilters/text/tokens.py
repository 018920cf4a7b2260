"""Splitting a post into tokens, with one regular expression for each language.

The expression is a list of alternatives, of which the first that matches wins. What differs between languages comes
from the pack's tokens.tsv and abbreviations.tsv, whose kinds of row docs/tokenize.md lists.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from stfilters import packs
from stfilters.text import token_patterns as common
from stfilters.text.token_patterns import ACCENTS, APOSTROPHE, HYPHEN, LETTER, LOWER, RUN, UPPER, WORD_END

# The entries of each kind of row.
Rules = dict[str, list[str]]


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
    rules: Rules = defaultdict(list)
    for kind, entries in packs.rows(lang, "tokens.tsv") + packs.rows(lang, "abbreviations.tsv"):
        rules[kind] += entries.split()
    splits = {
        spelling(entry.replace("|", "")): entry.index("|")
        for entry in rules["split"]
        for spelling in (str.lower, str.capitalize, str.upper)
    }
    return re.compile(rf"{_token(rules)}\s*"), splits


def _token(rules: Rules) -> str:
    # Where hyphens join words, they also join one to a number, an abbreviation or a tag: "10-дневен", "зам.-кмет".
    compound = "" if rules["hyphen-prefix"] else f"(?:{HYPHEN}(?={LETTER}){RUN})*"
    # The look-aheads pass quickly over groups that cannot match.
    starting_with_letter_or_digit = _first_of(
        r"(?=[-\w+]{1,64}[.@]\w)" + _first_of(common.EMAIL, common.BARE_LINK, common.INITIALS),
        r"(?=\d)" + _number(rules) + compound,
        rf"(?=[-\w{ACCENTS}]{{1,32}}\.(?!\.))" + _abbreviation(rules) + compound,
        _around_early_clitic(rules),
        _before_missing_space(rules),
        _word(rules),
    )
    return _first_of(
        *_plain(rules),
        common.LINK,
        rf"{_one_of(rules['whole'])}(?:(?<=/)|{WORD_END})",
        r"(?=\w)" + starting_with_letter_or_digit,
        _one_of(rules["clitic"]) + WORD_END,
        common.HANDLE,
        common.HASHTAG + compound,
        common.SIGNED_NUMBER,
        common.MARKUP,
        common.EMOTICON,
        common.ARROW,
        common.PUNCTUATION,
        f"(?:{common.EMOJI})+" if rules["emoji-runs"] else common.EMOJI,
        common.ANY_OTHER,
    )


def _plain(rules: Rules) -> list[str]:
    """Short cuts for most tokens: a word, a tag or a stop, with nothing after it that could belong to it."""
    word = f"[{UPPER}{LOWER}][{LOWER}]*" if rules["missing-space"] else f"[{UPPER}{LOWER}]+"
    return [
        rf'{word}(?![^ ,!?)"…:])(?!:[^ ])',
        r"[@#][A-Za-z0-9_]+(?![^ :,!?…])",
        r"[.,:!?&@)\"…%-](?![^ ])",
        common.CASHTAG,
    ]


def _number(rules: Rules) -> str:
    """An ending stays on its number, as in "21st". Other letters are a word: "6", "pm"."""
    return _first_of(
        common.KEYCAP,
        common.HYPHENATED_DATE,
        common.DOTTED_ORDINAL if rules["ordinal-dot"] else "",
        f"{common.NUMBER}(?:{_one_of(rules['number-ending'])}{WORD_END})?",
    )


def _abbreviation(rules: Rules) -> str:
    return _first_of(
        rf"{_one_of(rules['always'])}\.",
        rf"{_one_of(rules['before-number'])}\.(?=\s?\d)",
        rf"[-\w{ACCENTS}]+{_one_of(rules['word-ending'])}\." if rules["word-ending"] else "",
    )


def _around_early_clitic(rules: Rules) -> str:
    """Most clitics start at their apostrophe, but "n't" takes a letter from the word before it. Match either part."""
    clitic = _one_of(entry for entry in rules["clitic"] if entry[0].isalpha()) + WORD_END
    return rf"{clitic}|\w{{1,8}}(?={clitic})"


def _before_missing_space(rules: Rules) -> str:
    """One capital inside a word starts another, as in "inBerlin". Several are a name's spelling."""
    second = f"(?=[{UPPER}][{LOWER}]+{WORD_END})(?!{_one_of(rules['word-tail'])}{WORD_END})"
    return f"[{UPPER}]?[{LOWER}]{{2,}}{second}" if rules["missing-space"] else ""


def _word(rules: Rules) -> str:
    """Runs of letters and digits, and what joins them. A hyphen does, unless the pack lists the prefixes it follows."""
    joiner = _first_of(
        f"(?!{_one_of(rules['clitic'])}{WORD_END}){APOSTROPHE}(?={LETTER})",  # O'Brien
        rf"(?<!{LETTER}{{3}})&(?=\w\w?\b(?!;))",  # AT&T
        r"(?<=\b\w)\*+(?=\w\w)",  # d*mn
        rf"(?={_one_of(rules['word-tail'])}{WORD_END})\W+",  # Lehrer/-innen
        r"(?<=\d)(?:[.:](?=\d)|,(?=\d\b))",  # M5.8
        "" if rules["hyphen-prefix"] else rf"{HYPHEN}(?=\w)",
    )
    prefix = f"{_one_of(rules['hyphen-prefix'])}{HYPHEN}(?={LETTER})"
    open_hyphen = rf"{HYPHEN}(?=\s?{_one_of(rules['after-open-hyphen'])}(?:(?<!\w)|\W))"
    return f"(?:{prefix})?{RUN}(?:{joiner}{RUN})*(?:{open_hyphen})?"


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
        first = APOSTROPHE if entry[0] == "'" else f"[{re.escape(entry[0])}{re.escape(entry[0].upper())}]"
        tails[first].append(re.escape(entry[1:]).replace("'", APOSTROPHE))
    return _first_of(*(f"{first}(?i:{'|'.join(rest)})" for first, rest in tails.items()))
