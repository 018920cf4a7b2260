"""Spans that a place tagger cuts short, runs together, misses or marks wrongly, mended by the words around them."""

import re
from collections.abc import Iterator
from typing import Protocol

from stfilters import packs
from stfilters.records import Record, Span, span_order
from stfilters.text.place_phrases import ROAD, WATER, phrases

_LONGEST_TOWN = 3  # words
_LOWER_CASE_WORD = r"(?<![\w#@/.-])([^\W\d_]{{4,}}) (?:{})\b"
_HEAD = r" (?:{})(?![\w'’-]|\.? [A-Z][a-z])"  # but not in "Missouri St. Louis", or in a headline
_ROAD = r"(?:{})(?![\w%/]|[.,:-]\w)"
_TOWN = r" (?:{}) #?([A-Z][^\W\d_A-Z]{{3,}})(?![\w'’-]| [A-Z])"
_END_OF_A_CLAUSE = re.compile(r"\s*(?:$|[^\w\s']|\d|http)")


class Names(Protocol):
    """What a tagger's word lists know of a name."""

    def is_listed(self, name: str) -> bool: ...
    def is_settled(self, name: str) -> bool: ...
    def is_region(self, name: str) -> bool: ...
    def is_large_town(self, name: str) -> bool: ...
    def is_common_word(self, word: str) -> bool: ...
    def is_well_known(self, name: str, /) -> bool: ...


