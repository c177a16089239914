"""Deletes each piece of synchronisation from kernels of every template, and counts how many the checks miss.

python benchmarks/mutation.py [KERNEL ...]
"""

import sys
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from cubeline.compiler import Matmul, Schedule, ScheduleError, UnsupportedError, chip_named
from cubeline.compiler.driver.kernels import launch_of
from cubeline.dialects import sync
from cubeline.dialects.machine import Mode, round_up
from cubeline.dialects.spec.schedule import Engine, Padding, Resident
from cubeline.passes.analysis.legality import check_schedule
from cubeline.runtime.checks import check
from cubeline.runtime.trace.wiring import Role
from xdsl.rewriter import InsertPoint, Rewriter

NONE, ND, BLOCK, NZ = Padding.NONE, Padding.ND, Padding.BLOCK, Padding.NZ
TARGETS = "910B2", "950PR_9589"
COMMON = Schedule(l1=(32, 32, 64), l0=(32, 32, 32), cores=2)
UNPIPELINED = {"stages": (1, 1, 1), "shuffle_k": False, "preload": False, "unit_flag": False}
DEQUANTISED = {"dtype": "i8", "out_dtype": "f16", "scale": "token_channel", "bias": True, "relu": True}

KERNELS = {
    "Common": ({}, {}),
    "Small": (UNPIPELINED, {}),
    "PaddingCommon": ({"pad": (NZ, ND, ND)}, {}),
    "PaddingCommon-block": ({"pad": (BLOCK, NZ, NONE)}, {"layout_b": "col"}),
    "MultiCoreSplitK": ({"split_k": 2}, {}),
    "StreamK": ({"stream_k": True}, {}),
    "LocalPaddingC": ({"pad": (NONE, NONE, ND), "local_c": True, "region": (1, 2)}, {}),
    "AIV": ({"engine": Engine.VECTOR, **UNPIPELINED}, {"k": 1}),
    "two-accumulators": ({"stages": (3, 2, 2), "unit_flag": False}, {}),
    "l0-blocks": ({"l0": (16, 16, 32), "unit_flag": False}, {}),
    "resident": ({"resident": Resident.A, "region": (1, 3)}, {}),
    "k-depth": ({"k_depth": (2, 1)}, {}),
    "prefetch": ({"prefetch": True}, {}),
    "pad-phases": ({"pad": (NZ, NZ, NONE), "pad_phases": 3, "shuffle_k": False}, {}),
    "fixpipe-scale": ({}, {"dtype": "i8", "layout_b": "col", "bias": True, "scale": "channel", "fixpipe_scale": True}),
    "sparse": ({}, {"dtype": "i8", "mode": "sparse", "layout_b": "col"}),
    "mx": ({"l1": (32, 32, 128), "l0": (32, 32, 64)}, {"dtype": "f8e4m3", "mode": "mx", "layout_b": "col"}),
    "bias": ({}, {"bias": True, "relu": True}),
    "epilogue": ({}, DEQUANTISED),
    "split-epilogue": ({"split_k": 2}, DEQUANTISED),
}
"""What each changes in the Common schedule, and in an f16 problem."""

SIZES = [(m, n, k) for (m, n), k in product([(32, 32), (40, 40), (90, 150), (310, 380)], [30, 60, 120, 330])]
LAUNCHES = [
    *((sizes, (1, 1), cores) for sizes in SIZES for cores in (2, 3)),
    ((1500, 1020, 600), (4, 4), 1),
    ((510, 60, 4000), (2, 2), 5),
    ((256, 512, 1000), (4, 8), 5),
    ((128, 128, 4000), (4, 4), 8),
]
"""M, N and K; factors for the tiles' M and N; and cores. Every loop gets one, two and many trips."""


