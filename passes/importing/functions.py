"""Imports whole functions."""

from collections.abc import Callable, Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, MemRefType, ModuleOp, NoneAttr, StringAttr, TensorType, i8
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.traits import SymbolTable
from xdsl.utils.hints import isa

from ...dialects.errors import UnsupportedError
from ...dialects.registry import DIALECTS
from ...dialects.support.location import name_of
from ...dialects.tile.host import ColumnsOp, ConcatOp, KernelOp, LaunchOp, ReinterpretOp
from . import arithmetic
from .attention import as_attention
from .emitter import Emitter
from .fusion import Fuser, Output
from .graph import Buffer, Node
from .layer_products import join_layer_products
from .reader import Reader, blaming, buffer_of, element_of, extents_of, is_shaped, is_truth, refuse_if_out_of_scope
from .reductions import on_vector_cores
from .rewriting import rewritten
from .rules import FRONTENDS, RULES
from .variance import narrow_variances

_OWN_OPS = frozenset(op for dialect in DIALECTS for op in dialect.operations)
_HOST_OPS = (KernelOp, ReinterpretOp, ColumnsOp, ConcatOp, LaunchOp)


def import_functions(module: ModuleOp, read: "Callable[[func.FuncOp], Function] | None" = None) -> None:
    foreign = foreign_functions(module)
    entries = [function for function in foreign if function.sym_visibility != StringAttr("private")] or foreign[:1]
    # All are read before any is rewritten, since one may call another.
    for function in list(map(read or Function, entries)):
        function.rewrite()
        join_layer_products(function.function)
    for function in foreign:
        if function not in entries:
            Rewriter.erase_op(function)
    for op in module.walk():
        if name_of(op).startswith(FRONTENDS):
            with blaming(op):
                raise UnsupportedError("cubeline compiles this op only inside a func.func")


def foreign_functions(module: ModuleOp) -> list[func.FuncOp]:
    return [op for op in module.walk() if isinstance(op, func.FuncOp) and _is_foreign(op)]


def _is_foreign(function: func.FuncOp) -> bool:
    """Whether it is neither a kernel nor a host function of ours."""
    if any(name_of(op).startswith(FRONTENDS) for op in function.walk()):
        return True
    if function.is_declaration or any(type(op) in _OWN_OPS for op in function.walk()):
        return False
    return len(function.function_type.outputs) > 0 or any(map(_may_write, function.walk()))


def _may_write(op: Operation) -> bool:
    """Whether it is a copy between memrefs, or calls a function of this module."""
    if isinstance(op, func.CallOp):
        callee = SymbolTable.lookup_symbol(op, op.callee)
        return isinstance(callee, func.FuncOp) and not callee.is_declaration
    return name_of(op) == "memref.copy"


class Function:
    """A function that has been read. Any `tile` ops in it stay."""

    def __init__(self, function: func.FuncOp, reader: Reader | None = None) -> None:
        self.function, self.reader = function, reader or Reader(RULES)
        self.refuse_what_is_out_of_scope()
        with blaming(function):
            if len(function.body.blocks) != 1:
                raise UnsupportedError("cubeline cannot compile a function with branches")
            self.block = function.body.block
            self.originals = self.block.args
            taken = {old: self.take(old) for old in self.originals if _is_plain(old.type)}
        self.arguments = {old: buffer for old, (buffer, _) in taken.items()}
        self._given = {old: node for old, (_, node) in taken.items()}
        self.reader.values.update(self._given.items())
        narrow_variances(self.block)
        *ops, self.terminator = self.block.ops
        self.kept = [*(op for op in ops if isinstance(op, _HOST_OPS)), self.terminator]
        self.imported = [op for op in ops if not isinstance(op, _HOST_OPS)]
        for op in self.imported:
            self.reader.read(op)

    def refuse_what_is_out_of_scope(self) -> None:
        """First of all, since what else is wrong, such as a gather's i64 indices, says less."""
        refuse_if_out_of_scope(self.function)

    def take(self, argument: BlockArgument) -> tuple[Buffer, Node]:
        """The tensor that the new function takes for this argument, and the argument's value."""
        buffer = buffer_of(_as_tensor(argument))
        return buffer, loaded(argument, buffer)

    def results(self) -> list[SSAValue]:
        """Those that it returns, and then each memref that it wrote."""
        returned = self.terminator.operands
        written = [old for old, given in self._given.items() if self.reader.values[old] is not given]
        return [*returned, *(old for old in written if old not in returned)]

    def rewrite(self) -> None:
        reader, terminator = self.reader, self.terminator
        emitter = Emitter(next(iter(self.block.ops)))
        for old, buffer in self.arguments.items():
            for symbol in (symbol for size in buffer.shape for symbol in size.symbols):
                emitter.check(symbol, f"argument {self.originals.index(old)}")

        terminator.operands = self.results()
        uses = [(op, i, value) for op in self.kept for i, value in enumerate(op.operands) if value in reader.values]
        nodes = rewritten([reader.node(value) for _, _, value in uses], _rewrite)
        outputs = [Output(node, value.type, op) for node, (op, _, value) in zip(nodes, uses, strict=True)]
        results = Fuser(emitter).emit(outputs)
        for (op, i, _), result in zip(uses, results, strict=True):
            op.operands[i] = result

        for op in reversed(self.imported):
            Rewriter.erase_op(op)
        for old, buffer in self.arguments.items():
            if buffer.value is not old:
                buffer.value.name_hint = old.name_hint
                self.block.erase_arg(old)
        self.function.function_type = FunctionType.from_lists(self.block.arg_types, terminator.operand_types)


def _rewrite(node: Node, users: Sequence[Node | None]) -> Node | None:
    return as_attention(node, users) or on_vector_cores(node)


def _is_plain(kind: Attribute) -> bool:
    return not isinstance(kind, TensorType) or isinstance(kind.encoding, NoneAttr)


def loaded(value: SSAValue, buffer: Buffer) -> Node:
    """Truth values lie in memory as i8, where all but 0 is true."""
    return arithmetic.invert(arithmetic.equal(buffer, 0)) if is_truth(value) else buffer


def _as_tensor(argument: BlockArgument) -> SSAValue:
    """The argument, or a tensor after it that will take the place of a memref or of truth values."""
    kind = argument.type
    if not isa(kind, MemRefType) and not (is_shaped(kind) and is_truth(argument)):
        return argument
    if isa(kind, MemRefType) and not isinstance(kind.layout, NoneAttr):
        raise UnsupportedError(f"cubeline takes only dense memrefs, not {kind}")
    element = i8 if is_truth(argument) else element_of(kind)
    return argument.block.insert_arg(TensorType(element, extents_of(kind)), argument.index + 1)
