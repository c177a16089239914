import tomllib
from dataclasses import fields
from importlib.resources import files

import pytest
from cubeline.dialects.machine import ARCHITECTURES, chip_named
from cubeline.dialects.machine.timing import Timing


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_parameter_has_its_unit_status_and_source(arch):
    entries = tomllib.loads((files("cubeline.dialects.machine") / f"targets/{arch}.toml").read_text(encoding="utf-8"))
    described = {name: entry for name, entry in entries.items() if isinstance(entry, dict)}
    assert set(described) == {field.name for field in fields(Timing)}
    for entry in described.values():
        assert entry.keys() - {"range"} == {"value", "unit", "status", "source"}
        assert entry["status"] in ("documented", "fitted", "guessed")


@pytest.mark.parametrize("soc", ["910B2", "910B4-1", "950DT"])
def test_every_guess_has_a_range_that_a_chip_can_take(soc):
    chip = chip_named(soc)
    for name, parameter in chip.parameters.items():
        low, high = parameter.range
        assert low <= parameter.value == getattr(chip.timing, name) <= high, name
        assert low < high or parameter.status != "guessed", name
        assert [getattr(chip.replace(**{name: end}).timing, name) for end in (low, high)] == [low, high]


def test_a_target_file_of_version_1_keeps_its_meaning(tmp_path):
    path = tmp_path / "card.toml"
    path.write_text(
        'base = "910B4-1"\nlaunch_us = 2\ncore_launch_us = 0\nmixed_launch_us = 0.5\n'
        '[hbm_efficiency]\nvalue = 0.7\nunit = "share"\nstatus = "fitted"\nsource = "our card"\n'
    )
    chip = chip_named(path)
    assert [chip.timing.launch_time_us(*cores) for cores in ((20, 0), (20, 40), (1, 2))] == [2, 2.5, 2.5]
    assert chip.timing.hbm_efficiency == 0.7
    given = chip.parameters["mixed_launch_us"]
    assert (given.status, given.range) == ("given", (0.5, 0.5))
