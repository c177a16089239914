"""Finds ops, and the sources of values."""

from collections.abc import Iterator
from functools import cache
from typing import TypeVar, cast

from xdsl.dialects import func, scf
from xdsl.dialects.builtin import MemRefType, ModuleOp, StringAttr
from xdsl.ir import Block, Operation, SSAValue

from ...dialects.machine import Memory
from ...dialects.support.instruction import CoresOp, ancestors, section_of
from ...dialects.tile.host import LaunchOp

OpT = TypeVar("OpT", bound=Operation)
_IN_GM = StringAttr(Memory.GM)


def functions_in(module: ModuleOp) -> list[func.FuncOp]:
    return [op for op in module.body.block.ops if isinstance(op, func.FuncOp) and not op.is_declaration]


def launches_of(kernel: func.FuncOp) -> list[dict[str, int]]:
    """The parameters of each. A kernel that nothing launches has one, with none."""
    hosts = (op for op in kernel.parent.ops if not _takes_only_pointers(op)) if kernel.parent else ()
    launches = (op for host in hosts for op in find(host, LaunchOp))
    return [op.arguments for op in launches if op.kernel.root_reference == kernel.sym_name] or [{}]


def _takes_only_pointers(op: Operation) -> bool:
    """As a kernel does, which launches nothing and is far larger than its host function."""
    kinds = op.function_type.inputs.data if isinstance(op, func.FuncOp) else ()
    return bool(kinds) and all(isinstance(kind, MemRefType) and kind.memory_space == _IN_GM for kind in kinds)


def ops_in(root: Operation) -> list[Operation]:
    """In program order. It is `walk` without the nested generators, which take a tenth of a compilation."""
    found = [root]
    _collect_within(root, found)
    return found


def _collect_within(root: Operation, found: list[Operation]) -> None:
    for region in root.regions:
        for block in region.blocks:
            op = block.first_op
            while op is not None:
                found.append(op)
                if op.regions:
                    _collect_within(op, found)
                op = op.next_op


def find(root: Operation, kind: type[OpT]) -> list[OpT]:
    ops = ops_in(root)
    classes = {found for found in set(map(type, ops)) if _is_subclass(found, kind)}
    return cast(list[OpT], [op for op in ops if type(op) in classes] if classes else [])


_is_subclass = cache(issubclass)
"""The test is slow for abstract classes, which ops are."""


def positions_in(root: Operation) -> dict[Operation, int]:
    return {op: position for position, op in enumerate(ops_in(root))}


def enclosing(op: Operation, kind: type[OpT]) -> OpT | None:
    return next((holder for holder in ancestors(op) if isinstance(holder, kind)), None)


def enclosing_section(op: Operation) -> CoresOp:
    section = section_of(op)
    assert section is not None
    return section


def in_block(block: Block, op: Operation) -> Operation:
    """`op`, or its ancestor that lies directly in `block`."""
    return next(holder for holder in (op, *ancestors(op)) if holder.parent is block)


def phase_of(op: Operation) -> Operation:
    """`op`, or its ancestor that lies directly in the kernel."""
    return next(holder for holder in (op, *ancestors(op)) if isinstance(holder.parent_op(), func.FuncOp))


def counter_of(loop: scf.ForOp) -> SSAValue:
    return loop.body.block.args[0]


def users_of(value: SSAValue) -> list[Operation]:
    return list(dict.fromkeys(use.operation for use in value.uses))


def sources_of(*values: SSAValue) -> Iterator[SSAValue]:
    """The values, and all that they are computed from."""
    seen, pending = set(values), list(values)
    while pending:
        yield (value := pending.pop())
        if isinstance(value.owner, Operation):
            fresh = [operand for operand in value.owner.operands if operand not in seen]
            seen.update(fresh)
            pending += fresh