@dataclass(frozen=True)
class Mutant:
    kind: str
    """`pair` for all the sets and waits of one flag, `barrier`, or `half` for a lone set or wait."""
    ops: tuple

    def __str__(self):
        op = self.ops[0]
        properties = " ".join(str(value.data) for value in op.properties.values())
        place = f"before {op.next_op.name}" if op.next_op else "at the end"
        return f"{self.kind}: {op.name} {properties} in {op.core_kind}.cores, {place}"


def launches_of(name, target):
    """One copy of the kernel, bound to each of the launches that is legal for it."""
    changes, options = KERNELS[name]
    base, chip = replace(COMMON, **changes), chip_named(target)
    kernel, launches = None, []
    for sizes, (down, across), cores in LAUNCHES:
        k = round_up(sizes[2], Mode(options.get("mode", "plain")).k_multiple)
        problem = Matmul(*sizes[:2], **{"k": k} | options).problem
        l1, l0 = ((m * down, n * across, depth) for m, n, depth in (base.l1, base.l0))
        schedule = replace(base, l1=l1, l0=l0, cores=cores, split_k=1 if base.split_k == 1 else max(cores - 1, 2))
        with suppress(ScheduleError, UnsupportedError):
            check_schedule(problem, schedule, chip)
            kernel = kernel or launch_of(problem, schedule, chip).kernel.parent_op().clone().body.block.first_op
            launches.append(launch_of(problem, schedule, chip, kernel))
    if findings := [finding for launch in launches for finding in check(launch)]:
        raise AssertionError(f"{name} has a fault before any mutation: {findings[0]}")
    return launches


def mutants_of(launches):
    ops = [op for op in launches[0].kernel.walk() if op.dialect_name() == "sync"]
    flags = {op: {op} for op in ops if not isinstance(op, sync.BarrierOp)}
    for first, second in (pair for launch in launches for pair in _pairs(launch)):
        joined = flags[first] | flags[second]
        flags |= dict.fromkeys(joined, joined)
    pairs = dict.fromkeys(tuple(op for op in ops if op in flag) for flag in flags.values())
    singles = [Mutant("half" if op in flags else "barrier", (op,)) for op in ops]
    return [*(Mutant("pair", pair) for pair in pairs), *singles]


def _pairs(launch):
    """Each set op with each wait op that it releases."""
    sites, signals = launch.trace.sites, {}
    for stream in launch.ordering.streams:
        wiring = stream.wiring
        waits = np.flatnonzero(wiring.role == Role.WAIT)
        for wait, source in set(zip(wiring.site[waits], wiring.site[wiring.source[waits]], strict=True)):
            yield sites[wait].op, sites[source].op
        for crossing in stream.crossings:
            op = sites[wiring.site[crossing.position]].op
            yield op, signals.setdefault(crossing.signal, op)


@contextmanager
def deleted(ops):
    places = []
    for op in ops:
        places.append(InsertPoint.after(op))
        op.detach()
    yield
    for op, place in zip(ops[::-1], places[::-1], strict=True):
        Rewriter.insert_op(op, place)


def verdicts(name, target):
    """Each mutant, with the first fault found in it or None."""
    launches = launches_of(name, target)
    for mutant in mutants_of(launches) if launches else ():
        with deleted(mutant.ops):
            fault = next((finding.fault for launch in launches for finding in check(replace(launch))), None)
        yield mutant, fault


def main(names):
    made, caught, faults = Counter(), Counter(), Counter()
    for name, target in product(names, TARGETS):
        for mutant, fault in verdicts(name, target):
            made[mutant.kind] += 1
            caught[mutant.kind] += fault is not None
            faults[str(fault or "survived")] += 1
            if fault is None:
                print(f"survivor in {name} on {target}: {mutant}", flush=True)
    for kind, count in made.items():
        print(f"{kind}: {caught[kind]} of {count} caught")
    print(f"in all: {caught.total()} of {made.total()} caught; {dict(faults.most_common())}")


if __name__ == "__main__":
    main(sys.argv[1:] or KERNELS)
