"""The vector core's instructions. They work on UB, most of them on `count` elements in a row.

MLIR has a `vector` dialect too. The names here avoid all of its ops, so one Context can hold both.
"""

from xdsl.ir import Dialect
from xdsl.irdl import irdl_op_definition

from ..machine import CoreKind
from ..support.attributes import ArithmeticAttr, CombinerAttr, ComparisonAttr, ScalarAttr
from ..support.instruction import CoresOp
from .arithmetic import (
    AbsOp,
    AddOp,
    BinaryOp,
    CastOp,
    CompareOp,
    DivOp,
    ExpOp,
    LnOp,
    MaxOp,
    MinOp,
    MulOp,
    RatedOp,
    SelectOp,
    SqrtOp,
    SubOp,
    UnaryOp,
)
from .base import BLOCKS_PER_REPEAT, MAX_REPEATS, REPEAT_BYTES, VectorOp
from .moves import BrcbOp, CopyOp, DupOp, TransOp
from .repeated import ReduceBlocksOp, ReduceRepeatsOp, ReductionOp, RepeatedOp, StridedOp

__all__ = [
    "BLOCKS_PER_REPEAT",
    "MAX_REPEATS",
    "REPEAT_BYTES",
    "AbsOp",
    "AddOp",
    "BinaryOp",
    "BrcbOp",
    "CastOp",
    "CompareOp",
    "CopyOp",
    "DivOp",
    "DupOp",
    "ExpOp",
    "LnOp",
    "MaxOp",
    "MinOp",
    "MulOp",
    "RatedOp",
    "ReduceBlocksOp",
    "ReduceRepeatsOp",
    "ReductionOp",
    "RepeatedOp",
    "SelectOp",
    "SqrtOp",
    "StridedOp",
    "SubOp",
    "TransOp",
    "UnaryOp",
    "Vector",
    "VectorCoresOp",
    "VectorOp",
]


@irdl_op_definition
class VectorCoresOp(CoresOp):
    """The part of a kernel that the vector cores run. Cores 2c and 2c + 1 belong to cube core c.

    vector.cores %core of %count { ... }
    """

    name = "vector.cores"

    @property
    def kind(self) -> CoreKind:
        return CoreKind.VECTOR


Vector = Dialect(
    "vector",
    [
        VectorCoresOp,
        *(AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, AbsOp, ExpOp, LnOp, SqrtOp),
        *(CastOp, CompareOp, SelectOp, DupOp, CopyOp, BrcbOp, TransOp),
        *(StridedOp, ReduceRepeatsOp, ReduceBlocksOp),
    ],
    [ArithmeticAttr, CombinerAttr, ComparisonAttr, ScalarAttr],
)
