"""Imports the contractions of a host compiler's module, and leaves the rest to the host."""

from contextlib import suppress

from xdsl.dialects import bufferization
from xdsl.dialects.builtin import MemRefType, ModuleOp, NoneAttr, TensorType, UnitAttr
from xdsl.ir import Attribute, Block, Operation, OpResult
from xdsl.rewriter import Rewriter
from xdsl.utils.hints import isa
from xdsl.utils.type import get_element_type_or_self

from ...dialects.errors import CubelineError, UnsupportedError
from ...dialects.frontend.linalg import CONTRACTIONS, CONVOLUTIONS
from ...dialects.machine import DTYPES, Architecture
from ...dialects.support.location import name_of
from .emitter import Emitter
from .fusion import Fuser, Output
from .graph import Buffer, Constant, Contraction, Node, Slice, Standalone, Sum, View, is_widening
from .reader import Reader, field_of
from .rules import FRONTENDS, RULES

_LEFT_TO_HOST = (
    *("func.call", "stablehlo.optimization_barrier", "tensor.extract_slice", "stablehlo.slice"),
    *("tensor.concat", "stablehlo.concatenate", "tensor.insert_slice"),
    "tensor.extract",  # A lookup may broadcast along a `?`, which only a whole function's assertions rule out.
)
_RULES = {name: rule for name, rule in RULES.items() if name not in _LEFT_TO_HOST}
_NAMED_CONTRACTIONS = (
    *(f"linalg.{name}" for name in (*CONTRACTIONS, *CONVOLUTIONS)),
    *(f"stablehlo.{name}" for name in ("dot", "dot_general", "convolution")),
)


def import_contractions(module: ModuleOp, arch: Architecture) -> None:
    pending = list(module.body.blocks)
    while pending:
        block = pending.pop()
        for op in block.ops:
            is_on_memrefs = op.operands and isinstance(op.operands[-1].type, MemRefType)
            if name_of(op).startswith("linalg.") and is_on_memrefs and not _has_foreign_type(op, arch):
                _move_to_tensors(op)
        _import_block(block, arch)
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
    if _try_to_read(reader, on_tensors) and _has_product(_work_of(on_tensors, reader.node(result))[0]):
        store = bufferization.MaterializeInDestinationOp.create(
            operands=[result, op.operands[-1]], properties={"writable": UnitAttr()}
        )
        Rewriter.replace_op(op, [*loads, on_tensors, store])
    else:
        for unused in (on_tensors, *loads):
            unused.erase()


def _import_block(block: Block, arch: Architecture) -> None:
    """Takes each contraction, the views and widening casts before it, and the elementwise ops that fuse into it."""
    reader = Reader(_RULES)
    read = [op for op in block.ops if not _has_foreign_type(op, arch) and _try_to_read(reader, op)]
    # A trial shows which values end up in memory. Work on those would be a kernel of its own, and stays the host's.
    trial = _Share(reader, read, stored=set())
    if not trial.fused:
        return
    wanted = (reader.node(result) for result in trial.escaping)
    share = _Share(reader, read, stored=set(Fuser(Emitter(read[0]), trial.from_host).plan(wanted)))
    outputs = [Output(reader.node(result), result.type, result.op) for result in share.escaping]
    replaceable = share.fused | set(filter(_is_used, read))
    for result, replacement in zip(share.escaping, Fuser(Emitter(read[0]), share.from_host).emit(outputs), strict=True):
        result.replace_all_uses_with(replacement)
    for op in reversed(read):
        if op in replaceable and not _is_used(op):
            Rewriter.erase_op(op)


def _has_foreign_type(op: Operation, arch: Architecture) -> bool:
    """Whether it works on a float that only other chips convert. A named contraction is refused later, with those."""
    if name_of(op) not in _RULES or name_of(op) in _NAMED_CONTRACTIONS:
        return False
    converted = {name for cast in arch.cast_elements_per_cycle for name in cast}
    foreign = [dtype.mlir for dtype in DTYPES.values() if dtype.is_float and dtype.name not in converted]
    types = (kind for inner in op.walk() for kind in (*inner.operand_types, *inner.result_types))
    return any(get_element_type_or_self(kind) in foreign for kind in types)


