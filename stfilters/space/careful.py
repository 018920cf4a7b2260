"""`--careful`: where the CRF is in doubt about a post, its marginals are averaged with the student's probabilities."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat

import numpy as np

from stfilters import packs
from stfilters.arrays import Array, spread
from stfilters.records import Record, Span
from stfilters.tagging.features import Stretch
from stfilters.tagging.student import FILE, TAGS, Student
from stfilters.tagging.tagger import Lattice, Tagger, shipped_tagger, spans_by_record
from stfilters.tagging.tags import TagSet, encode

# A post is in doubt if the marginal of being in a place lies in this band for one of its tokens. The time grows with
# the band's width. Both constants were chosen on the dev splits, where a wider band gains little.
DOUBT = (0.25, 0.75)
STUDENT_WEIGHT = 0.55
# A user's corrections bear on a token if they raised the marginal of its tag by this much, or if that is this high.
# Both are set by judgement.
_RAISED_BY, _SURE = 0.05, 0.85

_TAG_SET = TagSet(TAGS)
_GOES_ON = np.array([tag[0] == "I" for tag in TAGS])
_LEAST = 1e-12  # probability
_NEVER = -1000.0  # a score far below the logarithm of that
# [from, to]: a span goes on only after a token of its own label.
_TRANSITIONS = np.where(_GOES_ON & (_TAG_SET.label_of[:, None] != _TAG_SET.label_of), _NEVER, 0.0)
_BIO = {"S": "B", "E": "I"}


@cache
def shipped_student() -> Student:
    return Student(packs.model_file(FILE))


class Careful:
    def __init__(self, doubt: tuple[float, float] = DOUBT, weight: float = STUDENT_WEIGHT) -> None:
        self._doubt, self._weight = doubt, weight
        self._languages = shipped_student().languages  # The student stays outside, since it cannot be pickled.

    def serves(self, lang: str) -> bool:
        """Whether the student knows the language, and its CRF is the shipped one rather than a user's own."""
        return lang in self._languages and not packs.is_replaced(f"{lang}/space.stf")

    def spans(
        self, tagger: Tagger, lang: str, records: Sequence[Record], lines: Sequence[Stretch]
    ) -> Iterator[list[Span]]:
        """Each record's spans. `tagger` is the language's own or a corrected copy, and `lines` cover all tokens."""
        found = list(tagger.spans(records, stretches=lines))
        marginals = _marginals(tagger, records, lines)
        in_place, (low, high) = 1 - marginals[:, 0], self._doubt
        post_of = np.arange(len(records)).repeat([len(record["tokens"]) for record in records])
        in_doubt = np.unique(post_of[(in_place > low) & (in_place < high)])
        if not len(in_doubt):
            return iter(found)
        numbers = {post: number for number, post in enumerate(in_doubt.tolist())}
        records = [records[post] for post in numbers]
        lines = [(numbers[post], first, stop) for post, first, stop in lines if post in numbers]
        marginals = marginals[np.isin(post_of, in_doubt)]
        probabilities = shipped_student().probabilities([record["tokens"] for record in records])
        scores = np.log(np.maximum((1 - self._weight) * marginals + self._weight * probabilities, _LEAST))
        if (shipped := shipped_tagger(lang, "space")) and shipped is not tagger:
            tags = _tags(records, (found[post] for post in numbers))
            _keep(scores, tags, _is_corrected(tags, marginals, shipped, records, lines))
        for post, spans in zip(numbers, _decoded(scores, records, lines), strict=True):
            found[post] = spans
        return iter(found)


def _marginals(tagger: Tagger, records: Sequence[Record], lines: Sequence[Stretch]) -> Array:
    """[tokens, TAGS]. The CRF also marks where a span ends, which the student does not."""
    own = tagger.tag_marginals(records, lines)
    marginals = np.zeros((len(TAGS), len(own)))
    for tag, column in zip(tagger.model.tags, own.T, strict=True):
        marginals[TAGS.index(_BIO.get(tag[0], tag[0]) + tag[1:])] += column
    return marginals.T


def _tags(records: Sequence[Record], found: Iterator[list[Span]]) -> Array:
    """[tokens]: the numbers of the tags that the records' spans give."""
    pairs = zip(records, found, strict=True)
    return np.array([TAGS.index(tag) for record, spans in pairs for tag in encode(record, spans, mark_ends=False)])


def _is_corrected(
    tags: Array, marginals: Array, shipped: Tagger, records: Sequence[Record], lines: Sequence[Stretch]
) -> Array:
    """[tokens]: where a corrected CRF differs from the shipped one, is surer than that, or is in no doubt."""
    taken = np.arange(len(tags)), tags
    is_surer = marginals[taken] > np.minimum(_marginals(shipped, records, lines)[taken] + _RAISED_BY, _SURE)
    is_corrected: Array = is_surer | (tags != _tags(records, shipped.spans(records, stretches=lines)))
    return is_corrected


def _keep(scores: Array, tags: Array, kept: Array) -> None:
    """Rule out all but these `tags` for the `kept` tokens. A span with one of them is neither cut nor lengthened."""
    span_of = (~_GOES_ON[tags]).cumsum()  # A token outside the spans counts as one of its own.
    kept = np.isin(span_of, span_of[kept])
    scores[np.ix_(np.flatnonzero(kept[:-1]) + 1, _GOES_ON)] = _NEVER
    scores[kept] = _NEVER
    scores[kept, tags[kept]] = 0


def _decoded(scores: Array, records: Sequence[Record], lines: Sequence[Stretch]) -> Iterator[list[Span]]:
    """The well-formed spans with the highest sum of `scores`, which are [tokens, TAGS]. None leaves its line."""
    posts, firsts, stops = np.array(lines).T
    lengths = stops - firsts
    starts = (lengths + 1).cumsum() - lengths  # with a row before and behind each line
    padded = np.zeros((len(scores) + len(lines) + 1, len(TAGS)))
    padded[spread(starts, starts + lengths)[1]] = scores
    # The student sees no line break. A span that it takes to go on there starts anew.
    opening, going_on = np.ix_(starts, np.flatnonzero(_GOES_ON) - 1), np.ix_(starts, _GOES_ON)
    padded[opening], padded[going_on] = np.logaddexp(padded[opening], padded[going_on]), _NEVER
    first_rows, last_rows, labels = _TAG_SET.runs(Lattice(padded, starts, lengths, _TRANSITIONS).best_labels())
    line = starts.searchsorted(first_rows, side="right") - 1
    shift = (firsts - starts)[line]
    columns = [column.tolist() for column in (posts[line], first_rows + shift, last_rows + shift, labels)]
    return spans_by_record(records, zip(*columns, repeat(0.0)), _TAG_SET.labels)
