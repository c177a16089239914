"""Whatever a hand-written kernel does, it gets a result or one of our own errors."""

import functools
import random
import re
from contextlib import suppress

import numpy as np
import pytest
from cubeline.compiler import CapacityError, CubelineError, KernelError, LimitError, Matmul, UnsupportedError, compile
from cubeline.dialects.machine import Memory

COPY = "copy(%x, %u) flag(MTE2, MTE3) copy(%u, %y, %n)"
ADD = "arith.addi %so_far, %c1 : index"
CHOSEN_POINTER = " %t = arith.constant true %u2 = arith.select %t, %u, %v : UB copy(%x, %u2)"


def carried(trips, step=ADD):
    return f"""%n = scf.for %i = %c0 to %c{trips} step %c1 iter_args(%so_far = %c0) -> (index) {{
        %next = {step} scf.yield %next : index }}"""


@pytest.mark.parametrize(
    "count",
    [
        carried(64),
        "%yes = arith.constant true %n = scf.if %yes -> (index) "
        "{ scf.yield %c64 : index } else { scf.yield %c1 : index }",
        "%t = arith.constant true %f = arith.addi %t, %t : i1 %n = arith.select %f, %c1, %c64 : index",
        "%h = arith.constant 96 : i8 %s = arith.addi %h, %h : i8 "
        "%w2 = arith.index_cast %s : i8 to index %n = arith.subi %c0, %w2 : index",
    ],
    ids=["carried", "branch", "i1 wraps", "i8 wraps"],
)
def test_ways_to_count_to_64(vector_kernel, count):
    assert vector_kernel(f"{count} {COPY}").run(range(64)).tolist() == list(range(64))


@pytest.mark.parametrize(
    ("step", "follow"),
    [
        ("arith.addi %so_far, %i", lambda so_far, i: so_far + i),
        ("arith.maxsi %so_far, %i", max),
        ("arith.xori %so_far, %i", lambda so_far, i: so_far ^ i),
        ("arith.subi %i, %so_far", lambda so_far, i: i - so_far),
    ],
)
def test_a_long_loop_carries_what_python_does(vector_kernel, step, follow):
    expected = functools.reduce(follow, range(43), 0) % 8 * 8 + 8
    count = carried(43, f"{step} : index").replace("%n =", "%total =")
    count += "%r = arith.remsi %total, %c8 : index %e = arith.muli %r, %c8 : index %n = arith.addi %e, %c8 : index"
    assert vector_kernel(f"{count} {COPY}").profile().kernels[0].profile.paths[Memory.UB, Memory.GM] == 4 * expected


@pytest.mark.parametrize(
    ("count", "error", "message"),
    [
        ("%n = arith.subi %c0, %c8 : index", KernelError, "length in bytes -32"),
        ("%n = arith.divsi %c8, %core : index", KernelError, "division by zero"),
        ("%n = arith.shli %c1, %c99999999999 : index", KernelError, "a shift must be"),
        ("%m = arith.subi %c0, %c8 : index %n = arith.remui %m, %c3 : index", KernelError, "negative number"),
        ("%n = arith.muli %c4294967296, %c4294967296 : index", LimitError, "this value is 18,446,744,073,709,551,616"),
        (carried(10**6, "arith.xori %so_far, %i : index"), LimitError, "loops that carry values"),
        (carried(1) + " scf.for %j = %c0 to %c9000000 step %c1 { sync.barrier on(V) }", LimitError, "16,777,216 times"),
        (carried(10**12), LimitError, "67,108,864 instructions"),
        (carried(1) + " scf.for %j = %c0 to %c1 step %c0 { }", KernelError, "step must be positive"),
        (carried(1) + CHOSEN_POINTER, UnsupportedError, "a pointer must"),
        (carried(1) + " %z = dma.alloc %c8 address(%core) slots(1) : UB", KernelError, "the same on all cores"),
    ],
)
def test_refusals(vector_kernel, count, error, message):
    with pytest.raises(error, match=message):
        vector_kernel(f"{count} {COPY}", cores=2).profile()


def test_a_zero_divisor_among_the_parameters_is_named():
    text = str(compile(Matmul(300, 200, 64), policy="catlass").module_after("tile", generic=True))
    with pytest.raises(KernelError, match="division by zero, as the launch has m1 = 0"):
        compile(re.sub(r"\bm1 = \d+", "m1 = 0", text)).check()


def test_padding_that_overflows_ub_is_refused_at_compile_time(tmp_path):
    (target := tmp_path / "tiny.toml").write_text('base = "950PR"\nub_bytes = 1024\n')
    with pytest.raises(CapacityError, match="ub needs 2,048 bytes"):
        compile(Matmul(300, 201, 701), target, "catlass", pad=("nz", "nz", "nd"))


@pytest.mark.parametrize("resident", ["a", "b"])
def test_an_empty_batch_may_have_a_resident_operand(resident):
    program = compile(Matmul(20, 30, 40, batch=0), policy="catlass", resident=resident)
    assert program.run(np.ones((0, 20, 40)), np.ones((0, 40, 30))).shape == (0, 20, 30)


@pytest.mark.parametrize("size", [2**16, 2**31 - 1])
def test_a_huge_matmul_is_refused(size):
    with pytest.raises(LimitError, match="the limit"):
        compile(Matmul(size, size, size), policy="catlass").check()


@pytest.mark.parametrize("seed", range(60))
def test_any_numbers_in_the_example(example, operands, seed):
    choose = random.Random(seed)
    text = str(example().module)
    uses = list(re.finditer(r"(?<=[(\[ ])%(c\d|side|k|depth|tile|turn|half|row)\b(?! =)", text))
    for match in sorted(choose.sample(uses, choose.choice([1, 1, 2])), key=lambda match: -match.start()):
        text = f"{text[: match.start()]}%odd{text[match.end() :]}"
    number = choose.choice([0, 1, 3, 17, 48, -1, -64, 4095, 2**31, 2**55, -(2**55), 2**63 - 1])
    text = text.replace("%c0 =", f"%odd = arith.constant {number} : index %c0 =")
    with suppress(CubelineError):
        compile(text).profile()
    with suppress(CubelineError):
        compile(text).run(*operands, check=False)
    try:
        program = compile(text)
        findings = program.check()
    except CubelineError:
        return
    if not findings:  # Poison is NaN, and nothing else here makes one.
        assert (program.run(*operands) == program.run(*operands)).all()
