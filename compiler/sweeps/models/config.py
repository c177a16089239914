"""A language model's settings, read from the keys that its family reads in transformers and from no others."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, cast

from ....dialects.errors import InputError, UnsupportedError
from .families import Family
from .routing import Routing

USE_A_TABLE = "list its matmuls in a table"
_MAX_SIZE = 2**31 - 1
_OLDER_LAYER_TYPES = {
    "attention": "full_attention",
    "mamba": "linear_attention",
    "deepseek_sparse_attention": "indexed_attention",
    "qwen_sparse_attention": "indexed_attention",
    "minimax_m3_sparse": "indexed_attention",
}


@dataclass(frozen=True)
class Config:
    family: Family
    entries: Mapping[str, Any]
    tp: int
    """The chips that share each layer."""
    ep: int = 1
    """The chips among which the experts are shared out."""
    absorbs: bool = False
    """Whether latent attention works on the latent vectors themselves, as it does when decoding."""
    assumed: dict[str, Any] = field(default_factory=dict[str, Any])
    """Collects the defaults that were used, by the key that the file lacks."""

    @property
    def hidden(self) -> int:
        return self.size("hidden_size")

    @property
    def layers(self) -> int:
        return self.size("num_hidden_layers")

    @property
    def routing(self) -> Routing:
        routing = Routing(self.size("num_experts"), self.size("num_experts_per_tok"), self.count("zero_expert_num"))
        if routing.chosen > routing.choices:
            raise InputError(f"each token goes to {routing.chosen} experts, and there are {routing.choices}")
        return routing

    def size(self, name: str) -> int:
        """A size that the model must have."""
        key, value = self._find(name, self.family.settings.get(name, [name]))
        if value is None:
            raise InputError(f"{key} is missing, and {self.family.name} needs it")
        if isinstance(value, list):  # Hunyuan repeats a size for each layer.
            sizes = {whole(key, each, least=1) for each in cast(list[object], value)}
            if len(sizes) != 1:
                raise UnsupportedError(
                    f"{self.family.name} is not supported with {key} varying by layer; {USE_A_TABLE}"
                )
            return sizes.pop()
        return whole(key, value, least=1)

    def option(self, name: str) -> Any:
        """None for a family that has no such setting, whatever the file says."""
        return self._option(name)[1]

    def count(self, name: str) -> int:
        """An option that is a number. Zero stands for none."""
        key, value = self._option(name)
        return 0 if value is None else whole(key, value, least=0)

    def flag(self, name: str) -> bool:
        key, value = self._option(name)
        if value not in (True, False, None):
            raise InputError(f"{key} is {value!r}, and must be true or false")
        return bool(value)

    def listed(self, name: str) -> list[Any] | None:
        key, value = self._option(name)
        if not isinstance(value, list | tuple | None):
            raise InputError(f"{key} is {value!r}, and must be a list")
        return None if value is None else list(cast(list[Any], value))

    def of_layer(self, name: str, layer: int) -> Any:
        """From an option that lists a value for each layer."""
        values = self.listed(name)
        if values is not None and len(values) < self.layers:
            raise InputError(f"{self._option(name)[0]} lists {len(values)} layers, and the model has {self.layers}")
        return None if values is None else values[layer]

    def layer_type(self, layer: int, known: Collection[str]) -> str | None:
        """What `layer_types` says, if the file has it."""
        if (given := self.of_layer("layer_types", layer)) is None:
            return None
        kind = _OLDER_LAYER_TYPES.get(str(given), str(given))
        if kind not in known:
            raise UnsupportedError(f"{given} layers are not supported in {self.family.name}; {USE_A_TABLE}")
        return kind

    def share(self, size: int, what: str) -> int:
        """One chip's part."""
        if size % self.tp:
            raise InputError(f"tp is {self.tp}, which does not divide the {size:,} {what}")
        return size // self.tp

    def fixing(self, **settings: int) -> "Config":
        """For a layer that differs from the others."""
        return replace(self, family=self.family._replace(settings={**self.family.settings, **settings}))

    def _option(self, name: str) -> tuple[str, Any]:
        return self._find(name, self.family.settings.get(name, []))

    def _find(self, name: str, source: list[str] | int) -> tuple[str, Any]:
        """The setting's value, and the key to name if something is wrong with it."""
        if isinstance(source, int):
            return name, source
        for key in source:
            outer, _, last = key.rpartition(".")
            if last in (entries := table(self.entries, outer) if outer else self.entries):
                return key, entries[last]
        key = source[-1] if source else name
        if source and name in self.family.defaults:
            self.assumed[key] = self.family.defaults[name]
            return key, self.assumed[key]
        return key, None


def table(entries: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """The JSON object under this key. It is empty if there is none."""
    value = entries.get(key)
    if not isinstance(value, Mapping | None):
        raise InputError(f"{key} is {value!r}, and must be a JSON object")
    return cast(Mapping[str, Any], value or {})


def whole(key: str, value: object, least: int) -> int:
    if (isinstance(value, float) and value.is_integer()) or (isinstance(value, str) and value.isdecimal()):
        value = int(min(float(value), _MAX_SIZE + 1))
    if type(value) is not int or not least <= value <= _MAX_SIZE:
        raise InputError(f"{key} is {value!r}, and must be a whole number from {least} to {_MAX_SIZE:,}")
    return value
