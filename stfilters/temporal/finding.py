"""Finding: where the time expressions of a post stand.

A prefilter picks the runs of tokens that are worth the grammar's time; most posts have none. What the grammar reads in
them are the candidates, each with a certainty. They are the shortlist and the strongest features of a CRF, which
decides on them, and on where they begin and end.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.packs import TIME_MEANINGS
from stfilters.records import Record, Span
from stfilters.tagging.features import REACH, Stretch
from stfilters.tagging.tagger import Tagger
from stfilters.temporal.context import complete_range
from stfilters.temporal.expression import Expression
from stfilters.temporal.names import NameTest
from stfilters.temporal.reading.parser import PORTION_MODS, ParsedExpression, parse
from stfilters.temporal.reading.vocabulary import (
    CONNECTORS,
    PREPOSITIONS,
    Atom,
    Sense,
    lowered,
    split_subtokens,
    vocabulary,
)
from stfilters.text.tokens import span_over
from stfilters.text.word_types import WordTypes, padded_tokens

# A span may reach a word beyond its candidate, and the CRF sees REACH words from there.
_MARGIN = REACH + 1
_START, _END = attrgetter("start"), attrgetter("end")
_WHOLE_LINE = re.compile(r"^\d{4}:?\r?$", re.MULTILINE)


class TimeCandidate(NamedTuple):
    """Code points start to end that the grammar can read, where a span may begin as early as `reach`."""

    start: int
    end: int
    certainty: str  # "sure", or the reason for doubt
    lead: str  # the kind of word before it
    expression: Expression | None  # None where it depends on the order in which the author writes day and month
    reach: int = 0


class ExtentTagger:
    """Finds where the time expressions of one language stand. A post with no candidate never reaches the CRF."""

    def __init__(self, tagger: Tagger, lang: str) -> None:
        self._tagger = tagger
        self._candidates = CandidateFinder(lang)

    def spans(self, records: Sequence[Record]) -> Iterator[list[Span]]:
        """For each record: where its expressions start and end, and what they say, if that has been read."""
        shortlist, stretches, marks = {}, [], []
        for at, candidates in self._candidates(records):
            first, stop, own_marks = _excerpt(records[at]["offsets"], candidates)
            shortlist[at] = candidates
            stretches.append((at, first, stop))
            marks.append(own_marks)
        for at, spans in enumerate(self._tagger.spans(records, marks, stretches=stretches)):
            if at in shortlist and "\n" in records[at]["text"]:
                spans = _with_headings(records[at]["text"], spans, shortlist[at])
            yield spans and _on_candidates(records[at], spans, shortlist[at])


def excerpts(records: Sequence[Record], lang: str) -> tuple[list[Record], list[list[tuple[int, str]]]]:
    """For training: those records that have candidates, cut to the tokens that the CRF sees, and their marks."""
    cut, marks = [], []
    for at, candidates in CandidateFinder(lang)(records):
        first, stop, own_marks = _excerpt(records[at]["offsets"], candidates)
        cut.append(records[at] | {field: records[at][field][first:stop] for field in ("tokens", "offsets")})
        marks.append(own_marks)
    return cut, marks


def _excerpt(offsets: list[int], candidates: list[TimeCandidate]) -> tuple[int, int, list[tuple[int, str]]]:
    """The first token that the CRF needs to see of a post, the one behind the last, and the marks of the candidates."""
    begin = max(0, bisect_right(offsets, candidates[0].start) - 1 - _MARGIN)
    marks: list[tuple[int, str]] = []
    for start, end, certainty, lead, _, _ in candidates:
        first, stop = bisect_right(offsets, start) - 1 - begin, bisect_left(offsets, end) - begin
        marks += (first, f"begins {certainty}"), (first, f"=begins {certainty} after {lead}")
        if stop > first + 1:
            marks += zip(range(first + 1, stop), repeat(f"inside {certainty}"))
    return begin, min(begin + stop + _MARGIN, len(offsets)), marks


def _with_headings(text: str, spans: list[Span], candidates: list[TimeCandidate]) -> list[Span]:
    """A year on a line of its own heads a part of a chronicle. The CRF sees no line break, and may miss it."""
    years: list[Span] = [
        {"start": start, "end": end}
        for start, end, certainty, *_ in candidates
        if certainty == "year" and _WHOLE_LINE.match(text, start)
        if not any(span["start"] <= start < span["end"] for span in spans)
    ]
    return sorted(spans + years, key=itemgetter("start")) if years else spans


def _on_candidates(record: Record, spans: list[Span], candidates: list[TimeCandidate]) -> list[Span]:
    """The spans that touch a candidate, less any words around it that the grammar could make nothing of."""
    offsets = record["offsets"]
    kept = []
    for span in spans:
        first, stop = (
            bisect_right(candidates, span["start"], key=_END),
            bisect_left(candidates, span["end"], key=_START),
        )
        if first < stop:
            touched = candidates[first]
            last_token = bisect_left(offsets, candidates[stop - 1].end) - 1
            start = max(span["start"], touched.reach)
            end = min(span["end"], offsets[last_token] + len(record["tokens"][last_token]))
            # A span that is just its candidate, but for an abbreviation's stop, has been read already.
            is_same = start == touched.start and end - touched.end in (0, 1)
            kept.append({"start": start, "end": end, "expression": touched.expression if is_same else None})
    return kept


# Candidates


_NOUNS = ("then", "ordinal", "few", "unit", "units", "season", "decade", "year", "part", "step", "recent", "ref", "mod")
_LEADS = PREPOSITIONS | {"the", "a"}
_LONGEST_RUN = 400  # code points


class CandidateFinder:
    """Finds the candidates in records of one language."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._prefilter = _Prefilter(lang)
        self._articles = vocabulary(lang).words_for("a")
        self._is_name = NameTest(lang)

    def __call__(self, records: Sequence[Record]) -> Iterator[tuple[int, list[TimeCandidate]]]:
        """The number of each record that has candidates, and those."""
        for post, runs in groupby(self._prefilter(records), itemgetter(0)):
            record, text, found = records[post], records[post]["text"], []
            for _, first, stop in runs:
                span = span_over(record, first, stop)
                at, run = span["start"], lowered(span["text"][:_LONGEST_RUN])
                for start, end, certainty, lead, e, _ in _in_run(run, self._lang):
                    if certainty == "unit" and start == 0 and self._is_described(record["tokens"], first, e):
                        continue
                    start, end = at + start, at + end
                    if not (e and self._is_name(text, start, end, e, certainty != "ref")):
                        found.append(TimeCandidate(start, end, certainty, lead, e, at))
            if found:
                yield post, found

    def _is_described(self, tokens: list[str], unit: int, e: Expression | None) -> bool:
        """Whether the unit is the noun of "a horrible week". TimeML's corpora do mark that of "a hot day"."""
        is_judged = e is not None and e.smallest_unit not in ("day", None)
        return is_judged and unit > 1 and tokens[unit - 2].lower() in self._articles


