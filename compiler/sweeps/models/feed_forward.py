"""A layer's MLP, or its mixture of experts."""

from collections.abc import Iterator
from dataclasses import replace

from ....dialects.errors import InputError
from .attention import reuses_kv
from .config import Config, whole
from .linear import Linear, Role


def mlp(config: Config, layer: int) -> Iterator[Linear]:
    yield from _up_and_down(config, "", Role.MLP, _dense_width(config, layer))


def mlp_or_experts(config: Config, layer: int) -> Iterator[Linear]:
    yield from experts(config, layer) if _is_sparse(config, layer) else mlp(config, layer)


def optional_experts(config: Config, layer: int) -> Iterator[Linear]:
    """Gemma 4's run beside its MLP."""
    if config.flag("enable_moe_block"):
        yield from experts(config, layer)


def experts(config: Config, layer: int) -> Iterator[Linear]:
    routing, width = config.routing._replace(chips=config.ep), config.size("moe_intermediate_size")
    if routing.experts % config.ep:
        raise InputError(f"ep is {config.ep}, which does not divide the {routing.experts:,} experts")
    yield Linear("router", Role.ROUTER, config.hidden, routing.choices, config.flag("router_bias"))
    layout = "row" if config.flag("transposed_experts") else "col"
    for linear in _up_and_down(replace(config, tp=max(config.tp // config.ep, 1)), "experts.", Role.EXPERT, width):
        yield linear._replace(routing=routing, bias=config.flag("expert_bias"), layout=layout)
    if shared := config.count("shared_expert_intermediate_size") or config.count("n_shared_experts") * width:
        yield from _up_and_down(config, "shared_experts.", Role.SHARED_EXPERT, shared)
    if config.flag("shared_expert_gate"):
        yield Linear("shared_expert_gate", Role.ROUTER, config.hidden, 1)


def _up_and_down(config: Config, prefix: str, role: Role, width: int) -> Iterator[Linear]:
    width, bias = config.share(width, "MLP channels"), config.flag("mlp_bias")
    name, outputs = ("gate_up_proj", 2 * width) if config.flag("gated") else ("up_proj", width)
    layout = "row" if config.flag("transposed_weights") else "col"
    yield Linear(prefix + name, role, config.hidden, outputs, bias, layout)
    yield Linear(prefix + "down_proj", role, width, config.hidden, bias, layout)


def _dense_width(config: Config, layer: int) -> int:
    if isinstance(config.option("intermediate_size"), list):
        return whole("intermediate_size", config.of_layer("intermediate_size", layer), least=1)
    width = (
        config.count("dense_intermediate_size")
        or config.count("gate_up_size") // 2
        or config.count("intermediate_size")
        or config.count("mlp_ratio") * config.hidden
        or config.size("intermediate_size")  # Which says that it is missing.
    )
    return 2 * width if config.flag("use_double_wide_mlp") and reuses_kv(config, layer) else width


def _is_sparse(config: Config, layer: int) -> bool:
    """Each family has only a few of these settings."""
    if (kind := config.of_layer("mlp_layer_types", layer)) is not None:
        return kind != "dense"
    if (flag := config.of_layer("moe_layer_flags", layer)) is not None:
        return bool(flag)
    if (numbers := config.listed("moe_layers")) is not None:
        return layer in numbers
    has_end = config.option("moe_layer_end_index") not in (None, -1)
    if has_end and layer > config.count("moe_layer_end_index"):
        return False
    return (
        config.option("num_experts") != 0
        and layer >= config.count("first_k_dense_replace")
        and layer not in (config.listed("mlp_only_layers") or [])
        and layer % (config.count("moe_layer_freq") or 1) == 0
        and (layer + 1) % (config.count("decoder_sparse_step") or 1) == 0
    )
