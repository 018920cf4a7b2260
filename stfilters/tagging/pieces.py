"""Tokens as a transformer reads them: word pieces, with capitals and "#" taken off and given as the token type.

So "#PERNIK" has the pieces of "Pernik", which are fewer, and which the model knows. A post is `START`, its words'
pieces, and `END`; a token's tag is read at its first piece.
"""

from collections.abc import Sequence

from tokenizers import Tokenizer

from stfilters.text.forms import EMAIL, URL, USER, placeholder

START, PADDING, END, UNKNOWN = range(4)  # as in XLM-RoBERTa's vocabulary
CAPITALS, HASHTAG = 1, 2  # A token type is the sum of those that apply.
TOKEN_TYPES = 4
LONGEST_POST = 128  # pieces, with START and END
LONGEST_WORD = 8  # pieces; the rest of a word is not read
_LONGEST_ACRONYM = 3  # letters: "USA" is known as it stands

_PLAIN = {URL: "http", USER: "@user", EMAIL: "mail"}


def plain_form(token: str) -> tuple[str, int]:
    """What is cut into pieces, and its token type."""
    word, token_type = placeholder(token), 0
    if word in _PLAIN:
        return _PLAIN[word], token_type
    if word[0] == "#" and len(word) > 1:
        word, token_type = word[1:], HASHTAG
    if len(word) > _LONGEST_ACRONYM and word.isupper():
        return word.title(), token_type + CAPITALS
    return word, token_type


class WordPieces:
    def __init__(self, vocabulary: str) -> None:
        """`vocabulary` is the JSON of a `tokenizers.Tokenizer`."""
        self._tokenizer = Tokenizer.from_str(vocabulary)

    def __call__(self, tokens: Sequence[str]) -> list[tuple[list[int], int]]:
        """Each token's pieces, of which there is at least one, and their token type. Neighbours do not matter."""
        encode = self._tokenizer.encode
        return [
            (encode(word, add_special_tokens=False).ids[:LONGEST_WORD] or [UNKNOWN], token_type)
            for word, token_type in map(plain_form, tokens)
        ]