@lru_cache(maxsize=12_000)
def _in_run(run: str, lang: str) -> tuple[TimeCandidate, ...]:
    """The candidates in a run of words, with offsets from its start."""
    atoms = vocabulary(lang).atoms(run)
    readings = _without_counts(atoms)
    ends = [atom.end for atom in atoms]
    range_ends = _range_ends(readings, atoms) if len(readings) > 1 else {}
    found: list[TimeCandidate] = []
    for at, (start, end, e) in enumerate(readings):
        first, stop = bisect_right(ends, start), bisect_right(ends, end)
        before, inside = atoms[:first], atoms[first:stop]
        alone = _certainty(e, inside) if e.number is None else range_ends.get(at)
        if not (certainty := alone and _certainty_in_run(alone, readings, at, atoms, first, stop)):
            continue
        is_attribute = "-" in run[start:end] and " " not in run[start:end] and not e.epoch  # "the third-quarter loss"
        if before and before[-1].kind == "more" and _takes_adjective(e, before[-1], inside[0]):
            start = before.pop().start
        if before and not is_attribute and _takes_article(e, before[-1].kind, inside):
            start = before.pop().start
        lead = before[-1].kind if before else None
        if found and lead in ("at", "to", "until") and 0 < before[-1].start - found[-1].end < 3:
            lead = f"time {lead}"  # "tonight at 8", "22:00 to 2:00"
        elif lead not in _LEADS:
            lead = "other"
        has_figures = "figures" in [atom.kind for atom in inside]
        found.append(TimeCandidate(start, end, certainty, str(lead), None if has_figures else e))
    return tuple(found)


