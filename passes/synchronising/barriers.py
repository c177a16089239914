"""Barriers within a pipe, whose instructions start in order but may overlap."""

from xdsl.dialects import func, scf
from xdsl.ir import Block, SSAValue

from ...dialects import cube, dma, sync
from ...dialects.machine import FRACTAL_ROWS, Pipe
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp, Instruction
from ..builder import Index, after, before, emit, if_
from ..kernel import find

_Access = tuple[Instruction, SSAValue, bool]
"""An instruction, a buffer, and whether it writes there."""


def insert_pipe_barriers(kernel: func.FuncOp) -> None:
    for mmad in find(kernel, cube.MmadOp):
        with after(mmad):
            fractals = (Index.of(mmad.m) // FRACTAL_ROWS) * (Index.of(mmad.n) // FRACTAL_ROWS)
            with if_(fractals < cube.SMALL_MMAD_FRACTALS):
                emit(sync.BarrierOp, on=sync.PipeAttr(Pipe.M))
    for load in find(kernel, cube.LoadTableOp):
        if load.pipe is Pipe.FIX:  # The scales are loaded on the pipe that reads them.
            for place in (before, after):
                with place(load):
                    emit(sync.BarrierOp, on=sync.PipeAttr(Pipe.FIX))
    if not target_of(kernel).arch.orders_vector_instructions:
        for section in find(kernel, CoresOp):
            _separate_vector_instructions(section.block, set())


def _separate_vector_instructions(block: Block, in_flight: set[_Access]) -> set[_Access]:
    """Gives the accesses that may still be in flight after `block`."""
    for op in list(block.ops):
        if isinstance(op, sync.BarrierOp) and op.pipe is Pipe.V:
            in_flight = set()
        elif isinstance(op, Instruction) and op.pipe is Pipe.V:
            accesses = {(op, dma.buffer_of(pointer), False) for pointer in op.reads}
            accesses |= {(op, dma.buffer_of(pointer), True) for pointer in op.writes}
            if any(_depends(later, earlier) for later in accesses for earlier in in_flight):
                with before(op):
                    emit(sync.BarrierOp, on=sync.PipeAttr(Pipe.V))
                in_flight = set()
            in_flight = in_flight | accesses
        else:
            entering = in_flight
            for body in (inner for region in op.regions for inner in region.blocks):
                leaving = _separate_vector_instructions(body, entering)
                if isinstance(op, scf.ForOp):
                    leaving = _separate_vector_instructions(body, leaving)
                in_flight = in_flight | leaving
    return in_flight


def _depends(later: _Access, earlier: _Access) -> bool:
    """One op that only writes a buffer fills another part of it each time, or another slot."""
    (op, buffer, writes), (other_op, other_buffer, other_writes) = later, earlier
    return buffer is other_buffer and (writes or other_writes) and not (op is other_op and writes and other_writes)
