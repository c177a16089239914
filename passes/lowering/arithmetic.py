"""An epilogue's steps as vector instructions on one chunk in UB."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise

from xdsl.ir import SSAValue

from ...dialects import vector
from ...dialects.errors import UnsupportedError
from ...dialects.machine import DTYPES, I8, I32, Architecture, DType, round_up
from ...dialects.spec.epilogue import ACC, Argument, Epilogue, Step
from ...dialects.support.attributes import Comparison, ComparisonAttr, ScalarAttr
from ...dialects.support.instruction import dtype_of
from ..builder import Index, emit
from .elementary import in_primitives

_UNARY = {"abs": vector.AbsOp, "exp": vector.ExpOp, "log": vector.LnOp, "sqrt": vector.SqrtOp}
_COMMUTATIVE = {"add": vector.AddOp, "mul": vector.MulOp, "max": vector.MaxOp, "min": vector.MinOp}
_BINARY = _COMMUTATIVE | {"sub": vector.SubOp, "div": vector.DivOp}


def cast_route(source: DType, destination: DType, arch: Architecture) -> list[DType]:
    """The fewest casts that convert as one would, with a single rounding."""
    if source.is_float and not destination.is_float and destination != I32:
        return cast_route(source, I32, arch) + cast_route(I32, destination, arch)[1:]
    routes = [[source]]
    for route in routes:
        if route[-1] == destination:
            return route
        onward = (DTYPES[to] for start, to in arch.cast_elements_per_cycle if start == route[-1].name)
        routes += [
            [*route, dtype] for dtype in onward if dtype not in route and (dtype.is_float or dtype == destination)
        ]
    raise UnsupportedError(f"the vector cores of architecture {arch} cannot convert {source} to {destination}")


class Scratch:
    """Temporary buffers of one chunk each, reused as soon as nothing holds them."""

    def __init__(self, allocate: Callable[[DType], SSAValue], arch: Architecture) -> None:
        self.allocate, self.arch = allocate, arch
        self.holders: dict[SSAValue, int] = {}

    def take(self, dtype: DType) -> SSAValue:
        free = (buffer for buffer, holders in self.holders.items() if not holders and dtype_of(buffer) == dtype)
        buffer = next(free, None) or self.allocate(dtype)
        self.holders[buffer] = 1
        return buffer

    def hold(self, buffer: SSAValue) -> SSAValue:
        if buffer in self.holders:
            self.holders[buffer] += 1
        return buffer

    def release(self, *buffers: SSAValue) -> None:
        for buffer in buffers:
            if buffer in self.holders:
                self.holders[buffer] -= 1

    def cast(self, buffer: SSAValue, dtype: DType, count: Index, into: SSAValue | None = None) -> SSAValue:
        """Gives up `buffer` for one that holds it as `dtype`."""
        hops = list(pairwise(cast_route(dtype_of(buffer), dtype, self.arch)))
        for number, (_, to) in enumerate(hops, 1):
            converted = into if into and number == len(hops) else self.take(to)
            emit(vector.CastOp, src=buffer, dst=converted, count=count)
            self.release(buffer)
            buffer = converted
        return buffer


class Evaluation:
    """`sources` build `acc` and each input, as a buffer of `count` elements, when it is first needed."""

    def __init__(
        self,
        epilogue: Epilogue,
        sources: Mapping[str, Callable[[], SSAValue]],
        types: tuple[DType, list[DType]],
        scratch: Scratch,
        count: Index,
    ) -> None:
        self.epilogue = in_primitives(epilogue)
        self.types = self.epilogue.types(*types)
        self.sources, self.scratch, self.count = sources, scratch, count
        self.values: dict[str, SSAValue] = {}
        self.uses = Counter([self.epilogue.result, *(arg for step in self.epilogue.steps for arg in step.args)])

    def into(self, out: SSAValue) -> SSAValue:
        """The buffer with the result. It is `out`, unless no instruction was left to write there."""
        for number, step in enumerate(self.epilogue.steps):
            name = f"t{number}"
            is_final = name == self.epilogue.result and self.types[name] == dtype_of(out)
            self.values[name] = self._step(step, self.types[name], out if is_final else None)
        return self._operand(self.epilogue.result, dtype_of(out), out)

    def _step(self, step: Step, dtype: DType, into: SSAValue | None) -> SSAValue:
        op, args = step.op, list(step.args)
        if op in DTYPES:
            return self._operand(args[0], dtype, into)
        if op == "sub" and not isinstance(args[1], str):
            op, args = "add", [args[0], -args[1]]
        if op in _COMMUTATIVE and not isinstance(args[0], str):
            args = args[::-1]
        if op in _COMMUTATIVE and not isinstance(args[1], str):
            return self._emit(_BINARY[op], dtype, into, {"lhs": args[0]}, scalar=ScalarAttr(float(args[1])))
        if op in _BINARY:
            return self._emit(_BINARY[op], dtype, into, {"lhs": args[0], "rhs": args[1]})
        if op in _UNARY:
            return self._emit(_UNARY[op], dtype, into, {"src": args[0]})
        mask, comparison = self.scratch.take(I8), ComparisonAttr(Comparison(op.removeprefix("if_")))
        whole_repeats = round_up(self.count, dtype.elements(vector.REPEAT_BYTES))  # Compare leaves out a remainder.
        compared = {"lhs": args[0], "rhs": args[1]}
        self._emit(vector.CompareOp, dtype, mask, compared, comparison=comparison, count=whole_repeats)
        result = self._emit(vector.SelectOp, dtype, into, {"lhs": args[2], "rhs": args[3]}, mask=mask)
        self.scratch.release(mask)
        return result

    def _emit(
        self,
        kind: type[vector.VectorOp],
        dtype: DType,
        into: SSAValue | None,
        args: dict[str, Argument],
        **more: object,
    ) -> SSAValue:
        operands = {field: self._operand(arg, dtype) for field, arg in args.items()}
        self.scratch.release(*operands.values())
        return emit(kind, dst=into or self.scratch.take(dtype), **operands, **{"count": self.count, **more}).dst

    def _operand(self, arg: Argument, dtype: DType, into: SSAValue | None = None) -> SSAValue:
        """A buffer with `arg` as `dtype`, which the caller releases."""
        scratch = self.scratch
        if not isinstance(arg, str) or (arg == ACC and ACC not in self.sources):
            constant = scratch.take(dtype.accumulator)
            emit(vector.DupOp, dst=constant, count=self.count, scalar=ScalarAttr(0.0 if arg == ACC else float(arg)))
            return scratch.cast(constant, dtype, self.count, into)
        buffer = self.values.pop(arg, None) or self.sources[arg]()
        self.uses[arg] -= 1
        if self.uses[arg]:
            if dtype == dtype_of(buffer).accumulator:  # Widening loses nothing, so later uses can share it.
                buffer = scratch.cast(buffer, dtype, self.count)
            self.values[arg] = scratch.hold(buffer)
        return scratch.cast(buffer, dtype, self.count, into)
