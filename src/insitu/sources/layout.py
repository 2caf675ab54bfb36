"""Where the table is in a CSV file: its separator, its header, and the lines that do not fit.

DuckDB's sniffer is not asked. To make a ragged file fit, it skips the leading rows or reads each line as one value,
and it takes a row that starts with # for a comment.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from insitu.model import CheckError
from insitu.sources.file_sql import distinct_names
from insitu.sources.text_file import TextFile

MAX_LINE_BYTES = 2_000_000  # DuckDB's own limit
TOTAL = r"(?i) *(grand )?(totals?|sum):? *"
_SEPARATORS = "\t;|,"  # a comma is the likeliest to be in every row by chance, so it loses a tie
_HEAD_ROWS = 50
_PART_BYTES = 8_000_000  # what one of DuckDB's threads reads at a time
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,/:\s-]*")


@dataclass(frozen=True)
class Layout:
    file: TextFile
    separator: str
    skip: int  # rows above the header
    header: list[str]

    @property
    def path(self) -> Path:
        return self.file.path

    @cached_property
    def names(self) -> list[str]:
        return distinct_names(self.header)

    @property
    def named(self) -> int:
        """The columns up to the last that has a name. A separator may end each line."""
        return max((n for n, name in enumerate(self.header, 1) if name.strip()), default=len(self.header))

    @cached_property
    def padded(self) -> list[str]:
        """The columns whose spaces are how the file was typed, as its first lines show. Elsewhere they are data."""
        lines = islice(self.file.lines(), self.skip, self.skip + _HEAD_ROWS)
        split = (re.sub(r'"[^"]*"', '"', line).rstrip("\r\n").split(self.separator) for line in lines)
        columns = list(zip(*(row for row in split if len(row) == len(self.header)), strict=True))
        if columns[1:] and all(name.startswith(" ") for name, *_ in columns[1:]):
            return self.names
        padded = {name: cells for name, (_, *cells) in zip(self.names, columns, strict=False) if _is_padded(cells)}
        pads_numbers = any(all(map(_NUMBER.fullmatch, filter(str.strip, cells))) for cells in padded.values())
        return list(padded) if pads_numbers or any(name != name.strip(" ") for name, *_ in columns) else []

    @cached_property
    def splits_safely(self) -> bool:
        """Reading in parallel, DuckDB drops a file's last part without a word if a faulty row begins it."""
        if self.file.zipped:
            return False
        parts = [self.file.lines_after(start) for start in range(0, self.path.stat().st_size, _PART_BYTES)[1:][-2:]]
        try:
            rows = csv.reader(
                (line.decode() for own in parts for line in own[:2]), delimiter=self.separator, strict=True
            )
            return all(parts) and all(len(row) == len(self.header) for row in rows)
        except (csv.Error, UnicodeError):
            return False

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows below the header, each with the line on which it starts."""
        return islice(_rows(self.file, self.separator, strict=True), self.skip + 1, None)

    def count_rows(self) -> int:
        """The rows that hold anything. It is slow, and names the first line that has too few values or too many."""
        width, count = len(self.header), 0
        for line, row in self.rows():
            if _filled(row) and (len(row) < width or _filled(row[width:])):
                fault = f"{self.path}:{line}: the header has {width} columns, and this row has {len(row)}"
                raise CheckError(fault + "; if the line above is a title, remove it" * (not count and len(row) > width))
            count += bool(_filled(row))
        return count

    def refuse_totals(self) -> None:
        """A last row of totals is not data, and leaving out a row on a guess could lose one."""
        *above, (line, last) = deque(((line, row) for line, row in self.rows() if _filled(row)), maxlen=2)
        unlike_the_rest = any(_filled(last) < _filled(row) or _NUMBER.fullmatch(row[0]) for _, row in above)
        if unlike_the_rest and re.fullmatch(TOTAL, last[0]):
            raise CheckError(f"{self.path}:{line}: the last row holds totals, which are not data: remove it")

    def line_of(self, column: str, value: str) -> int | None:
        """The first line that has this value in that column."""
        if column not in self.names:
            return None
        at = self.names.index(column)
        return next((line for line, row in self.rows() if value.strip() in map(str.strip, row[at : at + 1])), None)


def find_layout(file: TextFile) -> Layout:
    """By the separator under which most of the first rows are as wide as the header."""
    heads = {mark: [row for _, row in islice(_rows(file, mark), _HEAD_ROWS)] for mark in _SEPARATORS}
    if not all(any(map(_filled, head)) for head in heads.values()):
        raise CheckError(f"{file.path} is empty: it has no header")
    layouts = [Layout(file, mark, at := _header_position(head), head[at]) for mark, head in heads.items()]

    def fit(layout: Layout) -> tuple[bool, int, int, bool]:
        width, rows = len(layout.header), heads[layout.separator][layout.skip :]
        return width > 1, sum(len(row) == width for row in rows), -layout.skip, _in_words(layout.header)

    best = max(layouts, key=fit)
    if _NUMBER.fullmatch(best.header[0]) and not all(map(_NUMBER.fullmatch, best.header)):
        raise CheckError(f"{file.path} has no header: its first row starts with a number. Add a row of column names")
    return best


def _header_position(head: Sequence[list[str]]) -> int:
    """The first row, unless that is a title: at most half as wide as a row of names that follows it."""
    first = next((n for n, row in enumerate(head) if _filled(row)), 0)
    widths = Counter(map(len, filter(_filled, head))).most_common(1)
    full = max((_filled(row) for row in head if widths and len(row) == widths[0][0]), default=0)
    wide = next((n for n, row in enumerate(head) if _filled(row) > full / 2), first)
    if head[first][1:] and _filled(head[first]) == len(head[first]) - 1 and not head[first][0]:
        return first  # pandas leaves its index without a name
    return wide if _in_words(head[wide][:2]) else first


def _in_words(cells: Sequence[str]) -> bool:
    return not any(map(_NUMBER.fullmatch, cells))


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip(" "))


def _is_padded(cells: Sequence[str]) -> bool:
    """Whether three unquoted values in four have a space on the same side."""
    values = [cell for cell in cells if cell.strip(" ") and cell != '"']
    spaced = max(sum(has(value, " ") for value in values) for has in (str.startswith, str.endswith))
    return spaced >= max(1, 0.75 * len(values))


def _rows(file: TextFile, separator: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    # DuckDB allows one space before an opening quote, and any after a closing one.
    beside_quotes = re.compile(rf'(?:^|(?<=[{separator}])) (?=")|(?<=") +(?=[{separator}\r\n]|$)')
    lines = (beside_quotes.sub("", text) if '"' in text else text for text in file.lines())
    reader, line = csv.reader(lines, delimiter=separator, strict=strict), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            too_long = f"a row is over {MAX_LINE_BYTES:,} bytes, or " if "field limit" in str(error) else ""
            raise CheckError(f"{file.path}:{line}: {too_long}a quote is not closed, or is not doubled") from None
