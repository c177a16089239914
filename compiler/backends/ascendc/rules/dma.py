"""Buffers, pointers and copies."""

from xdsl.ir import SSAValue

from .....dialects import dma
from .....dialects.errors import InputError
from .....dialects.machine import BLOCK_BYTES, Memory, ceil_div
from .....dialects.support.instruction import dtype_of, memory_of
from .....dialects.support.location import located
from ..expressions import Expr, call, compare, select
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


def _copied(pointer: SSAValue, code: Writer) -> Expr:
    """Copies know only some of the types of a byte or less, and count those in bytes."""
    dtype = dtype_of(pointer)
    return code.pointer(pointer).viewed_as(_copied_type(pointer)) if dtype.bits <= 8 else code.tensor(pointer)


def _copied_type(pointer: SSAValue) -> str:
    dtype = dtype_of(pointer)
    return C_TYPES[dtype.name] if dtype.bits > 8 or dtype.name == "i8" else "uint8_t"


@rule(dma.CopyOp)
def copy(op: dma.CopyOp, code: Writer) -> None:
    dtype, bursts, ends = dtype_of(op.src), code[op.bursts], (_copied(op.dst, code), _copied(op.src, code))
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
    filler = [call(f"DataCopyPadExtParams<{_copied_type(op.src)}>")] if memory_of(op.dst) is Memory.UB else []
    code.call("DataCopyPad", *ends, runs, *filler)


@rule(dma.Nd2NzOp)
def nd2nz(op: dma.Nd2NzOp, code: Writer) -> None:
    dtype, length, src_stride = dtype_of(op.src), code[op.length], code[op.src_stride]
    if dtype.bits < 8:
        length, src_stride = dtype.bytes(length), dtype.bytes(src_stride)
    lines, length, src_stride, dst_stride = (
        code.field(value, 16) for value in (code[op.lines], length, src_stride, code[op.dst_stride])
    )
    matrix = call("Nd2NzParams", 1, lines, length, 0, src_stride, dst_stride, 1, 0)
    code.call("DataCopy", _copied(op.dst, code), _copied(op.src, code), matrix)
