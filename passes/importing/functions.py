"""Imports whole functions."""

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, MemRefType, ModuleOp, NoneAttr, StringAttr, TensorType
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.traits import SymbolTable
from xdsl.utils.hints import isa

from ...dialects.errors import UnsupportedError
from ...dialects.registry import DIALECTS
from ...dialects.support.location import name_of
from ...dialects.tile.host import ColumnsOp, KernelOp, LaunchOp, ReinterpretOp
from .emitter import Emitter
from .fusion import Fuser, Output
from .reader import Reader, blaming, buffer_of
from .rules import FRONTENDS, RULES

_OWN_OPS = frozenset(op for dialect in DIALECTS for op in dialect.operations)
_HOST_OPS = (KernelOp, ReinterpretOp, ColumnsOp, LaunchOp)


def import_functions(module: ModuleOp) -> None:
    foreign = foreign_functions(module)
    entries = [function for function in foreign if function.sym_visibility != StringAttr("private")] or foreign[:1]
    # All are read before any is rewritten, since one may call another.
    for function in list(map(_Function, entries)):
        function.rewrite()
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


class _Function:
    """A function that has been read. Any `tile` ops in it stay."""

    def __init__(self, function: func.FuncOp) -> None:
        self.function, self.reader = function, Reader(RULES)
        with blaming(function):
            if len(function.body.blocks) != 1:
                raise UnsupportedError("cubeline cannot compile a function with branches")
            self.block = function.body.block
            self.originals = self.block.args
            self.arguments = {old: buffer_of(_as_tensor(old)) for old in self.originals if _is_plain(old.type)}
        self.reader.values.update(self.arguments.items())
        *ops, self.terminator = self.block.ops
        self.kept = [*(op for op in ops if isinstance(op, _HOST_OPS)), self.terminator]
        self.imported = [op for op in ops if not isinstance(op, _HOST_OPS)]
        for op in self.imported:
            self.reader.read(op)

    def rewrite(self) -> None:
        reader, terminator = self.reader, self.terminator
        emitter = Emitter(next(iter(self.block.ops)))
        for old, buffer in self.arguments.items():
            for symbol in (symbol for size in buffer.shape for symbol in size.symbols):
                emitter.check(symbol, f"argument {self.originals.index(old)}")

        written = [old for old, buffer in self.arguments.items() if reader.values[old] is not buffer]
        terminator.operands = [*terminator.operands, *(old for old in written if old not in terminator.operands)]
        uses = [(op, i, value) for op in self.kept for i, value in enumerate(op.operands) if value in reader.values]
        results = Fuser(emitter).emit([Output(reader.node(value), value.type, op) for op, _, value in uses])
        for (op, i, _), result in zip(uses, results, strict=True):
            op.operands[i] = result

        for op in reversed(self.imported):
            Rewriter.erase_op(op)
        for old, buffer in self.arguments.items():
            if buffer.value is not old:
                buffer.value.name_hint = old.name_hint
                self.block.erase_arg(old)
        self.function.function_type = FunctionType.from_lists(self.block.arg_types, terminator.operand_types)


def _is_plain(kind: Attribute) -> bool:
    return not isinstance(kind, TensorType) or isinstance(kind.encoding, NoneAttr)


def _as_tensor(argument: BlockArgument) -> SSAValue:
    """The argument, or a tensor after it that will take a memref's place."""
    if not isa(kind := argument.type, MemRefType):
        return argument
    if not isinstance(kind.layout, NoneAttr):
        raise UnsupportedError(f"cubeline takes only dense memrefs, not {kind}")
    return argument.block.insert_arg(TensorType(kind.element_type, kind.get_shape()), argument.index + 1)
