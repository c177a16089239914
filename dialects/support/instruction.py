"""What the lowered ops have in common: a pipe, and pointers that they read and write."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import cast

from xdsl.dialects.builtin import MemRefType, StringAttr, UnitAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.irdl import operand_def, opt_prop_def, region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind, NoTerminator
from xdsl.utils.exceptions import VerifyException

from ..errors import UnsupportedError
from ..machine import Architecture, CoreKind, DType, Memory, Pipe, dtype_named
from ..machine.architecture import Route
from .attributes import target_of
from .limits import Limit, Values
from .syntax import INDEX, KeywordOp

MOVE = "$src `to` $dst", "type($src) `to` type($dst)"
"""The syntax of an op that moves data."""
_MEMORIES = {memory.value: memory for memory in Memory}


def memory_of(pointer: SSAValue) -> Memory:
    space = cast(MemRefType, pointer.type).memory_space
    if not isinstance(space, StringAttr) or space.data not in _MEMORIES:
        raise VerifyException(f"{pointer.type} must name its memory: one of {', '.join(Memory)}")
    return _MEMORIES[space.data]


def dtype_of(pointer: SSAValue) -> DType:
    try:
        return dtype_named(cast(MemRefType, pointer.type).element_type)
    except UnsupportedError as error:
        raise VerifyException(str(error)) from None


def require(condition: object, message: str) -> None:
    if not condition:
        raise VerifyException(message)


def require_memory(role: str, pointer: SSAValue, *allowed: Memory) -> None:
    memory = memory_of(pointer)
    require(memory in allowed, f"{role} must be in {' or '.join(allowed)}, not {memory}")


def require_pointer(role: str, pointer: SSAValue | None, dtype: DType, memory: Memory) -> None:
    if pointer is not None:
        require_memory(role, pointer, memory)
        require(dtype_of(pointer) == dtype, f"{role} must be {dtype}, not {dtype_of(pointer)}")


def require_same_dtype(*pointers: SSAValue) -> None:
    dtypes = [dtype_of(pointer).name for pointer in pointers]
    require(len(set(dtypes)) == 1, f"the element types must be the same, not {' and '.join(dtypes)}")


def ancestors(op: Operation) -> Iterator[Operation]:
    """From the parent outwards."""
    while (parent := op.parent_op()) is not None:
        yield (op := parent)


class OnCores(KeywordOp, ABC):
    """An op whose body runs on one kind of core."""

    @property
    @abstractmethod
    def kind(self) -> CoreKind: ...


def core_kind_in(block: Block | None) -> CoreKind | None:
    holder = block and block.parent_op()
    while holder is not None and OnCores not in type(holder).__mro__:  # Much quicker than `isinstance` of an ABC.
        holder = holder.parent_op()
    return holder and cast(OnCores, holder).kind


class CoresOp(OnCores, ABC):
    """A section of a kernel. Each of `count` cores runs the body, whose argument is the core's number."""

    count = operand_def(INDEX)
    body = region_def("single_block")
    traits = traits_def(NoTerminator())

    @property
    def block(self) -> Block:
        return self.body.block

    @property
    def core(self) -> SSAValue:
        return self.block.args[0]

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.core)
        printer.print_string(" of ")
        printer.print_ssa_value(self.count)
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False)

    @classmethod
    def parse(cls, parser: Parser) -> "CoresOp":
        core = parser.parse_argument(expect_type=False).resolve(INDEX)
        parser.parse_keyword("of")
        count = parser.resolve_operand(parser.parse_unresolved_operand(), INDEX)
        return cls.build(operands=[count], regions=[parser.parse_region([core])])

    def verify_(self) -> None:
        require(self.block.arg_types == (INDEX,), "a section's body takes the core's number")
        parent = self.parent_op()
        require(parent is not None and parent.name == "func.func", "a section lies directly in a kernel")


def section_of(op: Operation) -> CoresOp | None:
    parent = op.parent_op()
    while parent is not None and not isinstance(parent, CoresOp):
        parent = parent.parent_op()
    return parent


