"""`softmax(scale · Q·Kᵀ + mask) · V`, for every head of every sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, LimitError, UnsupportedError
from ..machine import DType, Layout
from .operator import Operator
from .problem import MAX_EXTENT, Operand
from .storage import Storage
from .table import Table

_FLOATS = "f16", "bf16", "f32"


@dataclass(frozen=True)
class Scoring:
    """What an attention's operands do not say. Those are Q, K, V, a mask and the lengths, where there are any."""

    scale: float | None = None
    """By default 1/√`head_dim`."""
    causal: bool = False
    """Whether the last query sees all keys, and each query before it one fewer."""
    latent: bool = False
    """Whether V is the first columns of K."""
    has_mask: bool = False
    has_lengths: bool = False

    @property
    def operand_names(self) -> list[str]:
        present = {"q": True, "k": True, "v": not self.latent, "mask": self.has_mask, "kv_lengths": self.has_lengths}
        return [name for name, is_present in present.items() if is_present]


@dataclass(frozen=True)
class AttentionSignature:
    operands: tuple[Operand, ...]
    scale: float
    causal: bool


@dataclass(frozen=True)
class _Lengths(Table):
    batch: int
    kv_len: int

    @property
    def assumed(self) -> list[int]:
        return [self.kv_len] * self.batch

    def check(self, values: NDArray[Any]) -> None:
        if len(wrong := values[(values < 0) | (values > self.kv_len)]):
            raise InputError(f"each of kv_lengths is from 0 to kv_len, {self.kv_len:,}, and one is {wrong[0]:,}")


