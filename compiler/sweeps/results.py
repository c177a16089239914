"""A sweep's result, and each format that it can be written in."""

import io
import json
import re
from collections.abc import Callable
from os import PathLike
from typing import Any

from ...dialects.errors import InputError
from ..reports.files import as_path, write_text
from .rows import Ranking

FORMAT_VERSION = 2
_SCHEDULE_COLUMNS = ("template", "l1", "l0", "split_k", "cores")
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@])")
"""Where a formula could start. In many locales a spreadsheet starts a new cell at a semicolon."""


class Sweep(Ranking):
    # The renderers are imported when first used, since Jinja and Rich are slow to load.

    def as_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "simulated": True,
            "source": self.workload.name,
            "cache": self.cache,
            "interrupted": self.unfinished > 0,
            "notes": self.notes,
            "skipped": dict(self.workload.skipped.most_common()),
            "skipped_us": self.workload.skipped_us,
            "bad_rows": [{"line": line, "error": error} for line, error in self.workload.bad_rows],
            "totals": [group.as_dict() for group in self.groups],
            "rows": [row.as_dict() for row in self.rows],
        }

    def to_json(self) -> str:
        return json.dumps(self.as_dict(), indent=2, allow_nan=False) + "\n"

    def to_csv(self) -> str:
        """The rows, then the lines that could not be read. Text that a spreadsheet would run gets a leading `'`."""
        import csv

        records = [row.as_dict() for row in self.rows]
        for record, row in zip(records, self.rows, strict=True):
            schedule: dict[str, object] = record.pop("schedule") or {}
            record.update({name: schedule.get(name) for name in _SCHEDULE_COLUMNS})
            record["variant"] = " ".join(filter(None, row.variant.words))
            del record["group_sizes"]
        records += [{"line": line, "error": error} for line, error in self.workload.bad_rows]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(name for record in records for name in record)))
        writer.writeheader()
        writer.writerows({name: _csv_cell(value) for name, value in record.items()} for record in records)
        return text.getvalue()

    def to_html(self) -> str:
        """One page that needs no other file."""
        from .page import page

        return page(self)

    def write(self, path: str | PathLike[str]) -> None:
        """In the format that the suffix names: .csv, .json or .html."""
        write_text(path, writer_for(path)(self))

    def __repr__(self) -> str:
        from .terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from .page import fragment

        return fragment(self)


def writer_for(path: str | PathLike[str]) -> Callable[[Sweep], str]:
    writers = {".csv": Sweep.to_csv, ".json": Sweep.to_json, ".html": Sweep.to_html}
    if (suffix := as_path(path).suffix.lower()) not in writers:
        raise InputError(f"cannot tell the format of {path}: its suffix is not one of {', '.join(writers)}")
    return writers[suffix]


def _csv_cell(value: Any) -> object:
    match value:
        case str():
            return _FORMULA.sub(r"\1'", value)
        case float():
            return round(value, 4)
        case (int(m), int(n), int(k)):
            return f"{m}x{n}x{k}"
        case _:
            return value
