"""The clean-up after each pass, which lets a pass compute an index wherever it needs it.

It does in one walk what xDSL's canonicalize, licm, cse and dce do in many. `benchmarks/tidy.py` measures the gap.
Ops are told apart by `type`, since `isinstance` is slow for abstract classes, which they are.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from types import NoneType
from typing import cast

from xdsl.dialects import arith, func, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import Pure

from ...dialects import cube, dma, tile, vector
from ...dialects.support.syntax import INDEX
from .builder import DISJOINT, DIVISIONS, FOLDERS, Index, before, compared, folded, predicate_of, surely_exceeds
from .walk import ops_in

_HOISTED = frozenset((*FOLDERS, arith.ConstantOp, arith.CmpiOp, arith.SelectOp, tile.ParamOp))
_MERGED = _HOISTED | {dma.AtOp, dma.ReadOp}
_REMOVABLE = _MERGED | {dma.TurnOp, dma.AllocOp, tile.BufferOp}
_HOLDERS = frozenset((scf.ForOp, scf.IfOp, cube.CubeCoresOp, vector.VectorCoresOp, tile.VectorStageOp, tile.AheadOp))


def tidy(kernel: func.FuncOp) -> None:
    """Folds constants, hoists index arithmetic as far as it goes, merges equal values and erases dead ones."""
    _Tidier().visit(kernel.body.block)
    for op in reversed(ops_in(kernel)):
        if _is_dead(op):
            Rewriter.erase_op(op)


def _is_dead(op: Operation) -> bool:
    for result in op.results:
        if result.first_use:
            return False
    if type(op) in _HOLDERS:
        return all(type(block.first_op) in (scf.YieldOp, NoneType) for region in op.regions for block in region.blocks)
    return type(op) in _REMOVABLE or (bool(op.results) and op.has_trait(Pure))


def evaluated(value: SSAValue, parameters: Mapping[str, int]) -> int | None:
    """An index's value in one launch, if it is made of constants and launch parameters."""
    op = value.owner
    if isinstance(op, tile.ParamOp):
        return parameters.get(op.parameter.data)
    if isinstance(known := Index.of(value).value, int):
        return known
    if not isinstance(op, Operation) or type(op) not in _HOISTED:
        return None
    operands = [evaluated(operand, parameters) for operand in op.operands]
    result = None if None in operands else _folded(op, [Index(cast(int, operand)) for operand in operands])
    return None if result is None else cast(int, result.value)


class _Tidier:
    def __init__(self) -> None:
        self.kept: defaultdict[Hashable, list[Operation]] = defaultdict(list)
        """The ops that stay, by their class and operands; or by their properties, slow to hash, if they have none."""
        self.position: dict[Block, Operation] = {}
        """The op being visited in each open block, outermost first."""

    def visit(self, block: Block) -> None:
        op = block.first_op
        while op is not None:
            self.position[block], following = op, op.next_op
            if type(op) is scf.IfOp and not op.results and isinstance(taken := Index.of(op.cond).value, int):
                following = _inline(op, bool(taken)) or following
            elif type(op) in _MERGED:
                self.simplify(op)
            elif type(op) is not tile.MapOp:
                for region in op.regions:
                    for inner in region.blocks:
                        self.visit(inner)
            op = following
        self.position.pop(block, None)

    def simplify(self, op: Operation) -> None:
        operands = [*op.operands]
        if (result := _fold(op, operands)) is not None:
            with before(op):
                value = result.ssa
            Rewriter.replace_op(op, (), [value])
            if isinstance(result.value, int) and isinstance(value.owner, Operation):
                self.simplify(value.owner)
            return
        alike = self.kept[type(op), *(operands or op.properties.values())]
        for twin in alike:
            if twin.parent in self.position and twin.properties == op.properties:
                op.results[0].replace_all_uses_with(twin.results[0])
                Rewriter.erase_op(op)
                return
        home = self.home_of(op, operands)
        if home is not op.parent:
            op.detach()
            home.insert_op_before(op, self.position[home])
        if type(op) is arith.ConstantOp and op.result.type == INDEX:
            op.result.name_hint = f"c{Index.of(op.result).value}"
        alike.append(op)

    def home_of(self, op: Operation, operands: list[SSAValue]) -> Block:
        """The outermost block that has its operands, and in which it is safe."""
        home = cast(Block, op.parent)
        if type(op) not in _HOISTED or len(self.position) == 1:
            return home
        sources = {id(_block_of(operand)) for operand in operands}
        if id(home) in sources:
            return home
        may_fail = type(op) in DIVISIONS and not surely_exceeds(operands[1], 0)
        outermost, *inner = self.position
        for block in reversed(inner):
            if id(block) in sources or (may_fail and _may_guard(block, operands[1])):
                return block
        return outermost


def _may_guard(block: Block, divisor: SSAValue) -> bool:
    """A branch, or an author's loop, may keep a division from a zero, unless one outside it has that divisor."""
    holder = block.parent_op()
    if not isinstance(holder, scf.IfOp | scf.ForOp) or DISJOINT in holder.attributes:
        return False
    divisions = (use.operation for use in divisor.uses if type(use.operation) in DIVISIONS and use.index == 1)
    return not any(cast(Block, division.parent).is_ancestor(holder) for division in divisions)


def _block_of(value: SSAValue) -> Block:
    owner = value.owner
    return owner if type(owner) is Block else cast(Block, owner.parent)


def _fold(op: Operation, operands: list[SSAValue]) -> Index | None:
    if not operands or not (operands[0] is operands[-1] or arith.ConstantOp in [type(x.owner) for x in operands]):
        return None
    if type(op) is dma.AtOp:
        return Index(op.base) if Index.of(op.offset).value == 0 else None
    return _folded(op, list(map(Index.of, operands))) if operands[-1].type in (INDEX, i1) else None


def _folded(op: Operation, operands: list[Index]) -> Index | None:
    if type(op) in FOLDERS:
        return folded(type(op), *operands)
    if isinstance(op, arith.CmpiOp):
        return compared(predicate_of(op), *operands)
    if isinstance(op, arith.SelectOp) and isinstance(operands[0].value, int):
        return operands[1 if operands[0].value else 2]
    return None


def _inline(branch: scf.IfOp, taken: bool) -> Operation | None:
    """Replaces a branch with its one live side, and gives that side's first op."""
    region = branch.true_region if taken else branch.false_region
    body = list(region.block.ops)[:-1] if region.blocks else []
    for op in body:
        op.detach()
    Rewriter.insert_op(body, InsertPoint.before(branch))
    Rewriter.erase_op(branch)
    return body[0] if body else None
