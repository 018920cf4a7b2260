"""Reading a post, clause by clause: the incidents that it speaks of, and what it claims of each.

A trigger is a word for an incident. A mention is a value in the text. A claim is a mention that a cue gives a slot.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from itertools import accumulate, compress
from operator import attrgetter, itemgetter, or_
from typing import Any, NamedTuple

from stfilters.events import cues, moments
from stfilters.events.cues import (
    BREAK,
    CASUALTY,
    INCIDENT,
    JOINT,
    LOCAL,
    NAME,
    NUMBER,
    PLACE,
    SINCE,
    STOP,
    TAG,
    TIME,
    Cues,
    Pattern,
)
from stfilters.events.quantities import Quantities
from stfilters.events.schema import DEAD, EVENT, INJURED, Kinds
from stfilters.events.sites import is_guess, site_in_hashtag, site_of, well_known_site
from stfilters.events.streets import street_of
from stfilters.records import Record, Span
from stfilters.scoring.similarity import PLACE_KINDS
from stfilters.text.forms import CACHED, URL, ByToken, composed, normal
from stfilters.text.token_forms import as_composed, looked_up
from stfilters.text.tokens import span_over, tokens_under

DIGIT = re.compile(r"\d")
_DECIMAL = re.compile(r"\d(?:\.\d|,\d(?!\d\d))")
_STOP = re.compile(r"[.!?;|…•]+")
_NEARBY = 3  # tokens within which "local" can follow a clock time, and "since" can precede a year
_YEARS = range(1800, 2100)  # A bare number outside these is no year, even if it was tagged as one.
_TIMES = ("date", "time", "duration")
_NUMBER_MARKS = (*cues.FIGURE_MARKS, *cues.SUM_MARKS)
_position = attrgetter("start", "end")
_bits, _triggers, _phrases, _is_alarming = map(itemgetter, range(4))  # of a `Word`


class Word(NamedTuple):
    """What is known of a token, whatever post it stands in."""

    bits: int
    triggers: list[Pattern]  # the patterns that can start at it
    phrases: list[Pattern]
    is_alarming: bool = False  # whether it can end a word for an incident, or is one for a casualty


@dataclass(slots=True)
class Trigger:
    start: int
    end: int
    kind: str
    real: bool  # or else it is a figure of speech, a forecast or a memory
    past: bool = False
    weak: bool = False  # whether it needs a toll beside it


@dataclass(slots=True)
class Mention:
    """The tokens from `start` to `end` state a value, which by its type and size could fill any of `slots`."""

    start: int
    end: int
    kind: str  # a slot type; "place" for a name that `ground` could not place, or only by a guess
    value: Any  # a `Site` for a place, a `Clock` for a time, and text for a date
    slots: tuple[str, ...]
    cue: str | None = None  # the slot that the words around it point to
    vetoed: tuple[str, ...] = ()  # the slots, and marks, that they rule out
    marks: tuple[str, ...] = ()  # such as `cues.FEARED`
    counted: bool = False  # whether it is a number only by its words' meaning, as "a woman" and "dozens" are
    implied: bool = False  # whether it is a count by words that are their own cue, as "a fatal crash" is
    real: bool = True  # or else it is said of something that is long past, forecast or figurative
    at: int = 0  # for the slot CRF: where its first token stands in the post's `words`
    street: str = ""  # the `street_of` a place whose `value` is only the town around it


@dataclass(slots=True)
class Reading:
    """All that has been found in one record."""

    given: Record
    record: Record  # the same, `as_composed`
    words: list[Word]
    bits: list[int]
    present: int  # the bits that any token has
    triggers: list[Trigger] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    phrases: list[tuple[int, int, str]] = field(default_factory=list)  # each with one of the `cues.PHRASE_MARKS`

    @property
    def may_report(self) -> bool:
        """Whether it is worth annotating and reading to the end. Most posts are not."""
        return bool(self.present & CASUALTY) or any(trigger.real for trigger in self.triggers)

    @property
    def findings(self) -> list[Trigger | Mention]:
        return [*self.triggers, *self.mentions]

    def has(self, mark: str) -> bool:
        return any(found == mark for _, _, found in self.phrases)


class Reader:
    """Finds the triggers and mentions in the records of one language."""

    def __init__(self, kinds: Kinds, lang: str) -> None:
        self._slots = kinds.slots
        self._tolls = {name for name, slot in kinds.slots.items() if slot.trend}
        self._cues = Cues(kinds, lang)
        self._trigger_vetoes = self._cues.around((EVENT,))
        self._number_marks = self._cues.around(_NUMBER_MARKS)
        self._quantities = Quantities(lang)
        self._word = ByToken(self._look_up).__getitem__
        self._word_with = lru_cache(CACHED)(self._new_word)  # Most words are alike to every pattern.
        self._fitting = lru_cache(CACHED)(self._slots_for)
        self._placeholders = {URL: Word(STOP | cues.ANY, [], []), normal("@name"): Word(cues.GAP | cues.ANY, [], [])}
        self._counted = lru_cache(CACHED)(self._count_of)
        self._own_kind = cues.TRIGGER + kinds.own.name if kinds.own else None

    def is_alarming(self, record: Record) -> bool:
        """If not, skimming it would find no real trigger and no casualty."""
        return any(map(_is_alarming, map(self._word, looked_up(record))))

    def skim(self, record: Record) -> Reading:
        """Only the triggers, which need no more than the record's tokens."""
        words = list(map(self._word, looked_up(record)))
        bits = list(map(_bits, words))
        reading = Reading(record, as_composed(record), words, bits, reduce(or_, bits, 0))
        if starts := list(compress(range(len(words)), map(_triggers, words))):
            self._add_triggers(reading, starts)
        return reading

    def finish(self, reading: Reading) -> Reading:
        """The mentions too, in order, from a record that has its times and places by now."""
        record = reading.record = as_composed(reading.given)
        bits, written = reading.bits, moments.written_at(record)
        spans = (span for span in record.get("spans") or () if span["label"] != "EVENT")
        past_years = [start for span in spans if (start := self._add_span(reading, span, written)) is not None]
        for trigger in reading.triggers:
            if bits[trigger.start] & (TAG | PLACE) == TAG and (
                site := site_in_hashtag(record["tokens"][trigger.start])
            ):
                mention = Mention(trigger.start, trigger.end, site.kind, site, self._fitting(site.kind))
                mention.marks = (cues.SCENE,)
                reading.mentions.append(mention)
        if reading.present & NUMBER:
            self._add_numbers(reading)
        self._add_phrases(reading)
        if not any(mention.kind in (*PLACE_KINDS, "place") for mention in reading.mentions):
            self._add_unmarked_place(reading)
        reading.mentions.sort(key=_position)
        counts = []
        for mention in reading.mentions:
            if mention.kind == "number":
                counts.append(mention)
            elif mention.kind not in ("boolean", "text") and cues.SCENE not in mention.marks:
                self._judge(reading, mention)
        if counts:
            self._judge_numbers(reading, counts)
        _set_apart(reading, past_years)
        if reading.triggers and reading.triggers[0].weak and not any(map(_is_casualty, reading.mentions)):
            reading.triggers.clear()
        if counts:
            _reckon([count for count in reading.mentions if count.cue in self._tolls and count.real], bits)
        return reading

    def _look_up(self, token: str) -> Word:
        token = composed(token)
        word = normal(token)
        if word in self._placeholders:  # Links and handles are many, and all alike.
            return self._placeholders[word]
        shape = cues.NAME if token.lstrip("#")[:1].isupper() else 0
        if self._quantities.number(token):
            shape |= NUMBER
        if not token.isalpha():
            if not shape & NUMBER and _STOP.fullmatch(token):
                shape |= STOP
            if DIGIT.search(token):
                shape |= cues.CODE | (cues.DECIMAL if _DECIMAL.search(token) else 0)
            if token[0] == "#" and len(token) > 2:
                shape |= TAG
        if not shape & STOP and shape & (NUMBER | cues.DECIMAL) != NUMBER:
            shape |= cues.GAP
        return self._word_with(self._cues.bits(word, shape))

    def _new_word(self, bits: int) -> Word:
        return Word(bits, *self._cues.starting(bits), bool(bits & self._cues.alarming))

    def _slots_for(self, kind: str, value: float | None = None, unit: str | None = None) -> tuple[str, ...]:
        return tuple(
            slot.name
            for slot in self._slots.values()
            if slot.type == kind and unit in (None, slot.unit) and (value is None or slot.can_hold(value))
        )

    def _add_triggers(self, reading: Reading, starts: list[int]) -> None:
        """Of those that overlap, the first and longest counts: a "forest fire" is no "fire" too."""
        bits, done, weak = reading.bits, 0, []
        for start in starts:
            if start < done or not (found := cues.bracketed(reading.words[start][1], bits, start, reading.present)):
                continue
            ends = {key: found.pop(key)[0] for key in list(found) if key.endswith(cues.WEAK)}
            weak += [Trigger(start, end, key[len(cues.TRIGGER) : -1], True, weak=True) for key, end in ends.items()]
            if found:
                key = max(found, key=lambda key: (not found[key][1], key == self._own_kind, found[key][0]))
                done, vetoed = found[key]
                reading.triggers.append(Trigger(start, done, key.removeprefix(cues.TRIGGER), not vetoed))
        reading.triggers = reading.triggers or weak[:1]
        for trigger in reading.triggers:
            for at in range(trigger.start, trigger.end):
                bits[at] |= INCIDENT
            reading.present |= INCIDENT
        for trigger in reading.triggers:
            if trigger.real:
                trigger.real = not self._trigger_vetoes.judge(bits, reading.present, trigger.start, trigger.end)[1]

    def _add_span(self, reading: Reading, span: Span, written: float | None) -> int | None:
        """Returns where it starts, if it is a date long past."""
        record, bits = reading.record, reading.bits
        is_time = span["label"] == "TIMEX"
        start, end = tokens_under(record["tokens"], record["offsets"], span)
        if start >= end or not (is_time or "place" in span):
            return None
        if is_time and len(span["text"]) == 4 and span["text"].isdecimal() and int(span["text"]) not in _YEARS:
            return None
        for at in range(start, end):
            bits[at] |= (TIME if is_time else PLACE) | (0 if bits[at] & STOP else cues.GAP)
        reading.present |= TIME if is_time else PLACE
        if not is_time:
            site = span["place"] and site_of(span["place"])
            if site and not is_guess(span, site, record["spans"]):
                # "Pernik" is a town and the region around it, and a post seldom says which it means.
                region = self._fitting("region") if site.kind == "city" and site.name == site.admin1 else ()
                reading.mentions.append(Mention(start, end, site.kind, site, self._fitting(site.kind) + region))
                reading.mentions[-1].street = street_of(span["place"])
                if span["place"].get("route_end"):
                    reading.mentions[-1].vetoed = (cues.SCENE,)
            elif span["label"] == "LOCATION" and (site or not span["place"]):
                reading.mentions.append(Mention(start, end, "place", span["text"].lstrip("#"), ()))
            return None
        local = reading.present & LOCAL and any(word & LOCAL for word in bits[start : end + _NEARBY])
        secondhand = "RT @" in record["text"] and "written_at" not in record
        if moment := moments.read(span, bool(local), written, secondhand):
            kind, value = moment
            slots = self._fitting(kind, value if kind == "duration" else None)
            # A clock time has a date, too.
            reading.mentions.append(Mention(start, end, kind, value, slots + self._fitting("date") * (kind == "time")))
        return start if moments.is_long_past(span, written) else None

    def _add_unmarked_place(self, reading: Reading) -> None:
        """A well-known place that `tag-space` missed, where the cues expect one: "fire at Paris hotel"."""
        tokens, bits = reading.record["tokens"], reading.bits
        called = {at for start, end, mark in reading.phrases if mark == cues.CALLED for at in range(start, end)}
        for at in [at for at, word in enumerate(bits) if word & (NAME | INCIDENT | TIME | NUMBER) == NAME]:
            if at not in called and (site := well_known_site(tokens[at], bool(bits[at] & PLACE))):
                mention = Mention(at, at + 1, site.kind, site, self._fitting(site.kind))
                self._judge(reading, mention)
                if mention.marks and cues.SCENE not in mention.vetoed:
                    reading.mentions.append(replace(mention, marks=()))
                    return

    def _add_numbers(self, reading: Reading) -> None:
        end = 0
        for start in [at for at, word in enumerate(reading.bits) if word & (NUMBER | PLACE | TIME) == NUMBER]:
            if start >= end:
                end, value, unit, prefix = self._quantities.read(reading.record["tokens"], reading.bits, start)
                if slots := self._fitting("number", value, unit):
                    reading.mentions.append(Mention(start, end, "number", value, slots, cue=prefix))

    def _add_phrases(self, reading: Reading) -> None:
        """The words in square brackets: marks, counts in words, and the values of boolean and text slots."""
        record, counted_to = reading.record, 0
        numbers = {mention.end for mention in reading.mentions if mention.kind == "number"}
        done: dict[str, int] = {}  # for each key, where its last match ended
        for start in compress(range(len(reading.words)), map(_phrases, reading.words)):
            if not (found := cues.bracketed(reading.words[start][2], reading.bits, start, reading.present)):
                continue
            for key, (end, vetoed) in sorted(found.items(), key=lambda item: -item[1][0]):
                if count := self._counted(key):
                    # After a number, "people" and "dozen" only say what is counted.
                    if not vetoed and (count.implied or (start >= counted_to and start not in numbers)):
                        self._add_count(reading, replace(count, start=start, end=end))
                        counted_to = counted_to if count.implied else end
                elif key[0] == "@":
                    if not vetoed:
                        reading.phrases.append((start, end, key))
                elif start >= done.get(key, 0) and (mention := self._stated(record, key, start, end, vetoed)):
                    done[key] = 0 if vetoed else end
                    reading.mentions.append(mention)

    def _stated(self, record: Record, key: str, start: int, end: int, vetoed: bool) -> Mention | None:
        """The value of a boolean or a text slot."""
        kind = self._slots[key].type if key in self._slots else None
        if kind == "text":
            value: str | bool = span_over(record, start, end)["text"].lstrip("#")
        elif kind == "boolean" and not _in_tag_list(record["tokens"], start):
            value = True
        else:
            return None
        return Mention(start, end, kind, value, (key,), None if vetoed else key, (key,) * vetoed)

    def _count_of(self, key: str) -> Mention | None:
        """What the words under a key such as "=2", "~24" or "1-dead" mention, wherever they stand."""
        if not (count := cues.COUNT.fullmatch(key)):
            return None
        slot, value, marks = count["slot"], int(count["value"]), (cues.VAGUE,) if count["sign"] == "~" else ()
        slots = (slot,) if slot else tuple(name for name in self._fitting("number", value) if name in self._tolls)
        return Mention(0, 0, "number", value, slots, slot, marks=marks, counted=True, implied=bool(slot))

    def _add_count(self, reading: Reading, count: Mention) -> None:
        """A number among its words, as in "no one" and "a 7-year-old", counts nothing itself."""
        inside = range(count.start, count.end)
        if not count.implied and any(reading.bits[at] & NUMBER for at in inside):
            reading.mentions[:] = [m for m in reading.mentions if m.kind != "number" or m.start not in inside]
            for at in inside:
                reading.bits[at] |= cues.GAP
        reading.mentions.append(count)

    def _judge(self, reading: Reading, mention: Mention) -> None:
        """What the cues around a place or a time say."""
        selection = self._cues.around(mention.slots + (() if mention.kind in _TIMES else cues.PLACE_MARKS))
        bits, start, end = reading.bits, mention.start, mention.end
        if mention.kind not in _TIMES and end < len(bits) and bits[end] & INCIDENT:
            # In "donate to Haiti earthquake relief", the "to" says nothing of Haiti.
            bits, start, end = bits[start:], 0, end - start
        keys, vetoed = selection.judge(bits, reading.present, start, end)
        mention.vetoed += vetoed
        if keys:
            mention.cue = next((key for key in keys if key[0] != "@"), None)
            mention.marks += tuple([key for key in keys if key[0] == "@"])

    def _judge_numbers(self, reading: Reading, numbers: list[Mention]) -> None:
        """Give each its slot and marks, and add up those that share a cue: "two men and a woman were hurt"."""
        added = [twin for number in numbers if (twin := self._judge_number(reading, number))]
        group: list[Mention] = []
        for number in numbers:
            if not number.implied:
                group.append(number)
                if cues.PLUS not in number.marks:
                    if len(group) > 1 and (total := self._total(reading, group)):
                        added.append(total)
                    group = []
        if added:
            reading.mentions = sorted(reading.mentions + added, key=_position)

    def _judge_number(self, reading: Reading, number: Mention) -> Mention | None:
        """Returns its twin, if it is a toll and something else too, as in "all 93 on board died"."""
        where = reading.bits, reading.present, number.start, number.end
        keys: tuple[str, ...] = ()
        if not number.implied:
            # Until now, its `cue` has held the "M" of "M6.1".
            prefix = self._word(number.cue).bits if number.cue else 0
            keys, number.vetoed = self._cues.around(number.slots).judge(*where, prefix)
            number.cue = keys[0] if keys else None
        if number.cue:
            number.marks += self._number_marks.judge(*where)[0]
        else:
            number.marks += self._cues.around((cues.PLUS,)).judge(*where)[0]
        other = next((key for key in keys[1:] if (key in self._tolls) != (keys[0] in self._tolls)), None)
        is_headcount = other and self._slots[other].whole and self._slots[keys[0]].whole
        return replace(number, slots=(other,), cue=other) if other and is_headcount else None

    def _total(self, reading: Reading, group: list[Mention]) -> Mention | None:
        """In "killed a man and two were hurt", each has a toll of its own, and there is no sum."""
        if group[0].cue in self._tolls and group[-1].cue in self._tolls and group[0].cue != group[-1].cue:
            return None
        value, parts = sum(count.value for count in group), {count.cue for count in group} - self._tolls
        slots = tuple(slot for slot in self._fitting("number", value) if slot not in parts)
        total = Mention(group[0].start, group[-1].end, "number", value, slots)
        self._judge_number(reading, total)
        if not total.cue:
            return None
        total.marks += tuple({cues.VAGUE for count in group if cues.VAGUE in count.marks})
        for count in group:
            count.cue = None if count.cue in self._tolls else count.cue
        return total


