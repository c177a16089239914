"""Finds the table in a CSV file, whatever its delimiter and whatever stands above it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ....dialects.errors import InputError
from ..workload import Workload

NOT_TEXT = "this is not UTF-8 text; from a spreadsheet, save it as CSV UTF-8"
_NO_HEADER = "no header names the columns m, n and k, or those of a kernel_details.csv"
_TOTALS = {"total", "totals", "subtotal", "grandtotal", "sum", "average", "合计", "总计", "小计"}
_DELIMITERS = ",;\t| "
_HEADER_WITHIN = 100
"""Lines."""
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)|//|(--|%|;)(\s|$)")
"""Not a spreadsheet's error, such as #DIV/0!."""
_NUMBER_SIGN = re.compile(r"#\d")
_OUR_RESULTS = {"cubeutilization", "totalus", "predictedus"}
"""Headings of the CSV that a sweep writes, in which every row is a layer whatever its name."""


class Form(NamedTuple):
    """The columns that one kind of table may have."""

    name: str
    spellings: Mapping[str, Sequence[str]]
    """Each column's other headings, the likeliest first."""
    required: Sequence[set[str]]
    """A header has all the columns of one of these."""
    labels: Sequence[str] = ()
    """The columns that hold free text."""

    def positions(self, headings: Sequence[str]) -> dict[str, int]:
        keys = [key_of(heading) for heading in headings]
        found: dict[str, int] = {}
        for name, others in self.spellings.items():
            if key := next((key for key in map(key_of, (name, *others)) if key in keys), None):
                found[name] = keys.index(key)
        return found

    def lacking(self, columns: Mapping[str, int]) -> set[str]:
        """The fewest columns that would complete a header which has begun to name them."""
        begun = [needed for needed in self.required if needed & columns.keys()] or self.required[:1]
        return min((needed - columns.keys() for needed in begun), key=len)


class _Header(NamedTuple):
    """A line, read as a header in one of the ways that it could be."""

    line: int
    delimiter: str
    headings: list[str]
    form: Form
    columns: dict[str, int]
    is_comment: bool