CORE_PIPES = {
    CoreKind.CUBE: (Pipe.S, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.M, Pipe.FIX),
    CoreKind.VECTOR: (Pipe.S, Pipe.MTE2, Pipe.MTE3, Pipe.V),
}
"""On any architecture. `Architecture.cube_pipes` has one's own."""


class DeclaredAccesses(MemoryEffect):
    """Tells xDSL's own passes what an op reads and writes. A flag touches nothing, and must stay all the same."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance] | None:
        assert isinstance(op, Accessor)
        accesses = (MemoryEffectKind.READ, op.reads), (MemoryEffectKind.WRITE, op.writes)
        return {EffectInstance(kind, value) for kind, values in accesses for value in values} if op.writes else None


class Accessor(KeywordOp, ABC):
    """An op that says which of its matrices or pointers it reads and writes."""

    traits = traits_def(DeclaredAccesses())

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return ()

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return ()


class Instruction(Accessor, ABC):
    """An op that a core's scalar unit issues to a pipe. It stands for one Ascend C call, and states that call's rules.

    The verifier refuses what has no meaning. An op that breaks `objections` or `limits` still verifies, so that a
    stored kernel opens and can be told what is wrong with it. The checks report those, and a back end refuses them.
    """

    @property
    @abstractmethod
    def pipe(self) -> Pipe: ...

    @property
    def arch(self) -> Architecture:
        return target_of(self).arch

    @property
    def core_kind(self) -> CoreKind:
        kind = core_kind_in(self.parent)
        if kind is None:
            raise VerifyException(f"{self.name} must be inside cube.cores or vector.cores")
        return kind

    def verify_(self) -> None:
        self.verify_operands()
        kind = self.core_kind
        require(self.pipe in CORE_PIPES[kind], f"a {kind} core has no {self.pipe} pipe")
        memories = {memory_of(pointer) for pointer in self.reads + self.writes} - {Memory.GM}
        foreign = memories - {Memory.UB} if kind is CoreKind.VECTOR else memories & {Memory.UB}
        # On 3510 the two kinds of core reach into each other's memories, from pipes that read their own.
        require(not foreign or foreign != memories, f"a {kind} core cannot reach {', '.join(sorted(foreign))}")

    def verify_operands(self) -> None:
        """Checks memories and types. It runs before anything asks for the pipe."""

    @property
    def pipes(self) -> tuple[Pipe, ...]:
        """All that it names."""
        return (self.pipe,)

    def objections(self) -> Iterator[str]:
        """Why the chip has no such call, whatever the operands' values. Each is a clause that follows the op's name."""
        for pipe in self.pipes:
            if self.core_kind is CoreKind.CUBE and pipe not in self.arch.cube_pipes:
                yield f"uses {pipe}, which a cube core of architecture {self.arch} lacks, so it compiles to nothing"

    def limits(self, value: Values) -> Iterator[Limit]:
        """The rules on its operands' values."""
        return iter(())


class Move(Instruction, ABC):
    """An instruction that carries data from `src` to `dst`, on the pipe of that route."""

    src = operand_def(MemRefType)
    dst = operand_def(MemRefType)

    @property
    def route(self) -> Route:
        source, destination = memory_of(self.src), memory_of(self.dst)
        route = self.arch.routes.get((source, destination))
        if route is None:
            raise VerifyException(f"architecture {self.arch} has no path from {source} to {destination}")
        return route

    @property
    def pipe(self) -> Pipe:
        return self.route.pipe

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return (self.src,)

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)


class Transfer(Move, ABC):
    """A move that may have one end in GM.

    With `bypass_l2` that end is a tensor under `SetL2CacheHint(CACHE_MODE_DISABLE)`: L2 keeps no copy of what is moved.
    """

    bypass_l2 = opt_prop_def(UnitAttr)

    def verify_(self) -> None:
        super().verify_()
        touches_gm = Memory.GM in (memory_of(self.src), memory_of(self.dst))
        require(touches_gm or not self.bypass_l2, "bypass_l2 is for a transfer to or from GM")
