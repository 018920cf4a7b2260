"""Pieces of the tokeniser's regular expression that are the same in every language.

Each piece either takes nearly all that it has looked at, or looks a bounded distance ahead. That keeps time linear on
any text. None has a capturing group.
"""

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

LETTER = r"[^\W\d_]"
WORD_END = rf"(?![\w{ACCENTS}])"
APOSTROPHE = "['’`´]"
HYPHEN = "[-‐‑]"
_SCHEME = "[Hh][Tt][Tt][Pp][Ss]?:/"
# A run of letters and digits ends where a link starts, since people glue links to words.
RUN = rf"(?!{_SCHEME})(?:\w+(?={_SCHEME})|[\w{MARKS}]+)"
INITIALS = rf"{LETTER}(?:\.{LETTER}[{ACCENTS}]?)+{WORD_END}(?:\.(?!\.))?"

# Links, addresses and tags.

# A link does not end in punctuation, and holds brackets only in pairs.
_PATH = r"(?:[-\w.~:/?#@!$&'*+,;=%|]*(?:[\w/=]|\([-\w.,%]*\)))*"
_HOST = r"(?:[-A-Za-z0-9]{1,63}\.){1,4}"
# Most endings count only in lower case, so that a missing space in "hit.At" makes no link.
_ENDINGS = "(?i:com|org|net)|edu|gov|info|biz|social|eu|uk|de|bg|at|ch|ca|au|nz|io|tv|fm|pdf|jpg|png"
LINK = rf"(?:{_SCHEME}|[Ww]{{3}}\.(?=\w)){_PATH}"
BARE_LINK = rf"{_HOST}(?:(?:[a-z]{{2,6}}|{_ENDINGS})/{_PATH}|(?:{_ENDINGS})\b)"
EMAIL = rf"[-\w.+]{{1,64}}@{_HOST}[A-Za-z]{{2,24}}\b"
# Mastodon's (@ana@example.social), Bluesky's (@ana.bsky.social) and Twitter's.
HANDLE = rf"[@＠](?:\w{{1,64}}@{_HOST}[a-z]{{2,24}}\b|{_HOST}(?:{_ENDINGS})\b|{RUN})"
HASHTAG = rf"[#＃]{RUN}(?:(?<=\d)\.\d+)?"
CASHTAG = r"\$[A-Z]{1,6}\b"
MARKUP = r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7});|</?[a-z]{1,10}/?>"

# Numbers.

HYPHENATED_DATE = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?(?!\d)|\d\d?-\d\d?-(?:\d\d){1,2}(?!\d)"
# "7:30", "1/6/20" or "5,000.5". A comma before a year is punctuation: "May 13,2015".
NUMBER = r"\d+(?:(?::\d+)+(?:\.\d+)?|(?:/\d+)+|(?:(?:\.|,(?!(?:19|20)\d\d\b))\d+)*)"
SIGNED_NUMBER = rf"(?<![^\s(])[-−+.]{NUMBER}"
# "13.5." anywhere, and "3." unless it ends the post.
DOTTED_ORDINAL = rf"(?:[012]?\d|3[01])\.(?:0?\d|1[012])\.(?![\d.])|\d\d?\.(?=\s+[\w#@(„]|{LETTER}|\s?[-–/,:)])"

# Emoji, emoticons and punctuation.

# Arrows, symbols, dingbats, the emoji blocks, and the private areas where phones once kept theirs.
_PICTURE = (
    "[\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ue000-\uf8ff\U000fe000-\U000fefff]"
)
# The variation selectors, the keycap, the skin tones, and the tags that spell a region's flag.
_MODIFIERS = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_FLAG = "[\U0001f1e6-\U0001f1ff]{2}"
EMOJI = f"{_FLAG}|{_PICTURE}(?:[{_MODIFIERS}]|\u200d{_PICTURE}?)*"
KEYCAP = "[0-9]\ufe0f?\u20e3"
EMOTICON = "|".join(
    [
        r"[:;=]['’]?[-^o]?(?:\)+|\(+(?!\w))",  # :-) and :'(
        r"[:;=]['’]?-?(?:D+|[PpOoSsLcx*|\]\[\\]|/(?!/))(?!\.?\w)",  # :D and ;-P
        r"(?<!\S)(?:[(\[]-?[:;]|[:;]3)(?!\S)",  # (: and :3, only between spaces
        r"</?3+(?![.,]?\d)",  # <3
        r"[-^>*](?:_{1,20}|\.)[-^<*]|\^-\^|\*-\*",  # -_- and >.<
        r"\\[om]/|¯\\_\(ツ\)_/¯",
    ]
)
ARROW = r"[-=]{1,20}>+|<+[-=]+>*"
PUNCTUATION = r"[!?]+|\.+|…+|-+|\*+|<+|>+|/+|=+|~+|\^+|''|\[\[|\]\]|°[CF]\b"
ANY_OTHER = rf"\S[{ACCENTS}{_MODIFIERS}]*"