class Table:
    def __init__(self, data: bytes, header: _Header) -> None:
        self._data, self._header_line = data, header.line
        self.delimiter, self.headings, self.form = header.delimiter, header.headings, header.form
        self.columns = header.columns
        self._keys = [key_of(heading) for heading in self.headings]
        self._is_ours = _OUR_RESULTS.issubset(self._keys)
        for position in self.columns.values():
            if self._keys.count(self._keys[position]) > 1:
                raise InputError(f"line {header.line}: two columns are headed {self.headings[position]!r}")

    @staticmethod
    def find(data: bytes, *forms: Form, no_header: str = _NO_HEADER) -> "Table":
        if b"\0" in data[:1024]:
            raise InputError(NOT_TEXT)
        lines = list(islice(_lines(data), _HEADER_WITHIN))
        readings = list(_readings(lines, forms))
        headers = [each for each in readings if not each.form.lacking(each.columns)]
        if fitting := [each for each in headers if each.delimiter != " " or _heads_rows(each, lines)]:
            # A header in a comment may be an old one. `M;N;K` is three columns before it is one named MNK.
            return Table(data, min(fitting, key=lambda each: (each.is_comment, each.line, -len(each.columns))))
        if headers:
            raise InputError(
                f"line {headers[0].line} looks like a header, but the row below it has another number of cells; "
                "if a heading or a cell holds spaces, part the cells with commas"
            )
        begun = [each for each in readings if any(needed & each.columns.keys() for needed in each.form.required)]
        nearest = max(begun, key=lambda each: len(each.columns), default=None)
        if nearest and len(nearest.columns) > 1:
            lacking = " and ".join(sorted(nearest.form.lacking(nearest.columns)))
            raise InputError(f"line {nearest.line} heads {nearest.form.name}, but has no column for {lacking}")
        first = next((line.strip() for line in lines if line.strip()), "")
        found = f"the file starts with {first[:60]!r}" if first else "the file is empty"
        raise InputError(f"{no_header}; {found}")

    def records(self, workload: Workload) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by column."""
        for line, cells in self.rows(workload):
            yield line, {name: cells[position] for name, position in self.columns.items()}

    def rows(self, workload: Workload) -> Iterator[tuple[int, list[str]]]:
        """Each row's line, and a cell for each heading. The workload is told of the rows that are left out."""
        width = len(self.headings)
        for line, cells in self._parsed(workload):
            if not any(cell.strip("-=:+`") for cell in cells):  # A blank row, a rule, or a Markdown fence.
                continue
            if reason := self._why_no_data(line, cells):
                workload.skipped[reason] += 1
            elif any(cells[width:]) or self._has_unplaced_gap(cells):
                workload.bad_rows.append((line, f"it has {len(cells)} cells, and the header has {width}"))
            else:
                yield line, cells[:width] + [""] * (width - len(cells))

    def _parsed(self, workload: Workload) -> Iterator[tuple[int, list[str]]]:
        lines = islice(_lines(self._data), self._header_line, None)
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        while True:
            line = self._header_line + reader.line_num + 1
            try:
                yield line, [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                last = self._header_line + reader.line_num
                extent = f", up to line {last}" * (last > line)
                workload.bad_rows.append((line, f"a quote is misplaced ({error}){extent}"))

    def _why_no_data(self, line: int, cells: list[str]) -> str | None:
        if self._is_ours and cells != self.headings:
            return None
        first = next(filter(None, cells))
        if _COMMENT.match(first) and not self._is_numbered(cells, first):
            return "a comment"
        if first.lower().replace(" ", "").rstrip(":") in _TOTALS:
            return "a total"
        if any(cell[:1].isdigit() for cell in cells) or self.form.lacking(self.form.positions(cells)):
            return None
        if [key for cell in cells if (key := key_of(cell))] != [key for key in self._keys if key]:
            raise InputError(f"line {line} is the header of a second table, with other columns; give each its own file")
        return "the header again"

    def _is_numbered(self, cells: list[str], first: str) -> bool:
        """`#1` labels a whole row, where `# old` and `#old` comment it out."""
        figures = (position for name, position in self.columns.items() if name not in self.form.labels)
        reaches_the_sizes = len(cells) > max(self.columns[name] for name in self._required)
        return bool(_NUMBER_SIGN.match(first)) and cells.index(first) not in figures and reaches_the_sizes

    def _has_unplaced_gap(self, cells: list[str]) -> bool:
        """Between spaces an empty cell leaves no trace, so any optional column may be the one that lacks it."""
        is_short = self.delimiter == " " and len(cells) < len(self.headings)
        return is_short and set(range(len(cells))) != {self.columns[name] for name in self._required}

    @property
    def _required(self) -> set[str]:
        return next(needed for needed in self.form.required if needed <= self.columns.keys())


def _readings(lines: Sequence[str], forms: Sequence[Form]) -> Iterator[_Header]:
    for number, line in enumerate(lines, 1):
        is_comment = line.startswith(("# ", "//"))
        for delimiter in _DELIMITERS:
            headings = _split(line, delimiter)
            if delimiter == " ":
                headings = _spaced_headings(line, headings, _row_below(number, lines))
            yield from (
                _Header(number, delimiter, headings, form, form.positions(headings), is_comment) for form in forms
            )


def _spaced_headings(line: str, headings: list[str], row: list[str]) -> list[str]:
    """NumPy writes a # before the headings, and pandas prints an index that has no heading."""
    if headings[:1] == ["#"] and len(headings) == len(row) + 1:
        return headings[1:]
    has_index = line.startswith(" ") and len(row) == len(headings) + 1
    return ["", *headings] if has_index else headings


def _heads_rows(header: _Header, lines: Sequence[str]) -> bool:
    """Spaces would also split a title, such as "M N K of each layer", into a header."""
    if len(header.columns) == len(header.headings):
        return True
    row = _row_below(header.line, lines)
    return len(row) == len(header.headings) and sum(cell[0].isdigit() for cell in row) >= min(3, len(header.columns))


def _row_below(number: int, lines: Sequence[str]) -> list[str]:
    rows = (line for line in lines[number:] if line.strip(" \t\n-=") and not _COMMENT.match(line))
    return list(filter(None, _split(next(rows, ""), " ")))


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")


def _split(line: str, delimiter: str) -> list[str]:
    line = line[:10_000].replace("\t", " ") if delimiter == " " else line[:10_000]
    cells = next(csv.reader([line.strip("\n ")], delimiter=delimiter, skipinitialspace=True), list[str]())
    return [cell.strip() for cell in cells]


@lru_cache(maxsize=4096)
def key_of(heading: str) -> str:
    """`Layout A` and `layout_a` are one heading, as are `Duration(us)` and `duration [µs]`."""
    return re.sub(
        r"[\W_]", "", unicodedata.normalize("NFKC", heading).lower().replace("\N{GREEK SMALL LETTER MU}", "u")
    )
