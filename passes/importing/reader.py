"""Reads a block's ops into the graph. Ops are matched by name, so they may be a host compiler's own."""

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.dialects.builtin import DYNAMIC_INDEX, ArrayAttr, IndexType, MemRefType, NoneAttr, TensorType, i1
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dialects.errors import CubelineError, InputError, LimitError, UnsupportedError
from ...dialects.machine import F32, I8, I32, DType, dtype_named
from ...dialects.support.location import describe, name_of
from .graph import F64, I64, Buffer, Constant, Node, constant
from .pieces import surrounded
from .refusals import first_out_of_scope, refusal_of
from .sizes import Shape, Size, Symbol, require_shape, static

MAX_OPS = 200_000
"""In a function, with its calls inlined."""


@dataclass(frozen=True)
class Deferred:
    """A value that only certain ops can take. Any other refuses the op that made it."""

    op: Operation


@dataclass(frozen=True)
class Sizes(Deferred):
    """A size, or a list of them, that depends on a `?`."""

    sizes: Shape


@dataclass(frozen=True)
class SizeTest(Deferred):
    """Whether two lists of sizes are equal."""

    sides: tuple[Shape, Shape]


@dataclass(frozen=True)
class Padded(Deferred):
    """A tensor with zeros around it, which a convolution takes without a copy."""

    source: Node
    low: Sequence[int]
    high: Sequence[int]


Value = Node | Deferred
Rule = Callable[["Reader", Operation], Value | Sequence[Value]]
"""Gives the values of an op's results."""


@contextmanager
def blaming(op: Operation | None) -> Generator[None]:
    """Makes an error name `op` and its line, unless it names an op already."""
    try:
        yield
    except CubelineError as error:
        if op is None or hasattr(error, "op"):
            raise
        blamed = type(error)(f"{describe(op)}: {error}")
        blamed.op = op  # pyright: ignore[reportAttributeAccessIssue]
        raise blamed from None


def refuse_if_out_of_scope(op: Operation) -> None:
    if found := first_out_of_scope(op):
        with blaming(found):
            raise UnsupportedError(refusal_of(found))


def is_shaped(kind: Attribute) -> bool:
    return isinstance(kind, TensorType | MemRefType)


def element_of(kind: Attribute) -> Attribute:
    return cast(TensorType, kind).element_type if isinstance(kind, TensorType | MemRefType) else kind


def is_truth(value: SSAValue) -> bool:
    return element_of(value.type) == i1


def extents_of(kind: Attribute) -> tuple[int, ...]:
    return kind.get_shape() if isinstance(kind, TensorType | MemRefType) else ()


def stored_dtype(kind: Attribute) -> DType:
    """The element type of a tensor in memory."""
    dtype = dtype_named(element_of(kind))
    if dtype.bits < 8 or not (dtype.is_float or dtype in (I8, I32)):
        raise UnsupportedError(f"cubeline cannot import unsigned, 4-bit or 64-bit tensors, such as this one of {dtype}")
    return dtype


def dtype_of(kind: Attribute) -> DType:
    element = element_of(kind)
    return {i1: F32, F64.mlir: F64, I64.mlir: I64, IndexType(): I64}.get(element) or stored_dtype(kind)


def field_of(op: Operation, name: str) -> Any:
    """An op's property or attribute, or None."""
    return op.properties.get(name, op.attributes.get(name))


def integers(op: Operation, name: str) -> list[int]:
    if (attribute := field_of(op, name)) is None:
        return []
    if isinstance(attribute, ArrayAttr):
        return [item.value.data for item in cast(Any, attribute)]
    return list(attribute.get_values()) if hasattr(attribute, "get_values") else [attribute.value.data]


def buffer_of(value: SSAValue) -> Buffer:
    """A tensor that exists before the graph, with a new symbol for each `?`."""
    kind = value.type
    if not isinstance(kind, TensorType):
        raise UnsupportedError(f"cubeline takes tensors, not {kind}")
    if not isinstance(kind.encoding, NoneAttr):
        raise UnsupportedError(f"only tile ops take a tensor with an encoding, such as {kind.encoding}")
    shape = [Size(1, (Symbol(value, i),)) if n == DYNAMIC_INDEX else Size(n) for i, n in enumerate(kind.get_shape())]
    return Buffer(tuple(shape), stored_dtype(value.type), (), value)