def _is_casualty(mention: Mention) -> bool:
    return mention.cue in (DEAD, INJURED) and mention.real and bool(mention.value)


def _reckon(counts: list[Mention], bits: list[int]) -> None:
    """Make one post's tolls agree: add what comes besides, and take the dead from those who were hit."""
    for count in counts:
        if count.cue == INJURED and count.implied:
            count.marks = (*[mark for mark in count.marks if mark != cues.BESIDES], cues.WITH_DEAD)
    if len(counts) > 1:
        sentences = list(accumulate(int(bool(word & STOP)) for word in bits))
        _add_besides(counts, sentences)
        _drop_implied(counts)
        _take_out_dead([count for count in counts if count.cue], sentences, bits)
    # If this post knows of no dead, the incident's other posts may.
    has_dead = any(count.cue == DEAD and count.value for count in counts)
    for count in counts:
        later = (cues.WITH_DEAD,) if not has_dead and cues.WITH_DEAD in count.marks and _may_die(count) else ()
        count.marks = (*[mark for mark in count.marks if mark not in cues.SUM_MARKS], *later)


def _may_die(count: Mention) -> bool:
    """Whether it counts those who were hit, of whom some may be among the dead. One injured person always may."""
    is_open = cues.WITH_DEAD in count.marks or (count.counted and count.value == 1)
    return count.cue == INJURED and is_open and cues.BESIDES not in count.marks