def _without_counts(atoms: list[Atom]) -> list[ParsedExpression]:
    """The readings. One that has taken the count of "Monday, 5 dead" for its day or minute is read again without it."""
    readings = parse(atoms)
    for start, end, e in readings:
        first, last = bisect_right(atoms, start, key=_END), bisect_right(atoms, end, key=_END) - 1
        if not first < last < len(atoms) - 1 or atoms[last + 1][:2] != ("measure", None):
            continue
        is_count = atoms[last].kind == "number" != atoms[last - 1].kind and (e.gives_day or e.hour is not None)
        # "On May 3, 2000 people fled", but "the blast of May 3, 2000 killed 12"
        is_round = atoms[last].digits.endswith("00") and "number" not in [a.kind for a in atoms[last + 2 : last + 3]]
        if is_count and (is_round or not _is_announced(e, atoms[:first], atoms[first : last + 1])):
            return parse(atoms[:last]) + _without_counts(atoms[last:])
    return readings


def _takes_adjective(e: Expression, adjective: Atom, first: Atom) -> bool:
    """As in "the whole day" and "fiscal 2015", but not in "began trading this summer"."""
    if adjective.value == "year" and e.year:
        return True
    is_noun = first.kind in ("unit", "part") or ((e.length or e.division) and first.kind != "step")
    return bool(is_noun) and adjective.end > adjective.start + 1


def _takes_article(e: Expression, article: str, atoms: list[Atom]) -> bool:
    """TimeML's rule: a span takes the article of "the next day", but not that of "the May 5 attack"."""
    first = atoms[0].kind
    if article == "a":
        is_period = atoms[-1][:2] == ("tail", None) and atoms[-1].weak  # "a three-year period"
        return is_period or (first in ("weekday", "part", "mod") and e.day is None)
    if article != "the" or e.every or (e.ref and (e.ref == "PRESENT_REF" or not atoms[0].weak)):
        return False
    if first in ("number", "few"):
        return atoms[-1].kind in ("units", "s") and atoms[-1].start > atoms[0].start
    return first in _NOUNS and not (first == "ordinal" and e.day and e.month)


# How certain a candidate is. The names of the certainties are features of the shipped models.


_NO_SUPPORT = ("a", "the", "of", "comma", "then", "step")
_CLOCK_SIGNS = ("oclock", "meridiem", "clock", "half", "part", "less", "past", "fraction")
_FIGURES_TO_FIGURES = re.compile("figures (to|until) figures")
_IN_FIGURES = ("figures", "date figures", "dotted", "full dotted", "clock", "full clock")
_WINNING_MARGIN = 7  # Scores such as "21:19" lie this close together. Set by judgement.
_LONGEST_THREAD, _FEW_PARTS = 6, 2  # posts, mostly and nearly always
_DATE_LEADS = ("on", "since", "until", "link", "to", "and")
_MEASURED = ("number", "figures", "ordinal", "unit", "units", "tail")


def _certainty_in_run(
    certainty: str, readings: list[ParsedExpression], at: int, atoms: list[Atom], first: int, stop: int
) -> str | None:
    """What its neighbours make of the certainty of reading `at`, atoms `first` to `stop`. None is no time."""
    e, inside = readings[at].expression, atoms[first:stop]
    before, behind = atoms[max(0, first - 2) : first], atoms[stop : stop + 1]
    if certainty == "figures" and _FIGURES_TO_FIGURES.search(" ".join(atom.kind for atom in atoms)):
        certainty = "sure"  # "5/20 to 5/25"
    elif certainty == "day" and at and readings[at - 1].expression.is_weekday_only and atoms[first - 2].kind == "stop":
        certainty = "sure"  # "Friday (the 29th)"
    elif certainty in _IN_FIGURES and _has_company(readings, at):  # "18.05 от 9:00", "Friday at 21:19"
        is_page_number = certainty == "figures" and inside[0].value[0] <= inside[0].value[1] <= _LONGEST_THREAD
        certainty = "figures in company" if is_page_number else "sure"
    elif certainty == "figures" and _is_fraction(inside[0], before):
        return None
    return None if _is_measure(e, certainty, before, inside, behind) else certainty


