"""A decoder's layers on one chip of a tensor-parallel group, fused and split as serving engines do."""

from collections import Counter
from collections.abc import Callable, Iterator

from ....dialects.errors import LimitError
from . import attention, feed_forward, hybrids, latent, residual
from .config import Config
from .linear import Linear
from .scores import Part

_MAX_LAYERS = 10_000
_OF_A_LAYER: list[Callable[[Config, int], Iterator[Part]]] = [
    attention.attention,
    attention.doge_mask,
    attention.falcon_attention,
    attention.gemma4_attention,
    attention.jetmoe_attention,
    attention.laguna_attention,
    attention.mimo_attention,
    attention.minimax_m3_attention,
    attention.mllama_attention,
    attention.output_gate,
    feed_forward.experts,
    feed_forward.mlp,
    feed_forward.mlp_or_experts,
    feed_forward.optional_experts,
    hybrids.glm5_next_attention,
    hybrids.kimi_linear_attention,
    hybrids.minimax_attention,
    hybrids.qwen3_next_attention,
    hybrids.qwen4_attention,
    latent.deepseek_v4_attention,
    latent.indexer,
    latent.latent_attention,
    latent.latent_output_gate,
    residual.altup,
    residual.gated_residuals,
    residual.hyper_connections,
    residual.laurel,
    residual.ngram_input,
    residual.per_layer_input,
]
_OF_THE_MODEL: list[Callable[[Config], Iterator[Linear]]] = [
    residual.altup_projections,
    residual.head,
    residual.hyper_head,
    residual.per_layer_embeddings,
    residual.stream_mixer,
]
_PARTS: dict[str, Callable[..., Iterator[Part]]] = {part.__name__: part for part in (*_OF_A_LAYER, *_OF_THE_MODEL)}
"""By the names that `families.toml` uses."""


def parts(config: Config) -> Counter[Part]:
    """Each distinct linear layer or attention, and how many of it the model has."""
    if config.layers > _MAX_LAYERS:
        raise LimitError(f"the model has {config.layers:,} layers, and the limit is {_MAX_LAYERS:,}")
    found = Counter[Part]()
    for layer in range(config.layers):
        for part in config.family.each_layer:
            found.update(_PARTS[part](config, layer))
    for part in config.family.once:
        found.update(_PARTS[part](config))
    return found
