"""The language that kernels are written in: matrices, loops over tasks, multiplies, copies and elementwise maps.

A kernel means what it would if one core ran it from top to bottom. The passes share it among cores and pipes, and add
the buffers, addresses and flags that keep that meaning. A host function passes tensors from kernel to kernel.
"""

from xdsl.ir import Dialect

from ..machine.dtypes import Float4E1M2Type, HiFloat8Type, ScaleType
from ..support import attributes
from .compute import CopyOp, FillOp, LoadOp, MmaOp, PrefetchOp, StoreOp
from .control import AcquireOp, AheadOp, ParamOp, PublishOp, SharersOp, ShuffleOp, TasksOp, VectorStageOp
from .elementwise import ConvertOp, MapOp, YieldOp
from .host import AttentionOp, ColumnsOp, ConcatOp, Conv2dOp, ElementwiseOp, LaunchOp, MatmulOp, ReduceOp, ReinterpretOp
from .matrices import BufferOp, DecodeOp, Im2colOp, JoinOp, PadOp, SliceOp, SumOp, ViewOp, kind_of

__all__ = [
    "AcquireOp",
    "AheadOp",
    "BufferOp",
    "ConvertOp",
    "CopyOp",
    "DecodeOp",
    "FillOp",
    "Im2colOp",
    "JoinOp",
    "LoadOp",
    "MapOp",
    "MmaOp",
    "PadOp",
    "ParamOp",
    "PrefetchOp",
    "PublishOp",
    "SharersOp",
    "ShuffleOp",
    "SliceOp",
    "StoreOp",
    "SumOp",
    "TasksOp",
    "Tile",
    "VectorStageOp",
    "ViewOp",
    "YieldOp",
    "kind_of",
]

Tile = Dialect(
    "tile",
    [
        *(MatmulOp, Conv2dOp, ElementwiseOp, ReduceOp, AttentionOp, ReinterpretOp, ColumnsOp, ConcatOp, LaunchOp),
        *(ViewOp, SliceOp, BufferOp, PadOp, Im2colOp, DecodeOp, JoinOp, SumOp),
        *(MmaOp, MapOp, ConvertOp, YieldOp, LoadOp, CopyOp, FillOp, StoreOp, PrefetchOp),
        *(ParamOp, TasksOp, VectorStageOp, AheadOp, ShuffleOp, SharersOp, PublishOp, AcquireOp),
    ],
    [
        attributes.TargetAttr,
        attributes.StorageAttr,
        attributes.EpilogueAttr,
        attributes.SlidingAttr,
        attributes.ScoringAttr,
        attributes.FormAttr,
        attributes.ScheduleAttr,
        attributes.PipelineAttr,
        attributes.StructureAttr,
        attributes.ParametersAttr,
        attributes.ModeAttr,
        attributes.MatrixType,
        *(HiFloat8Type, Float4E1M2Type, ScaleType),
    ],
)