def _is_fraction(figures: Atom, before: list[Atom]) -> bool:
    """As in "up 4 5/8", and the "1/2" that numbers a post, unless a word leads up to a date."""
    part, whole = figures.value
    lead = before[-1].kind if before else None
    return bool(part <= whole and (lead == "number" or (lead not in _DATE_LEADS and whole <= _FEW_PARTS)))


def _has_company(readings: list[ParsedExpression], at: int) -> bool:
    """Whether a day or a time of day stands next to this reading. Not so in "5.10 to 6.12" or "3:16, 8:28"."""
    own = readings[at]
    for other in readings[max(0, at - 1) : at] + readings[at + 1 : at + 2]:
        e, is_long = other.expression, min(other.end - other.start, own.end - own.start) > len("5.10")
        is_alike = (e.hour is None) == (own.expression.hour is None) and other.end - other.start <= len("18.05")
        if (e.gives_day or e.hour is not None) and (is_long or not is_alike):
            return True
    return False


def _certainty(e: Expression, atoms: list[Atom]) -> str:
    kinds = {atom.kind for atom in atoms}
    if e.year and kinds <= {"number", "mod"} and e.mod not in PORTION_MODS:
        return f"{'year' if 1900 < e.year < 2050 else 'old year'}{' round' if e.mod or e.year % 50 == 0 else ''}"
    if len(atoms) == 1:
        return _certainty_alone(e, atoms[0])
    if not e.step and all(atom.weak or atom.kind in _NO_SUPPORT for atom in atoms):
        return "weak"
    first, last = atoms[0].kind, atoms[-1].kind
    if e.epoch and e.epoch.startswith("XX") and kinds == {"number", "s"}:
        return "decade"  # "in the 80s" may be a temperature
    if kinds == {"ordinal"} and not all(atom.digits for atom in atoms):
        return "ordinals"  # "am ersten sechsten"
    is_borne_out = e.direction or e.year or e.day or e.minute or e.step or "figures" in kinds
    if not is_borne_out and any(atom.weak and atom.kind in ("unit", "units", "oclock") for atom in atoms):
        return "weak unit"
    if e.is_duration and (first, last) == ("ordinal", "unit"):
        return "nth"
    if last == "number" and not (e.month or e.year or e.names_time or e.nth):
        return "numbered"
    if e.hour is not None and kinds.isdisjoint(_CLOCK_SIGNS) and not any(atom.digits for atom in atoms):
        return "spoken hour"
    return "sure"


def _certainty_alone(e: Expression, atom: Atom) -> str:
    if atom.kind == "figures":
        if len(atom.value) > 2 or "/" not in atom.digits:
            return "sure"
        # "9/10" and "1/2" are marks and fractions more often than days.
        is_padded = atom.digits.startswith("0") or "/0" in atom.digits
        return "date figures" if is_padded or (max(atom.value) > 12 and atom.value[1] != 10) else "figures"
    if atom.kind in ("number", "ordinal"):
        if "." in atom.digits or (atom.digits.startswith("0") and e.hour is not None):
            return "clock" if e.hour is not None else "dotted" if len(atom.digits) < 5 else "full dotted"
        return "hour" if e.hour is not None else "year" if e.year else "day"
    if atom.weak:
        return f"weak {atom.kind}"
    if atom.kind == "clock":  # "3:16" may be a score or a verse
        if atom.digits.count(":") != 1 or e.hour is None:
            return "sure"
        is_close = e.hour >= 10 and abs(e.hour - (e.minute or 0)) <= _WINNING_MARGIN
        return "full clock" if len(atom.digits) == 5 and e.hour < 24 and not is_close else "clock"
    return "sure" if atom.kind in ("day", "weekday", "workdays", "month", "holiday", "division") else atom.kind


