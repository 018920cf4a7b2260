"""The options of `select` as one question, which is put to posts and templates."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from stfilters.errors import BadRecord, StfiltersError
from stfilters.pipeline import Pipeline, stage_for
from stfilters.records import Record, event_id_of, is_error_record, is_template, is_withdrawn, withdrawal
from stfilters.selection.periods import Bound, Period

if TYPE_CHECKING:
    from stfilters.events.schema import Schema
    from stfilters.selection.copies import Wordings

Test = Callable[[Record], bool]
Preparation = Callable[[list[Record]], list[Record | BadRecord]]
Several = str | Sequence[str]
Places = str | int | Sequence[Any] | None  # a name, a GeoNames id, a point or a box, or a list of those


class Criteria(NamedTuple):
    """Named as on the command line, where `--help` explains each."""

    in_: Places = None
    near: Places = None
    within: str | float | None = None
    bbox: Places = None
    mentions: bool = False
    since: Bound | None = None
    until: Bound | None = None
    about: bool = False
    kind: Several = ()
    language: Several = ()
    match: Several = ()
    min_posts: int | None = None
    min_confidence: float | None = None
    unique: bool = False
    invert: bool = False
    gazetteer: str | Path | None = None

    def languages(self) -> list[str]:
        return _names(self.language)

    def places(self) -> tuple[list[Any], list[Any], list[Any]]:
        """The regions, the centres and the boxes."""
        return _each(self.in_), _figures_as_one(self.near), _figures_as_one(self.bbox)

    def spelled(self) -> str:
        """As options, less the period, which a job may move from one run to the next."""
        words = []
        for name, given in self._replace(since=None, until=None)._asdict().items():
            option = "--" + name.strip("_").replace("_", "-")
            words += [option if one is True else f"{option} {one}" for one in _each(given) if one is not False]
        return " ".join(words)

    def misuse(self) -> str | None:
        """What is wrong with this choice of options, if anything."""
        if bool(_each(self.near)) != (self.within is not None):
            return "--near and --within go together, as in --near Passau --within 50."
        if self.mentions and not any(self.places()):
            return "--mentions goes with --in, --near or --bbox."
        if self.about and self.since is None and self.until is None:
            return "--about goes with --since or --until."
        return None


class Condition(NamedTuple):
    """A test for posts, and one for templates. Without one, no such record fits."""

    option: str
    of_post: Test | None
    of_template: Test | None
    preparation: Preparation | None = None  # what a post goes through before its test
    is_prepared: Test | None = None  # for a post that can do without


class Pending(NamedTuple):
    """A verdict that depends on the records before. It is reached by `Question.settle`."""

    fits: bool
    keys: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # for --unique
    event_id: str | None = None
    is_withdrawal: bool = False
    is_error: bool = False


Verdict = bool | Pending


class Question:
    """`judge` takes batches in any order and in any process. `settle` takes what that left open, in order."""

    def __init__(
        self,
        criteria: Criteria,
        zone: str | None,
        date_order: str | None,
        warn: Callable[[str], None],
        careful: bool = False,
    ) -> None:
        self._invert = criteria.invert
        self.reads_annotated_anew = bool(criteria.kind or criteria.gazetteer)
        self._conditions = list(_conditions(criteria, zone, date_order, warn, careful))
        self.warnings: dict[str, str] = {}
        self.errors_left_out = 0
        self._stands: dict[str, bool] = {}  # by `event_id`: whether the output has a template of it that still holds
        self._unsaved: dict[str, bool] = {}
        self.wordings: Wordings | None = None
        if criteria.unique:
            from stfilters.selection import copies

            self.wordings, self._keys_of = copies.Wordings(), copies.wording_keys

    def judge(self, records: list[Record]) -> list[Verdict | BadRecord]:
        """For each record, whether to pass it on. Posts are annotated in place, each until it fails a condition."""
        verdicts: list[Verdict | BadRecord] = [self._invert] * len(records)
        posts = []
        for at, record in enumerate(records):
            if is_error_record(record):
                verdicts[at] = Pending(False, is_error=True)
            elif is_template(record):
                verdicts[at] = self._judge_template(record)
            else:
                posts.append(at)
        for condition in self._conditions:
            posts = self._fitting(condition, records, posts, verdicts) if posts else posts
        for at in posts:
            verdicts[at] = Pending(True, self._keys_of(records[at]["text"])) if self.wordings else not self._invert
        return verdicts

    def settle(self, verdict: Verdict) -> bool | Record:
        """Whether to pass the record on, or the line to write in its place."""
        if isinstance(verdict, bool):
            return verdict
        if verdict.event_id or verdict.is_withdrawal:
            return self._settle_template(verdict)
        fits = self.wordings.is_new(*verdict.keys) if self.wordings and verdict.keys else verdict.fits
        is_passed = fits != self._invert
        self.errors_left_out += verdict.is_error and not is_passed
        return is_passed

    def restore(self, memory: Callable[[str], bytearray]) -> None:
        """Go on from earlier runs. `memory` gives all that their `unsaved` had under a name, in order."""
        if self.wordings:
            self.wordings.restore(memory("wordings"))
        for line in memory("incidents").splitlines():
            self._stands |= orjson.loads(line)

    def unsaved(self) -> dict[str, bytes]:
        """What `settle` has learnt since the last call."""
        changed, self._unsaved = self._unsaved, {}
        return {
            "wordings": self.wordings.unsaved() if self.wordings else b"",
            "incidents": orjson.dumps(changed) + b"\n" if changed else b"",
        }

    def _settle_template(self, verdict: Pending) -> bool | Record:
        """An incident's last line is the current one. So if that is left out, one that was passed is taken back."""
        is_passed = verdict.is_withdrawal or verdict.fits != self._invert
        if not (event_id := verdict.event_id):
            return is_passed
        stood, stands = self._stands.get(event_id), is_passed and not verdict.is_withdrawal
        if stands != stood:
            self._stands[event_id] = self._unsaved[event_id] = stands
        if verdict.is_withdrawal:  # An incident that was not met may have been passed on by an earlier run.
            return stood is not False
        return withdrawal(event_id) if stood and not is_passed else is_passed

    def _fitting(
        self, condition: Condition, records: list[Record], posts: list[int], verdicts: list[Verdict | BadRecord]
    ) -> list[int]:
        option, test, _, preparation, is_prepared = condition
        if test is None:
            self.warnings[option] = f"{option} is for templates, so no post fits; run extract-event first"
            return []
        if preparation and (raw := [at for at in posts if not (is_prepared and is_prepared(records[at]))]):
            for at, result in zip(raw, preparation([records[at] for at in raw]), strict=True):
                if isinstance(result, BadRecord):
                    verdicts[at] = result
                else:
                    records[at] = result
        fitting = []
        for at in posts:
            try:
                if type(verdicts[at]) is bool and test(records[at]):
                    fitting.append(at)
            except (AttributeError, TypeError, ValueError):
                verdicts[at] = _misshapen(option)
        return fitting

    def _judge_template(self, template: Record) -> Pending | BadRecord:
        if is_withdrawn(template):
            return Pending(True, event_id=event_id_of(template), is_withdrawal=True)
        for option, _, test, _, _ in self._conditions:
            if test is None:
                self.warnings[option] = f"{option} is for posts, so no template fits; use it before extract-event"
            try:
                if test is None or not test(template):
                    return Pending(False, event_id=event_id_of(template))
            except (AttributeError, TypeError, ValueError):
                return _misshapen(option)
        return Pending(True, event_id=event_id_of(template))


