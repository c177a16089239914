"""Imports the contractions of a host compiler's module, and leaves the rest to the host."""

from contextlib import suppress

from xdsl.dialects import bufferization
from xdsl.dialects.builtin import MemRefType, ModuleOp, NoneAttr, TensorType, UnitAttr
from xdsl.ir import Attribute, Block, Operation
from xdsl.rewriter import Rewriter
from xdsl.utils.hints import isa

from ...dialects.errors import UnsupportedError
from ...dialects.machine import DTYPES
from ...dialects.support.location import name_of
from .emitter import Emitter
from .fusion import Fuser, Output
from .graph import Buffer, Constant, Contraction, Node, Sum, View, is_widening
from .reader import Reader
from .rules import FRONTENDS, RULES

_LEFT_TO_HOST = ("func.call", "tensor.extract", "tensor.extract_slice", "stablehlo.slice")
"""A lookup may broadcast along a `?`, which only a whole function's assertions rule out."""
_RULES = {name: rule for name, rule in RULES.items() if name not in _LEFT_TO_HOST}


def import_contractions(module: ModuleOp) -> None:
    pending = list(module.body.blocks)
    while pending:
        block = pending.pop()
        for op in block.ops:
            if name_of(op).startswith("linalg.") and op.operands and isinstance(op.operands[-1].type, MemRefType):
                _move_to_tensors(op)
        _import_block(block)
        holders = (op for op in block.ops if not name_of(op).startswith(FRONTENDS))
        pending += (inner for op in holders for region in op.regions for inner in region.blocks)


def _move_to_tensors(op: Operation) -> None:
    """Makes a contraction on memrefs one on tensors, whose result is then written back."""
    if not all(isa(kind, MemRefType) and isinstance(kind.layout, NoneAttr) for kind in op.operand_types):
        return
    loads = [bufferization.ToTensorOp(operand) for operand in op.operands]
    on_tensors = type(op).create(
        operands=[load.tensor for load in loads],
        result_types=[loads[-1].tensor.type],
        properties=dict(op.properties),
        attributes=dict(op.attributes),
        regions=[region.clone() for region in op.regions],
        location=op.location,
    )
    reader, result = Reader(_RULES), on_tensors.results[0]
    if _try_to_read(reader, on_tensors) and _follows_contraction(reader.node(result), on_tensors, set()):
        store = bufferization.MaterializeInDestinationOp.create(
            operands=[result, op.operands[-1]], properties={"writable": UnitAttr()}
        )
        Rewriter.replace_op(op, [*loads, on_tensors, store])
    else:
        for unused in (on_tensors, *loads):
            unused.erase()


def _import_block(block: Block) -> None:
    """Takes each contraction, the views and casts before it, and the elementwise ops after it."""
    reader = Reader(_RULES)
    read = [op for op in block.ops if _try_to_read(reader, op)]
    fused, from_host = _share_out(reader, read)
    if not fused:
        return
    results = ((op, result) for op in read if op in fused for result in op.results)
    escaping = [(op, result) for op, result in results if any(use.operation not in fused for use in result.uses)]
    outputs = [Output(reader.node(result), result.type, op) for op, result in escaping]
    replaceable = fused | set(filter(_is_used, read))
    for (_, result), replacement in zip(escaping, Fuser(Emitter(read[0]), from_host).emit(outputs), strict=True):
        result.replace_all_uses_with(replacement)
    for op in reversed(read):
        if op in replaceable and not _is_used(op):
            Rewriter.erase_op(op)


def _try_to_read(reader: Reader, op: Operation) -> bool:
    has_memrefs = any(isinstance(kind, MemRefType) for kind in (*op.operand_types, *op.result_types))
    if name_of(op) in _RULES and op.results and not has_memrefs:
        with suppress(UnsupportedError):
            reader.read(op)
            return True
    return False


def _share_out(reader: Reader, read: list[Operation]) -> tuple[set[Operation], dict[Node, Node]]:
    """The ops that the kernels take over, and the buffers that stand for what the host still computes."""
    fused: set[Operation] = set()
    ours: set[Node] = set()
    from_host: dict[Node, Node] = {}
    defined = [(op, result) for op in read for result in op.results]
    for op, result in defined:
        if not isinstance(node := reader.values[result], Node):
            continue
        if _follows_contraction(node, op, ours):
            ours.add(node)
            fused.add(op)
        elif not isinstance(node, View | Buffer | Constant) and not is_widening(node) and _is_on_chip(result.type):
            from_host.setdefault(node, Buffer(node.shape, node.dtype, (), result))
    for op in reversed(read):
        if any(use.operation not in fused for v in op.results if not _is_on_chip(v.type) for use in v.uses):
            fused.discard(op)
    return fused, from_host


def _follows_contraction(result: Node, op: Operation, ours: set[Node]) -> bool:
    """Whether `op` adds a product, or works on the result of one. A plain sum is left to the host."""
    pending, seen = [result], {result}
    while pending:
        node = pending.pop()
        if node in ours:
            return True
        if node.origin and op.is_ancestor(node.origin):  # A generic's nodes come from the ops of its body.
            if isinstance(node, Contraction) and not isinstance(node, Sum):
                return True
            pending += set(node.args) - seen
            seen.update(node.args)
    return False


def _is_on_chip(kind: Attribute) -> bool:
    return isa(kind, TensorType) and any(kind.element_type == dtype.mlir for dtype in DTYPES.values())


def _is_used(op: Operation) -> bool:
    return any(result.first_use for result in op.results)
