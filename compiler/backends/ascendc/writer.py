"""What a rule writes with: the C++ of each value so far, and the statements of the open block."""

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import cube, vector
from ....dialects.errors import UnsupportedError
from ....dialects.machine import CoreKind, Memory
from ....dialects.support.instruction import Instruction, Transfer, memory_of
from ....dialects.support.location import located, name_of
from ....runtime.launch import Launch
from ....runtime.trace.lanes import Array, Scope
from .expressions import Expr, Value, call, expr
from .guards import Trust, guards_of
from .names import Names
from .pointers import Pointer
from .statements import Define, Nest, Statement

Op = TypeVar("Op", bound=Operation)
Rule = Callable[[Op, "Writer"], None]
RULES: dict[type[Operation], Rule[Any]] = {}


def rule(*kinds: type[Op]) -> Callable[[Rule[Op]], Rule[Op]]:
    """Registers a function that writes these ops."""

    def register(function: Rule[Op]) -> Rule[Op]:
        RULES.update(dict.fromkeys(kinds, function))
        return function

    return register


class Writer:
    def __init__(self, launch: Launch, names: Names, parameters: Mapping[str, Expr], trust: Trust) -> None:
        """A checked kernel needs no guards, and its trace tells what values each instruction's operands take."""
        self.launch, self.names, self.parameters, self._trust = launch, names, parameters, trust
        self.arch = launch.chip.arch
        self.workspace = expr("workspace")
        self.body: list[Statement] = []
        self.counters: list[Statement] = []
        """The open section's, which it declares at its start."""
        self.cores = dict.fromkeys(CoreKind, 0)
        """How many of each kind run."""
        self.written: list[Operation] = []
        self._kinds = {type(op) for op in launch.kernel.walk()}
        self._values: dict[SSAValue, Expr] = {}
        self._pointers: dict[SSAValue, Pointer] = {}
        self._defined: set[Expr] = set()
        self._scopes: dict[Operation, Scope] | None = None
        if trust is Trust.CHECKED and not launch.table_positions:  # With other tables it takes other paths.
            self._scopes = {site.op: site.scope for site in launch.trace.sites}

    def write(self, block: Block) -> None:
        for op in block.ops:
            if type(op) not in RULES:
                raise UnsupportedError(located(op, f"Ascend C has no counterpart of {name_of(op)}"))
            if self._scopes is not None and isinstance(op, Instruction) and op not in self._scopes:
                continue  # It never runs.
            self.written.append(op)
            if self._scopes is None and isinstance(op, Instruction):
                for applies, guard in guards_of(op, self.__getitem__, self._trust):
                    self.branch(applies, partial(self.line, "{}", guard))
            RULES[type(op)](op, self)

    # Values

    def __getitem__(self, value: SSAValue) -> Expr:
        if value not in self._values:
            raise UnsupportedError(located(self.written[-1], "only integers can be computed, chosen or carried"))
        known = self._values[value]
        if self._scopes is None or self.written[-1] not in self._scopes:
            return known
        taken: Array = np.asarray(self._scopes[self.written[-1]][value])
        low, high = int(taken.min()), int(taken.max())
        return expr(low) if low == high else known.within(low, high)

    def at_launch(self, value: SSAValue) -> int:
        """A value from outside the sections, at the launch's own parameters."""
        return int(Scope(self.launch.kernel.body.block, None, 1, self.launch.parameters)[value])

    def optional(self, value: SSAValue | None, default: int = 0) -> Expr:
        return expr(default) if value is None else self[value]

    def pointer(self, value: SSAValue) -> Pointer:
        return self._pointers[value]

    def tensor(self, value: SSAValue) -> Expr:
        return self._pointers[value].tensor

    def hinted(self, op: Transfer, dst: Expr, src: Expr) -> tuple[Expr, Expr]:
        """The two tensors of a transfer, with its cache hint on the one in GM."""
        if not op.bypass_l2:
            return dst, src
        return (call("bypassing_l2", dst), src) if memory_of(op.dst) is Memory.GM else (dst, call("bypassing_l2", src))

    def define(self, result: SSAValue, value: Expr) -> None:
        self._values[result] = value
        self._offer(value, "const bool" if result.type == i1 else "const int64_t", result.name_hint, _role_of(result))

    def define_pointer(self, result: SSAValue, pointer: Pointer) -> None:
        self._pointers[result] = pointer
        self._offer(pointer.offset, "const int64_t", None, "offset")
        self._offer(pointer.tensor, "const auto", result.name_hint, _role_of(result))

    def _offer(self, value: Expr, c_type: str, name: str | None, fallback: str) -> None:
        """Lets the value have a variable here, unless it is a constant or could have one already."""
        node = value.origin
        if value.constant is None and node.operands and node not in self._defined:
            self._defined.add(node)
            node.name = name
            self.body.append(Define(node, c_type, fallback))

    def variable(self, name: str, initial: Value, *, is_const: bool = False) -> Expr:
        """An integer that is evaluated here, and only here."""
        variable = Expr("{}", (expr(initial),), name=name)
        self._defined.add(variable)
        self.body.append(Define(variable, "const int64_t" if is_const else "int64_t"))
        return variable

    def room(self, memory: Memory) -> int:
        """The bytes that buffers may take. In GM that is the workspace that the host allocates."""
        return self.launch.workspace_bytes if memory is Memory.GM else self.launch.chip.capacity[memory]

    def usable(self, memory: Memory) -> int:
        """Of those, the bytes below what Ascend C reserves in this kernel."""
        is_mixed = {cube.CubeCoresOp, vector.VectorCoresOp} <= self._kinds
        return self.launch.chip.usable(memory, is_mixed=is_mixed, selects=vector.SelectOp in self._kinds)

    # Statements

    def line(self, form: str, *operands: Value) -> None:
        self.body.append(Expr(form, tuple(map(expr, operands))))

    def call(self, function: str, *arguments: Value) -> None:
        self.body.append(call(function, *arguments))

    def require(self, condition: Expr) -> None:
        if condition.constant != 1:
            self.call("trap_unless", condition)

    @contextmanager
    def into(self, body: list[Statement]) -> Generator[None]:
        outer, self.body = self.body, body
        yield
        self.body = outer

    @contextmanager
    def nest(self, head: str | None = None, *operands: Value) -> Generator[Nest]:
        nest = Nest(None if head is None else Expr(head, tuple(map(expr, operands))))
        self.body.append(nest)
        with self.into(nest.body):
            yield nest

    def branch(self, condition: Expr, then: Callable[[], None], otherwise: Callable[[], None] = lambda: None) -> None:
        if condition.constant is not None:
            return then() if condition.constant else otherwise()
        with self.nest("if ({})", condition) as nest:
            then()
        with self.into(nest.otherwise):
            otherwise()

    @contextmanager
    def params(self, declaration: Expr, **fields: Value | None) -> Generator[str]:
        """A block with a struct named `params`, for one whose constructor leaves fields out. None keeps a default."""
        with self.nest():
            self.body.append(declaration)
            for name, value in fields.items():
                if value is not None:
                    self.line(f"params.{name} = {{}}", value)
            yield "params"


def _role_of(value: SSAValue) -> str:
    """What an instruction that takes this value calls it."""
    for user in (use.operation for use in value.uses):
        if isinstance(user, Instruction):
            for name, _ in user.get_irdl_definition().operands:
                if getattr(user, name) is value:
                    return name
    return "t"
