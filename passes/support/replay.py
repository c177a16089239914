"""Computes values again in another place."""

from collections.abc import Mapping
from itertools import takewhile
from typing import cast

from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import Pure

from ...dialects.errors import UnsupportedError
from ...dialects.support.location import located
from .builder import Index, IndexLike
from .walk import in_block


def is_pure(op: Operation) -> bool:
    return op.name.startswith("arith.") or (not op.regions and op.has_trait(Pure))


class Replay:
    """Computes values of `scope` again, at the insertion point and with some of their sources replaced.

    A value that cannot be, such as the counter of a loop, is refused as `what` of the op `user`.
    """

    def __init__(
        self,
        scope: Operation | Block,
        replaced: Mapping[SSAValue, IndexLike],
        user: Operation,
        what: str = "a size or place",
    ) -> None:
        self.scope, self.user, self.what = scope, user, what
        self.values = {old: new if isinstance(new, SSAValue) else Index.of(new).ssa for old, new in replaced.items()}

    def __call__(self, value: SSAValue) -> SSAValue:
        owner = value.owner
        if value not in self.values and self.scope.is_ancestor(owner):
            if isinstance(owner, Block) or not is_pure(owner):
                name = f"%{value.name_hint}" if value.name_hint else "a value"
                message = f"{self.what} of this {self.user.name} cannot depend on {name}, which changes as it runs"
                raise UnsupportedError(located(self.user, message))
            for operand in owner.operands:
                self(operand)
            owner.clone_without_regions(self.values)
        return self.values.get(value, value)

    def index(self, value: SSAValue) -> Index:
        return Index.of(self(value))


def available_at(place: Operation, value: SSAValue, user: Operation) -> SSAValue:
    """A value of `user`'s block, computed at the insertion point if that block has not come to it by `place`."""
    block = cast(Block, user.parent)
    holder, earlier = in_block(block, place), dict[SSAValue, IndexLike]()
    for op in takewhile(lambda op: op is not holder, block.ops):
        earlier |= {result: result for result in op.results}
    return Replay(block, {argument: argument for argument in block.args} | earlier, user)(value)
