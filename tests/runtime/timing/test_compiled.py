"""The loop that the build compiles, against the same files as plain Python; and its heap against the standard one."""

import heapq
import os
import subprocess
import sys

import numpy as np
import pytest
from cubeline.runtime.timing import heap, memory, scheduler

REPORT = """
from cubeline.compiler import Matmul, compile
chip = compile(Matmul(16, 16, 16), policy="catlass").chip.replace(l2_bytes=2**20)
(kernel,) = compile(Matmul(700, 901, 1103, bias=True), chip, "catlass").profile().kernels
print(kernel.profile.cycles.hex(), kernel.profile.hbm_bytes, kernel.profile.critical_path)
print(hash(tuple((x.start, x.end) for x in kernel.instructions())))
"""
WITHOUT_EXTENSIONS = """
import importlib.machinery as machinery, sys
class SourceOnly:
    def find_spec(name, path, target=None):
        if name.startswith("cubeline.runtime.timing."):
            return machinery.FileFinder(path[0], (machinery.SourceFileLoader, [".py"])).find_spec(name)
sys.meta_path.insert(0, SourceOnly)
import cubeline.runtime.timing.scheduler as scheduler
assert scheduler.__file__.endswith(".py")
"""


def output_of(program):
    return subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout


def test_plain_python_gives_the_same_cycles_to_the_last_bit():
    if scheduler.__file__.endswith(".py"):
        assert not os.environ.get("CUBELINE_EXPECT_COMPILED"), "the build did not compile the scheduler"
        pytest.skip("nothing was compiled")
    assert not any(module.__file__.endswith(".py") for module in (heap, memory))
    assert output_of(WITHOUT_EXTENSIONS + REPORT) == output_of(REPORT)


def test_the_heap_gives_what_heapq_does():
    random = np.random.default_rng(0)
    ours, theirs = heap.Heap(1000), []
    for item in random.permutation(1000).tolist():
        time = float(random.integers(30))
        ours.push(time, item)
        heapq.heappush(theirs, (time, item))
        while theirs and random.random() < 0.45:
            assert (ours.earliest(), ours.pop()) == heapq.heappop(theirs)
    assert ours.size == len(theirs)