def _range_ends(readings: list[ParsedExpression], atoms: list[Atom]) -> dict[int, str]:
    """The certainty of each bare number that connectors tie to an expression that can tell what it counts."""
    said = [reading.expression for reading in readings]
    bare = {at for at, e in enumerate(said) if e.number is not None}
    if not bare:
        return {}
    ties = [
        " ".join(atom.kind for atom in atoms if left.end <= atom.start < right.start and atom.kind != "the")
        for left, right in pairwise(readings)
    ]
    found: dict[int, str] = {}
    for at in (*range(len(ties))[::-1], *range(len(ties))):
        left, right = said[at : at + 2]
        if (left.number is None) == (right.number is None):
            continue
        end, tie = at + (left.number is None), ties[at]
        if tie == "comma" and _lists_days(left, right, ties[at + 1 : at + 2]):
            tie = "and"
        if tie in CONNECTORS:
            completed = complete_range(left, right)[end - at]
            if completed.number is None:
                said[end], found[end] = completed, f"end {'length' if completed.length else 'date'} {tie}"
    return found


def _lists_days(left: Expression, right: Expression, next_tie: list[str]) -> bool:
    """Whether a comma parts days in rising order, and the list goes on: "3, 4 and 5 May", "May 2-3, 9-10"."""
    if left.hour is not None or right.hour is not None or left.year:
        return False
    rises = (left.day or left.number or 32) < (right.day or right.number or 0)
    return rises and bool(next_tie) and next_tie[0] in CONNECTORS | {"comma"}


def _is_announced(e: Expression, before: list[Atom], inside: list[Atom]) -> bool:
    """Whether this is a date whatever follows: "the blast on Aug. 7 killed 259"."""
    return bool(e.month and e.day and (e.year or (len(inside) > 1 and before and before[-1].kind == "on")))


def _is_measure(e: Expression, certainty: str, before: list[Atom], inside: list[Atom], behind: list[Atom]) -> bool:
    """Whether a word on either side makes this a price, a count or an age: "$2015", "2000 people", "12 years old"."""
    if behind and behind[0][:2] == ("measure", "age" if e.length else None):
        return inside[-1].kind in _MEASURED and not _is_announced(e, before, inside)
    if not before or not inside[0].digits or (certainty == "sure" and (len(inside) > 1 or len(inside[0].digits) > 5)):
        return False
    neighbour = before[0] if before[-1].kind == "to" else before[-1]
    is_phone_number = "year" in certainty and len(neighbour.digits) == 3 and neighbour.digits.isdecimal()  # "555-1234"
    return is_phone_number or before[-1].kind == "measure"


# The prefilter. Each token gets a letter for the part that it can play, and a regular expression finds the runs.


# From the least part to the greatest. A word with several senses plays the greatest.
_KINDS_BY_ROLE = {
    "c": "to and or comma of joint stop",  # connects the words of an expression
    "p": "",  # precedes them, as every kind does that is not named here
    "l": "at on half",  # leads a number into being a time
    "m": "measure idiom lasting",  # stands on either side, and says that it is none, or a length
    "u": "th s era oclock meridiem zone ago times tail",  # follows a number or a unit
    "k": "",  # is the key word of a phrase that is a time: the "moment" of "at the moment"
    "n": "number scale ordinal fraction",
    "T": "decade week unit units weekday workdays month season division holiday part clock day ref",  # is a time alone
}
_RANK = {role: rank for rank, role in enumerate(["-", *_KINDS_BY_ROLE])}
_ROLE = dict.fromkeys(TIME_MEANINGS, "p") | {"street": "-", "place": "-"}
_ROLE |= {kind: role for role, kinds in _KINDS_BY_ROLE.items() for kind in kinds.split()}
# Up to four lesser words, and then times and numbers with little between them. `re` skips quickly to an opening set.
_RUN = re.compile(r"[plmuknT](?:(?<=[knT])|(?<![knT])[cplmu]{0,3}[knT])(?:[cplmu]{0,3}[knT]){0,12}(?:[cp]?[mu]){0,3}")
_PROMISING = re.compile(r"T|n[uk]|[ln][puk]?n")
_PLAIN_NUMBER = re.compile(r"\d{1,3}|\d{5,}|[3-9]\d{3}|\d+[.,]\d|\d+(?:[.,]\d{3})+")
_OPENING = re.compile(r"#?([^\W\d_]+)(?:$|[-\d])")
_DAY_AND_MONTH = re.compile(r"\d\d?\.\d\d?\.")


