"""Which cases stand on the results page, and where. The others are only printed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median

from benchmarks.results import Cell
from benchmarks.speed.cases import CASES
from benchmarks.speed.processes import Cost
from benchmarks.speed.targets import PER_TOKEN

Costs = Mapping[str, Sequence[Cost]]  # for each case, one a round
Column = Callable[[str, Costs], str]


def _median(wording: str, value: Callable[[Cost], float]) -> Column:
    return lambda name, costs: wording.format(median(map(value, costs[name])))


def _times(peer: str) -> Column:
    """Empty for a case that is not compared with this peer."""

    def column(name: str, costs: Costs) -> str:
        for figure in CASES[name].figures:
            if figure.other and peer in figure.other:
                return f"{median(map(figure.value, costs[name], costs[figure.other])):.1f}"
        return ""

    return column


_RATE = _median("{:,.0f}", lambda cost: cost.posts / cost.cpu)
_MB = _median("{:.0f}", lambda cost: cost.memory)
_ROUNDS: dict[str, Column] = {"rounds": lambda name, costs: str(len(costs[name]))}
_SPACY = {"times spaCy": _times("spaCy")}

_TWEETS = {
    "NLTK": "*NLTK's TweetTokenizer*",
    "tokenize": "`tokenize`",
    "spaCy NER": "*spaCy*",
    "tag-time": "`tag-time`",
    "tag-space": "`tag-space`",
    "tag-space --careful": "`tag-space --careful`",
    "annotate": "`annotate`",
    "pipe of five": "the pipe of five",
    "default jobs": "`annotate`, default jobs",
    "v1.1 with retweets": "`annotate`, 45% retweets",
    "Python API": "the Python API",
    "extract-event": "`extract-event`",
}
_LANGUAGES = {
    "en, slim": "English",
    "de, slim": "German",
    "bg, slim": "Bulgarian",
    "de, slim no-lang": "German, no `lang`",
    "mixed, slim no-lang": "mixed, no `lang`",
    "en, v1.1": "English, v1.1",
}
_COMMANDS = {
    "crisis: annotate": "`annotate`",
    "crisis: extract-event": "`extract-event`, raw",
    "crisis: extract-event, on annotated posts": "`extract-event`, annotated",
    "crisis: group-events, on annotated posts": "`group-events`",
    "crisis: ground, on tagged posts": "`ground`",
    "select: in a country": "`select --in US`",
    "select: near a point": "`select --near`",
    "other: report": "`report`",
    **{f"other: convert to {table}": f"`convert --to {table}`" for table in ("csv", "xlsx", "parquet", "geojson")},
    "other: score": "`score`",
    "pairs: align": "`align`",
    "pairs: train-aligner": "`train-aligner`",
    "pairs: eflomal": "*eflomal*",
    "pairs: project-annotations": "`project-annotations`",
    "other: train": "`train`",
    "other: train-events": "`train-events`",
}
_STARTS = {"spaCy NER": "*spaCy*", "annotate": "`annotate`", "pipe of five": "the pipe of five"}
_SIZES = {"100k": "100,000", "million": "1,000,000"}

# For each table: the row of each case, and the columns that those cases fill.
PLACES: list[tuple[str, dict[str, str], dict[str, Column]]] = [
    (
        "speed",
        {f"tweets: {case}": row for case, row in _TWEETS.items()},
        {
            "posts per CPU second": _RATE,
            **_SPACY,
            "seconds": _median("{:.1f}", lambda cost: cost.wall),
            "peak MB": _MB,
            **_ROUNDS,
        },
    ),
    (
        "languages",
        {f"sample: {posts}, annotate": row for posts, row in _LANGUAGES.items()},
        {"µs a token": _median("{:.1f}", lambda cost: PER_TOKEN.value(cost, cost)), **_SPACY, **_ROUNDS},
    ),
    (
        "languages",
        {f"sample: {posts}, extract-event": row for posts, row in _LANGUAGES.items() if posts.endswith("slim")},
        {"`extract-event`, times spaCy": _times("spaCy")},
    ),
    (
        "languages",
        {f"sample: {posts}, line by line": row for posts, row in _LANGUAGES.items()},
        {"round trip, ms": _median("{:.1f}", lambda cost: 1000 * cost.wall)},
    ),
    ("commands", _COMMANDS, {"records per CPU second": _RATE, **_SPACY, "times jq": _times("jq")}),
    (
        "start",
        {f"one: en, slim, {case}": row for case, row in _STARTS.items()},
        {"seconds to the first answer": _median("{:.2f}", lambda cost: cost.wall)},
    ),
    (
        "memory",
        {f"{size}: mixed with news, slim, annotate": row for size, row in _SIZES.items()},
        {"peak MB": _MB, **_ROUNDS},
    ),
]
ON_THE_PAGE = {name for _, rows, _ in PLACES for name in rows}


def cells(name: str, costs: Costs) -> Iterator[Cell]:
    for table, rows, columns in PLACES:
        if name in rows:
            yield from (Cell(table, rows[name], heading, column(name, costs)) for heading, column in columns.items())