@dataclass
class Reader:
    rules: Mapping[str, Rule]
    values: dict[SSAValue, Value] = field(default_factory=dict[SSAValue, Value])
    """A memref's is its latest content."""
    ops_read: int = 0
    loops: Sequence[Hashable] = ()
    """Inside a `linalg.generic`, the loop that runs over each dimension of `loop_shape`."""
    loop_shape: Shape = ()

    def value(self, value: SSAValue) -> Value:
        """One from outside the block is a buffer, unless it is a constant."""
        if value not in self.values:
            if isinstance(op := value.owner, Operation) and name_of(op) in ("arith.constant", "stablehlo.constant"):
                self.read(op)
            else:
                self.values[value] = buffer_of(value)
        return self.values[value]

    def node(self, value: SSAValue) -> Node:
        found = self.value(value)
        if isinstance(found, Node):
            return found
        with blaming(found.op):
            if not isinstance(found, Padded):
                raise UnsupportedError("cubeline cannot compile this op but to give a shape")
            whole = surrounded(found.source, constant(0, found.source.dtype), found.low, found.high)
        self._define(found.op, [whole])
        self.values[value] = whole
        return whole

    def has_sizes(self, *values: SSAValue) -> bool:
        """Whether any of them is worked out from a `?`."""
        return any(not isinstance(self.value(value), Node | Padded) for value in values)

    def nodes(self, values: Sequence[SSAValue]) -> list[Node]:
        return [self.node(value) for value in values]

    def sizes(self, *values: SSAValue) -> Shape | None:
        """The sizes that `values` hold, if they are all known."""
        sizes: list[Size] = []
        for value in map(self.value, values):
            if isinstance(value, Sizes):
                sizes += value.sizes
            elif isinstance(value, Constant) and not value.dtype.is_float and len(value.shape) < 2:
                repeats = value.shape[0].extent if value.shape and value.array.size == 1 else 1
                sizes += static(value.array.ravel().tolist() * repeats)
            else:
                return None
        return tuple(sizes)

    def read(self, op: Operation) -> None:
        with blaming(op):
            self.ops_read += 1
            if self.ops_read > MAX_OPS:
                raise LimitError(f"with its calls inlined, the function has more ops than the limit of {MAX_OPS:,}")
            if (rule := self.rules.get(name_of(op))) is None:
                raise UnsupportedError(refusal_of(op))
            try:
                results = rule(self, op)
                self._define(op, [results] if isinstance(results, Node | Deferred) else results)
            except RecursionError:
                raise LimitError("calls or views nest too deeply") from None
            except CubelineError:
                raise
            except (ValueError, TypeError, LookupError, AttributeError, StopIteration) as error:
                # Nothing has verified the op: it is a host's, or one that we only know how to parse.
                raise InputError("its operands or attributes are malformed") from error

    def evaluate(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """What a body or a callee gives for `arguments`."""
        self.values.update(zip(block.args, arguments, strict=True))
        *ops, terminator = block.ops
        for op in ops:
            self.read(op)
        return [self.value(operand) for operand in terminator.operands]

    def _define(self, op: Operation, values: Sequence[Value]) -> None:
        for value in values:
            if isinstance(value, Node):
                _claim(value, op)
        if not op.results:
            return
        for result, value in zip(op.results, values, strict=True):
            if isinstance(value, Node) and is_shaped(result.type):
                require_type(value, result.type)
            self.values[result] = value


def require_type(node: Node, kind: Attribute) -> None:
    declared = extents_of(kind)
    if len(declared) != len(node.shape) or node.dtype != dtype_of(kind):
        raise InputError(f"the result is {'x'.join([*map(str, node.shape), node.dtype.name])}, not {kind}")
    sizes = [
        size if extent == DYNAMIC_INDEX else Size(extent) for size, extent in zip(node.shape, declared, strict=True)
    ]
    require_shape(node.shape, tuple(sizes))


def _claim(result: Node, op: Operation) -> None:
    """Makes `op` the origin of the nodes that it has added."""
    pending = [result]
    while pending:
        if (node := pending.pop()).origin is None:
            node.origin = op
            pending += node.args
