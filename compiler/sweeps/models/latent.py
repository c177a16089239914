"""DeepSeek's kinds of attention, which keep one short latent vector for each token, and their indexers.

Every chip computes the whole of each projection down to a latent vector, and the whole of an indexer.
"""

from collections.abc import Iterator

from ....dialects.errors import InputError
from .attention import FULL, INDEXED, SLIDING, local_heads
from .config import Config, whole
from .linear import Linear, Role
from .scores import Part, Scores

_SPARSE, _HEAVY = "compressed_sparse_attention", "heavily_compressed_attention"
_BY_COMPRESS_RATIO = {"0": SLIDING, "4": _SPARSE, "128": _HEAVY}


def latent_attention(config: Config, layer: int) -> Iterator[Part]:
    config.layer_type(layer, (FULL, INDEXED))
    yield from latent_projections(config)


def latent_projections(config: Config) -> Iterator[Part]:
    """A prefill expands keys and values for each head. Decoding absorbs those weights into queries and results."""
    hidden, heads, bias = config.hidden, local_heads(config), config.flag("attention_bias")
    plain, rotary = config.size("qk_nope_head_dim"), config.count("qk_rope_head_dim")
    value = config.count("v_head_dim") or hidden // config.size("num_attention_heads")
    q_rank, kv_rank = config.count("q_lora_rank"), config.size("kv_lora_rank")
    if q_rank:
        yield Linear("q_a_proj", Role.ATTENTION, hidden, q_rank, bias)
    yield Linear("q_b_proj" if q_rank else "q_proj", Role.ATTENTION, q_rank or hidden, heads * (plain + rotary))
    yield Linear("kv_a_proj_with_mqa", Role.ATTENTION, hidden, kv_rank + rotary, bias)
    cached, top_keys = kv_rank + rotary, config.entries.get("index_topk")
    top_keys = whole("index_topk", top_keys, least=1) if top_keys else None
    if config.absorbs:
        yield Linear("kv_b_proj.keys", Role.ATTENTION, plain, kv_rank, layout="row", groups=heads, is_by_head=True)
        yield Scores(heads, 1, cached, kv_rank, cached, top_keys=top_keys, is_latent=True)
        yield Linear("kv_b_proj.values", Role.ATTENTION, kv_rank, value, groups=heads, is_by_head=True)
    else:
        yield Linear("kv_b_proj", Role.ATTENTION, kv_rank, heads * (plain + value), reads_cache=True)
        yield Scores(heads, heads, plain + rotary, value, cached, top_keys=top_keys)
    yield Linear("o_proj", Role.ATTENTION, heads * value, hidden, bias)


def indexer(config: Config, layer: int) -> Iterator[Part]:
    """Of DeepSeek V3.2's sparse attention."""
    if _reuses_index(config, layer):
        return
    heads, depth = config.size("index_n_heads"), config.size("index_head_dim")
    yield Linear("indexer.wq_b", Role.INDEXER, config.size("q_lora_rank"), heads * depth)
    yield Linear("indexer.wk", Role.INDEXER, config.hidden, depth)
    yield Linear("indexer.weights_proj", Role.INDEXER, config.hidden, heads)
    if config.flag("pooled_index"):
        yield Linear("indexer.compress_gate", Role.INDEXER, config.hidden, depth)


def _reuses_index(config: Config, layer: int) -> bool:
    """GLM lets a layer read the keys that an earlier one chose, and has three ways to say which do."""
    if (kind := config.of_layer("indexer_types", layer)) is not None:
        return kind == "shared"
    if isinstance(pattern := config.option("index_topk_pattern"), str):
        return pattern[layer : layer + 1] == "S"
    if pattern is not None:
        return config.of_layer("index_topk_pattern", layer) == "shared"
    period = config.count("index_topk_freq") or 1
    return max(layer + 1 - config.count("index_skip_topk_offset"), 0) % period != 0


def deepseek_v4_attention(config: Config, layer: int) -> Iterator[Part]:
    """One vector serves all heads as key and value. The output has a low rank, for each group of heads."""
    hidden, depth, q_rank = config.hidden, config.size("head_dim"), config.size("q_lora_rank")
    queries = local_heads(config) * depth
    groups, o_rank = config.share(config.size("o_groups"), "groups of heads"), config.size("o_lora_rank")
    yield Linear("q_a_proj", Role.ATTENTION, hidden, q_rank)
    yield Linear("q_b_proj", Role.ATTENTION, q_rank, queries)
    yield Linear("kv_proj", Role.ATTENTION, hidden, depth)
    yield Linear("o_a_proj", Role.ATTENTION, queries // groups, o_rank, groups=groups, is_by_head=True)
    yield Linear("o_b_proj", Role.ATTENTION, groups * o_rank, hidden)

    kind = _compression(config, layer)
    if kind == _HEAVY:
        yield Linear("compressor.kv_gate_proj", Role.COMPRESSOR, hidden, 2 * depth)
    if kind == _SPARSE:  # Its windows overlap, so a token has an entry and a gate in each of two.
        index_heads, index_depth = config.size("index_n_heads"), config.size("index_head_dim")
        yield Linear("compressor.kv_gate_proj", Role.COMPRESSOR, hidden, 4 * depth)
        yield Linear("indexer.kv_gate_proj", Role.INDEXER, hidden, 4 * index_depth)
        yield Linear("indexer.q_b_proj", Role.INDEXER, q_rank, index_heads * index_depth)
        yield Linear("indexer.weights_proj", Role.INDEXER, hidden, index_heads)


def _compression(config: Config, layer: int) -> str:
    if kind := config.layer_type(layer, _BY_COMPRESS_RATIO.values()):
        return kind
    if (ratio := config.of_layer("compress_ratios", layer)) is None:
        return _SPARSE if layer > 2 and layer % 2 else _HEAVY
    if str(ratio) not in _BY_COMPRESS_RATIO:
        raise InputError(f"compress_ratios has {ratio!r}, which is not one of {', '.join(_BY_COMPRESS_RATIO)}")
    return _BY_COMPRESS_RATIO[str(ratio)]


def latent_output_gate(config: Config, layer: int) -> Iterator[Part]:
    yield Linear("attention_gate", Role.ATTENTION, config.hidden, local_heads(config) * config.size("v_head_dim"))
