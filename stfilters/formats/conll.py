"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from pathlib import PurePath

from stfilters.errors import StfiltersError
from stfilters.records import Record, Span
from stfilters.tagging.tags import OUTSIDE, encode

_TAG = re.compile(r"O|[BIESLU]-\S+")


def read(content: bytes, name: str) -> Iterator[Record]:
    """BIO, IOB1, BIOES and BILOU are all understood. The text is the tokens, joined by spaces."""
    try:
        lines = enumerate(re.split("\r\n?|\n", content.decode("utf-8-sig")), 1)
    except UnicodeDecodeError as error:
        raise StfiltersError(f"{name} is not UTF-8 ({error.reason} at byte {error.start}); save it as UTF-8") from None
    blocks = (block for filled, block in groupby(lines, lambda line: bool(line[1].strip())) if filled)
    sentences = [table for block in blocks if (table := _cells(block, name))]
    for number, rows in enumerate(_tokens_and_tags(sentences), 1):
        tokens = [token for token, _ in rows]
        *offsets, _ = accumulate((len(token) + 1 for token in tokens), initial=0)
        text = " ".join(tokens)
        yield {
            "id": f"{PurePath(name).stem}-{number}",
            "text": text,
            "tokens": tokens,
            "offsets": offsets,
            "spans": _spans(rows, offsets, text),
        }


def _cells(block: Iterable[tuple[int, str]], name: str) -> list[list[str]]:
    """The columns of each token's line in one sentence. A line that starts with "#" and has no tag is a comment."""
    table = []
    for number, line in block:
        separator = "\t" if "\t" in line.strip() else " "
        cells = [cell.strip() for cell in line.strip(" \t").split(separator) if cell]
        if len(cells) > 1 and _TAG.fullmatch(cells[-1]) and not line.startswith(("-DOCSTART-", "# text")):
            table.append(cells)
        elif not line.startswith(("#", "-DOCSTART-")):
            raise StfiltersError(f"{name}: line {number}: expected a token, and last a tag such as O or B-LOCATION")
    return table


def _tokens_and_tags(sentences: list[list[list[str]]]) -> list[list[tuple[str, str]]]:
    """The first and last columns, or the two after the first if that counts the tokens throughout the file."""
    counts = all(len(cells) > 2 and cells[0] == str(at) for table in sentences for at, cells in enumerate(table, 1))
    if counts and any(len(table) > 2 for table in sentences):
        return [[(cells[1], next(filter(_TAG.fullmatch, cells[2:]))) for cells in table] for table in sentences]
    return [[(cells[0], cells[-1]) for cells in table] for table in sentences]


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
