"""Buffers, pointers and copies."""

from xdsl.ir import SSAValue

from .....dialects import dma
from .....dialects.errors import InputError
from .....dialects.machine import BLOCK_BYTES, I8, I32, U8, DType, Memory, ceil_div
from .....dialects.support.instruction import Transfer, dtype_of, memory_of
from .....dialects.support.limits import MAX_FIELD
from .....dialects.support.location import located
from ..expressions import Expr, call, compare, minimum, select
from ..pointers import C_TYPES, POSITIONS, Pointer
from ..statements import Define
from ..writer import Writer, rule


@rule(dma.AllocOp)
def alloc(op: dma.AllocOp, code: Writer) -> None:
    if op.address is None:
        raise InputError(located(op, "this buffer has no address; cubeline-allocate gives it one"))
    dtype, memory, address = dtype_of(op.result), memory_of(op.result), code[op.address]
    size = dma.slot_bytes(dtype, memory, code[op.size]) * op.slots.data
    code.require(compare(address + size, "<=", code.room(memory)))
    if memory is Memory.GM:
        return code.define_pointer(op.result, Pointer.in_gm(dtype, code.workspace + address))
    if address.high < (usable := code.usable(memory)):  # A buffer may reach into a reserve that it never touches.
        size = minimum(size, usable - address)
    elements = size if dtype.bits < 4 else dtype.elements(size)
    position = f"TPosition::{POSITIONS.get(memory)}"
    code.define_pointer(
        op.result, Pointer.to(dtype, call(f"LocalTensor<{C_TYPES[dtype.name]}>", position, address, elements))
    )


@rule(dma.TurnOp)
def turn(op: dma.TurnOp, code: Writer) -> None:
    name = op.result.name_hint or "turn"
    counter = Expr("0", name=f"next_{name}")
    code.counters.append(Define(counter, "int64_t"))
    code.define(op.result, code.variable(name, Expr("{}++", (counter,)), is_const=True).within(0, 2**62))


@rule(dma.SlotOp)
def slot(op: dma.SlotOp, code: Writer) -> None:
    ring, dtype = code.pointer(op.ring), dtype_of(op.ring)
    size = dma.slot_bytes(dtype, memory_of(op.ring), code[op.alloc.size])
    number = code[op.turn] % op.alloc.slots.data
    address = ring.address and ring.address + number * size
    code.define_pointer(op.result, Pointer.to(dtype, ring.moved(number * dtype.elements(size)).tensor, address))


@rule(dma.AtOp)
def at(op: dma.AtOp, code: Writer) -> None:
    code.define_pointer(op.result, code.pointer(op.base).moved(code[op.offset]))


@rule(dma.ReadOp)
def read(op: dma.ReadOp, code: Writer) -> None:
    entry = Expr("{}.GetValue({})", (code.tensor(op.table), code[op.index]))
    code.define(op.result, code.variable(op.result.name_hint or "entry", entry, is_const=True))


def _carrier(dtype: DType) -> DType:
    """What a copy moves it as. Copies know only some of the types of a byte or less, and not all know 64 bits."""
    return I32 if dtype.bits > 32 else dtype if dtype.bits > 8 or dtype == I8 else U8


def _ends(op: Transfer, code: Writer) -> tuple[Expr, Expr]:
    c_type = C_TYPES[_carrier(dtype_of(op.src)).name]
    return code.hinted(op, code.pointer(op.dst).viewed_as(c_type), code.pointer(op.src).viewed_as(c_type))


@rule(dma.CopyOp)
def copy(op: dma.CopyOp, code: Writer) -> None:
    dtype, bursts = dtype_of(op.src), code[op.bursts]
    length = dtype.bytes(code[op.length])

    def gap(pointer: SSAValue, elements: SSAValue) -> Expr:
        """From the end of a run to the start of the next. A single run's stride may be anything, so it gets none."""
        stride, is_in_bytes = dtype.bytes(code[elements]), op.is_padded and memory_of(pointer) is Memory.GM
        size = stride - length if is_in_bytes else stride // BLOCK_BYTES - ceil_div(length, BLOCK_BYTES)
        is_harmless = bursts.high > 1 and size.low >= 0 and size.high <= MAX_FIELD
        return size if is_harmless else select(compare(bursts, ">", 1), size, 0)

    gaps = gap(op.src, op.src_stride), gap(op.dst, op.dst_stride)
    if not op.is_padded:
        return code.call("DataCopy", *_ends(op, code), call("DataCopyParams", bursts, length // BLOCK_BYTES, *gaps))
    filler = [call(f"DataCopyPadExtParams<{C_TYPES[_carrier(dtype).name]}>")] if memory_of(op.dst) is Memory.UB else []
    code.call("DataCopyPad", *_ends(op, code), call("DataCopyExtParams", bursts, length, *gaps, 0), *filler)


@rule(dma.Nd2NzOp)
def nd2nz(op: dma.Nd2NzOp, code: Writer) -> None:
    dtype, carrier = dtype_of(op.src), _carrier(dtype_of(op.src))
    length, src_stride = (carrier.elements(dtype.bytes(code[size])) for size in (op.length, op.src_stride))
    matrix = call("Nd2NzParams", 1, code[op.lines], length, 0, src_stride, code[op.dst_stride], 1, 0)
    code.call("DataCopy", *_ends(op, code), matrix)
