"""The model families that are checked against transformers. `assets/families.toml` lists them, and says how."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any, NamedTuple


class Family(NamedTuple):
    name: str
    each_layer: tuple[str, ...]
    """The parts of every decoder layer."""
    once: tuple[str, ...]
    """The parts outside the layers."""
    settings: Mapping[str, Any]
    """For each setting: the file's keys that give it, the first of which prevails, or else its constant value."""
    defaults: Mapping[str, Any]
    """By setting."""
    refused: tuple[str, ...]
    """Keys that switch on layers which are not known."""


@cache
def families() -> Mapping[str, Family]:
    """By `model_type`."""
    tables = _catalogue()
    del tables["wrappers"]
    found: dict[str, Family] = {}
    for name, table in tables.items():
        names = [name, *table.pop("also", [])]
        base = found[table.pop("like")] if "like" in table else Family(name, (), (), {}, {}, ())
        each_layer, once = tuple(table.pop("each_layer", base.each_layer)), tuple(table.pop("once", base.once))
        defaults, refused = table.pop("defaults", {}), tuple(table.pop("refused", base.refused))
        read = {key: [key] for key in table.pop("reads", [])}
        own = {setting: [source] if isinstance(source, str) else source for setting, source in table.items()}
        found |= dict.fromkeys(
            names, Family(name, each_layer, once, {**base.settings, **read, **own}, defaults, refused)
        )
    return found


@cache
def wrappers() -> frozenset[str]:
    """The multimodal models that hold a language model of any family."""
    return frozenset(_catalogue()["wrappers"])


def _catalogue() -> dict[str, Any]:
    return tomllib.loads((resources.files(str(__package__)) / "assets" / "families.toml").read_text(encoding="utf-8"))
