"""The sanity check of PHEME section 4.3.2: people are asked whether each projected span could be right."""

from collections import Counter

from stfilters.projection.dropping import drop_spans
from stfilters.projection.questions import ANSWERS, with_question_ids
from stfilters.records import Record, Span, span_order

_REASON = "review"


class Review:
    """Removes a span only when more than half of its judges said no. Doubt keeps it (section 4.4.4)."""

    name = "review"

    def __init__(self, votes: dict[str, Counter[str]]) -> None:
        self._votes = votes
        self.unmatched = set(votes)  # the questions whose spans have not come by

    def __call__(self, records: list[Record]) -> list[Record]:
        for record in records:
            dropped = record.get("dropped_spans") or []
            # A span that an earlier round removed is judged again with the rest.
            spans = [*record.get("spans", ()), *filter(_is_struck_out, dropped)]
            never_arrived = [span for span in dropped if not _is_struck_out(span)]
            judged = [(key, span) for key, span in with_question_ids(record, spans) if key in self._votes]
            for key, span in judged:
                self.unmatched.discard(key)
                _judge(span, self._votes[key])
            if judged:
                _sort_out(record, sorted(spans, key=span_order), never_arrived)
        return records


def _is_struck_out(span: Span) -> bool:
    return span.get("reason") == _REASON


def _judge(span: Span, votes: Counter[str]) -> None:
    span["votes"] = {answer: votes[answer] for answer in ANSWERS}
    if _is_struck_out(span):
        del span["reason"]
    if 2 * votes["no"] > votes.total():
        span["reason"] = _REASON


def _sort_out(record: Record, spans: list[Span], never_arrived: list[Span]) -> None:
    record.update(spans=[span for span in spans if not _is_struck_out(span)], dropped_spans=[])
    # A span that comes back brings its links.
    if "links" in (original := record.get("original") or {}):
        record["links"] = original["links"]
    drop_spans(record, [*never_arrived, *filter(_is_struck_out, spans)])