@dataclass(frozen=True)
class AttentionProblem(Operator):
    """Q, K, V and the result are dense, with the axes batch, head, position and dimension."""

    arrays: tuple[Storage, ...]
    """In the order of `scoring.operand_names`."""
    scoring: Scoring
    value_dim: int
    out_dtype: DType

    @staticmethod
    def of(operands: Sequence[Storage], scoring: Scoring, shape: Sequence[int], dtype: DType) -> "AttentionProblem":
        """`shape` and `dtype` are the result's. Its last size counts only where no V gives that."""
        if len(operands) != len(scoring.operand_names):
            raise InputError(f"this attention takes {', '.join(scoring.operand_names)}, not {len(operands)} operands")
        value_dim = (shape[-1] if shape else 0) if scoring.latent else operands[2].cols
        return AttentionProblem(tuple(operands), scoring, value_dim, dtype)

    def __post_init__(self) -> None:
        for name, array in self._named.items():
            if name in ("q", "k", "v") and len(array.shape) != 4:
                raise InputError(f"{name} must be batch × heads × length × dimension, not {array}")
            if min(array.shape, default=1) < 1:
                raise InputError(f"attention needs every size to be at least 1, and {name} is {array}")
            if max(array.shape, default=0) > MAX_EXTENT:
                raise LimitError(f"{name} is {array}, and the limit of each size is {MAX_EXTENT:,}")
            if array != Storage(array.shape, array.dtype):
                raise UnsupportedError(f"attention needs {name} to be dense and row-major")
        self._check_types()
        self._check_shapes()

    def _check_types(self) -> None:
        for name, array in (*self._named.items(), ("the result", self.result)):
            allowed = {"k": [self.dtype.name], "v": [self.dtype.name], "kv_lengths": ["i32", "i64"]}.get(name, _FLOATS)
            if array.dtype.name not in allowed:
                raise UnsupportedError(f"in attention {name} must be {' or '.join(allowed)}, not {array.dtype}")
        if not abs(self.scale) <= float(np.finfo(np.float32).max):
            raise InputError(f"the scale must be a finite f32, not {self.scale}")

    def _check_shapes(self) -> None:
        if self.heads % self.kv_heads:
            raise InputError(f"heads ({self.heads}) must be a multiple of kv_heads ({self.kv_heads})")
        if self.scoring.latent and not 1 <= self.value_dim <= self.head_dim:
            raise InputError(f"latent values are a part of the keys, so value_dim is from 1 to {self.head_dim}")
        cache = self.batch, self.kv_heads, self.kv_len
        shapes = {"k": (*cache, self.head_dim), "v": (*cache, self.value_dim), "kv_lengths": (self.batch,)}
        for name, array in self._named.items():
            if array.shape != shapes.get(name, array.shape):
                raise InputError(f"{name} has shape {array.shape}, and must have {shapes[name]}")
        if self.scoring.has_mask:
            scores, mask = (self.batch, self.heads, self.q_len, self.kv_len), self._mask_shape
            broadcasts = len(mask) == 4 and all(own in (1, size) for own, size in zip(mask, scores, strict=True))
            if not broadcasts or mask[-1] != self.kv_len:
                raise InputError(f"the mask {self._named['mask']} must broadcast to {scores}, and have every key")

    def __str__(self) -> str:
        scoring = self.scoring
        traits = {"causal": scoring.causal, "masked": scoring.has_mask, "latent": scoring.latent}
        kind = " ".join([*(name for name, holds in traits.items() if holds), "attention"])
        heads = f"{self.heads}/{self.kv_heads} heads of {self.head_dim}→{self.value_dim}"
        return f"{kind} {self.batch} of {self.q_len}×{self.kv_len}, {heads} {self.dtype}"

    @property
    def _named(self) -> dict[str, Storage]:
        return dict(zip(self.scoring.operand_names, self.arrays, strict=True))

    @property
    def batch(self) -> int:
        return self.arrays[0].shape[0]

    @property
    def heads(self) -> int:
        return self.arrays[0].shape[1]

    @property
    def kv_heads(self) -> int:
        return self.arrays[1].shape[1]

    @property
    def q_len(self) -> int:
        return self.arrays[0].rows

    @property
    def kv_len(self) -> int:
        return self.arrays[1].rows

    @property
    def head_dim(self) -> int:
        return self.arrays[0].cols

    @property
    def dtype(self) -> DType:
        return self.arrays[0].dtype

    @property
    def scale(self) -> float:
        return self.head_dim**-0.5 if self.scoring.scale is None else self.scoring.scale

    @property
    def operands(self) -> tuple[Storage, ...]:
        return self.arrays

    @property
    def result(self) -> Storage:
        return Storage((self.batch, self.heads, self.q_len, self.value_dim), self.out_dtype)

    @property
    def tables(self) -> dict[int, Table]:
        return {len(self.arrays) - 1: _Lengths(self.batch, self.kv_len)} if self.scoring.has_lengths else {}

    @property
    def has_equal_tasks(self) -> bool:
        return not self.signature.causal

    @property
    def signature(self) -> AttentionSignature:
        layouts = {"mask": self._mask_layout} if self.scoring.has_mask else {}
        arrays = self._named | {"out": self.result}
        operands = tuple(Operand(name, x.dtype, layouts.get(name, Layout.ROW)) for name, x in arrays.items())
        return AttentionSignature(operands, self.scale, self.scoring.causal and self.q_len > 1)

    @property
    def parameters(self) -> dict[str, int]:
        names = "batch", "heads", "kv_heads", "q_len", "kv_len", "head_dim", "value_dim"
        parameters = {name: getattr(self, name) for name in names}
        if self.scoring.has_mask:
            batch, heads, rows, cols = self._mask_shape
            parameters["mask_batch_stride"] = heads * rows * cols if batch > 1 else 0
            parameters["mask_head_stride"] = rows * cols if heads > 1 else 0
        return parameters

    def with_heads(self, batch: int, heads: int, kv_heads: int) -> "AttentionProblem":
        """The same for fewer sequences and heads."""
        leading = {"q": (batch, heads), "k": (batch, kv_heads), "v": (batch, kv_heads), "kv_lengths": (batch,)}
        shapes = {name: array.shape for name, array in self._named.items()}
        if self.scoring.has_mask:
            shapes["mask"] = mask = self._mask_shape
            leading["mask"] = min(mask[0], batch), min(mask[1], heads)
        arrays = (Storage((*leading[name], *shapes[name][2:]), array.dtype) for name, array in self._named.items())
        return replace(self, arrays=tuple(arrays))

    def task_shape(self, rows: int) -> tuple[int, int]:
        """The heads, and the positions of each, that make a block of at most `rows` queries with one KV head."""
        positions, sharing = min(rows, self.q_len), self.heads // self.kv_heads
        if self.scoring.has_mask and (self._mask_layout is Layout.ROW) != (self._mask_shape[1] > 1):
            return 1, positions  # The mask's rows for several heads would not be one matrix.
        return max(heads for heads in range(1, rows // positions + 1) if not sharing % heads), positions

    @property
    def _mask_shape(self) -> tuple[int, ...]:
        shape = self._named["mask"].shape
        return (1,) * (4 - len(shape)) + shape

    @property
    def _mask_layout(self) -> Layout:
        """As a block of queries sees it."""
        _, heads, rows, _ = self._mask_shape
        return Layout.PER_COL if rows == 1 and (self.q_len > 1 or heads == 1) else Layout.ROW
