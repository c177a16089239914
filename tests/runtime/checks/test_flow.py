"""The check for unwritten memory, against what it predicts: that the result depends on what memory held before."""

from dataclasses import replace

import numpy as np
import pytest
from cubeline.compiler import Conv2d, Fault, Matmul, compile
from cubeline.compiler.driver.arrays import random_array
from cubeline.runtime import values
from cubeline.runtime.checks import check
from cubeline.runtime.isa import dma
from xdsl.rewriter import InsertPoint, Rewriter

A2, A5 = "910B2", "950PR_9589"
QUANTISED = {"dtype": "i8", "out_dtype": "f16", "bias": True}


def depends_on_old_contents(launch, buffers, monkeypatch):
    results = set()
    for poison in (0xFF, 0x35):
        monkeypatch.setattr(values, "POISON", poison)
        monkeypatch.setattr(dma, "_filler", lambda src, poison=poison: np.full(8, poison, np.uint8).view(src.dtype)[0])
        output = np.full_like(buffers[-1], poison)
        launch.run([*buffers[:-1], output])
        results.add(launch.buffers[-1].unpack(output).tobytes())
    return len(results) > 1


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (Matmul(19, 35, 45, dtype="f32", layout_a="col", bias=True), A2),
        (Matmul(19, 35, 45, dtype="i4"), A2),
        (Matmul(19, 35, 44, dtype="i8", mode="sparse", layout_b="col"), A2),
        (Matmul(19, 35, 64, dtype="f4e2m1", mode="mx", layout_a="col"), A5),
        (Matmul(19, 35, 45, scale="channel", fixpipe_scale=True, **QUANTISED), A2),
        (Matmul(19, 35, 45, scale="token_channel", **QUANTISED), A2),
        (Matmul(19, 35, 45, scale="token_channel", **QUANTISED), A5),
        (Conv2d(1, 5, 7, 6, 3, kernel=3, padding=1), A2),
    ],
    ids=lambda value: str(getattr(value, "problem", value)),
)
def test_without_any_one_instruction_the_verdict_is_what_running_shows(source, target, monkeypatch):
    program, random = compile(str(compile(source, target, policy="catlass").module)), np.random.default_rng(0)
    plan, buffers = program.load([random_array(x.storage, random) for x in program.plan().arguments])
    launch, buffers = plan.steps[0].launch, [buffers[number] for number in plan.steps[0].buffers]
    verdicts, truths = {}, {}
    for op in [site.op for site in launch.trace.sites if site.effect and not getattr(site.op, "unit_flag", None)]:
        place = InsertPoint.after(op)
        op.detach()
        mutant, name = replace(launch), f"{op.name} at {op.location}"
        verdicts[name] = any(finding.fault is Fault.UNWRITTEN for finding in check(mutant))
        truths[name] = depends_on_old_contents(mutant, buffers, monkeypatch)
        Rewriter.insert_op(op, place)
    assert verdicts == truths
    assert any(truths.values())
