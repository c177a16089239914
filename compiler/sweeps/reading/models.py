"""A decoder's linear layers on one chip of a tensor-parallel group, fused and split as serving engines do."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....dialects.errors import InputError, LimitError
from ....dialects.machine import ceil_div
from ....dialects.support.attributes import convert
from ...problems.matmul import Matmul
from ..workload import Layer, Workload
from .cells import dtype_spelled
from .config import Config

DEFAULT_TOKENS = (16, 2048)
"""A step of decoding, and a prefill."""
_MAX_LAYERS = 10_000
_UNGATED_FAMILIES = {"gpt2", "gptj", "gpt_neo", "gpt_neox", "gpt_bigcode", "codegen", "opt", "bloom", "falcon", "mpt"}
_BIASED_FAMILIES = (_UNGATED_FAMILIES - {"falcon", "mpt"}) | {"phi", "starcoder2"}


class Linear(NamedTuple):
    name: str
    inputs: int
    outputs: int
    layers: int
    bias: bool = False
    is_routed: bool = False


def read_model(name: str, entries: Mapping[str, Any], tokens: Sequence[int], tp: int | None) -> Workload:
    config, tp = Config(entries), _positive("tp", 1 if tp is None else tp)
    decoder = Decoder(config, tp)
    dtype = dtype_spelled(str(config.get("dtype", "bf16")))
    # A Linear keeps its weight as outputs × inputs. GPT-2's Conv1D keeps the transpose, but for its head.
    layout = "row" if config.family == "gpt2" else "col"
    workload = Workload(name, is_model=True)
    for count in (_positive("tokens", each) for each in tokens or DEFAULT_TOKENS):
        for linear in decoder.linears():
            experts, m = decoder.routing(count) if linear.is_routed else (1, count)
            options: dict[str, Any] = {"layout_b": "col" if linear.name == "lm_head" else layout, "bias": linear.bias}
            problem = Matmul(
                m, linear.outputs, linear.inputs, dtype=dtype, batch=experts if experts > 1 else None, **options
            )
            workload.layers.append(Layer(linear.name, problem, linear.layers, tokens=count))

    share = f", on one chip of {tp}" * (tp > 1)
    workload.notes.append(f"Linear layers only{share}: attention scores, norms and communication are left out.")
    if decoder.experts:
        workload.notes.append("Routing is taken as uniform, and a layer's active experts run as one batch.")
    if config.get("quantization_config"):
        workload.notes.append(f"The checkpoint is quantized, but layers are in {dtype} unless another type is given.")
    return workload


class Decoder:
    def __init__(self, config: Config, tp: int) -> None:
        self._config, self._tp = config, tp
        self._hidden, self._layers = config.size("hidden_size"), config.size("num_hidden_layers")
        if self._layers > _MAX_LAYERS:
            raise LimitError(f"the model has {self._layers:,} layers, and the limit is {_MAX_LAYERS:,}")
        self._is_gated = _is_gated(config)
        self._bias = config.flag("bias", config.family in _BIASED_FAMILIES)
        self.experts = config.size("num_experts", 0)
        self._chosen = config.size("num_experts_per_tok") if self.experts else 0
        if self._chosen > self.experts:
            raise InputError(f"each token goes to {self._chosen} experts, and there are {self.experts}")

    def linears(self) -> Iterator[Linear]:
        config = self._config
        yield from self._latent_attention() if config.size("kv_lora_rank", 0) else self._attention()
        sparse = sum(map(self._is_sparse, range(self._layers))) if self.experts else 0
        if sparse < self._layers:
            width = config.size("intermediate_size_mlp", 0) or self._mlp_width()
            yield from self._mlp("", width, self._layers - sparse)
        if sparse:
            yield from self._mixture(sparse)
        yield Linear("lm_head", self._hidden, ceil_div(config.size("vocab_size"), self._tp), 1)

    def routing(self, tokens: int) -> tuple[int, int]:
        """The experts expected to get a token, if all are as likely, and the rows that each then multiplies."""
        active = round(self.experts * (1 - (1 - self._chosen / self.experts) ** tokens))
        return active, ceil_div(tokens * self._chosen, active)

    def _attention(self) -> Iterator[Linear]:
        config, hidden = self._config, self._hidden
        heads = config.size("num_attention_heads")
        depth = config.size("head_dim", 0) or max(1, hidden // heads)
        is_multi_query = config.flag("multi_query") and not config.flag("new_decoder_architecture")
        kv_heads = 1 if is_multi_query else config.size("num_key_value_heads", heads)
        queries = self._share(heads, "attention heads") * depth
        # With fewer key-value heads than chips, several chips hold the same one.
        keys = depth * (1 if self._tp % kv_heads == 0 else self._share(kv_heads, "key-value heads"))
        bias = config.flag("attention_bias", self._bias)
        qkv_bias = config.flag("qkv_bias", bias or config.family == "qwen" or config.family.startswith("qwen2"))
        yield Linear("qkv_proj", hidden, queries + 2 * keys, self._layers, qkv_bias)
        yield Linear("o_proj", queries, hidden, self._layers, bias)

    def _latent_attention(self) -> Iterator[Linear]:
        """DeepSeek's MLA. Every chip computes the whole of each projection down to a latent vector."""
        config, hidden, layers = self._config, self._hidden, self._layers
        heads = self._share(config.size("num_attention_heads"), "attention heads")
        plain, rotary, value = map(config.size, ("qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"))
        q_rank, kv_rank = config.size("q_lora_rank", 0), config.size("kv_lora_rank")
        if q_rank:
            yield Linear("q_a_proj", hidden, q_rank, layers)
        yield Linear("q_b_proj" if q_rank else "q_proj", q_rank or hidden, heads * (plain + rotary), layers)
        yield Linear("kv_a_proj_with_mqa", hidden, kv_rank + rotary, layers)
        yield Linear("kv_b_proj", kv_rank, heads * (plain + value), layers)
        yield Linear("o_proj", heads * value, hidden, layers)

    def _mlp_width(self) -> int:
        width = self._config.size("intermediate_size", None if self._is_gated else 4 * self._hidden)
        return width // 2 if self._config.family == "qwen" else width  # The first Qwen counts both halves.

    def _mlp(self, prefix: str, width: int, layers: int, *, is_routed: bool = False) -> Iterator[Linear]:
        width, bias = self._share(width, "MLP channels"), self._config.flag("mlp_bias", self._bias)
        name, outputs = ("gate_up_proj", 2 * width) if self._is_gated else ("up_proj", width)
        yield Linear(prefix + name, self._hidden, outputs, layers, bias, is_routed)
        yield Linear(prefix + "down_proj", width, self._hidden, layers, bias, is_routed)

    def _mixture(self, layers: int) -> Iterator[Linear]:
        config = self._config
        width = config.size("moe_intermediate_size", 0) or self._mlp_width()
        yield Linear("router", self._hidden, self.experts, layers)
        yield from self._mlp("experts.", width, layers, is_routed=True)
        shared_experts = config.size("n_shared_experts", 0) or int(config.family.startswith("llama4"))
        if shared := config.size("shared_expert_intermediate_size", 0) or shared_experts * width:
            yield from self._mlp("shared_experts.", shared, layers)
        if shared and config.family == "qwen2_moe":
            yield Linear("shared_expert_gate", self._hidden, 1, layers)

    def _is_sparse(self, layer: int) -> bool:
        config = self._config
        step = config.size("decoder_sparse_step", config.size("interleave_moe_layer_step", 1))
        is_dense = layer < config.size("first_k_dense_replace", 0) or layer in config.listed("mlp_only_layers")
        return not is_dense and layer % config.size("moe_layer_freq", 1) == 0 and (layer + 1) % step == 0

    def _share(self, size: int, what: str) -> int:
        if size % self._tp:
            raise InputError(f"tp is {self._tp}, which does not divide the {size:,} {what}")
        return size // self._tp


def _is_gated(config: Config) -> bool:
    """No key says so. Gates came in with SiLU, and of the families with GELU only Gemma has one."""
    activation = str(config.get("hidden_act", "gelu" if "n_embd" in config.entries else "silu")).lower()
    return config.family.startswith("gemma") or (config.family not in _UNGATED_FAMILIES and "elu" not in activation)


def _positive(name: str, value: object) -> int:
    number: int = convert(name, value, int)
    if number < 1:
        raise InputError(f"{name} is {number}, and must be at least 1")
    return number
