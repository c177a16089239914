"""Replaces the ops of whole functions, or only the contractions of a host's module."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, MemRefType, ModuleOp, NoneAttr, StringAttr, TensorType
from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.utils.hints import isa

from ...dialects.errors import UnsupportedError
from ...dialects.host import ComputeOp, LaunchOp, ReinterpretOp
from ...dialects.locations import name_of
from ...dialects.machine import DTYPES, dtype_named
from ...dialects.registry import DIALECTS
from . import common_ops, linalg_ops, stablehlo_ops
from .emitter import Emitter
from .fusion import Fuser
from .graph import Buffer, Constant, Contraction, Node, View, is_widening, scalar_of
from .reader import Reader, blaming, buffer_of, element_of, extents_of, is_shaped

_RULES = common_ops.RULES | linalg_ops.RULES | stablehlo_ops.RULES
_OWN_OPS = frozenset(op for dialect in DIALECTS for op in dialect.operations)
_HOST_OPS = (ComputeOp, ReinterpretOp, LaunchOp)
_FRONTENDS = ("linalg.", "stablehlo.", "chlo.", "func.call")


def import_functions(module: ModuleOp) -> None:
    functions = [op for op in module.walk() if isinstance(op, func.FuncOp)]
    foreign = [function for function in functions if _is_foreign(function)]
    private = [function for function in foreign if function.sym_visibility == StringAttr("private")]
    entries = [function for function in foreign if function not in private] or private[:1]
    for function in entries:
        _import_function(function)
    for function in private:
        if function not in entries:
            Rewriter.erase_op(function)
    for op in module.walk():
        if name_of(op).startswith(_FRONTENDS[:-1]):
            with blaming(op):
                raise UnsupportedError("cubeline compiles this op only inside a func.func")


def _is_foreign(function: func.FuncOp) -> bool:
    """Whether it is neither a kernel nor a host function of ours."""
    if function.is_declaration:
        return False
    if any(name_of(op).startswith(_FRONTENDS) for op in function.walk()):
        return True
    is_kernel = any(isinstance(kind, MemRefType) for kind in function.function_type.inputs)
    return (
        not is_kernel
        and not any(type(op) in _OWN_OPS for op in function.walk())
        and bool(function.function_type.outputs)
    )


def _import_function(function: func.FuncOp) -> None:
    with blaming(function):
        if len(function.body.blocks) != 1:
            raise UnsupportedError("cubeline cannot compile a function with branches")
    block, reader = function.body.block, Reader(_RULES)
    originals, (*ops, terminator) = block.args, block.ops
    with blaming(function):
        arguments = {old: buffer_of(_as_tensor(old)) for old in originals if _is_plain(old.type)}
    reader.values.update(arguments.items())
    imported = [op for op in ops if not isinstance(op, _HOST_OPS)]
    for op in imported:
        reader.read(op)

    fuser = Fuser(Emitter(ops[0] if ops else terminator))
    for old, buffer in arguments.items():
        for symbol in (symbol for size in buffer.shape for symbol in size.symbols):
            fuser.emitter.check(symbol, f"argument {originals.index(old)}")
    written = [old for old, buffer in arguments.items() if reader.values[old] is not buffer]
    terminator.operands = [*terminator.operands, *(old for old in written if old not in terminator.operands)]
    users = [*(op for op in ops if isinstance(op, _HOST_OPS)), terminator]
    _replace(fuser, reader, [(user, value) for user in users for value in user.operands if value in reader.values])

    for op in reversed(imported):
        Rewriter.erase_op(op)
    for old, buffer in arguments.items():
        if buffer.value is not old:
            buffer.value.name_hint = old.name_hint
            block.erase_arg(old)
    function.function_type = FunctionType.from_lists(block.arg_types, terminator.operand_types)


def _is_plain(kind: Attribute) -> bool:
    return not isinstance(kind, TensorType) or isinstance(kind.encoding, NoneAttr)


def _as_tensor(argument: BlockArgument) -> SSAValue:
    """The argument, or a tensor after it that will take a memref's place."""
    if not isa(kind := argument.type, MemRefType):
        return argument
    if not isinstance(kind.layout, NoneAttr):
        raise UnsupportedError(f"cubeline takes only dense memrefs, not {kind}")
    return argument.block.insert_arg(TensorType(kind.element_type, kind.get_shape()), argument.index + 1)


