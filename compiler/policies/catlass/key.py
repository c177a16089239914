"""The 64-bit number by which CATLASS finds a kernel."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ....dialects.errors import InputError
from ....dialects.machine import Layout, Mode
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Padding, Schedule
from ....dialects.support.attributes import convert
from .templates import DEFINING_FIELDS, NO_REUSE, PIPELINED, Template

_SERIALS: Mapping[int, str] = {
    0: Template.COMMON,
    1: Template.SMALL,
    2: Template.PADDING_COMMON,
    3: Template.SPLIT_K,
    4: Template.STREAM_K,
    # CATLASS builds these four and never selects them.
    5: "SingleCoreSplitKSmallK",
    6: "PaddingSingleCoreSplitKSmallK",
    7: "SingleCoreSplitKKLoopOuter",
    8: "SingleCoreSplitKKLoopMiddle",
    9: Template.AIV,
    10: Template.LOCAL_PADDING_C,
}
_TAGS = dict(enumerate((Padding.NONE, Padding.ND, Padding.BLOCK, Padding.NZ)))
# CATLASS has only the first two layouts and the first width. The other codes are ours.
_LAYOUTS = dict(enumerate((Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN)))
_ELEMENT_BITS = dict(enumerate((16, 8, 32, 4)))
_VARIANTS = dict(enumerate(range(3)))
_NOT_IN_CATLASS = {
    "prefetch": False,
    "pad_phases": 0,
    "line_reads": 16,
    "stream_lead": 1,
    "bypass_l2": "none",
    "cube_sum": False,
    "cube_pad": False,
}


@dataclass(frozen=True)
class _Field:
    name: str
    shift: int
    width: int
    meanings: Mapping[int, Any]

    def encode(self, value: object) -> int:
        for code, meaning in self.meanings.items():
            if meaning == value:
                return code << self.shift
        raise InputError(f"a tiling key's {self.name} is one of {', '.join(map(str, self.meanings.values()))}")

    def decode(self, key: int) -> Any:
        code = (key >> self.shift) % (1 << self.width)
        if code not in self.meanings:
            raise InputError(f"{key:#018x} is not a tiling key: no {self.name} has the code {code}")
        return self.meanings[code]


_TEMPLATE = _Field("template", 56, 8, _SERIALS)
_SHARED_FIELDS = _TEMPLATE, _Field("element_bits", 52, 4, _ELEMENT_BITS), _Field("layout_c", 0, 4, _LAYOUTS)
_VECTOR_FIELDS = *_SHARED_FIELDS, _Field("variant", 8, 4, _VARIANTS)
_CUBE_FIELDS = (
    *_SHARED_FIELDS,
    _Field("layout_a", 8, 4, _LAYOUTS),
    _Field("layout_b", 4, 4, _LAYOUTS),
    _Field("pad_a", 20, 4, _TAGS),
    _Field("pad_b", 16, 4, _TAGS),
    _Field("pad_c", 12, 4, _TAGS),
)


def _fields_of(template: str) -> tuple[_Field, ...]:
    return _VECTOR_FIELDS if template == Template.AIV else _CUBE_FIELDS


@dataclass(frozen=True)
class TilingKey:
    """A key's fields. `Schedule.tiling_key` holds them packed."""

    template: str
    layout_a: Layout = Layout.ROW
    layout_b: Layout = Layout.ROW
    layout_c: Layout = Layout.ROW
    pad_a: Padding = Padding.NONE
    pad_b: Padding = Padding.NONE
    pad_c: Padding = Padding.NONE
    element_bits: int = 16
    variant: int = 0
    """Which of AIV's three kernels. It takes the place of the input layouts and the padding."""

    def __str__(self) -> str:
        fields = (f"{field.name}={getattr(self, field.name)}" for field in _fields_of(self.template))
        return f"{self.pack():#018x} ({', '.join(fields)})"

    def pack(self) -> int:
        return sum(field.encode(getattr(self, field.name)) for field in _fields_of(self.template))

    @classmethod
    def unpack(cls, key: int) -> Self:
        key = convert("a tiling key", key, int)
        if not 0 <= key < 2**64:
            raise InputError(f"{key:#x} is not a tiling key: it does not fit 64 unsigned bits")
        unpacked = cls(**{field.name: field.decode(key) for field in _fields_of(_TEMPLATE.decode(key))})
        if stray := key ^ unpacked.pack():
            raise InputError(f"{key:#018x} is not a tiling key: the bits {stray:#x} belong to no field")
        return unpacked

    @property
    def pad(self) -> tuple[Padding, Padding, Padding]:
        return self.pad_a, self.pad_b, self.pad_c


def key_of(problem: Problem, schedule: Schedule, variant: int) -> int | None:
    """The key of the kernel that runs `schedule` on the product as computed, if CATLASS has one like it."""
    if problem.k == 0 or problem.convolution or problem.mode is not Mode.PLAIN or not _is_as_built(schedule):
        return None
    layouts = problem.a.effective.layout, problem.b.effective.layout, problem.c.layout
    return TilingKey(schedule.template, *layouts, *schedule.pad, problem.a.dtype.bits, variant).pack()


def _is_as_built(schedule: Schedule) -> bool:
    built = {**PIPELINED, **NO_REUSE, **_NOT_IN_CATLASS, **DEFINING_FIELDS[Template(schedule.template)]}
    if schedule.local_c:
        built["region"] = 1, schedule.region[1]
    if schedule.stream_k:
        built["pad"] = *schedule.pad[:2], Padding.NONE
    return not schedule.has_l0_blocks and all(getattr(schedule, name) == built[name] for name in built)
