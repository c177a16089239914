"""Finds the table in a CSV file, whatever its delimiter and whatever stands above it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ....dialects.errors import InputError
from ..workload import Workload

NOT_TEXT = "this is not UTF-8 text; from a spreadsheet, save it as CSV UTF-8"
_TOTALS = {"total", "totals", "subtotal", "grandtotal", "合计", "总计"}
_DELIMITERS = ",;\t| "
_HEADER_WITHIN = 100
"""Lines."""


class Form(NamedTuple):
    """The columns that one kind of table may have."""

    spellings: Mapping[str, Sequence[str]]
    """Each column's other headings, the likeliest first."""
    required: Sequence[set[str]]
    """A header has all the columns of one of these."""

    def positions(self, headings: Sequence[str]) -> dict[str, int]:
        keys = [_key(heading) for heading in headings]
        found: dict[str, int] = {}
        for name, others in self.spellings.items():
            if key := next((key for key in map(_key, (name, *others)) if key in keys), None):
                found[name] = keys.index(key)
        return found


class Table:
    def __init__(self, data: bytes, delimiter: str, header_line: int, headings: list[str], form: Form) -> None:
        self._data, self.delimiter, self._header_line, self._headings = data, delimiter, header_line, headings
        self.form, self.columns = form, form.positions(headings)
        keys = [_key(heading) for heading in headings]
        for position in self.columns.values():
            if keys.count(keys[position]) > 1:
                raise InputError(f"line {header_line}: two columns are headed {headings[position]!r}")

    @staticmethod
    def find(data: bytes, *forms: Form) -> "Table":
        if b"\0" in data[:1024]:
            raise InputError(NOT_TEXT)
        lines = list(islice(_lines(data), _HEADER_WITHIN))
        for number, line in enumerate(lines, 1):
            for delimiter in _DELIMITERS[: -1 if line.startswith("#") else None]:
                headings = _split(line, delimiter)
                for form in forms:
                    is_header = any(needed <= form.positions(headings).keys() for needed in form.required)
                    # Spaces would also split a title, such as "M N K of each layer", into a header.
                    if is_header and (delimiter != " " or len(form.positions(headings)) == len(headings)):
                        return Table(data, delimiter, number, headings, form)
        first = next((line.strip() for line in lines if line.strip()), "")
        found = f"the file starts with {first[:60]!r}" if first else "the file is empty"
        raise InputError(f"no header names the columns m, n and k, or those of a kernel_details.csv; {found}")

    @property
    def unused_headings(self) -> list[str]:
        return [text for position, text in enumerate(self._headings) if text and position not in self.columns.values()]

    def records(self, workload: Workload) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by column. The workload is told of the rows that are left out."""
        lines = islice(_lines(self._data), self._header_line, None)
        if self.delimiter == " ":
            lines = (line.strip() for line in lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        width = len(self._headings)
        while True:
            line = self._header_line + reader.line_num + 1
            try:
                cells = [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                last = self._header_line + reader.line_num
                workload.bad_rows.append(
                    (line, f"a quote is misplaced ({error})" + f", up to line {last}" * (last > line))
                )
                continue
            if self._holds_no_data(cells):
                continue
            if next(filter(None, cells)).lower().replace(" ", "").rstrip(":") in _TOTALS:
                workload.skipped["a total"] += 1
                continue
            if any(cells[width:]):
                workload.bad_rows.append((line, f"it has {len(cells)} cells, and the header has {width}"))
                continue
            cells += [""] * (width - len(cells))
            yield line, {name: cells[position] for name, position in self.columns.items()}

    def _holds_no_data(self, cells: list[str]) -> bool:
        """A blank row, a rule, the header again, or a comment. A whole row may have a name that starts with #."""
        if not any(cell.strip("-=:") for cell in cells) or cells == self._headings:
            return True
        return cells[0].startswith("#") and (self.columns.get("name") != 0 or len(cells) != len(self._headings))


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")


def _split(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:10_000].strip("\n ")], delimiter=delimiter, skipinitialspace=True), list[str]())
    return [cell.strip() for cell in cells]


def _key(heading: str) -> str:
    """`Layout A` and `layout_a` are one heading, as are `Duration(us)` and `duration [µs]`."""
    return re.sub(
        r"[\W_]", "", unicodedata.normalize("NFKC", heading).lower().replace("\N{GREEK SMALL LETTER MU}", "u")
    )
