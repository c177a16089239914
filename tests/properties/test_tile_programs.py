"""Whatever a tile-level program says, its kernel computes. CUBELINE_TILE_PROGRAMS says how many to try."""

import os

import numpy as np
import pytest
from cubeline.compiler import ScheduleError, UnsupportedError, compile

from .instructions import RandomInstructions
from .programs import RandomProgram

PROGRAMS = int(os.environ.get("CUBELINE_TILE_PROGRAMS", "20"))
BATCH = 20


@pytest.mark.parametrize("first", range(0, PROGRAMS, BATCH))
def test_a_random_program_is_exact_and_has_no_finding(first):
    refusals = []
    for seed in range(first, first + BATCH):
        source = RandomProgram(seed)
        try:
            program = compile(source.text, ("910B2", "950PR")[seed % 2])
        except ScheduleError as error:
            refusals.append(str(error))
            continue
        assert program.check() == [], f"seed {seed}"
        np.testing.assert_array_equal(program.run(*source.inputs), source.expected, f"seed {seed}")
    assert all("cross-core flags" in message for message in refusals)
    assert len(refusals) <= BATCH // 2


@pytest.mark.parametrize("first", range(0, 2 * PROGRAMS, 2 * BATCH))
def test_random_instructions_get_all_the_flags_that_they_need(first):
    refusals = []
    for seed in range(first, first + 2 * BATCH):
        source = RandomInstructions(seed)
        try:
            program = compile(source.text, ("910B2", "950PR")[seed % 2])
        except UnsupportedError as error:
            refusals.append(str(error))
            continue
        assert program.check() == [], f"seed {seed}"
        np.testing.assert_array_equal(program.run(source.input), source.expected, f"seed {seed}")
    assert all("cannot run ahead" in message for message in refusals)
    assert len(refusals) <= BATCH // 2
