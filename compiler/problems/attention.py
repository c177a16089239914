"""Attention as users describe it."""

from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property

from ...dialects.errors import InputError
from ...dialects.machine import I32, dtype_named
from ...dialects.spec.attention import AttentionProblem, Scoring
from ...dialects.spec.storage import Storage
from ...dialects.support.attributes import convert, field_types


@dataclass(frozen=True)
class Attention:
    """`softmax(scale * q @ kᵀ + mask) @ v`, as PyTorch's `scaled_dot_product_attention` has it, in one kernel.

    A program for it takes `q`, `k` and `v` as batch × heads × length × dimension; and then the mask and `kv_lengths`,
    where there are any. A query that sees no key gets zeros.
    """

    batch: int
    heads: int
    kv_heads: int
    """Neighbouring query heads share one, so it divides `heads`."""
    q_len: int
    kv_len: int
    head_dim: int
    value_dim: int | None = None
    """By default `head_dim`."""
    causal: bool = False
    """Whether the last query sees all of its sequence's keys, and each query before it one fewer."""
    dtype: str = "f16"
    """f16, bf16 or f32. The scores and all sums are f32, and the weights are rounded to this type."""
    latent: bool = False
    """Whether V is the first `value_dim` columns of K. The program then takes no `v`."""
    _: KW_ONLY
    out_dtype: str | None = None
    """By default `dtype`."""
    scale: float | None = None
    """By default 1/√`head_dim`."""
    mask: tuple[int, int, int, int] | None = None
    """The shape of a mask to add to the scores: batch × heads × q_len × kv_len, where the first three may be 1."""
    mask_dtype: str | None = None
    """By default `dtype`."""
    kv_lengths: bool = False
    """Whether each sequence has a number of keys of its own, up to `kv_len`, which the kernel reads from GM."""

    def __post_init__(self) -> None:
        kinds = field_types(Attention)
        for name in (field.name for field in fields(self)):
            value = convert(name, getattr(self, name), kinds[name])
            object.__setattr__(self, name, value)
            if type(value) is int and value < 1:
                raise InputError(f"{name} is {value}, and must be at least 1")
        if self.mask_dtype and not self.mask:
            raise InputError("mask_dtype needs a mask")
        _ = self.problem

    @cached_property
    def problem(self) -> AttentionProblem:
        dtype, value_dim = dtype_named(self.dtype), self.value_dim or self.head_dim
        cache = self.batch, self.kv_heads, self.kv_len
        arrays = {
            "q": Storage((self.batch, self.heads, self.q_len, self.head_dim), dtype),
            "k": Storage((*cache, self.head_dim), dtype),
            "v": Storage((*cache, value_dim), dtype),
            "mask": Storage(self.mask or (), dtype_named(self.mask_dtype or self.dtype)),
            "kv_lengths": Storage((self.batch,), I32),
        }
        scoring = Scoring(self.scale, self.causal, self.latent, self.mask is not None, self.kv_lengths)
        operands = tuple(arrays[name] for name in scoring.operand_names)
        return AttentionProblem(operands, scoring, value_dim, dtype_named(self.out_dtype or self.dtype))
