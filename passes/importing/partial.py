"""Imports what can be of a function, so that it can be timed. The program that this gives computes something else."""

from dataclasses import dataclass, field

from xdsl.dialects import func
from xdsl.dialects.builtin import DYNAMIC_INDEX, ModuleOp, TensorType, f32, i8, i32
from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue
from xdsl.utils.hints import isa

from ...dialects.errors import UnsupportedError
from ...dialects.machine import DTYPES
from ...dialects.support.location import line_of, name_of
from .functions import Function, import_functions, loaded
from .graph import F64, I64, Buffer, Constant, Node, cast, narrowed
from .reader import Deferred, Reader, blaming, buffer_of, dtype_of, element_of, is_truth, refuse_if_out_of_scope
from .rules import RULES


@dataclass(frozen=True)
class Omission:
    op: str
    line: int | None
    reason: str


def import_partly(module: ModuleOp) -> list[Omission]:
    """Each op that cannot be compiled is left out: its operands become results, and its results new arguments."""
    omissions: dict[Operation, Omission] = {}
    import_functions(module, lambda function: _PartialFunction(function, omissions))
    return list(omissions.values())


class _Missing(Deferred):
    """The result of an op that was left out, where no argument can stand for it."""


def _stand_in_type(value: SSAValue) -> TensorType | None:
    """One that the chip can store, for a tensor of any type that the import knows."""
    if not isa(value.type, TensorType):
        return None
    try:
        element = i8 if is_truth(value) else {F64: f32, I64: i32}.get(dtype_of(value.type), element_of(value.type))
    except UnsupportedError:
        return None
    return TensorType(element, value.type.get_shape(), value.type.encoding)


def _standing_for(value: SSAValue, buffer: Buffer) -> Node:
    return loaded(value, buffer) if is_truth(value) else cast(buffer, dtype_of(value.type))


@dataclass
class _LenientReader(Reader):
    entry: Block = field(kw_only=True)
    omissions: dict[Operation, Omission] = field(kw_only=True)
    cut_off: list[Node] = field(default_factory=list[Node])
    """What the ops that were left out would have read."""

    def read(self, op: Operation) -> None:
        if not isinstance(op.parent_op(), func.FuncOp):
            return super().read(op)
        used = [value for inner in op.walk() for value in inner.operands if not op.is_ancestor(value.owner)]
        try:
            if any(isinstance(self.values.get(value), _Missing) for value in used):
                with blaming(op):
                    raise UnsupportedError("it needs a value that cubeline can neither compute nor stand in for")
            refuse_if_out_of_scope(op)
            super().read(op)
        except UnsupportedError as error:
            self._leave_out(op, used, error)

    def _leave_out(self, op: Operation, used: list[SSAValue], error: UnsupportedError) -> None:
        reason = str(error).partition(f"{name_of(getattr(error, 'op', op))}: ")[2]
        self.omissions[op] = Omission(name_of(op), line_of(op), reason)
        self.cut_off += (node for value in used if isinstance(node := self.values.get(value), Node))
        for result in op.results:
            kind = _stand_in_type(result)
            if kind is None or DYNAMIC_INDEX in kind.get_shape():
                self.values[result] = _Missing(op)
            else:
                argument = self.entry.insert_arg(kind, len(self.entry.args))
                self.values[result] = _standing_for(result, buffer_of(argument))


class _PartialFunction(Function):
    def __init__(self, function: func.FuncOp, omissions: dict[Operation, Omission]) -> None:
        self._lenient = _LenientReader(RULES, entry=function.body.blocks[0], omissions=omissions)
        super().__init__(function, self._lenient)

    def refuse_what_is_out_of_scope(self) -> None:
        """Its reader leaves that out."""

    def take(self, argument: BlockArgument) -> tuple[Buffer, Node]:
        kind = _stand_in_type(argument)
        if kind is None or kind == argument.type:
            return super().take(argument)
        buffer = buffer_of(self.block.insert_arg(kind, argument.index + 1))
        return buffer, _standing_for(argument, buffer)

    def results(self) -> list[SSAValue]:
        returned = [self.reader.values.get(value, value) for value in super().results()]
        results = [value for value in returned if isinstance(value, SSAValue)]
        for node in dict.fromkeys(narrowed(x) for x in (*returned, *self._lenient.cut_off) if isinstance(x, Node)):
            if node.dtype.name in DTYPES and not isinstance(node, Buffer | Constant):
                results.append(self._value_for(node))
        return results

    def _value_for(self, node: Node) -> SSAValue:
        kind: Attribute = TensorType(node.dtype.mlir, [size.extent for size in node.shape])
        value = Block(arg_types=[kind]).args[0]
        self.reader.values[value] = node
        return value