class Mender:
    """The rules of one language's places/marking.tsv, and those that need only its short forms and joiners."""

    def __init__(self, names: Names, lang: str) -> None:
        self._names, self._phrases = names, phrases(lang)
        table = packs.rows(lang, "places/marking.tsv")
        self._rivers, self._quarters, verbs, self._never, heads, roads, self._traffic, before_towns = (
            {word for rule, *words in table if rule == wanted for word in words}
            for wanted in ("river", "quarter", "verb", "never", "head", "road", "traffic", "town")
        )
        self._figurative = {row[1]: [word.lower() for word in row[2:]] for row in table if row[0] == "figurative"}
        self._subject = re.compile(_LOWER_CASE_WORD.format(_any_of(verbs)))
        self._head = re.compile(_HEAD.format(_any_of(heads)))
        self._road = re.compile(_ROAD.format(_any_of(roads).replace("0", r"[1-9]\d{0,3}")))
        self._town = re.compile(_TOWN.format(_any_of(before_towns)))
        # A first-level region's code has one dot, as in US.ME.
        rows = packs.rows(lang, "places/names.tsv")
        self._regions = {short for row in rows if row[1] == "short" and row[0].count(".") == 1 for short in row[2:]}
        self._informal = {name for row in rows for name in row if "-" in name}  # "Dallas-Fort Worth"
        self._regions |= {short.upper() for short in self._regions if short.endswith(".")}
        self._triggers = self._rivers | self._quarters | self._regions | {short.rstrip(".") for short in self._regions}

    def mend(self, record: Record, spans: list[Span]) -> None:
        text = record["text"]
        for span in spans.copy():
            if span in spans:
                self._mend_span(text, span, spans)
            if text.endswith(", ", 0, span["start"]):
                self._mend_pair(text, span, spans)
        if not self._triggers.isdisjoint(record["tokens"]):
            for at, token in enumerate(record["tokens"]):
                if token in self._triggers:
                    for start, end in self._missed(record, at, spans):
                        _add(text, start, end, spans)
        for match in self._town.finditer(text):
            self._mark_town(record, match, spans)
        if self._road.search(text):
            self._add_roads(record, spans)
        if text[:1].islower():
            for match in self._subject.finditer(text):
                if match[1].islower() and self._names.is_well_known(match[1]):
                    _add(text, *match.span(1), spans)

    def _mend_span(self, text: str, span: Span, spans: list[Span]) -> None:
        name, start, end = span["text"], span["start"], span["end"]
        if name in self._never or (name in self._figurative and self._is_figurative(text, span)):
            spans.remove(span)
        elif (head := self._head.match(text, end)) and not any(end < other["start"] < head.end() for other in spans):
            span.update(end=head.end(), text=text[start : head.end()], label="SPATIAL_ENTITY")
        elif (longer := self._phrases.qualified_end(text, end)) > end:
            covered = [other for other in spans if start <= other["start"] < longer]
            if covered[-1]["end"] <= longer and self._is_qualified(name, text[end:longer]):
                spans[:] = [other for other in spans if other not in covered]
                _add(text, start, longer, spans)
        elif "-" in name and name not in self._informal and not self._names.is_listed(name):
            first, _, second = name.partition("-")
            are_cities = self._names.is_large_town(first) and self._names.is_large_town(second)
            if are_cities and not self._phrases.cue(text, start).role:  # "Hamburg-Berlin", but not "in Köln-Mülheim"
                spans.remove(span)
                _add(text, start, start + len(first), spans)
                _add(text, end - len(second), end, spans)
        elif span["label"] != "LOCATION" and "." in name and " " in name:  # "Neustadt a.d. Weinstraße" is no street.
            cut = name.find(" ")
            if self._phrases.qualified_end(name, cut) == len(name) and self._is_qualified(name[:cut], name[cut:]):
                span["label"] = "LOCATION"

    def _mend_pair(self, text: str, span: Span, spans: list[Span]) -> None:
        """A region behind a comma: the dot of its short form, and the town before it, as in "in West, Texas"."""
        if text.startswith(".", span["end"]) and f"{span['text']}." in self._regions:
            span["text"], span["end"] = f"{span['text']}.", span["end"] + 1
        end = span["start"] - len(", ")
        start = text.rfind(" ", 0, end) + 1
        is_pair = text[start:end].istitle() and self._names.is_region(span["text"])
        if is_pair and self._names.is_listed(text[start:end]) and self._phrases.cue(text, start).role == "at":
            _add(text, start, end, spans)

    def _mark_town(self, record: Record, match: re.Match[str], spans: list[Span]) -> None:
        """The tagger may take it for a first name, as in "in Kendal", or for a building, as in "der Stadt Halle"."""
        same = next((span for span in spans if (span["start"], span["end"]) == match.span(1)), None)
        if (same and same["label"] == "LOCATION") or match[0].rpartition(" ")[2] not in record["tokens"]:
            return
        if self._names.is_settled(match[1]) and not self._names.is_common_word(match[1]):
            if same:
                spans.remove(same)
            _add(record["text"], *match.span(1), spans)

    def _add_roads(self, record: Record, spans: list[Span]) -> None:
        """Numbered roads in a post about traffic, but not the models in "BMW M3" and "M1 MacBook"."""
        text, words = record["text"], [token.lstrip("#").lower() for token in record["tokens"]]
        has_a_road = any(self._road.fullmatch(span["text"]) for span in spans)
        if not (has_a_road or self._phrases.topic(text)[0] & ROAD or self._traffic.intersection(words)):
            return
        for road in self._road.finditer(text):
            start, end = road.span()
            before, after = text[:start].rpartition(" "), text[end:].partition(" ")
            if before[2] not in ("", "#", "(") and not before[2][-1].isspace():
                continue
            beside = [before[0].rpartition(" ")[2] * (not before[2]), after[2].partition(" ")[0] * (not after[0])]
            if not any(self._is_other_name(word, spans) for word in beside):
                spans[:] = [span for span in spans if not start <= span["start"] < span["end"] < end]  # "US" in "US-59"
                _add(text, start, end, spans, "SPATIAL_ENTITY")

    def _is_other_name(self, word: str, spans: list[Span]) -> bool:
        if not (word.isalpha() and word[0].isupper()) or any(word in span["text"] for span in spans):
            return False
        return not (self._names.is_common_word(word) or word.lower() in self._traffic or self._phrases.topic(word)[0])

    def _is_figurative(self, text: str, span: Span) -> bool:
        before = self._phrases.cue(text, span["start"])
        return before.role != "at" and any(word in text.lower() for word in self._figurative[span["text"]])

    def _is_qualified(self, name: str, qualifier: str) -> bool:
        """Whether a town is called so, if with another joiner or in brackets, or but for one letter too many."""
        word = re.split(r"[ ./(]", qualifier.rstrip(".)"))[-1]
        spellings = [f"{name} ({word})", *(f"{name} {joiner} {word}" for joiner in self._phrases.joiners)]
        letters = range(len(qualifier) - len(word) + 1, len(qualifier))
        slips = (f"{name}{qualifier[:at]}{qualifier[at + 1 :]}" for at in letters)
        return any(map(self._names.is_listed, spellings)) or any(map(self._names.is_listed, slips))

    def _missed(self, record: Record, at: int, spans: list[Span]) -> Iterator[tuple[int, int]]:
        """The places that the token is or shows."""
        text, token, start = record["text"], record["tokens"][at], record["offsets"][at]
        end = start + len(token)
        if token in self._rivers or token in self._quarters:
            last_end = max((span["end"] for span in spans if span["end"] <= start), default=-1)
            cue = self._phrases.cue(text, start, last_end)
            if token in self._rivers:
                is_water = self._phrases.topic(text)[0] & WATER
                is_meant = cue.kind == "river" or (cue.kind == "article" and (at > 1 or is_water))
                is_meant |= bool(is_water and not self._names.is_common_word(token))
            else:
                is_meant = cue.kind == "quarter" or cue.role == "at" or (cue.joined and cue.role in ("and", ""))
            if is_meant and not text[end : end + 2].lstrip()[:1].isupper():  # not in "the Hudson Institute"
                yield start, end
        elif at > 1 and record["tokens"][at - 1] == ",":
            end += f"{token}." in self._regions and text.startswith(".", end)
            if text[start:end] in self._regions:
                yield from self._town_and_region(record, at - 1, start, end, spans)

    def _town_and_region(
        self, record: Record, comma: int, start: int, end: int, spans: list[Span]
    ) -> Iterator[tuple[int, int]]:
        """ "Portland, ME" and "READING, Pa.", but neither "Thanks, OK" nor "SEE YOU IN PARIS, OR NOT"."""
        text, offsets, short = record["text"], record["offsets"], record["text"][start:end]
        is_word = self._names.is_common_word(short.rstrip("."))
        next_word = text[end:].split(maxsplit=1)[:1]
        if is_word and not short.endswith(".") and not _END_OF_A_CLAUSE.match(text, end) and next_word[0].isupper():
            return
        if is_word and text.startswith("?", end):
            return
        town_end = len(text[: offsets[comma]].rstrip())
        if any(span["end"] == town_end and span["label"] == "LOCATION" for span in spans):
            yield start, end
            return
        for first in range(max(comma - _LONGEST_TOWN, 0), comma):
            town = text[offsets[first] : town_end]
            is_doubtful = is_word and not short.endswith(".") and self._names.is_common_word(town)
            if town[0].isupper() and self._names.is_settled(town) and not is_doubtful:
                yield from ((offsets[first], town_end), (start, end))
                return


def _any_of(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words))) or "(?!)"


def _add(text: str, start: int, end: int, spans: list[Span], label: str = "LOCATION") -> None:
    """Unless a span is there already."""
    if all(span["end"] <= start or end <= span["start"] for span in spans):
        spans.append({"start": start, "end": end, "text": text[start:end], "label": label})
        spans.sort(key=span_order)
