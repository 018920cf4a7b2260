"""Score word links by the alignment error rate (Och and Ney 2003)."""

from collections.abc import Iterable

from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection import pharaoh
from stfilters.records import Record
from stfilters.scoring.measures import Pairing, Scores, percent

_TOKENS = {"text": "text_tokens", "translation": "translation_tokens"}


def score_alignments(gold: Iterable[Record], predicted: Iterable[Record]) -> Scores:
    """Compare the `alignment` of records that have the same id. A possible gold link is right, but not required."""
    found = required = right = recalled = 0
    pairing = Pairing(gold, predicted)
    for truth, guess in pairing.over_same_text():
        _check_tokens(truth, guess)
        links, allowed, sure = _links(guess), _links(truth), _links(truth, sure_only=True)
        found, required = found + len(links), required + len(sure)
        right, recalled = right + len(links & allowed), recalled + len(links & sure)
    precision, recall = percent(right, found), percent(recalled, required)
    f1 = percent(2 * right * recalled, right * required + recalled * found)
    return {
        "aer": round(100 - percent(right + recalled, found + required), 2),
        "strict": {"precision": precision, "recall": recall, "f1": f1},
        "gold": required,
        "predicted": found,
        "records": pairing.counts(),
    }


def _links(record: Record, sure_only: bool = False) -> set[pharaoh.WordLink]:
    try:
        return set(pharaoh.parse(record.get("alignment") or "", sure_only))
    except BadRecord as error:
        raise StfiltersError(f"id {record.get('id')}: {error}") from None


def _check_tokens(truth: Record, guess: Record) -> None:
    """Gold links count the tokens that the gold names, or else those between spaces."""
    for text, tokens in _TOKENS.items():
        if tokens in guess and text in truth and guess[tokens] != (truth.get(tokens) or str(truth[text]).split()):
            raise StfiltersError(
                f"id {truth.get('id')}: the links count other tokens than the gold's; align with --pretokenized"
            )