def _add_besides(counts: list[Mention], sentences: list[int]) -> None:
    """Two are dead if a man "killed his wife and then himself"."""
    last: Mention | None = None
    for count in counts:
        adds = cues.BESIDES in count.marks and (count.cue == DEAD or not count.implied)
        if adds and last and last.cue == count.cue and sentences[last.start] == sentences[count.start]:
            count.value += last.value
            count.counted = count.implied = False
            last.cue = None
        last = last if count.implied else count


def _drop_implied(counts: list[Mention]) -> None:
    """They only stand in where no count of their slot says as much, or says that there is none."""
    stated = [(count.cue, count.value) for count in counts if not count.implied]
    for count in counts:
        if count.implied and any(slot == count.cue and not 0 < value < count.value for slot, value in stated):
            count.cue = None


def _take_out_dead(counts: list[Mention], sentences: list[int], bits: list[int]) -> None:
    """Five are injured in "7 shot, 2 fatally", and none in "A man was shot. He died". Not so in "2 dead, 7 shot"."""
    dead = [count for count in counts if count.cue == DEAD and cues.VAGUE not in count.marks]
    for hit in counts if dead else ():
        if not _may_die(hit):
            continue
        beside = [count for count in dead if sentences[count.start] == sentences[hit.start] and not count.implied]
        if not hit.implied and any(_are_listed(count, hit, bits) for count in beside):
            continue
        hit.value -= max(count.value for count in dead)
        if hit.value <= 0:
            hit.cue = None


