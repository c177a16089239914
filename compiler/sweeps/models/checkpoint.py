"""Finds the language model in a `config.json`, which may describe other models around it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ....dialects.errors import InputError, UnsupportedError
from .config import USE_A_TABLE, Config, table
from .families import Family, families, wrappers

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

    def ties_embeddings(self) -> bool:
        key = "tie_word_embeddings"
        is_given = any(key in level for level in self._levels)
        return bool(self.get(key) if is_given else self._family().defaults.get(key))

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
        types = [str(level.get("model_type") or "").strip().lower() for level in self._levels]
        for name, nest in zip(types, self._path, strict=False):
            if name in families():
                return families()[name]
            if name and name not in wrappers():  # Its own code may give a known family other layers.
                raise UnsupportedError(
                    f"the model type {name!r} is not supported. If its {nest} is wholly of a supported family, "
                    f"remove the outer model_type; or {USE_A_TABLE}"
                )
        name = types[-1]
        if name in families():
            return families()[name]
        if name in wrappers():
            raise InputError(f"text_config is missing, and {name} needs it")
        if not name:
            where = "".join(f"{key}." for key in self._path)
            raise InputError(f"{where}model_type is missing; a model's config.json has it, as in 'llama'")
        raise UnsupportedError(
            f"the model type {name!r} is not supported. If a supported family has the same layers, "
            f"set model_type to that; or {USE_A_TABLE}"
        )


def _foreign_keys(family: Family, entries: Mapping[str, Any]) -> list[str]:
    """Experts in a dense family give away a checkpoint whose own code has other layers."""
    if any("experts" in part for part in family.each_layer):
        return []

    def names(key: str) -> list[str]:
        return [key, *table(entries, key)] if isinstance(entries[key], Mapping) else [key]

    return [key for key in entries if any("expert" in str(name) for name in names(key))]
