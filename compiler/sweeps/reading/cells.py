"""Numbers, types and flags as people and spreadsheets spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cache

from ....dialects.errors import InputError
from ....dialects.machine import DTYPES, dtype_named

_BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "none", "null"}
_FLAGS = dict.fromkeys(("1", "true", "t", "yes", "y"), True) | dict.fromkeys(("0", "false", "f", "no", "n"), False)
_OTHER_DTYPE_NAMES = {"half": "f16", "float": "f32", "single": "f32", "fp8": "f8e4m3", "hifloat8": "hif8"}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?P<mark>[,. _'\N{RIGHT SINGLE QUOTATION MARK}])\d{3})(?:(?P=mark)\d{3})*")
_PLAIN = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,2})?", re.IGNORECASE)


def is_blank(text: str) -> bool:
    return text.lower() in _BLANKS


def whole_number(name: str, text: str, decimal_mark: str | None = None) -> int:
    """Of `4.096`, only one reading is whole. `4.000` has two, so it needs the file's decimal mark."""
    readings = [_number(text, mark) for mark in ".,"]
    whole = {mark: int(x) for mark, x in zip(".,", readings, strict=True) if x is not None and x == int(x)}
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


def decimal_mark_of(texts: Iterable[str], delimiter: str) -> str | None:
    """The mark that these numbers show, as `0,5` and `4,096.0` do; or else the point, if commas part the cells."""
    marks = {mark for text in texts for mark, other in (".,", ",.") if mark in text and _only_with(text, mark, other)}
    return marks.pop() if len(marks) == 1 else "." if delimiter == "," and not marks else None


def profiler_mark_of(times: set[str], delimiter: str) -> str | None:
    """The profiler writes three decimals, so a mark that every time in a column has is not for thousands."""
    in_all = (mark for mark in ".," if all(mark in text for text in times if not is_blank(text)))
    return decimal_mark_of(times, delimiter) or next(in_all, None)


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
    for dtype in DTYPES.values():
        if word == dtype.numpy_name or short == dtype.name:
            return dtype.name
    return dtype_named(text).name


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
