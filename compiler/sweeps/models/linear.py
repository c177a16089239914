"""One linear layer of a model, apart from the number of tokens that it is run on."""

from enum import StrEnum
from typing import NamedTuple

from ....dialects.machine import ceil_div
from ...problems.matmul import Matmul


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


class Routing(NamedTuple):
    experts: int
    chosen: int
    """By each token."""
    identities: int = 0
    """Further experts that a token may choose, which have no weights."""

    @property
    def choices(self) -> int:
        return self.experts + self.identities

    def spread(self, tokens: int) -> tuple[int, int]:
        """The experts expected to get a token, if all are as likely, and the rows that each then multiplies."""
        active = max(1, round(self.experts * (1 - (1 - self.chosen / self.choices) ** tokens)))
        return active, ceil_div(tokens * self.chosen * self.experts, self.choices * active)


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

    @property
    def matrices(self) -> int:
        return self.routing.experts if self.routing else self.groups

    @property
    def weights(self) -> int:
        return self.matrices * self.inputs * self.outputs

    def matmul(self, tokens: int, dtype: str) -> Matmul:
        matrices, rows = self.routing.spread(tokens) if self.routing else (self.groups, tokens)
        batch = matrices if matrices > 1 else None
        return Matmul(rows, self.outputs, self.inputs, dtype=dtype, layout_b=self.layout, bias=self.bias, batch=batch)
