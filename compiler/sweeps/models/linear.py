"""One linear layer of a model, apart from the number of tokens that it is run on."""

from enum import StrEnum
from typing import NamedTuple

from ...problems.matmul import Matmul
from .routing import Routing


class Role(StrEnum):
    ATTENTION = "attention"
    INDEXER = "indexer"
    """Chooses the keys that sparse attention reads."""
    COMPRESSOR = "compressor"
    """Merges the keys of neighbouring tokens."""
    MLP = "mlp"
    ROUTER = "router"
    EXPERT = "expert"
    SHARED_EXPERT = "shared_expert"
    RESIDUAL = "residual"
    """Mixes residual streams, or brings an embedding into them."""
    HEAD = "head"


class Linear(NamedTuple):
    """The part of a layer that one chip holds."""

    name: str
    role: Role
    inputs: int
    outputs: int
    bias: bool = False
    layout: str = "col"
    """Of the weight, as B. PyTorch's Linear keeps it as outputs × inputs."""
    routing: Routing | None = None
    """For a weight that each expert has."""
    groups: int = 1
    """Weights of this size, each of which multiplies its own slice of every token."""
    calls: int = 1
    """In one forward pass."""
    is_by_head: bool = False
    """Whether those slices are heads, or groups of heads."""
    reads_cache: bool = False
    """Whether it runs on every token of the context, and not only on the new ones."""

    @property
    def matrices(self) -> int:
        return self.routing.experts // self.routing.chips if self.routing else self.groups

    @property
    def weights(self) -> int:
        return self.matrices * self.inputs * self.outputs

    def matmul(self, rows: int, dtype: str) -> Matmul:
        """For experts, that of one expert."""
        batch = self.groups if self.groups > 1 else None
        return Matmul(rows, self.outputs, self.inputs, dtype=dtype, layout_b=self.layout, bias=self.bias, batch=batch)