def _replace(fuser: Fuser, reader: Reader, uses: Sequence[tuple[Operation, SSAValue]]) -> None:
    """Computes each value before its user, and hands it over."""
    plan = deque(fuser.plan(reader.node(value) for _, value in uses))
    for user, value in uses:
        with blaming(user):
            result = _emit(fuser, plan, reader.node(value), value.type, user)
        value.replace_uses_with_if(result, lambda use, user=user: use.operation is user)


def _emit(fuser: Fuser, plan: deque[Node], node: Node, kind: Attribute, before: Operation) -> SSAValue:
    if not is_shaped(kind):
        raise UnsupportedError(f"cubeline returns tensors, not {kind}")
    dtype_named(element_of(kind))
    fuser.emitter.before = before
    while plan and plan[0].age <= node.age:
        fuser.compute(plan.popleft())
    return fuser.emitter.view(fuser.dense(node), node.shape, declared=extents_of(kind))


def import_contractions(module: ModuleOp) -> None:
    pending = list(module.body.blocks)
    while pending:
        block = pending.pop()
        _import_block(block)
        nested = (op for op in block.ops if not name_of(op).startswith(_FRONTENDS))
        pending += (inner for op in nested for region in op.regions for inner in region.blocks)


def _import_block(block: Block) -> None:
    """Takes each contraction, the views and casts before it, and the elementwise ops after it."""
    reader, fused, read = Reader(_RULES), set[Operation](), list[Operation]()
    ours: set[Node] = set()
    hosts: dict[Node, Node] = {}
    for op in block.ops:
        if not _try_to_read(reader, op):
            continue
        read.append(op)
        for result in op.results:
            if not isinstance(node := reader.values[result], Node):
                continue
            if _follows_contraction(node, op, ours):
                ours.add(node)
                fused.add(op)
            elif not isinstance(node, View | Buffer | Constant) and not is_widening(node) and _is_on_chip(result.type):
                hosts.setdefault(node, Buffer(node.shape, node.dtype, (), result))
    for op in reversed(read):
        if any(use.operation not in fused for v in op.results if not _is_on_chip(v.type) for use in v.uses):
            fused.discard(op)
    if not fused:
        return
    escaping = [
        (op, result)
        for op in read
        if op in fused
        for result in op.results
        if any(use.operation not in fused for use in result.uses)
    ]
    fuser = Fuser(Emitter(read[0]), hosts)
    plan = deque(fuser.plan(reader.node(result) for _, result in escaping))
    replacements = [_emit(fuser, plan, reader.node(result), result.type, op) for op, result in escaping]
    was_used = {op for op in read if any(result.first_use for result in op.results)}
    for (_, result), replacement in zip(escaping, replacements, strict=True):
        result.replace_all_uses_with(replacement)
    for op in reversed(read):
        if (op in fused or op in was_used) and not any(result.first_use for result in op.results):
            Rewriter.erase_op(op)


def _is_on_chip(kind: Attribute) -> bool:
    return isa(kind, TensorType) and any(kind.element_type == dtype.mlir for dtype in DTYPES.values())


def _try_to_read(reader: Reader, op: Operation) -> bool:
    name = name_of(op)
    if name not in _RULES or not op.results or name == "func.call":
        return False
    if any(isinstance(kind, MemRefType) for kind in (*op.operand_types, *op.result_types)):
        return False
    with suppress(UnsupportedError):
        reader.read(op)
        return True
    return False


def _follows_contraction(result: Node, op: Operation, ours: set[Node]) -> bool:
    """Whether `op` adds a product, or works on the result of one. A plain sum is left to the host."""
    pending, seen = [result], {result}
    while pending:
        node = pending.pop()
        if node in ours or (isinstance(node, Contraction) and node.origin is op and scalar_of(node.args[1]) != 1):
            return True
        if node.origin is op:
            pending += set(node.args) - seen
            seen.update(node.args)
    return False
