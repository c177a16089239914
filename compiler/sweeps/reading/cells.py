"""Numbers, types and flags as people and spreadsheets spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from ....dialects.errors import InputError
from ....dialects.machine import DTYPES, dtype_named

_BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "none", "null"}
_FLAGS = dict.fromkeys(("1", "true", "t", "yes", "y"), True) | dict.fromkeys(("0", "false", "f", "no", "n"), False)
_OTHER_DTYPE_NAMES = {"half": "f16", "float": "f32", "single": "f32", "fp8": "f8e4m3", "hifloat8": "hif8"}
_ANY_DTYPE = re.compile(
    r"(torch\.|np\.|numpy\.|dt_|acl_|cuda_r_)?"
    r"((mx|nv)?(b?f|fp|b?float|[th]f|hifloat|hif|u?int|[ius]|complex)(4|8|16|32|64)(_?e\dm\d\w*|_r|_t)?"
    r"|w\d+a\d+\w*|a\d+w\d+|e\dm\d|(16|32|64)b?f|half|float|single|double|int|[hsd]gemm)"
)
"""Those that no chip has too."""
_LAYOUT_NAMES = {
    **dict.fromkeys(("row", "rowmajor", "r", "n", "nd"), "row"),
    **dict.fromkeys(("col", "column", "colmajor", "columnmajor", "t"), "col"),
    **dict.fromkeys(("nz", "fractalnz"), "nz"),
    "zn": "zn",
}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?P<mark>[,. _'\N{RIGHT SINGLE QUOTATION MARK}])\d{3})(?:(?P=mark)\d{3})*")
_PLAIN = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,2})?", re.IGNORECASE)


def is_blank(text: str) -> bool:
    return text.lower() in _BLANKS


class Marks(NamedTuple):
    """How one file writes its numbers."""

    shown: str | None
    """The decimal mark, if its numbers show one."""
    usual: str | None
    """The point, if commas part the cells and the numbers show nothing else."""

    @staticmethod
    def shown_by(sizes: Iterable[str], times: Iterable[str], delimiter: str) -> "Marks":
        """A size is whole, so `2.048` shows that the point is for thousands, as `0,5` does among the times."""
        readings = [_whole_readings(text) for text in sizes]
        marks = {mark for whole in readings if len(whole) == 1 for mark in whole} | _decimal_marks(times)
        return (
            Marks(marks.pop(), None)
            if len(marks) == 1
            else Marks(None, "." if delimiter == "," and not marks else None)
        )

    def whole_number(self, name: str, text: str) -> int:
        """The usual mark makes `4,000` 4000. It does not make `4.000` 4, which few would write so."""
        return whole_number(name, text, self.shown or (None if "." in text else self.usual))

    def duration(self, name: str, text: str) -> float:
        return duration(name, text, self.shown or self.usual)


def whole_number(name: str, text: str, decimal_mark: str | None = None) -> int:
    """Of `4.096`, only one reading is whole. `4.000` has two, so it needs the file's decimal mark."""
    whole = _whole_readings(text)
    if not whole:
        raise InputError(f"{name} is {text!r}, which is not a whole number" if text else f"{name} is empty")
    if len(set(whole.values())) == 1:
        return next(iter(whole.values()))
    if decimal_mark is None:
        raise InputError(f"{name} is {text!r}, which may be {min(whole.values())} or {max(whole.values())}; write one")
    return whole[decimal_mark]


def duration(name: str, text: str, decimal_mark: str | None) -> float:
    readings = {_number(text, mark) for mark in decimal_mark or ".,"} - {None}
    if len(readings) > 1:
        raise InputError(f"{name} is {text!r}, where the mark may be for decimals or thousands; write it as 1234.5")
    value = float(readings.pop() or 0) if readings else math.nan
    if not value > 0:
        raise InputError(f"{name} is {text!r}, which is not a time above zero")
    return value


def profiler_mark_of(times: set[str], delimiter: str) -> str | None:
    """The profiler writes three decimals, so a mark that every time in a column has is not for thousands."""
    in_all = (mark for mark in ".," if all(mark in text for text in times if not is_blank(text)))
    marks = Marks.shown_by((), times, delimiter)
    return marks.shown or marks.usual or next(in_all, None)


def flag(name: str, text: str) -> bool:
    word = re.sub(r"[.,]0+$", "", text.lower())
    if word not in _FLAGS:
        raise InputError(f"{name} is {text!r}, which is neither true nor false")
    return _FLAGS[word]


@cache
def dtype_spelled(text: str) -> str:
    """Our name for `FP16`, `torch.bfloat16`, `DT_INT8` and their like."""
    word = re.sub(r"^(torch\.|np\.|numpy\.|dt_|acl_)", "", text.strip().lower())
    word = _OTHER_DTYPE_NAMES.get(word, word)
    short = re.sub(r"^int", "i", re.sub(r"^(b?)(float|fp)", r"\1f", word)).replace("_", "").removesuffix("fn")
    short = re.sub(r"^s(?=\d)", "i", re.sub(r"^(?=e\dm)", "f8", short))  # CUTLASS's s8 and e4m3.
    for dtype in DTYPES.values():
        if word == dtype.numpy_name or short == dtype.name:
            return dtype.name
    return dtype_named(text).name


def is_dtype(text: str) -> bool:
    return bool(_ANY_DTYPE.fullmatch(text.strip().lower()))


def layout_spelled(text: str) -> str:
    return _LAYOUT_NAMES.get(_layout_key(text), text.lower())


def is_layout(text: str) -> bool:
    """Of one operand or, as in `NT`, of two. A lone letter could be anything."""
    key = _layout_key(text)
    return (len(key) > 1 and key in _LAYOUT_NAMES) or bool(re.fullmatch("[nt]{2,3}|[rc]{2,3}", key))


def _layout_key(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower()).removeprefix("format")


def _whole_readings(text: str) -> dict[str, int]:
    """By decimal mark."""
    readings = {mark: _number(text, mark) for mark in ".,"}
    return {mark: int(x) for mark, x in readings.items() if x is not None and x == int(x)}


def _decimal_marks(texts: Iterable[str]) -> set[str]:
    return {mark for text in texts for mark, other in (".,", ",.") if mark in text and _only_with(text, mark, other)}


def _only_with(text: str, mark: str, other: str) -> bool:
    return _number(text, mark) is not None and _number(text, other) is None


def _number(text: str, decimal_mark: str) -> Decimal | None:
    # Excel keeps a number as text by a leading apostrophe, or as ="4096".
    bare = unicodedata.normalize("NFKC", text).removeprefix("'").removeprefix("=").strip('"')
    whole, mark, fraction = bare.partition(decimal_mark)
    if _GROUPED.fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    plain = whole + "." * len(mark) + fraction
    return Decimal(plain) if "." not in whole and _PLAIN.fullmatch(plain) else None
