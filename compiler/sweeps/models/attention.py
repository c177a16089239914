"""The projections of attention that keeps a key and a value for each head, or for each group of heads."""

from collections.abc import Iterator

from ....dialects.errors import InputError, UnsupportedError
from .config import USE_A_TABLE, Config, table, whole
from .linear import Linear, Role
from .scores import Part, Scores, window_of

FULL, SLIDING, INDEXED = "full_attention", "sliding_attention", "indexed_attention"
_GEMMA4_PERIOD = _MIMO_PERIOD = 6
"""Layers from one with full attention to the next."""


def attention(config: Config, layer: int) -> Iterator[Part]:
    config.layer_type(layer, (FULL, SLIDING, "chunked_attention"))  # A window changes no projection.
    yield from projections(config, layer)


def projections(config: Config, layer: int) -> Iterator[Part]:
    hidden, depth, heads, kv_heads = config.hidden, head_dim(config), local_heads(config), _local_kv_heads(config)
    value_depth = config.count("v_head_dim") or depth
    if config.flag("heads_fill_hidden") and config.size("num_attention_heads") * depth != hidden:
        raise InputError(f"the attention heads, of {depth} channels each, do not add up to the hidden size {hidden}")
    queries = heads * depth * (2 if config.flag("gate_in_queries") else 1)
    values = 0 if config.flag("keys_are_values") else kv_heads * value_depth
    name, outputs = (
        ("q_proj", queries) if reuses_kv(config, layer) else ("qkv_proj", queries + kv_heads * depth + values)
    )
    layout = "row" if config.flag("transposed_weights") else "col"
    yield Linear(name, Role.ATTENTION, hidden, outputs, config.flag("qkv_bias"), layout)
    cached = 0 if reuses_kv(config, layer) else kv_heads * (depth + value_depth)
    yield Scores(heads, kv_heads, depth, value_depth, cached, window_of(config, layer))
    yield Linear("o_proj", Role.ATTENTION, heads * value_depth, hidden, config.flag("o_bias"), layout)


