"""Sections, loops and branches."""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects import func, scf
from xdsl.ir import Block, Operation, Region, SSAValue

from .....dialects import cube, vector
from .....dialects.machine import CoreKind
from .....dialects.support.instruction import CoresOp
from ..expressions import Expr, compare
from ..writer import Writer, rule
from .cube import mmad_order


@rule(cube.CubeCoresOp, vector.VectorCoresOp)
def section(op: CoresOp, code: Writer) -> None:
    """A launch may start more cores than a section has, since it starts the same blocks for all of them."""
    count = code.at_launch(op.count)
    if count <= 0:
        return
    code.cores[op.kind] = max(code.cores[op.kind], count)
    code.require(compare(code[op.count], "<=", count))
    with code.nest("if ASCEND_IS_AIC" if op.kind is CoreKind.CUBE else "if ASCEND_IS_AIV"):
        core = code.variable(op.core.name_hint or "core", "GetBlockIdx()", is_const=True)
        with code.nest("if ({})", compare(core, "<", code[op.count])) as nest, mmad_order(op, code):
            code.counters = []
            code.define(op.core, core.within(0, count - 1))
            code.write(op.block)
            nest.body[:0] = code.counters


@rule(scf.ForOp)
def loop(op: scf.ForOp, code: Writer) -> None:
    first, stop, step = code[op.lb], code[op.ub], code[op.step]
    block, (counter, *carried) = op.body.block, op.body.block.args
    if not carried and stop.high <= first.low:
        return
    if not carried and first.constant is not None and first.constant < stop.low and stop.high <= first.low + step.low:
        code.define(counter, first)
        return code.write(block)
    variables = [code.variable(x.name_hint or "carried", code[y]) for x, y in zip(carried, op.iter_args, strict=True)]
    index = Expr(code.names.new(counter.name_hint or "i"))
    advance = Expr("++{}", (index,)) if step.constant == 1 else Expr("{} += {}", (index, step))
    with code.nest("for (int64_t {} = {}; {}; {})", index, first, compare(index, "<", stop), advance):
        code.define(counter, index.within(first.low, _last_index(first, stop, step)))
        for argument, variable in zip(carried, variables, strict=True):
            code.define(argument, code.variable("current", variable, is_const=True))
        code.write(block)
        _assign(code, variables, block)
    _define_all(code, op.results, variables)


def _last_index(first: Expr, stop: Expr, step: Expr) -> int:
    last = max(stop.high - 1, first.low)
    if first.constant is None or not step.constant:
        return last
    return last - (last - first.constant) % step.constant


@rule(scf.IfOp)
def branch(op: scf.IfOp, code: Writer) -> None:
    variables = [code.variable(result.name_hint or "chosen", 0) for result in op.results]

    def write(region: Region) -> None:
        for block in region.blocks:
            code.write(block)
            _assign(code, variables, block)

    code.branch(code[op.cond], partial(write, op.true_region), partial(write, op.false_region))
    _define_all(code, op.results, variables)


@rule(scf.YieldOp, func.ReturnOp)
def terminator(op: Operation, code: Writer) -> None:
    """The loop or branch assigns what is yielded."""


def _assign(code: Writer, variables: list[Expr], block: Block) -> None:
    yielded = block.last_op.operands if block.last_op else ()
    for variable, value in zip(variables, yielded, strict=False):
        code.line("{} = {}", variable, code[value])


def _define_all(code: Writer, results: Sequence[SSAValue], variables: list[Expr]) -> None:
    for result, variable in zip(results, variables, strict=True):
        code.define(result, variable)
