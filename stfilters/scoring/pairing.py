"""Find each gold record's prediction, whatever order the two come in."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from stfilters.errors import StfiltersError
from stfilters.records import Record


class Pairing:
    """Gold records beside their predictions, by `key`.

    Gold that has no such key is paired by its text, and records that share a key in the order they come.
    Only the gold is held in memory, so the predictions may be a whole dump.
    """

    def __init__(self, gold: Iterable[Record], predicted: Iterable[Record], key: str = "id"):
        self._gold = list(gold)
        self._predicted = predicted
        self._key = key if any(record.get(key) is not None for record in self._gold) else "text"
        self._counts = {"paired": 0, "only_gold": 0, "only_predicted": 0}

    def __iter__(self) -> Iterator[tuple[Record, Record]]:
        """Yield (gold, predicted), with an empty record for the side that is missing."""
        waiting: defaultdict[str, deque[Record]] = defaultdict(deque)
        for record in self._gold:
            waiting[str(record.get(self._key))].append(record)
        for record in self._predicted:
            partners = waiting.get(str(record.get(self._key)))
            self._counts["paired" if partners else "only_predicted"] += 1
            yield (partners.popleft() if partners else {}), record
        for partners in waiting.values():
            self._counts["only_gold"] += len(partners)
            yield from ((record, {}) for record in partners)

    def over_same_text(self) -> Iterator[tuple[Record, Record]]:
        """Yield the pairs that have gold, for scorers that compare offsets into one text."""
        for gold, predicted in self:
            if "text" in gold and predicted.get("text", gold["text"]) != gold["text"]:
                raise StfiltersError(
                    f"{self._key} {gold.get(self._key)}: the gold and the prediction have "
                    "different texts; predict from the gold file, or give both the same ids"
                )
            if gold:
                yield gold, predicted

    def counts(self) -> dict[str, int]:
        """Say how many records were paired, once they have all been read."""
        return dict(self._counts)
