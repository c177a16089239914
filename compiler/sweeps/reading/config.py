"""A Hugging Face configuration, under whichever names its family uses."""

from collections.abc import Mapping
from typing import Any, cast

from ....dialects.errors import InputError, UnsupportedError

_NESTS = ("text_config", "llm_config", "language_config")
_OTHER_NAMES = {
    "hidden_size": ("n_embd", "n_embed", "d_model"),
    "num_hidden_layers": ("n_layer", "n_layers", "num_layers"),
    "num_attention_heads": ("n_head", "n_heads", "num_heads", "attention_heads"),
    "num_key_value_heads": ("num_kv_heads", "n_head_kv", "multi_query_group_num"),
    "head_dim": ("kv_channels",),
    "intermediate_size": ("n_inner", "ffn_dim", "ffn_hidden_size"),
    "vocab_size": ("padded_vocab_size",),
    "hidden_act": ("hidden_activation", "activation_function", "activation"),
    "dtype": ("torch_dtype",),
    "num_experts": ("num_local_experts", "n_routed_experts"),
    "num_experts_per_tok": ("experts_per_token",),
    "n_shared_experts": ("num_shared_experts",),
    "shared_expert_intermediate_size": ("shared_intermediate_size",),
    "qkv_bias": ("add_qkv_bias",),
    "bias": ("use_bias", "enable_bias"),
}
_SIZES = "hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads head_dim vocab_size"
_CLASS_DEFAULTS = {
    "llama": (4096, 11008, 32, 32, None, None, 32000),
    "mistral": (4096, 14336, 32, 32, 8, None, 32000),
    "gemma": (3072, 24576, 28, 16, 16, 256, 256000),
    "gemma2": (2304, 9216, 26, 8, 4, 256, 256000),
    "gemma3_text": (2304, 9216, 26, 8, 4, 256, 262208),
}
"""A nested configuration is saved without the values that equal its class's in transformers."""
_MAX_SIZE = 2**31 - 1
_OTHER_MIXERS = ("mamba", "ssm_", "linear_key_head_dim", "linear_attn", "hybrid_override_pattern", "attn_type_list")
_ENCODERS = ("bert", "electra", "mpnet", "clip", "vit")


class Config:
    def __init__(self, whole: Mapping[str, Any]) -> None:
        nest = next((cast(dict[str, Any], whole[key]) for key in _NESTS if isinstance(whole.get(key), dict)), None)
        self.entries = dict(whole if nest is None else nest)
        self.family = str(self.get("model_type", ""))
        if nest is not None:
            inherited = {key: whole.get(key) for key in ("dtype", "torch_dtype", "quantization_config", "vocab_size")}
            defaults = dict(zip(_SIZES.split(), _CLASS_DEFAULTS.get(self.family, ()), strict=False))
            self.entries = defaults | {key: value for key, value in inherited.items() if value} | self.entries
        self._check_is_decoder()

    def get(self, name: str, default: Any = None) -> Any:
        values = (self.entries.get(key) for key in (name, *_OTHER_NAMES.get(name, ())))
        return next((value for value in values if value is not None), default)

    def size(self, name: str, default: int | None = None) -> int:
        """Zero stands for a part that the model lacks, so it is allowed only where it is the default."""
        value = self.get(name, default)
        if value is None:
            raise InputError(f"{name} is missing; a decoder's config.json has it")
        if (isinstance(value, float) and value.is_integer()) or (isinstance(value, str) and value.isdecimal()):
            value = int(float(value))
        if type(value) is not int or not (default != 0) <= value <= _MAX_SIZE:
            raise InputError(f"{name} is {value!r}, and must be a whole number from 1 to {_MAX_SIZE:,}")
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.get(name, default)
        if value not in (True, False):
            raise InputError(f"{name} is {value!r}, and must be true or false")
        return bool(value)

    def listed(self, name: str) -> list[Any]:
        value = self.get(name, [])
        if not isinstance(value, list | tuple):
            raise InputError(f"{name} is {value!r}, and must be a list")
        return list(cast(list[Any], value))

    def _check_is_decoder(self) -> None:
        """Other models have the same keys, and would be expanded to layers that they do not have."""
        if self.flag("is_encoder_decoder") or any(word in self.family for word in _ENCODERS):
            raise UnsupportedError(f"{self.family or 'this'} is not a decoder; list its matmuls in a table")
        others = [key for key, value in self.entries.items() if value and str(key).startswith(_OTHER_MIXERS)]
        others += sorted({str(kind) for kind in self.listed("layer_types") if not _is_attention(str(kind))})
        if not self.get("num_experts"):
            others += [key for key, value in self.entries.items() if value and "expert" in f"{key} {_keys(value)}"]
        if others:
            raise UnsupportedError(f"the layers that {others[0]} describes are not known; list the matmuls in a table")


def _is_attention(kind: str) -> bool:
    return kind.endswith("attention") and not kind.startswith("linear")


def _keys(value: Any) -> list[str]:
    return list(cast(dict[str, Any], value)) if isinstance(value, dict) else []
