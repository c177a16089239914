"""A sample of benchmarks/mutation.py."""

import runpy
from pathlib import Path

import pytest

verdicts = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/mutation.py"))["verdicts"]


@pytest.mark.parametrize(("kernel", "target"), [("Common", "910B2"), ("LocalPaddingC", "950PR_9589")])
def test_every_deleted_flag_and_barrier_is_caught(kernel, target):
    results = list(verdicts(kernel, target))
    assert [str(mutant) for mutant, fault in results if fault is None] == []
    assert {mutant.kind for mutant, _ in results} == {"pair", "half", "barrier"}
