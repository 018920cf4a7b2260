"""Runs stages over a batch: prerequisites first, each noted in `steps`, and a faulty record kept from the others."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any, cast

from stfilters import packs
from stfilters.annotations import check_annotations
from stfilters.errors import BadRecord, StfiltersError
from stfilters.records import TAGGER_LABELS, UNDETERMINED, Batch, Record, Stage

# Each step's module and class. A module is imported only when its step is first used.
_STEPS = {
    "tokenize": ("stfilters.text.stage", "Tokenizer"),
    "brown-featurize": ("stfilters.clusters.stage", "BrownFeaturizer"),
    "tag-time": ("stfilters.temporal.stage", "TimeTagger"),
    "tag-space": ("stfilters.space.stage", "SpaceTagger"),
    "ground": ("stfilters.places.stage", "Grounder"),
}

ANNOTATE = tuple(_STEPS)

# A name, a name with the options of its stage, or a stage.
Step = str | tuple[str, Mapping[str, object]] | Stage


@cache
def default_stage(name: str, /, *versions: object, **options: object) -> Stage:
    """The stage behind one of the `ANNOTATE` steps, made once per process and for these `versions` of its files."""
    if name not in _STEPS:
        raise StfiltersError(f"there is no step {name!r}; the steps are {', '.join(_STEPS)}")
    known = signature(stage := _stage_class(name)).parameters
    if unknown := options.keys() - known:
        raise StfiltersError(f"{name} has no option {min(unknown)!r}; it has {', '.join(known) or 'none'}")
    return cast(Stage, stage(**options))


def _stage_class(name: str) -> Any:
    module, stage = _STEPS[name]
    return getattr(import_module(module), stage)


def _needs(stage: Stage) -> Sequence[str]:
    """A stage that stands in for one of the `ANNOTATE` steps, and declares nothing, needs what that step does."""
    declares = hasattr(stage, "needs") or stage.name not in _STEPS
    return getattr(stage if declares else _stage_class(stage.name), "needs", ())


def _keeps_tokens(stage: Stage) -> bool:
    """A class vouches for its own `__call__`, and not for one that a subclass puts in its place."""
    for owner in (stage, *type(stage).__mro__):
        declared = getattr(owner, "__dict__", {})
        if "keeps_tokens" in declared or "__call__" in declared:
            return declared.get("keeps_tokens") is True
    return False


def stage_for(step: Step, timezone: str | None = None, careful: bool = False) -> Stage:
    """`timezone` and `careful` are options of the whole run, which the steps that they concern take as their own."""
    if not isinstance(step, str | tuple):
        if careful and step.name == "tag-space" and not getattr(step, "careful", None):
            raise StfiltersError("careful=True cannot change a stage object; give it to SpaceTagger itself")
        return step
    name, options = (step, {}) if isinstance(step, str) else step
    if timezone and name == "tag-time":
        options = {"timezone": timezone, **options}
    if careful and name == "tag-space":
        options = {**options, "careful": True}
    hashable = {option: tuple(value) if isinstance(value, list) else value for option, value in options.items()}
    return default_stage(name, *filter(None, map(_file_version, options.values())), **hashable)


def _file_version(option: object) -> tuple[int, int, int] | None:
    """If the option names a file: what changes when a user edits that, or trains it anew, between two calls."""
    if not isinstance(option, str | Path):
        return None
    try:
        status = Path(option).stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class Pipeline:
    """The `stages` always run. The steps in `needs`, and those a stage needs, run on the records that lack them.

    With `only`, the `needs` after the first run on the records that it picks once that has run. A stage in `anew`
    stands in for the needed step of its name, and runs also on the records that have been through that step. With
    `careful`, `tag-space` is that wherever it runs as a needed step.

    What needs both times and places relies on their fields, so those that a record came with are checked, unless the
    caller is `lenient`.
    """

    def __init__(
        self,
        stages: Sequence[Stage] = (),
        needs: Sequence[str] = (),
        timezone: str | None = None,
        only: Callable[[Record], bool] | None = None,
        anew: Sequence[Stage] = (),
        careful: bool = False,
        lenient: bool = False,
    ) -> None:
        self._checks = not lenient and {"tag-time", "ground"} <= set(needs)
        self._anew = {stage.name: stage for stage in anew}
        self._stages = stages
        self._stage_for = partial(stage_for, timezone=timezone, careful=careful)
        # Made now, so that a missing extra shows before any work.
        self._careful: Any = self._stage_for("tag-space") if careful else None
        self._needs = needs
        self._used = {stage.name: stage for stage in stages}  # The prerequisites join these as they run.
        self._only = only
        self.warnings: dict[str, str] = {}  # by kind, for the batches so far

    @property
    def steps_used(self) -> set[str]:
        """The names of its stages, and of the needed steps that it has had to run so far."""
        return set(self._used)

    def run(self, records: list[Record]) -> list[Record | BadRecord]:
        """For each record, in order, the result or the reason why there is none."""
        if self._careful:
            self._note_tagged(records)
        run = _BatchRun(records, self._stage_for, self._used)
        everyone = range(len(records))
        unchecked = [at for at in everyone if self._checks and ("spans" in records[at] or "location" in records[at])]
        for name in self._needs[: 1 if self._only else None]:
            self._supply(run, name, everyone)
        if self._only:
            picked = [at for at in everyone if at not in run.faults and self._only(run.records[at])]
            rest = _BatchRun([run.records[at] for at in picked], self._stage_for, self._used)
            for name in self._needs[1:]:
                self._supply(rest, name, range(len(picked)))
            for at, record in zip(picked, rest.records, strict=True):
                run.records[at] = record
            run.faults.update({picked[at]: fault for at, fault in rest.faults.items()})
            unchecked = sorted(set(unchecked).intersection(picked))
        run.check(unchecked)
        for stage in self._stages:
            run.apply(stage, everyone)
        results: list[Record | BadRecord] = [*run.records]
        for at, fault in run.faults.items():
            results[at] = fault
        if self._careful:
            self._note_unserved(run.records)
        return results

    def _note_tagged(self, records: list[Record]) -> None:
        """Their spans may have been corrected, or come from the user's model, so they are not replaced unasked."""
        if all(stage.name != "tag-space" for stage in self._stages) and any(
            "tag-space" in record.get("steps", ()) or _has_own_spans(record, "tag-space") for record in records
        ):
            cure = "to replace them, put tag-space --careful in front"
            self.warnings["tagged"] = f"some posts are tagged already, and --careful leaves their places alone; {cure}"

    def _note_unserved(self, records: list[Record]) -> None:
        tagger: Any = self._used.get("tag-space", self._careful)
        for lang in {record.get("lang") for record in records} - {None, UNDETERMINED}:
            if tagger.serves(lang) and not tagger.is_careful_in(lang):
                cause = f"posts in the language {lang} are tagged by a model of your own"
                self.warnings[f"careful {lang}"] = f"{cause}, and --careful changes nothing for them"

    def _supply(self, run: "_BatchRun", name: str, positions: range) -> None:
        if name in self._anew:
            run.apply(self._anew[name], positions)
        else:
            run.require(name, positions)

    def language_warning(self, lang: str | None) -> str | None:
        """What a user who says that all posts are in this language should know of it."""
        if lang is None or lang == UNDETERMINED:
            return None
        served = {name: stage.serves(lang) for name, stage in self._used.items() if hasattr(stage, "serves")}
        idle = [name for name, serves in served.items() if not serves]
        effect = f"{' and '.join(idle)} find{'s' * (len(idle) == 1)} nothing"
        if lang in packs.languages():
            lack = "a pack, but lacks a model"
        else:
            lack = f"no pack ({', '.join(packs.languages())} have one)"
        if not idle:
            if served or lang in packs.languages():
                return None
            effect = "its words are cut by general rules, and no shipped tagger marks them"
        return f"the language {lang} has {lack}, so {effect}; see docs/new-language.md to add one"


