"""What every pass over a kernel needs: its choices, its sections, its buffers and its loops."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar, cast

from xdsl.context import Context
from xdsl.dialects import func, scf
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint

from ..dialects import cube, dma, vector
from ..dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, DType, Memory
from ..dialects.spec.schedule import Engine, Structure
from ..dialects.support.attributes import CountAttr, StructureAttr, buffer_type
from ..dialects.support.instruction import CoresOp, section_of
from ..dialects.support.syntax import INDEX
from .builder import LOOP_LABEL, Index, IndexLike, at, before, emit, for_, if_, param, select
from .progress import PREFIX, begin_stage, stages_done
from .tidy import tidy

O = TypeVar("O", bound=Operation)  # noqa: E741


@dataclass(frozen=True)
class KernelPass(ModulePass, ABC):
    """Rewrites, once, each function that has a `tile.structure`. So a pipeline can start from any stage."""

    @property
    def stage(self) -> str:
        return self.name.removeprefix(PREFIX)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for kernel in functions_in(op):
            self.apply_to(kernel)

    def apply_to(self, kernel: func.FuncOp) -> None:
        structure = kernel.attributes.get(StructureAttr.name)
        if isinstance(structure, StructureAttr) and self.stage not in stages_done(kernel):
            begin_stage(kernel, self.stage)
            if self.applies_to(structure.data):
                self.rewrite(kernel, structure.data)
                tidy(kernel)

    def applies_to(self, structure: Structure) -> bool:
        return True

    @abstractmethod
    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None: ...


def functions_in(module: ModuleOp) -> list[func.FuncOp]:
    return [op for op in module.body.block.ops if isinstance(op, func.FuncOp)]


def find(root: Operation, kind: type[O]) -> list[O]:
    """In program order. It is `walk` without the nested generators, which take a tenth of a compilation."""
    found: list[O] = []
    pending = [root]
    while pending:
        op = pending.pop()
        if kind in type(op).__mro__:
            found.append(cast(O, op))
        for region in reversed(op.regions):
            pending += (inner for block in reversed(region.blocks) for inner in reversed(block.ops))
    return found


def ancestors(op: Operation) -> Iterator[Operation]:
    """From the parent outwards."""
    while (parent := op.parent_op()) is not None:
        yield (op := parent)


def enclosing_loops(op: Operation) -> list[scf.ForOp]:
    """Outermost first."""
    return [loop for loop in ancestors(op) if isinstance(loop, scf.ForOp)][::-1]


def has_label(loop: Operation, label: str) -> bool:
    return loop.attributes.get(LOOP_LABEL) == StringAttr(label)


def induction(loop: scf.ForOp) -> SSAValue:
    return loop.body.block.args[0]


def in_block(block: Block, op: Operation) -> Operation:
    """`op`, or its ancestor that lies directly in `block`."""
    return next(holder for holder in (op, *ancestors(op)) if holder.parent is block)


def enclosing_section(op: Operation) -> CoresOp:
    section = section_of(op)
    assert section is not None
    return section


def at_start(section: CoresOp) -> AbstractContextManager[object]:
    return at(InsertPoint.at_start(section.block))


def at_end(section: CoresOp) -> AbstractContextManager[object]:
    return at(InsertPoint.at_end(section.block))


@contextmanager
def cores(kind: CoreKind, structure: Structure) -> Generator[tuple[Index, Index]]:
    """A new section. It gives the core's number, and how many cores run it."""
    is_paired = kind is CoreKind.VECTOR and structure.engine is Engine.CUBE
    count = param("cores") * (VECTOR_CORES_PER_CUBE if is_paired else 1)
    section = emit(cube.CubeCoresOp if kind is CoreKind.CUBE else vector.VectorCoresOp, count=count)
    with at_end(section):
        yield Index(section.core).named("core"), count


def outside_loops(op: Operation) -> AbstractContextManager[object]:
    """Inserts in `op`'s section, ahead of all that encloses `op`: the place for a buffer."""
    return before(in_block(enclosing_section(op).block, op))


def allocate(name: str, dtype: DType, memory: Memory, size: IndexLike, slots: int = 1) -> SSAValue:
    buffer = emit(dma.AllocOp, buffer_type(dtype, memory), size=size, slots=CountAttr(slots)).result
    buffer.name_hint = name
    return buffer


def next_turn() -> Index:
    return Index(dma.TurnOp.of(INDEX).result).named("turn")


def slot(ring: SSAValue, turn: IndexLike) -> SSAValue:
    pointer = emit(dma.SlotOp, ring.type, ring=ring, turn=turn).result
    pointer.name_hint = f"{ring.name_hint}_slot"
    return pointer


def reduction_loops(op: Operation, accumulator: SSAValue) -> list[scf.ForOp]:
    """The loops that bring `op` back to the same `accumulator`, since its slot was taken."""
    taken = dma.slot_or_buffer(accumulator).owner
    sources = set(_backward_slice(accumulator))
    return [loop for loop in enclosing_loops(op) if not loop.is_ancestor(taken) and induction(loop) not in sources]


def progress(op: Operation, accumulator: SSAValue) -> Index:
    """Zero the first time that `op` meets this accumulator, and more after that."""
    return sum((Index(induction(loop)) - loop.lb for loop in reduction_loops(op, accumulator)), Index(0))


def _backward_slice(value: SSAValue) -> Iterator[SSAValue]:
    seen, pending = {value}, [value]
    while pending:
        yield (value := pending.pop())
        if isinstance(value.owner, Operation):
            fresh = set(value.owner.operands) - seen
            seen |= fresh
            pending += fresh


class Replay:
    """Computes values of `scope` again, at the insertion point and with some of their sources replaced."""

    def __init__(self, scope: Operation, replaced: dict[SSAValue, IndexLike]) -> None:
        self.scope = scope
        self.values = {old: Index.of(new).ssa for old, new in replaced.items()}

    def __call__(self, value: SSAValue) -> SSAValue:
        if value not in self.values and isinstance(value.owner, Operation) and self.scope.is_ancestor(value.owner):
            self.clone(value.owner)
        return self.values.get(value, value)

    def index(self, value: SSAValue) -> Index:
        return Index.of(self(value))

    def clone(self, op: Operation) -> Operation:
        for operand in op.operands:
            self(operand)
        return op.clone_without_regions(self.values)

    def follow(self, anchor: Operation, nest: ExitStack) -> None:
        """Opens the loops and branches that lead to `anchor`, but for the loops that are open already."""
        for holder in reversed(list(ancestors(anchor))):
            if isinstance(holder, scf.ForOp) and induction(holder) not in self.values:
                counter = induction(holder)
                bounds = map(self, (holder.lb, holder.ub, holder.step))
                self.values[counter] = nest.enter_context(for_(counter.name_hint or "i", *bounds)).ssa
            elif isinstance(holder, scf.IfOp):
                condition = self.index(holder.cond)
                nest.enter_context(if_(select(condition, 1, 0).equals(int(holder.true_region.is_ancestor(anchor)))))
