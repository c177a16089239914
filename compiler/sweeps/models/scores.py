"""Attention itself, between a layer's projections, and the cache that it keeps."""

from typing import NamedTuple

from ...problems.attention import Attention
from .config import Config, whole
from .linear import Linear

_ALL_LAYERS_SLIDE = ("mistral", "mixtral", "phi3", "phimoe", "starcoder2")
"""The families in which `sliding_window` holds for every layer, with no `layer_types` to say so."""
_LLAMA4_PERIOD = 4
"""Layers from one with full attention to the next."""


class Scores(NamedTuple):
    """The part of a layer's attention that one chip computes."""

    heads: int
    kv_heads: int
    head_dim: int
    value_dim: int
    cached: int
    """Elements that each token adds to the cache."""
    window: int | None = None
    """The most tokens that the layer keeps."""
    top_keys: int | None = None
    """The most that a query reads of those."""
    is_latent: bool = False

    def kept(self, context: int) -> int:
        return min(context, self.window or context)

    def attention(self, batch: int, q_len: int, context: int, dtype: str) -> Attention:
        """Under a limit, neighbouring queries read different keys, so together they read more than it."""
        kv_len = min(context, (self.top_keys or self.window or context) + q_len - 1)
        sizes = batch, self.heads, self.kv_heads, q_len, kv_len, self.head_dim, self.value_dim
        return Attention(*sizes, causal=q_len > 1, dtype=dtype, latent=self.is_latent)


Part = Linear | Scores


def window_of(config: Config, layer: int) -> int | None:
    entries = {**config.family.defaults, **config.entries}
    period = entries.get("sliding_window_pattern")
    if isinstance(entries.get("layer_types"), list) and len(entries["layer_types"]) > layer:
        keys = {"sliding_attention": "sliding_window", "chunked_attention": "attention_chunk_size"}
        key = keys.get(str(entries["layer_types"][layer]))
    elif config.family.name == "llama4_text":  # Only the layers with rotary positions attend in chunks.
        is_listed = isinstance(entries.get("no_rope_layers"), list) and len(entries["no_rope_layers"]) > layer
        has_rope = entries["no_rope_layers"][layer] if is_listed else (layer + 1) % _LLAMA4_PERIOD
        key = "attention_chunk_size" if has_rope else None
    elif type(period) is int and period > 0:
        key = "sliding_window" if (layer + 1) % period else None
    else:
        key = "sliding_window" if config.family.name in _ALL_LAYERS_SLIDE else None
    return whole(key, entries[key], least=1) if key and entries.get(key) else None
