"""Ways to quantise a model: by their usual names, or as a file's `quantization_config` gives them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from ....dialects.errors import UnsupportedError
from ...problems.matmul import Matmul
from .config import table, whole
from .linear import Linear, Role

_IGNORED_KEYS = ("modules_to_not_convert", "ignore", "ignored_layers")
_WHOLE_MODULES = {
    "self_attn": Role.ATTENTION,
    "shared_expert": Role.SHARED_EXPERT,
    "shared_experts": Role.SHARED_EXPERT,
}
_NEVER_QUANTISED = re.compile(r"head|embed|norm|router|gate\W*$|vis|audio|bias|projector")


@dataclass(frozen=True)
class Scheme:
    name: str
    weights: str
    activations: str | None = None
    """None if they keep the model's type."""
    mode: str = "plain"
    scale_group: int | None = None
    offsets: bool = False
    spared: frozenset[Role] = frozenset((Role.ROUTER, Role.HEAD, Role.RESIDUAL))
    """These layers are small or sensitive, so checkpoints leave them in the model's type."""

    def covers(self, linear: Linear) -> bool:
        """Engines widen the weights that they multiply head by head once, as they load them."""
        return linear.role not in self.spared and not linear.is_by_head

    def applied_to(self, problem: Matmul) -> Matmul:
        """The result keeps its type."""
        wide = "bf16" if problem.dtype == "f32" else problem.dtype
        dtype = self.activations or wide
        scales = {"plain": "token_channel", "weight_only": "token" if self.activations else None}
        return replace(
            problem,
            dtype=dtype,
            dtype_b=None if self.weights == dtype else self.weights,
            out_dtype=wide if self.activations else None,
            mode=self.mode,
            scale=scales.get(self.mode),
            scale_group=self.scale_group,
            offsets=self.offsets,
        )


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("w8a8", "i8", "i8"),
        Scheme("w8a16", "i8", mode="weight_only"),
        Scheme("w4a16", "i4", mode="weight_only", scale_group=128),
        Scheme("w4a8", "i4", "i8", mode="weight_only", scale_group=256),
        Scheme("fp8", "f8e4m3", "f8e4m3", mode="block"),
        Scheme("mxfp4", "f4e2m1", "f4e2m1", mode="mx"),
    )
}


def scheme_in(config: Mapping[str, Any]) -> tuple[Scheme, list[str]]:
    """Of a `quantization_config`. Also the modules that it leaves unquantised and that the scheme cannot."""
    scheme, roles, others = _method_in(config), set[Role](), list[str]()
    for key in _IGNORED_KEYS:
        listed = config.get(key)
        for module in map(str, cast(list[object], listed) if isinstance(listed, list) else []):
            words = re.findall(r"\w+", module)
            if words and words[-1] in _WHOLE_MODULES and not any(word.isdecimal() for word in words):
                roles.add(_WHOLE_MODULES[words[-1]])
            elif not _NEVER_QUANTISED.search(module):
                others.append(module)
    return replace(scheme, spared=scheme.spared | roles), others


def _method_in(config: Mapping[str, Any]) -> Scheme:
    method = str(config.get("quant_method")).lower()
    if method in ("gptq", "awq"):
        has_offsets = config.get("zero_point", True) if method == "awq" else not config.get("sym", True)
        return _integers(config.get("bits", 4), 16, config.get("group_size", 128), bool(has_offsets))
    if method in ("fp8", "fbgemm_fp8"):
        return _fp8(config.get("weight_block_size"))
    if method == "mxfp4":
        return SCHEMES["mxfp4"]
    if method == "compressed-tensors":
        groups = table(config, "config_groups")
        schemes = {_compressed(table(groups, name)) for name in groups}
        if len(schemes) == 1:
            return schemes.pop()
        raise UnsupportedError(f"it has {len(schemes)} different schemes")
    raise UnsupportedError(f"its quant_method is {method}")


def _compressed(group: Mapping[str, Any]) -> Scheme:
    weights, activations = table(group, "weights"), table(group, "input_activations")
    bits, activation_bits = weights.get("num_bits"), activations.get("num_bits", 16)
    if weights.get("type", "int") == "int" and activations.get("type", "int") == "int":
        return _integers(bits, activation_bits, weights.get("group_size"), not weights.get("symmetric", True))
    if (bits, activation_bits) == (8, 8):
        return _fp8(weights.get("block_structure"))
    if (bits, weights.get("group_size")) == (4, 32) and weights.get("type") == "float":
        return SCHEMES["mxfp4"]
    raise UnsupportedError(f"it has floats of {bits} bits, with activations of {activation_bits}")


def _integers(bits: object, activation_bits: object, group: object, has_offsets: bool) -> Scheme:
    name = f"w{bits}a{activation_bits}"
    size = None if group in (None, -1) else whole("group_size", group, least=1)
    if name not in SCHEMES or (size and (size % 32 or name == "w8a8")):
        raise UnsupportedError(f"it is {name}" + f" in groups of {size}" * bool(size))
    return replace(SCHEMES[name], scale_group=size, offsets=has_offsets and not SCHEMES[name].activations)


def _fp8(block: object) -> Scheme:
    if block not in (None, [128, 128]):
        raise UnsupportedError(f"its blocks are {block}")
    return SCHEMES["fp8"] if block else replace(SCHEMES["fp8"], mode="plain")