def _misshapen(option: str) -> BadRecord:
    return BadRecord(f"a field that {option} looks at is not as the filters write it; correct it, or annotate again")


def _conditions(
    asked: Criteria, zone: str | None, date_order: str | None, warn: Callable[[str], None], careful: bool
) -> Iterable[Condition]:
    """The cheapest first, so that a post is annotated only if all that costs less has let it through."""
    if asked.min_posts is not None:
        yield Condition("--min-posts", None, _at_least("post_count", asked.min_posts))
    if asked.min_confidence is not None:
        yield Condition("--min-confidence", None, _at_least("confidence", asked.min_confidence))
    has_period = asked.since is not None or asked.until is not None
    period = Period(asked.since, asked.until, zone, date_order) if has_period else None
    if period and not asked.about:
        yield Condition("--since or --until", period.was_written, period.had_posts)
    if asked.match:
        yield _wording(_each(asked.match))
    if asked.language:
        yield _language(asked.languages())
    if asked.kind:
        yield _kind(_names(asked.kind), zone, careful)
    if any(asked.places()):
        from stfilters.places.gazetteer import open_gazetteer
        from stfilters.selection.areas import Areas

        regions, centres, boxes = asked.places()
        path = Path(asked.gazetteer) if asked.gazetteer else None
        areas = Areas(open_gazetteer(path), regions, centres, asked.within, boxes, warn)
        test = areas.has_mention if asked.mentions else areas.has_location
        own = [stage_for(("ground", {"gazetteer": path}))] if path else []
        grounding = Pipeline(needs=["ground"], timezone=zone, anew=own, careful=careful).run
        yield Condition("--in, --near or --bbox", test, areas.has_incident, grounding, None if own else _has("ground"))
    if period and asked.about:
        tagging = Pipeline(needs=["tag-time"], timezone=zone).run
        yield Condition("--about", period.is_spoken_of, period.happened, tagging, _has("tag-time"))


