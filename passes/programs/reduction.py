"""A row reduction as a tile-level program."""

from xdsl.ir import SSAValue

from ...dialects.machine import F32, Layout
from ...dialects.spec.reduction import ReductionSignature
from ..support.builder import Index
from ..support.elementwise import Map, constant
from ..support.matrix import Matrix
from .epilogue import evaluate
from .operands import Operands


def emit_reduction(signature: ReductionSignature, pointers: tuple[SSAValue, ...], cores: Index, rows: Index) -> None:
    """The vector cores take `rows` rows at a time, in turn."""
    operands, steps = Operands.of(signature.terms, pointers), signature.terms.epilogue
    batch = [] if operands.batch is None else [operands.batch, operands.m]
    results = Matrix.view(pointers[-1], Layout.PER_ROW, operands.m, operands.n, None, batch=batch).named("results")
    work = Map(
        results, tuple(operands.inputs()), lambda x: evaluate(steps, constant(0, F32), x, F32), signature.combiner
    )
    work.emit(cores=cores, piece=[rows, operands.n])
