"""Finds the language model in a `config.json`, which may describe other models around it."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from ....dialects.errors import InputError, UnsupportedError
from .config import USE_A_TABLE, Config, table
from .families import Family, families

_NESTS = ("thinker_config", "text_config", "llm_config", "language_config")
_ALWAYS_SAVED = ("hidden_size", "num_hidden_layers", "num_attention_heads", "vocab_size")
"""But for a nested configuration, which may be saved without the values that equal its defaults."""
_OTHER_MODELS = {
    "vision|visual|image|video|vit_|vq_": "the vision tower",
    "audio|speech|sound|talker|wav|depth_decoder": "the audio model",
}
_MTP_KEYS = ("num_nextn_predict_layers", "num_mtp_layers", "num_mtp_modules", "mtp_num_hidden_layers")


class Checkpoint:
    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._levels = [entries]
        """From the whole file down to its language model."""
        self._path: list[str] = []
        for key in _NESTS:
            if self._levels[-1].get(key) is not None:
                self._levels.append(table(self._levels[-1], key))
                self._path.append(key)

    def get(self, *keys: str) -> Any:
        """The outermost value prevails, since that is what the weights were saved with."""
        return next((level[key] for level in self._levels for key in keys if level.get(key)), None)

    def language_model(self, tp: int) -> Config:
        family, entries = self._family(), self._levels[-1]
        for key in (*family.refused, "per_layer_config", *_foreign_keys(family, entries)):
            if entries.get(key) and key not in family.settings:
                raise UnsupportedError(f"{family.name} is not supported with {key}; {USE_A_TABLE}")
        if not self._path:
            defaults = {name: value for name, value in family.defaults.items() if name not in _ALWAYS_SAVED}
            family = family._replace(defaults=defaults)
        return Config(family, entries, tp)

    def left_out(self) -> list[str]:
        """The parts that have matmuls of their own, which are not expanded."""
        parts: dict[str, list[str]] = {}
        for part, key in self._other_parts():
            parts.setdefault(part, []).append(key)
        found = [f"{part} ({', '.join(dict.fromkeys(keys))})" for part, keys in parts.items()]
        if self._path:
            found.append(f"anything {'else ' * bool(found)}outside {'.'.join(self._path)}")
        return found

    def _other_parts(self) -> Iterator[tuple[str, str]]:
        for level in self._levels:
            for key, value in level.items():
                if key in _MTP_KEYS and value:
                    yield "the multi-token prediction layers", key
                elif isinstance(value, Mapping):
                    yield from ((part, key) for words, part in _OTHER_MODELS.items() if re.search(words, str(key)))

    def _family(self) -> Family:
        """Where the outer model's type implies a family, transformers does not look at the inner one's."""
        if self.get("is_encoder_decoder"):
            raise UnsupportedError(f"this is an encoder-decoder model, not a decoder; {USE_A_TABLE}")
        types = [str(level.get("model_type") or "") for level in self._levels]
        if types[0].endswith("_assistant"):  # It nests a known family, and adds layers between it and another model.
            raise UnsupportedError(f"the draft model {types[0]} is not supported; {USE_A_TABLE}")
        if known := [each for each in types if each in families()]:
            return families()[known[0]]
        if not types[-1]:
            where = "".join(f"{key}." for key in self._path)
            raise InputError(f"{where}model_type is missing; a model's config.json has it, as in 'llama'")
        nearest = "".join(f" (the nearest name is {name})" for name in get_close_matches(types[-1], families(), 1, 0.8))
        raise UnsupportedError(
            f"the model type {types[-1]!r} is not supported{nearest}. "
            f"Set model_type to a supported family that has the same layers, or {USE_A_TABLE}"
        )


def _foreign_keys(family: Family, entries: Mapping[str, Any]) -> list[str]:
    """Those that give away a checkpoint with code of its own, which borrows a family's name but not its layers."""
    has_experts = any("experts" in part for part in family.each_layer)
    pattern = "^mamba|^ssm_" if has_experts else "^mamba|^ssm_|expert"

    def names(key: str) -> list[str]:
        return [key, *table(entries, key)] if isinstance(entries[key], Mapping) else [key]

    return [key for key in entries if any(re.search(pattern, str(name)) for name in names(key))]
