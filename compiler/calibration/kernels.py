"""Writes the suite's kernels as lowered IR. A name such as `%c64` is that constant, and needs no definition."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from textwrap import indent

from ...dialects.machine import F16, CoreKind, Pipe, round_up
from ...dialects.machine.layout import BLOCK_BYTES
from ...dialects.spec.storage import Storage

Ops = Sequence[str]

GM, L1, L0A, L0B, UB = (f'memref<?xf16, "{memory}">' for memory in ("gm", "l1", "l0a", "l0b", "ub"))
L0C = 'memref<?xf32, "l0c">'


@dataclass(frozen=True)
class Kernel:
    """A function, and how to launch it."""

    text: str
    inputs: tuple[Storage, ...] = ()
    outputs: tuple[Storage, ...] = ()
    parameters: dict[str, int] = field(default_factory=dict[str, int])


def kernel(*ops: str, reads: int = 0) -> Kernel:
    """It takes an argument, `%data`, if it `reads` that many elements of GM."""
    body = "\n".join(ops)
    values = sorted({int(value) for value in re.findall(r"%c(\d+)\b", body)})
    lines = [*(f"%c{value} = arith.constant {value} : index" for value in values), body, "func.return"]
    argument = f"%data: {GM}" if reads else ""
    return Kernel(_block(f"func.func @kernel({argument})", lines), (Storage((1, reads), F16),) if reads else ())


def cores(kind: CoreKind, count: int, *ops: str) -> str:
    return _block(f"{kind}.cores %core of %c{count}", ops)


def loop(turns: int, *ops: str, counter: str = "%turn") -> str:
    return _block(f"scf.for {counter} = %c0 to %c{turns} step %c1", ops)


def _block(head: str, ops: Ops) -> str:
    body = indent("".join(f"{op}\n" for op in ops), "  ")
    return f"{head} {{\n{body}}}"


def handshake(source: Pipe, target: Pipe, events: int = 1) -> list[str]:
    """`target` goes on only when the results of `source` can be used."""
    return [f"sync.{op} {source} to {target} event(%c{event})" for op in ("set", "wait") for event in range(events)]


def round_trip(pipe: Pipe, other: Pipe, events: int = 1) -> list[str]:
    """Holds `pipe` up for its own latency, as a kernel with one buffer does."""
    return handshake(pipe, other, events) + handshake(other, pipe, events)


def load(fractals: int, destination: str = "%a") -> str:
    strides = "src_stride(%c1) dst_stride(%c1)"
    return f"cube.load_2d %ones to {destination} fractals(%c{fractals}) {strides} : {L1} to {L0A}"


def loads(count: int, fractals: int) -> list[str]:
    """Side by side in L0A, and then a barrier, as the next ones overwrite them."""
    place = f"%start = arith.muli %place, %c{fractals * 256} : index", f"%to = dma.at %spare[%start] : {L0A}"
    return [loop(count, *place, load(fractals, "%to"), counter="%place"), "sync.barrier on(MTE1)"]


def mmad(m: int, n: int, k: int, *, a: str = "%a", accumulate: bool = True) -> str:
    sizes = f"m(%c{m}) n(%c{n}) k(%c{k}) accumulate(%c{accumulate:d})"
    return f"cube.mmad {a}, %b into %sums {sizes} : {L0A}, {L0B} into {L0C}"


L1_BUFFER = f"%buffer = dma.alloc %c131072 address(%c65536) slots(1) : {L1}"
UB_BUFFER = f"%buffer = dma.alloc %c65536 address(%c0) slots(1) : {UB}"
FILLED_UB = UB_BUFFER, f"vector.dup %buffer count(%c65536) scalar(1.0) : {UB}", "sync.barrier"
FILLED_CUBE = (
    f"%ones = dma.alloc %c16384 address(%c0) slots(1) : {L1}",
    f"%a = dma.alloc %c16384 address(%c0) slots(1) : {L0A}",
    f"%spare = dma.alloc %c16384 address(%c32768) slots(1) : {L0A}",
    f"%b = dma.alloc %c16384 address(%c0) slots(1) : {L0B}",
    f"%sums = dma.alloc %c16384 address(%c0) slots(1) : {L0C}",
    f"cube.fill %ones count(%c16384) scalar(1.0) : {L1}",
    *handshake(Pipe.MTE2, Pipe.MTE1),
    load(64),
    f"cube.load_2d %ones to %b fractals(%c64) src_stride(%c1) dst_stride(%c1) : {L1} to {L0B}",
    *handshake(Pipe.MTE1, Pipe.M),
    mmad(64, 256, 16, accumulate=False),
    "sync.barrier",
)
"""Writes every buffer once, so that a kernel never reads what another left there."""


class Path(Enum):
    """A way to or from GM: its kind of core, its pipe, and the pipe that works on its data."""

    COPY_TO_L1 = CoreKind.CUBE, Pipe.MTE2, Pipe.MTE1, "copy"
    ND2NZ = CoreKind.CUBE, Pipe.MTE2, Pipe.MTE1, "nd2nz"
    FIXPIPE = CoreKind.CUBE, Pipe.FIX, Pipe.M, "fixpipe"
    COPY_TO_UB = CoreKind.VECTOR, Pipe.MTE2, Pipe.V, "copy"
    COPY_FROM_UB = CoreKind.VECTOR, Pipe.MTE3, Pipe.V, "copy"

    def __init__(self, kind: CoreKind, pipe: Pipe, partner: Pipe, _instruction: str) -> None:
        self.kind, self.pipe, self.partner = kind, pipe, partner

    @property
    def writes(self) -> bool:
        return self.pipe is not Pipe.MTE2


@dataclass(frozen=True)
class Transfers:
    """Each core moves `burst` tiles of f16 in a row and waits for them, `turns` times. Sizes count elements."""

    path: Path
    length: int
    lines: int = 1
    stride: int = 0
    """By default the lines follow each other."""
    burst: int = 4
    turns: int = 32
    cores: int = 1
    is_cold: bool = False
    """Whether each turn has tiles of its own, which L2 does not hold. Otherwise all cores and turns share them."""
    bypasses_l2: bool = False

    @property
    def kernel(self) -> Kernel:
        path, tiles = self.path, self.burst * (self.cores * self.turns if self.is_cold else 1)
        setup = {Path.FIXPIPE: FILLED_CUBE, Path.COPY_FROM_UB: FILLED_UB, Path.COPY_TO_UB: [UB_BUFFER]}
        turns = loop(self.turns, self.one_burst, *round_trip(path.pipe, path.partner))
        section = cores(path.kind, self.cores, *setup.get(path, [L1_BUFFER]), turns)
        if path.writes:
            return kernel(f"%data = dma.alloc %c{tiles * self.span} address(%c0) slots(1) : {GM}", section)
        return kernel(section, reads=tiles * self.span)

    @property
    def span(self) -> int:
        """From one tile in GM to the next, which starts a cache line."""
        return round_up(self.lines * (self.stride or self.length), F16.elements(512))

    @property
    def one_burst(self) -> str:
        """Its loop, for a body that has `%core` and `%turn`."""
        tile, ops = "%place", list[str]()
        if self.is_cold:
            tile = "%tile"
            ops += [
                f"%earlier_turns = arith.muli %core, %c{self.turns} : index",
                "%all_turns = arith.addi %earlier_turns, %turn : index",
                f"%first_tile = arith.muli %all_turns, %c{self.burst} : index",
                "%tile = arith.addi %first_tile, %place : index",
            ]
        ops += [f"%offset = arith.muli {tile}, %c{self.span} : index", f"%far = dma.at %data[%offset] : {GM}"]
        return loop(self.burst, *ops, *self._transfer(), counter="%place")

    def _transfer(self) -> list[str]:
        lines, length, stride = self.lines, self.length, self.stride or self.length
        if self.path is Path.FIXPIPE:
            sizes = f"rows(%c{lines}) cols(%c{length}) src_stride(%c64) dst_stride(%c{stride})"
            return [f"cube.fixpipe %sums to %far {sizes} : {L0C} to {GM}"]
        pitch, memory = round_up(length, F16.elements(BLOCK_BYTES)), L1 if self.path.kind is CoreKind.CUBE else UB
        hint, bursts = " bypass_l2" if self.bypasses_l2 else "", f"bursts(%c{lines}) length(%c{length})"
        if self.path is Path.ND2NZ:
            sizes = f"lines(%c{lines}) length(%c{length}) src_stride(%c{stride}) dst_stride(%c{lines})"
            move = f"dma.nd2nz %far to %near {sizes}{hint} : {GM} to {L1}"
        elif self.path.writes:
            move = f"dma.copy %near to %far {bursts} src_stride(%c{pitch}) dst_stride(%c{stride}) : {UB} to {GM}"
        else:
            strides = f"src_stride(%c{stride}) dst_stride(%c{pitch})"
            move = f"dma.copy %far to %near {bursts} {strides}{hint} : {GM} to {memory}"
        return [
            f"%start = arith.muli %place, %c{lines * pitch} : index",
            f"%near = dma.at %buffer[%start] : {memory}",
            move,
        ]