def _each(given: object) -> list[Any]:
    """The values of an option that may be repeated."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _figures_as_one(given: Places) -> list[Any]:
    """The same, where several numbers are one point or box."""
    values = _each(given)
    return [values] if len(values) > 1 and all(isinstance(value, Real) for value in values) else values


def _names(given: Several) -> list[str]:
    """Each may be a list, such as "flood,storm"."""
    return [name.strip() for names in _each(given) for name in names.split(",")]


def _has(step: str) -> Test:
    return lambda post: step in post["steps"]


def _at_least(field: str, least: float) -> Test:
    return lambda template: bool((template.get(field) or 0) >= least)


def _wording(regexes: list[str]) -> Condition:
    searches = [_compiled(regex).search for regex in regexes]

    def has_match(text: str) -> bool:
        for search in searches:
            if search(text):
                return True
        return not text.isascii() and (typed := _as_typed(text)) != text and has_match(typed)

    def of_template(template: Record) -> bool:
        texts = template.get("name"), (template.get("summary") or {}).get("text")
        return any(has_match(text or "") for text in texts)

    return Condition("--match", lambda post: has_match(post["text"]), of_template)


def _compiled(regex: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(_as_typed(regex), re.IGNORECASE) if isinstance(regex, str) else regex
    except re.error as error:
        raise StfiltersError(f"--match: {regex!r} is no regular expression ({error}); put \\ before a sign") from None


def _as_typed(text: str) -> str:
    """With each accent joined to its letter, and with plain spaces for no-break ones."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _language(codes: list[str]) -> Condition:
    """The record's own `lang` is believed, as by all filters."""
    identifying = Pipeline(needs=["tokenize"]).run
    return Condition(
        "--language", lambda post: post["lang"] in codes, None, identifying, lambda post: bool(post["lang"])
    )


def _kind(names: list[str], zone: str | None, careful: bool) -> Condition:
    """A post's kind is its `event_kind`, which is worked out as `group-events` does it if the post has none."""
    from stfilters.events.schema import load_schema, shipped_schemas

    kinds = {name.lower().replace(" ", "-").replace("_", "-") for name in names if not name.endswith(".toml")}
    if unknown := sorted(kinds.difference(shipped_schemas())):
        cure = f"give one of {', '.join(shipped_schemas())}, or the .toml file of a kind of your own"
        raise StfiltersError(f"--kind: there is no kind {unknown[0]!r}; {cure}")
    own = [load_schema(name) for name in names if name.endswith(".toml")]
    if len(own) > 1:
        raise StfiltersError("--kind: only one kind of your own can be read at a time; run select once for each")
    kinds.update(schema.name for schema in own)
    return Condition(
        "--kind",
        lambda post: post.get("event_kind") in kinds,
        lambda template: template.get("kind") in kinds,
        lambda posts: _kind_finder(frozenset(kinds), next(iter(own), None), zone, careful)(posts),
        lambda post: "event_kind" in post,
    )


@cache
def _kind_finder(kinds: frozenset[str], own: "Schema | None", zone: str | None, careful: bool) -> Preparation:
    """It gives an `event_kind` to the posts that have a word for one of these kinds."""
    from stfilters.events.reports import Reporter
    from stfilters.events.schema import kinds_with
    from stfilters.events.tracking import NEEDS, with_kind

    reporter = Reporter(kinds_with(own))
    picked: set[int] = set()

    def pick(post: Record) -> bool:
        reader = reporter.reader(post["lang"])
        if reader.is_alarming(post) and any(trigger.kind in kinds for trigger in reader.skim(post).triggers):
            picked.add(id(post))
        return id(post) in picked

    pipeline = Pipeline(needs=NEEDS, timezone=zone, only=pick, careful=careful)

    def with_kinds(posts: list[Record]) -> list[Record | BadRecord]:
        picked.clear()
        results = pipeline.run(posts)
        for post, result in zip(posts, results, strict=True):
            if id(post) in picked and not isinstance(result, BadRecord):
                # With an id, a post that only looks back would count as a report.
                with_kind(result, reporter.read(result | {"event_id": None}))
        return results

    return with_kinds