def pipeline_of(steps: Sequence[Step], timezone: str | None, careful: bool) -> Pipeline:
    return Pipeline([stage_for(step, timezone, careful) for step in steps], careful=careful)


class _BatchRun:
    """Records on their way through the stages. They are addressed by position, since a stage may replace them."""

    def __init__(self, records: list[Record], make_stage: Callable[[str], Stage], used: dict[str, Stage]) -> None:
        self._used = used
        self.records = Batch(records)
        self._make_stage = make_stage
        self.faults: dict[int, BadRecord] = {}
        self._steps: list[list[str]] = [record.setdefault("steps", []) for record in records]
        self._applied_to_all: set[str] = set()

    def require(self, name: str, positions: Sequence[int]) -> None:
        if name in self._applied_to_all:
            return
        lacking = [at for at in self._without_fault(positions) if name not in self._steps[at]]
        if name in TAGGER_LABELS:
            lacking = [at for at in lacking if not _has_own_spans(self.records[at], name)]
        if lacking:
            self.apply(self._make_stage(name), lacking)

    def apply(self, stage: Stage, positions: Sequence[int]) -> None:
        for need in _needs(stage):
            self.require(need, positions)
        if len(positions) == len(self.records):
            self._applied_to_all.add(stage.name)
        if positions := self._without_fault(positions):
            self._used.setdefault(stage.name, stage)
            self._attempt(stage, positions)

    def check(self, positions: Sequence[int]) -> None:
        for at in self._without_fault(positions):
            try:
                check_annotations(self.records[at])
            except BadRecord as fault:
                self.faults[at] = fault

    def _without_fault(self, positions: Sequence[int]) -> Sequence[int]:
        return [at for at in positions if at not in self.faults] if self.faults else positions

    def _attempt(self, stage: Stage, positions: Sequence[int]) -> None:
        """Run the stage. If it fails, halve the batch until the record at fault is alone."""
        is_shared = len(positions) == len(self.records) and _keeps_tokens(stage)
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
            self.records.clear_cache()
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
