import tomllib
from dataclasses import fields
from importlib.resources import files

import pytest
from cubeline.dialects.machine import ARCHITECTURES
from cubeline.dialects.machine.timing import Timing


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_parameter_has_its_unit_status_and_source(arch):
    entries = tomllib.loads((files("cubeline.dialects.machine") / f"targets/{arch}.toml").read_text(encoding="utf-8"))
    described = {name: entry for name, entry in entries.items() if isinstance(entry, dict)}
    assert set(described) == {field.name for field in fields(Timing)}
    for entry in described.values():
        assert entry.keys() == {"value", "unit", "status", "source"}
        assert entry["status"] in ("documented", "fitted", "guessed")
