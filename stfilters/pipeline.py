"""Runs stages over a batch: prerequisites first, each noted in `steps`, and a faulty record kept from the others."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple, cast

from stfilters.errors import BadRecord, StfiltersError
from stfilters.records import TAGGER_LABELS, Record, Stage


class _Entry(NamedTuple):
    module: str
    stage: str
    needs: tuple[str, ...] = ()


_STEPS = {
    "tokenize": _Entry("stfilters.text.stage", "Tokenizer"),
    "brown-featurize": _Entry("stfilters.clusters.stage", "BrownFeaturizer", ("tokenize",)),
    "tag-time": _Entry("stfilters.temporal.stage", "TimeTagger", ("tokenize", "brown-featurize")),
    "tag-space": _Entry("stfilters.space.stage", "SpaceTagger", ("tokenize", "brown-featurize")),
    "ground": _Entry("stfilters.places.stage", "Grounder", ("tokenize", "tag-space")),
}

ANNOTATE = tuple(_STEPS)

# A name, a name with the options of its stage, or a stage.
Step = str | tuple[str, Mapping[str, object]] | Stage


@cache
def default_stage(name: str, **options: object) -> Stage:
    """The stage behind one of the `ANNOTATE` steps, made once per process. Its module is imported only now."""
    if name not in _STEPS:
        raise StfiltersError(f"there is no step {name!r}; the steps are {', '.join(_STEPS)}")
    step = _STEPS[name]
    return cast(Stage, getattr(import_module(step.module), step.stage)(**options))


def stage_for(step: Step) -> Stage:
    if isinstance(step, str):
        return default_stage(step)
    return default_stage(step[0], **step[1]) if isinstance(step, tuple) else step


class Pipeline:
    """The `stages` always run. The steps in `needs`, and those a stage needs, run on the records that lack them.

    A stage has a `name`, and may list its prerequisites in `needs`.
    """

    def __init__(self, stages: Sequence[Stage] = (), needs: Sequence[str] = ()) -> None:
        self._stages = stages
        self._needs = needs

    def run(self, records: list[Record]) -> list[Record | BadRecord]:
        """For each record, in order, the result or the reason why there is none."""
        batch = _Batch(records)
        for name in self._needs:
            batch.require(name, list(batch.sound()))
        for stage in self._stages:
            batch.apply(stage, list(batch.sound()))
        return [batch.faults.get(at, record) for at, record in enumerate(batch.records)]


class _Batch:
    """Records on their way through the stages. They are addressed by position, since a stage may replace them."""

    def __init__(self, records: list[Record]) -> None:
        self.records = list(records)
        self.faults: dict[int, BadRecord] = {}
        self._applied_to_all: set[str] = set()

    def sound(self, positions: Sequence[int] | None = None) -> Iterator[int]:
        positions = range(len(self.records)) if positions is None else positions
        return (at for at in positions if at not in self.faults) if self.faults else iter(positions)

    def require(self, name: str, positions: list[int]) -> None:
        if name in self._applied_to_all:
            return
        lacking = [at for at in self.sound(positions) if name not in self.records[at].get("steps", ())]
        if name in TAGGER_LABELS:
            lacking = [at for at in lacking if not _has_own_spans(self.records[at], name)]
        if lacking:
            self.apply(default_stage(name), lacking)

    def apply(self, stage: Stage, positions: list[int]) -> None:
        name: str = stage.name  # type: ignore[attr-defined]
        for need in getattr(stage, "needs", _STEPS[name].needs if name in _STEPS else ()):
            self.require(need, positions)
        if len(positions) == len(self.records):
            self._applied_to_all.add(name)
        self._attempt(stage, name, list(self.sound(positions)))

    def _attempt(self, stage: Stage, name: str, positions: list[int]) -> None:
        """Run the stage. If it fails, halve the batch until the record at fault is alone."""
        if not positions:
            return
        try:
            results = stage([self.records[at] for at in positions])
        except (StfiltersError, MemoryError):
            raise
        except Exception as error:
            if len(positions) == 1:
                unforeseen = BadRecord(f"{name} failed on this record ({type(error).__name__}: {error})")
                self.faults[positions[0]] = error if isinstance(error, BadRecord) else unforeseen
                return
        else:
            for at, record in zip(positions, results, strict=True):
                self.records[at] = record
                if name not in (steps := record.setdefault("steps", [])):
                    steps.append(name)
            return
        middle = len(positions) // 2
        self._attempt(stage, name, positions[:middle])
        self._attempt(stage, name, positions[middle:])


def _has_own_spans(record: Record, tagger: str) -> bool:
    """Whether the user brought the spans that `tagger`, which has not run, would otherwise be needed for."""
    if "spans" not in record:
        return False
    if TAGGER_LABELS.keys().isdisjoint(record.get("steps", ())):
        return True
    return any(span["label"] in TAGGER_LABELS[tagger] for span in record["spans"])