def _try_to_read(reader: Reader, op: Operation) -> bool:
    """Only a malformed contraction is our business. Any other op that cannot be read is the host's."""
    has_memrefs = any(isinstance(kind, MemRefType) for kind in (*op.operand_types, *op.result_types))
    is_call = name_of(op) == "stablehlo.composite" and not field_of(op, "name").data.startswith("chlo.")
    if name_of(op) in _RULES and op.results and not has_memrefs and not is_call:
        with suppress(UnsupportedError if name_of(op) in _NAMED_CONTRACTIONS else CubelineError):
            reader.read(op)
            if not _needs_kernels_of_its_own(reader, op):
                return True
            for result in op.results:
                del reader.values[result]
    return False


def _needs_kernels_of_its_own(reader: Reader, op: Operation) -> bool:
    """Such as a maximum along an axis."""
    nodes = [node for result in op.results if isinstance(node := reader.values[result], Node)]
    work = [own for node in nodes for own in _work_of(op, node)[0]]
    return not _has_product(set(work)) and any(isinstance(own, Standalone | Slice) for own in work)


class _Share:
    """Shares out a block's ops between the kernels and the host."""

    def __init__(self, reader: Reader, read: list[Operation], stored: set[Node]) -> None:
        self.fused: set[Operation] = set()
        """The ops that the kernels take over."""
        self.from_host: dict[Node, Node] = {}
        """The buffers that stand for what the host still computes."""
        in_flight: set[Node] = set()
        views: set[Operation] = set()
        for result in (result for op in read for result in op.results):
            if not isinstance(node := reader.values[result], Node):
                continue
            own, arguments = _work_of(result.op, node)
            if _has_product(own) or (arguments & in_flight and not any(isinstance(x, Sum) for x in own)):
                self.fused.add(result.op)
                if all(isinstance(x, View) for x in own):
                    views.add(result.op)
                if node not in stored:
                    in_flight.add(node)
            elif own and _is_computed(node) and _is_on_chip(result.type):
                self.from_host[node] = Buffer(node.shape, node.dtype, (), result)
        for op in reversed(read):
            if any(self._escapes(result) and (op in views or not _is_on_chip(result.type)) for result in op.results):
                self.fused.discard(op)
        self.escaping = [result for op in read if op in self.fused for result in op.results if self._escapes(result)]
        """The results that the host needs from the kernels."""

    def _escapes(self, result: OpResult) -> bool:
        return any(use.operation not in self.fused for use in result.uses)


def _work_of(op: Operation, result: Node) -> tuple[set[Node], set[Node]]:
    """The nodes that `op` has added to give `result`, and the earlier ones that they take."""
    pending, own, arguments = [result], set[Node](), set[Node]()
    while pending:
        node = pending.pop()
        if not (node.origin and op.is_ancestor(node.origin)):  # A generic's nodes come from the ops of its body.
            arguments.add(node)
        elif node not in own:
            own.add(node)
            pending += node.args
    return own, arguments


def _has_product(nodes: set[Node]) -> bool:
    """A plain sum is left to the host."""
    return any(isinstance(node, Contraction) and not isinstance(node, Sum) for node in nodes)


def _is_computed(node: Node) -> bool:
    """If not, a kernel reads it as cheaply from its source."""
    return not isinstance(node, View | Buffer | Constant) and not is_widening(node)


def _is_on_chip(kind: Attribute) -> bool:
    return isa(kind, TensorType) and any(kind.element_type == dtype.mlir for dtype in DTYPES.values())


def _is_used(op: Operation) -> bool:
    return any(result.first_use for result in op.results)