def _are_listed(dead: Mention, hit: Mention, bits: list[int]) -> bool:
    """Whether two counts in one sentence are of different people. They are not in "1 dead after 6 were shot"."""
    if dead.start > hit.start and not (dead.counted and hit.counted):
        return False
    between = bits[min(dead.end, hit.end) : max(dead.start, hit.start)]
    return cues.WITH_DEAD not in hit.marks or len(between) < _NEARBY or any(word & cues.JOINT for word in between)


def _in_tag_list(tokens: list[str], at: int) -> bool:
    """In "#earthquake #tsunami" the words are topics, not reports."""
    beside = tokens[max(at - 1, 0) : at + 2]
    return tokens[at][0] == "#" and sum(token.startswith(("#", "http")) for token in beside) > 1


def _set_apart(reading: Reading, past_years: list[int]) -> None:
    """Mark what is said of something long past or merely possible."""
    bits = reading.bits
    stretches = []
    for start, _, mark in reading.phrases:
        if mark in (cues.UNREAL, cues.ASIDE):
            ends = STOP if mark == cues.ASIDE else STOP | BREAK
            stop = start + 1
            while stop < len(bits) and not (bits[stop] & ends or (mark == cues.UNREAL and _turns(reading, stop))):
                stop += 1
            stretches.append(range(start, stop))
    for year in past_years:
        if not any(word & SINCE for word in bits[max(year - _NEARBY, 0) : year]):
            past = _clause_around(reading, year)
            if _is_dateline(reading, year, past):
                past = range(past.start, _clause_around(reading, min(past.stop + 1, len(bits) - 1)).stop)
            stretches.append(past)
            for trigger in reading.triggers:
                trigger.past |= trigger.start in past
    for stretch in stretches:
        for found in reading.findings:
            if found.start in stretch:
                found.real = False


def _turns(reading: Reading, at: int) -> bool:
    """Whether the sentence turns to something else at this token: at a comma, or at "and now"."""
    is_now = reading.bits[at] & JOINT and any(word & TIME for word in reading.bits[at + 1 : at + 2])
    return reading.record["tokens"][at] in ",:" or bool(is_now)


def _is_dateline(reading: Reading, date: int, clause: range) -> bool:
    """In "3 May 1947 | Blast kills 300", a full date with no incident of its own dates the next sentence."""
    dates = [mention for mention in reading.mentions if mention.kind in ("date", "time")]
    return [mention.start for mention in dates] == [date] and all(one.start >= clause.stop for one in reading.triggers)


def _clause_around(reading: Reading, at: int) -> range:
    """From the start of a token's clause to the end of its sentence."""
    tokens, bits = reading.record["tokens"], reading.bits
    start = end = at
    while start and not (bits[start - 1] & (STOP | BREAK) or tokens[start - 1] == ","):
        start -= 1
    while end < len(tokens) and not bits[end] & STOP:
        end += 1
    return range(start, end)
