"""What a template states: each slot's value and its rivals, with their posts; and which schemas it fits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stfilters.events.schema import Schema
from stfilters.formats.rows import items, part
from stfilters.records import Record

_QUOTES_PER_FIGURE = 3


class Figure(NamedTuple):
    """A slot's value, or a rival of it, with its evidence."""

    slot: str
    value: object
    evidence: Record
    is_rival: bool

    @property
    def posts(self) -> list[str]:
        return [str(post) for post in items(self.evidence, "posts")]

    @property
    def quoted(self) -> list[str]:
        """The first few posts. For a toll the last few, since it may have been a rumour long before it was true."""
        return self.posts[:: -1 if self.evidence.get("history") else 1][:_QUOTES_PER_FIGURE]


def figures(template: Record) -> Iterator[Figure]:
    """For each slot that has a value: that, and then its rivals."""
    for slot, value in template["slots"].items():
        if value not in (None, []):
            yield Figure(slot, value, evidence := part(part(template, "evidence"), slot), False)
            for rival in items(evidence, "alternatives"):
                if type(rival) is dict:
                    yield Figure(slot, rival.get("value"), rival, True)


def fitting_schemas(template: Record, schemas: Sequence[Schema]) -> list[Schema]:
    """Of those that have all of its slots, the one of its kind, or else all."""
    fitting = [schema for schema in schemas if template["slots"].keys() <= schema.slots.keys()]
    return [schema for schema in fitting if schema.name == template.get("kind")] or fitting
