"""Buffers, pointers and copies."""

from xdsl.ir import SSAValue

from .....dialects import dma
from .....dialects.errors import InputError
from .....dialects.machine import BLOCK_BYTES, I8, I32, U8, DType, Memory, ceil_div
from .....dialects.support.instruction import Transfer, dtype_of, memory_of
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


def _carrier(dtype: DType) -> DType:
    """What a copy moves it as. Copies know only some of the types of a byte or less, and not all know 64 bits."""
    return I32 if dtype.bits > 32 else dtype if dtype.bits > 8 or dtype == I8 else U8


def _ends(op: Transfer, code: Writer) -> tuple[Expr, Expr]:
    c_type = C_TYPES[_carrier(dtype_of(op.src)).name]
    return code.hinted(op, code.pointer(op.dst).viewed_as(c_type), code.pointer(op.src).viewed_as(c_type))


@rule(dma.CopyOp)
def copy(op: dma.CopyOp, code: Writer) -> None:
    dtype, bursts, ends = dtype_of(op.src), code[op.bursts], _ends(op, code)
    length, is_padded = dtype.bytes(code[op.length]), {memory_of(op.src), memory_of(op.dst)} == {Memory.GM, Memory.UB}

    def gap(pointer: SSAValue, stride: SSAValue) -> Expr:
        """From the end of a run to the start of the next. A single run's stride may be anything."""
        size = dtype.bytes(code[stride]) - length
        if is_padded and memory_of(pointer) is Memory.GM:
            bits = 32
        else:
            size, bits = dtype.bytes(code[stride]) // BLOCK_BYTES - ceil_div(length, BLOCK_BYTES), 16
        if bursts.high <= 1 or size.low < 0 or size.high >= 2**bits:
            size = select(compare(bursts, ">", 1), size, 0)
        return code.field(size, bits)

    gaps = gap(op.src, op.src_stride), gap(op.dst, op.dst_stride)
    if not is_padded:
        runs = call("DataCopyParams", code.field(bursts, 12), code.field(length // BLOCK_BYTES, 16), *gaps)
        return code.call("DataCopy", *ends, runs)
    runs = call("DataCopyExtParams", code.field(bursts, 12), code.field(length, 21), *gaps, 0)
    filler = [call(f"DataCopyPadExtParams<{C_TYPES[_carrier(dtype).name]}>")] if memory_of(op.dst) is Memory.UB else []
    code.call("DataCopyPad", *ends, runs, *filler)


@rule(dma.Nd2NzOp)
def nd2nz(op: dma.Nd2NzOp, code: Writer) -> None:
    dtype, carrier = dtype_of(op.src), _carrier(dtype_of(op.src))
    length, src_stride = (code.field(carrier.elements(dtype.bytes(code[x])), 16) for x in (op.length, op.src_stride))
    lines, dst_stride = code.field(code[op.lines], 16), code.field(code[op.dst_stride], 16)
    matrix = call("Nd2NzParams", 1, lines, length, 0, src_stride, dst_stride, 1, 0)
    code.call("DataCopy", *_ends(op, code), matrix)
