"""Runs stages over a batch: prerequisites first, each noted in `steps`, and a faulty record kept from the others."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple, cast

from stfilters.errors import BadRecord, StfiltersError
from stfilters.records import TAGGER_LABELS, Cohort, Record, Stage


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
# The stages of these modules leave languages and tokens alone, and so may share a `Cohort`.
_KEEPING_TOKENS = frozenset(step.module for step in _STEPS.values() if step.needs)

# A name, a name with the options of its stage, or a stage.
Step = str | tuple[str, Mapping[str, object]] | Stage


@cache
def default_stage(name: str, **options: object) -> Stage:
    """The stage behind one of the `ANNOTATE` steps, made once per process. Its module is imported only now."""
    if name not in _STEPS:
        raise StfiltersError(f"there is no step {name!r}; the steps are {', '.join(_STEPS)}")
    step = _STEPS[name]
    return cast(Stage, getattr(import_module(step.module), step.stage)(**options))


def stage_for(step: Step, timezone: str | None = None) -> Stage:
    """`timezone` is the common option, which the step that reads times takes as its own."""
    if not isinstance(step, str | tuple):
        return step
    name, options = (step, {}) if isinstance(step, str) else step
    return default_stage(name, **{"timezone": timezone, **options} if timezone and name == "tag-time" else options)


class Pipeline:
    """The `stages` always run. The steps in `needs`, and those a stage needs, run on the records that lack them.

    A stage has a `name`, and may list its prerequisites in `needs`.
    """

    def __init__(self, stages: Sequence[Stage] = (), needs: Sequence[str] = (), timezone: str | None = None) -> None:
        self._stages = stages
        self._timezone = timezone
        self._needs = needs

    def run(self, records: list[Record]) -> list[Record | BadRecord]:
        """For each record, in order, the result or the reason why there is none."""
        passage = _Passage(records, self._timezone)
        everyone = range(len(records))
        for name in self._needs:
            passage.require(name, everyone)
        for stage in self._stages:
            passage.apply(stage, everyone)
        results: list[Record | BadRecord] = [*passage.records]
        for at, fault in passage.faults.items():
            results[at] = fault
        return results


class _Passage:
    """Records on their way through the stages. They are addressed by position, since a stage may replace them."""

    def __init__(self, records: list[Record], timezone: str | None) -> None:
        self.records = Cohort(records)
        self._timezone = timezone
        self.faults: dict[int, BadRecord] = {}
        self._steps: list[list[str]] = [record.setdefault("steps", []) for record in records]
        self._applied_to_all: set[str] = set()

    def require(self, name: str, positions: Sequence[int]) -> None:
        if name in self._applied_to_all:
            return
        lacking = [at for at in self._sound(positions) if name not in self._steps[at]]
        if name in TAGGER_LABELS:
            lacking = [at for at in lacking if not _has_own_spans(self.records[at], name)]
        if lacking:
            self.apply(stage_for(name, self._timezone), lacking)

    def apply(self, stage: Stage, positions: Sequence[int]) -> None:
        for need in getattr(stage, "needs", _STEPS[stage.name].needs if stage.name in _STEPS else ()):
            self.require(need, positions)
        if len(positions) == len(self.records):
            self._applied_to_all.add(stage.name)
        if positions := self._sound(positions):
            self._attempt(stage, positions)

    def _sound(self, positions: Sequence[int]) -> Sequence[int]:
        return [at for at in positions if at not in self.faults] if self.faults else positions

    def _attempt(self, stage: Stage, positions: Sequence[int]) -> None:
        """Run the stage. If it fails, halve the batch until the record at fault is alone."""
        is_shared = len(positions) == len(self.records) and type(stage).__module__ in _KEEPING_TOKENS
        try:
            results = stage(self.records if is_shared else [self.records[at] for at in positions])
        except (StfiltersError, MemoryError):
            raise
        except Exception as error:
            if len(positions) == 1:
                unforeseen = BadRecord(f"{stage.name} failed on this record ({type(error).__name__}: {error})")
                self.faults[positions[0]] = error if isinstance(error, BadRecord) else unforeseen
                return
        else:
            self._take(results, positions, stage.name)
            return
        middle = len(positions) // 2
        self._attempt(stage, positions[:middle])
        self._attempt(stage, positions[middle:])

    def _take(self, results: list[Record], positions: Sequence[int], name: str) -> None:
        if results is not self.records:
            self.records.notes.clear()
            for at, record in zip(positions, results, strict=True):
                self.records[at], self._steps[at] = record, record.setdefault("steps", [])
        for steps in map(self._steps.__getitem__, positions):
            if name not in steps:
                steps.append(name)


def _has_own_spans(record: Record, tagger: str) -> bool:
    """Whether the user brought the spans that `tagger`, which has not run, would otherwise be needed for."""
    if "spans" not in record:
        return False
    if TAGGER_LABELS.keys().isdisjoint(record.get("steps", ())):
        return True
    return any(span["label"] in TAGGER_LABELS[tagger] for span in record["spans"])
