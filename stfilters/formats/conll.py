"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from pathlib import PurePath
from typing import NamedTuple

from stfilters.errors import StfiltersError
from stfilters.records import Record, Span
from stfilters.tagging.tags import OUTSIDE, encode

_TAG = re.compile(r"O|[BIESLU]-\S+")
_MISTYPED_TAG = re.compile(r"[o0]|[A-Za-z][-_]\S*|[A-Z][-A-Z_]*")
# CoNLL-U has no column for names, so corpora put them into its last one: "SpaceAfter=No|NER=B-LOC".
_TAG_IN_MISC = re.compile(r"(?:^|\|)(?:ner?|name)=([^|]*)", re.IGNORECASE)
_CONLLU_COLUMNS = 10
# CoNLL-U's lines for a contraction ("3-4") or an elided word ("5.1"), which stand beside those of the words.
_NO_WORD = re.compile(r"\d+[-.]\d+")
_METADATA = re.compile(r"#+ *([\w.]+(?: \w+)?) ?= ?(.*)")
_DOCUMENT_MARKS = ("-DOCSTART-", "#begin document", "#end document")


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


class _Sentence(NamedTuple):
    lines: list[_Line]
    metadata: dict[str, str]


def read(content: bytes, name: str) -> Iterator[Record]:
    """BIO, IOB1, BIOES and BILOU are all understood. The text is that of a `# text` comment, or else the tokens."""
    try:
        sentences = _sentences(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise StfiltersError(f"{name} is not UTF-8 ({error.reason} at byte {error.start}); save it as UTF-8") from None
    if numbered := _is_numbered(sentences):
        sentences = [_Sentence(_words(lines), metadata) for lines, metadata in sentences]
    column = _tag_column([line.cells for lines, _ in sentences for line in lines], numbered)
    tables = [[_token_and_tag(line, numbered, column, name) for line in lines] for lines, _ in sentences]
    for number, (rows, (_, metadata)) in enumerate(zip(tables, sentences, strict=True), 1):
        tokens = [token for token, _ in rows]
        text = metadata.get("text", "")
        if (offsets := _offsets_in(text, tokens)) is None:
            text, offsets = " ".join(tokens), [*accumulate((len(token) + 1 for token in tokens), initial=0)][:-1]
        yield {
            "id": metadata.get("sent_id") or f"{PurePath(name).stem}-{number}",
            "text": text,
            "tokens": tokens,
            "offsets": offsets,
            "spans": _spans(rows, offsets, text),
        }


def _sentences(content: str) -> list[_Sentence]:
    lines = [_Line(number, text, _cells(text)) for number, text in enumerate(re.split("\r\n?|\n", content), 1)]
    widths = Counter(len(line.cells) for line in lines if line.cells and not line.text.startswith("#"))
    width = max(widths, key=widths.__getitem__, default=2)
    sentences = []
    for _, block in groupby(lines, lambda line: bool(line.text.strip())):
        sentence = _Sentence([], {})
        for line in block:
            if not line.text.strip() or line.text.startswith(_DOCUMENT_MARKS):
                continue
            if not line.text.startswith("#") or not _is_comment(line, width, bool(sentence.lines)):
                sentence.lines.append(line)
            elif found := _METADATA.match(line.text):
                sentence.metadata[found[1]] = found[2].strip()
        if sentence.lines:
            sentences.append(sentence)
    return sentences


def _cells(line: str) -> list[str]:
    separator = "\t" if "\t" in line.strip() else " "
    return [cell.strip() for cell in line.strip(" \t").split(separator) if cell]


def _is_comment(line: _Line, width: int, inside_sentence: bool) -> bool:
    """A line that starts with "#" may also be a hashtag's, whose tag may be mistyped or missing."""
    first, *others = line.cells
    has_tabs, fits = "\t" in line.text.strip(), len(line.cells) == width
    if (fits or has_tabs) and any(map(_TAG.fullmatch, others)) and not (_METADATA.match(line.text) and first == "#"):
        return False
    if _METADATA.match(line.text):
        return True
    mistyped = bool(others and _MISTYPED_TAG.fullmatch(others[-1]))
    if first.strip("#") and not first.startswith("# "):
        return not has_tabs and len(line.cells) > width and not mistyped
    return not (inside_sentence and (fits or not others)) and not (fits and mistyped)


def _words(lines: list[_Line]) -> list[_Line]:
    return [line for line in lines if not _NO_WORD.fullmatch(line.cells[0])]


def _is_numbered(sentences: list[_Sentence]) -> bool:
    """Whether the first column counts the tokens. One row that starts with 1 may be a number with its tags."""
    tables = [[line.cells for line in _words(lines)] for lines, _ in sentences]
    counting = [
        len(table) > 0 and len(table[0]) > 2 and all(cells[0] == str(at) for at, cells in enumerate(table, start))
        for table in tables
        for start in [0 if table and table[0][0] == "0" else 1]
    ]
    if 2 * sum(counting) <= len(tables):
        return False
    return any(len(lines) > 1 or metadata or not _TAG.fullmatch(lines[0].cells[-1]) for lines, metadata in sentences)


def _tag_column(rows: list[list[str]], numbered: bool) -> int | None:
    """The first column with tags in a numbered file, and the last in any other. None is CoNLL-U's last column."""
    if any(len(cells) == _CONLLU_COLUMNS and _TAG_IN_MISC.search(cells[-1]) for cells in rows):
        return None
    # A token may hold a space, so where it comes first, columns are counted from the end.
    found = Counter(
        at if numbered else at - len(cells)
        for cells in rows
        for at in range(1 + numbered, len(cells))
        if _TAG.fullmatch(cells[at])
    )
    columns = [column for column, tags in found.items() if 4 * tags > len(rows)]
    return min(columns, default=2) if numbered else max(columns, default=-1)


def _token_and_tag(line: _Line, numbered: bool, column: int | None, name: str) -> tuple[str, str]:
    cells = line.cells
    if column is None:
        tag = found[1] if (found := _TAG_IN_MISC.search(cells[-1])) else OUTSIDE
    else:
        tag = cells[column] if abs(column) < len(cells) else ""
    if len(cells) < 2 + numbered or not _TAG.fullmatch(tag):
        expected = "expected a token and a tag such as O or B-LOCATION"
        cure = "; a comment starts with '# '" * line.text.startswith("#")
        raise StfiltersError(f"{name}: line {line.number}: {expected}, but found {line.text[:60]!r}{cure}")
    return cells[numbered], tag


def _offsets_in(text: str, tokens: list[str]) -> list[int] | None:
    """None unless the text is made of just these tokens."""
    offsets, at = [], 0
    for token in tokens:
        while text[at : at + 1].isspace():
            at += 1
        if not text.startswith(token, at):
            return None
        offsets.append(at)
        at += len(token)
    return offsets if at == len(text) else None


def _spans(rows: list[tuple[str, str]], offsets: list[int], text: str) -> list[Span]:
    spans: list[Span] = []
    before = OUTSIDE
    for (token, tag), start in zip(rows, offsets, strict=True):
        if tag[0] in "IEL" and before[0] in "BI" and tag[2:] == before[2:]:
            spans[-1]["end"] = start + len(token)
        elif tag != OUTSIDE:
            spans.append({"start": start, "end": start + len(token), "text": "", "label": tag[2:]})
        before = tag
    return [span | {"text": text[span["start"] : span["end"]]} for span in spans]


def write(records: Iterable[Record]) -> Iterator[str]:
    """The lines of each record, with the blank one after them."""
    for record in records:
        # Without its `class`, a span's tag holds only its label.
        spans = [{"start": s["start"], "end": s["end"], "label": _cell(s["label"])} for s in record.get("spans", ())]
        tags = encode(record, spans, mark_ends=False)
        yield "".join([f"{_cell(token)}\t{tag}\n" for token, tag in zip(record["tokens"], tags, strict=True)])


def _cell(text: str) -> str:
    return "_".join(text.split())