def head_dim(config: Config) -> int:
    return config.count("head_dim") or max(1, config.hidden // config.size("num_attention_heads"))


def local_heads(config: Config) -> int:
    return config.share(config.size("num_attention_heads"), "attention heads")


def reuses_kv(config: Config, layer: int) -> bool:
    return layer >= config.layers - config.count("num_kv_shared_layers")


def _kv_heads(config: Config) -> int:
    if config.flag("multi_query"):
        return 1
    return config.count("num_key_value_heads") or config.size("num_attention_heads")


def _local_kv_heads(config: Config) -> int:
    """With fewer key-value heads than chips, several chips hold the same one."""
    heads = _kv_heads(config)
    return 1 if config.tp % heads == 0 else config.share(heads, "key-value heads")


def output_gate(config: Config, layer: int) -> Iterator[Part]:
    yield Linear("attention_gate", Role.ATTENTION, config.hidden, local_heads(config) * head_dim(config))


def doge_mask(config: Config, layer: int) -> Iterator[Part]:
    """Doge computes a mask from the values of all heads."""
    values = _local_kv_heads(config) * head_dim(config)
    yield Linear("dt_proj", Role.ATTENTION, values, _kv_heads(config), config.flag("qkv_bias"))


def falcon_attention(config: Config, layer: int) -> Iterator[Part]:
    """The new architecture ignores `multi_query`, and the old one ignores `num_kv_heads`."""
    ignored = "multi_query" if config.flag("new_decoder_architecture") else "num_key_value_heads"
    yield from attention(config.fixing(**{ignored: 0}), layer)


def gemma4_attention(config: Config, layer: int) -> Iterator[Part]:
    """Layers with full attention, of which the last layer is always one, have wider heads."""
    kind = config.layer_type(layer, (FULL, SLIDING)) or (SLIDING if (layer + 1) % _GEMMA4_PERIOD else FULL)
    is_full = kind == FULL or layer == config.layers - 1
    keys_are_values = is_full and config.flag("attention_k_eq_v")
    sizes: dict[str, int] = {}
    if "per_layer_config" in config.entries:
        sizes = _own_sizes(config, layer)
    elif is_full:
        sizes["head_dim"] = config.size("global_head_dim")
        if keys_are_values and (kv_heads := config.count("num_global_key_value_heads")):
            sizes["num_key_value_heads"] = kv_heads
    yield from projections(config.fixing(keys_are_values=keys_are_values, **sizes), layer)


def _own_sizes(config: Config, layer: int) -> dict[str, int]:
    """`per_layer_config` is keyed by the layer's number, with leading zeros."""
    layers = {str(key).lstrip("0") or "0": value for key, value in table(config.entries, "per_layer_config").items()}
    own = table(layers, str(layer))
    if others := own.keys() - {"head_dim", "num_key_value_heads"}:
        raise UnsupportedError(f"a layer with its own {min(others)} is not supported; {USE_A_TABLE}")
    return {key: whole(key, value, least=1) for key, value in own.items()}


def jetmoe_attention(config: Config, layer: int) -> Iterator[Part]:
    """Queries and outputs are projected by experts, which share their keys and values."""
    hidden, width, routing = config.hidden, _local_kv_heads(config) * head_dim(config), config.routing
    yield Linear("attention.router", Role.ROUTER, hidden, routing.experts)
    yield Linear("attention.experts.q_proj", Role.EXPERT, hidden, width, routing=routing)
    yield Linear("kv_proj", Role.ATTENTION, hidden, 2 * width)
    kv_heads, depth = _local_kv_heads(config), head_dim(config)
    yield Scores(kv_heads * routing.chosen, kv_heads, depth, depth, 2 * width)
    yield Linear("attention.experts.o_proj", Role.EXPERT, width, hidden, routing=routing)


def laguna_attention(config: Config, layer: int) -> Iterator[Part]:
    """Each layer has its own number of heads, and a gate for each head or for each channel."""
    if (heads := config.of_layer("num_attention_heads_per_layer", layer)) is not None:
        heads = whole("num_attention_heads_per_layer", heads, least=1)
        config = config.fixing(head_dim=head_dim(config), num_attention_heads=heads)
    yield from attention(config, layer)
    gates = 1 if config.option("gating") in (True, "per-head") else head_dim(config)
    yield Linear("attention_gate", Role.ATTENTION, config.hidden, local_heads(config) * gates)


def mimo_attention(config: Config, layer: int) -> Iterator[Part]:
    """Layers with a sliding window have twice the key-value heads."""
    kind = config.layer_type(layer, (FULL, SLIDING)) or (SLIDING if layer and (layer + 1) % _MIMO_PERIOD else FULL)
    yield from projections(config.fixing(num_key_value_heads=_kv_heads(config) * (1 if kind == FULL else 2)), layer)


def minimax_m3_attention(config: Config, layer: int) -> Iterator[Part]:
    yield from projections(config, layer)
    kind = config.layer_type(layer, (FULL, INDEXED))
    if kind == INDEXED or (kind is None and config.of_layer("sparse_attention_freq", layer)):
        outputs = (config.size("index_n_heads") + 1) * config.size("index_head_dim")
        yield Linear("indexer.qk_proj", Role.INDEXER, config.hidden, outputs)


def mllama_attention(config: Config, layer: int) -> Iterator[Part]:
    """In some layers the keys and values come from an image, which is taken to have as many tokens as the text."""
    if layer not in (config.listed("cross_attention_layers") or []):
        yield from attention(config, layer)
        return
    queries, keys = local_heads(config) * head_dim(config), _local_kv_heads(config) * head_dim(config)
    yield Linear("cross_attn.q_proj", Role.ATTENTION, config.hidden, queries)
    yield Linear("cross_attn.kv_proj", Role.ATTENTION, config.hidden, 2 * keys)
    yield Linear("o_proj", Role.ATTENTION, queries, config.hidden)
