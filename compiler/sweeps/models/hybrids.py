"""Models in which some layers have linear attention, whose state does not grow with the sequence."""

from collections.abc import Iterator

from .attention import FULL, INDEXED, head_dim, local_heads, projections
from .config import Config
from .latent import indexer, latent_projections
from .linear import Linear, Role
from .scores import Part

_LINEAR = "linear_attention"
_KIMI_PERIOD = 4
"""Layers from one with full attention to the next."""


def qwen3_next_attention(config: Config, layer: int) -> Iterator[Part]:
    yield from _gated_delta_net(config) if _is_linear(config, layer) else projections(config, layer)


def qwen4_attention(config: Config, layer: int) -> Iterator[Part]:
    yield from qwen3_next_attention(config, layer)
    if not _is_linear(config, layer):
        heads = config.size("indexer_n_heads") + config.size("indexer_kv_heads")
        yield Linear("indexer.qk_proj", Role.INDEXER, config.hidden, heads * config.size("indexer_head_dim"))


def minimax_attention(config: Config, layer: int) -> Iterator[Part]:
    """Lightning attention, between layers of full attention."""
    is_linear = kind == _LINEAR if (kind := config.layer_type(layer, (FULL, _LINEAR))) else layer % 2 == 1
    if not is_linear:
        yield from projections(config, layer)
        return
    width = local_heads(config) * head_dim(config)
    yield Linear("linear_attn.qkv_proj", Role.ATTENTION, config.hidden, 3 * width)
    yield Linear("linear_attn.output_gate", Role.ATTENTION, config.hidden, width)
    yield Linear("linear_attn.out_proj", Role.ATTENTION, width, config.hidden)


def kimi_linear_attention(config: Config, layer: int) -> Iterator[Part]:
    if kind := config.layer_type(layer, (FULL, _LINEAR)):
        is_linear = kind == _LINEAR
    elif (numbers := config.listed("kda_layers")) is not None:
        is_linear = layer + 1 in numbers
    else:
        is_linear = layer == 0 or layer % _KIMI_PERIOD != 0
    yield from _kimi_delta(config) if is_linear else latent_projections(config)


def glm5_next_attention(config: Config, layer: int) -> Iterator[Part]:
    if _is_linear(config, layer):
        yield from _kimi_delta(config)
    else:
        yield from latent_projections(config)
        yield from indexer(config, layer)


def _is_linear(config: Config, layer: int) -> bool:
    if kind := config.layer_type(layer, (FULL, INDEXED, _LINEAR)):
        return kind == _LINEAR
    return (layer + 1) % config.size("full_attention_interval") != 0


def _gated_delta_net(config: Config) -> Iterator[Part]:
    key_heads = config.share(config.size("linear_num_key_heads"), "key heads of linear attention")
    value_heads = config.share(config.size("linear_num_value_heads"), "value heads of linear attention")
    keys, values = key_heads * config.size("linear_key_head_dim"), value_heads * config.size("linear_value_head_dim")
    yield Linear("linear_attn.in_proj_qkvz", Role.ATTENTION, config.hidden, 2 * keys + 2 * values)
    yield Linear("linear_attn.in_proj_ba", Role.ATTENTION, config.hidden, 2 * value_heads)
    yield Linear("linear_attn.out_proj", Role.ATTENTION, values, config.hidden)


def _kimi_delta(config: Config) -> Iterator[Part]:
    hidden, depth = config.hidden, config.size("linear_head_dim")
    heads = config.share(config.size("linear_num_heads"), "heads of linear attention")
    yield Linear("linear_attn.qkv_proj", Role.ATTENTION, hidden, 3 * heads * depth)
    yield Linear("linear_attn.b_proj", Role.ATTENTION, hidden, heads)
    for gate in "fg":  # The forget gate and the output gate each have a low rank.
        yield Linear(f"linear_attn.{gate}_a_proj", Role.ATTENTION, hidden, depth)
        yield Linear(f"linear_attn.{gate}_b_proj", Role.ATTENTION, depth, heads * depth)
    yield Linear("linear_attn.o_proj", Role.ATTENTION, heads * depth, hidden)
