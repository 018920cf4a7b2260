"""Writes figures into the tables of docs/results.md, and copies the headline ones from there to the README.

A table is named by a comment on the line above it, such as `<!-- table: places -->`. A figure goes into the cell that
its row's first cell and its column's heading name. All else, such as the peers' columns, is kept by hand.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
README = Path(__file__).parents[1] / "README.md"

write_option = click.option("--write", is_flag=True, help="Put the figures into docs/results.md and the README.")

# A row of the README's table -> a column -> its text, in which {table|row|column} stands for a cell of the page.
HEADLINES = {
    "incidents in a raw stream": {
        "stfilters": "{streams|crisis-stream, test|found} found; {streams|crisis-stream, test|tolls} tolls right;"
        " {streams|crisis-stream, test|sound} sound"
    },
    "tolls of shootings": {"stfilters": "{tolls|shootings|exact dead} / {tolls|shootings|exact injured}"},
    "earthquake templates": {
        "stfilters": "{slots|earthquake|strict F1} / {slots|earthquake|lenient F1}",
        "peer": "simple rules {slots|earthquake|simple rules, lenient F1}, lenient",
    },
    **{
        f"places, {text}": {"stfilters": f"{{places|{row}|F1}}", "peer": f"spaCy {{places|{row}|spaCy}}"}
        for text, row in (
            ("English tweets", "wnut16, `LOCATION`"),
            ("German news", "germeval14"),
            ("Bulgarian news", "slavicner-bg"),
        )
    },
    "times, English tweets": {
        "stfilters": "{times|tweets-timex|span F1} / {times|tweets-timex|value F1}",
        "peer": "{times|tweets-timex|other peer}",
    },
    "grounding, English tweets": {
        "stfilters": "{grounding|geocorpora|right}",
        "peer": "population prior {grounding|geocorpora|population prior}",
    },
    **{
        f"speed of {row}": {"stfilters": f"{{speed|{row}|times spaCy}} times spaCy"}
        for row in ("`annotate`", "the pipe of five", "`extract-event`")
    },
}

MISSING = "(not measured)"  # so that one empty cell does not end a long run


class Cell(NamedTuple):
    table: str
    row: str
    column: str
    text: str


class Table:
    """A Markdown table. A row or a column that it lacks is added, so no figure is lost."""

    def __init__(self, markdown: str, name: str) -> None:
        found = re.search(rf"^<!-- table: {re.escape(name)} -->\n((?:\|.*\n)+)", markdown, re.MULTILINE)
        if not found:
            raise click.ClickException(f"no table stands under the comment <!-- table: {name} -->")
        self._before, self._after = markdown[: found.start(1)], markdown[found.end(1) :]
        headings, rules, *rows = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in found[1].splitlines()
        )
        self._rules = dict(zip(headings, rules, strict=True))
        self.rows = {row[0]: dict(zip(headings, row, strict=True)) for row in rows}

    def put(self, row: str, column: str, text: str) -> None:
        self._rules.setdefault(column, "--:")
        self.rows.setdefault(row, {next(iter(self._rules)): row})[column] = text

    def document(self) -> str:
        """The whole text that the table was found in."""

        def line(cells: Iterable[str]) -> str:
            return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells) + "\n"

        rows = (line(row.get(column, "") for column in self._rules) for row in self.rows.values())
        return "".join([self._before, line(self._rules), f"|{'|'.join(self._rules.values())}|\n", *rows, self._after])


def filled(markdown: str, cells: Iterable[Cell]) -> str:
    for cell in cells:
        table = Table(markdown, cell.table)
        table.put(cell.row, cell.column, cell.text)
        markdown = table.document()
    return markdown


def headlines(page: str) -> Iterator[Cell]:
    def text_at(place: re.Match[str]) -> str:
        table, row, column = place[1].split("|")
        return Table(page, table).rows.get(row, {}).get(column) or MISSING

    for row, columns in HEADLINES.items():
        for column, text in columns.items():
            yield Cell("headlines", row, column, re.sub(r"\{(.*?)\}", text_at, text))


def publish(cells: list[Cell], *, whole_columns: bool = False) -> None:
    """With `whole_columns`, the cells are all that their columns hold, so no figure of an earlier run stays there."""
    page = PAGE.read_text(encoding="utf-8")
    if whole_columns:
        columns = dict.fromkeys((cell.table, cell.column) for cell in cells)
        cells = [Cell(table, row, column, "") for table, column in columns for row in Table(page, table).rows] + cells
    page = filled(page, cells)
    PAGE.write_text(page, encoding="utf-8")
    README.write_text(filled(README.read_text(encoding="utf-8"), headlines(page)), encoding="utf-8")