def _greatest(roles: Iterable[str]) -> str:
    return max(roles, key=_RANK.__getitem__)


def _role_of(sense: Sense) -> str:
    role = _greatest(_ROLE[kind] for kind, _ in sense.meanings)
    if sense.after and role in "Tp":  # What needs the word before it carries nothing alone.
        return "n" if "at" in sense.after else "u"
    return role


class _Prefilter:
    """Finds the runs in posts of one language."""

    def __init__(self, lang: str) -> None:
        self._words = vocabulary(lang)
        self._listed: dict[str, str] = {}
        self._pairs: set[tuple[str, str]] = set()  # neighbours in a phrase that is a time
        for words, senses in self._words.senses.items():
            role = _greatest(map(_role_of, senses))
            if len(words) > 1 and role == "T":
                role = "k"
                self._pairs.update(pairwise(words))
            elif role == "-":
                continue
            key_word = max(words, key=len)
            for word in words:
                own = role if word is key_word else "u" if word is words[-1] and role in "muk" else "p"
                self._listed[word] = _greatest((own, self._listed.get(word, "-")))

    def __call__(self, records: Sequence[Record]) -> Iterator[Stretch]:
        padded = padded_tokens(records)
        roles, starts = padded.values(self, self._roles).tobytes().decode(), padded.starts.tolist()
        for run in _RUN.finditer(roles):
            if (promising := _PROMISING.search(run[0])) or "k" in run[0]:
                post = bisect_right(starts, run.start()) - 1
                first, stop = run.start() - starts[post], run.end() - starts[post]
                if promising or self._has_phrase(records[post]["tokens"][first:stop]):
                    yield post, first, stop

    def _roles(self, types: WordTypes) -> Array:
        """Each word's letter, as a byte. The edges between posts play no part, and so end every run."""
        listed, heads = self._listed.get, self._words.heads
        roles = [
            listed(word, "-") if word[:3] not in heads and word.isalpha() else self._word_role(word)
            for word in types.normals
        ]
        return np.frombuffer("".join(roles).encode(), np.uint8)

    def _has_phrase(self, tokens: list[str]) -> bool:
        return not self._pairs.isdisjoint(pairwise([token.lower().strip("#.'’") for token in tokens if token != "-"]))

    def _word_role(self, word: str) -> str:
        if word.isalpha():
            return self._listed.get(word) or self._compound_role(word)
        opening = _OPENING.match(word)
        if opening and opening[1] not in self._listed and opening[1][:3] not in self._words.heads:
            return "-"  # as most hashtags and compounds with a hyphen are
        subtokens = [subtoken for subtoken, _, _ in split_subtokens(word)]
        roles = "".join(map(self._role, subtokens))
        if "-" in roles:
            return "-"
        is_time = "nu" in roles or _DAY_AND_MONTH.fullmatch(word) or not self._pairs.isdisjoint(pairwise(subtokens))
        return "T" if is_time else _greatest(roles or "c")

    def _role(self, subtoken: str) -> str:
        if subtoken[0].isdecimal():
            return "n" if _PLAIN_NUMBER.fullmatch(subtoken) else "T"
        return self._listed.get(subtoken) or self._compound_role(subtoken)

    def _compound_role(self, word: str) -> str:
        if not (parts := self._words.compound(word)):
            return "-"
        # "Dreijährig" is a time and "dreiundzwanzig" a number, but "someone" is neither.
        roles = {self._listed[part] for part in parts}
        return "T" if "T" in roles else "n" if self._listed[parts[0]] == "n" else "-"
