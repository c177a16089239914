"""The suite: for each parameter of the cycle model, a kernel whose time is mostly that parameter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...dialects.machine import F16, Chip, CoreKind, Memory, Pipe, ceil_div
from ..api import compile
from ..problems.matmul import Matmul
from .kernels import (
    FILLED_CUBE,
    FILLED_UB,
    L0A,
    L1_BUFFER,
    UB,
    Kernel,
    Path,
    Transfers,
    cores,
    kernel,
    load,
    loads,
    loop,
    mmad,
    round_trip,
)

CUBE, VECTOR = CoreKind.CUBE, CoreKind.VECTOR
_HALF_LOAD_BYTES_PER_CORE = 140
"""HBM is about half busy if it has so many bytes a cycle for each cube core that reads."""


@dataclass(frozen=True)
class Probe:
    name: str
    parameters: str
    """Those that its time depends on. One with none is left out of the fit, and tests it."""
    kernel: Kernel


def probes_for(chip: Chip) -> list[Probe]:
    return [*_launches(chip), *_scalar_unit(), *_pipes(), *_l2_transfers(), *_shared_memory(chip), *_matmuls(chip)]


def emptying_l2(chip: Chip) -> Kernel:
    """Reads twice what L2 holds. Writing would leave dirty lines, whose write-back would slow the next kernel."""
    tile = 2**17
    turns = ceil_div(F16.elements(2 * chip.l2_bytes), tile * chip.cube_cores)
    return Transfers(Path.COPY_TO_L1, length=tile, burst=1, turns=turns, cores=chip.cube_cores, is_cold=True).kernel


def _launches(chip: Chip) -> Iterator[Probe]:
    """A mixed launch is timed on real code, as its likely cause is the fetching of instructions."""
    every, idle = chip.cube_cores, "sync.barrier"
    yield Probe("launch_one_core", "launch_us core_launch_us", kernel(cores(CUBE, 1, idle)))
    yield Probe("launch_cube_cores", "launch_us core_launch_us", kernel(cores(CUBE, every, idle)))
    yield Probe("launch_vector_cores", "launch_us core_launch_us", kernel(cores(VECTOR, chip.vector_cores, idle)))
    yield Probe("launch_both_kinds", "", kernel(cores(CUBE, every, idle), cores(VECTOR, chip.vector_cores, idle)))
    for name, blocks in ("mixed_one_block", 1), ("mixed_all_blocks", every):
        scaled = _compiled(_dequantising(16 * blocks, 64, 64), chip, l1=(16, 64, 64), cores=blocks)
        yield Probe(name, "mixed_launch_us one_block_mixed_launch_us launch_us core_launch_us miss_latency", scaled)


def _scalar_unit() -> Iterator[Probe]:
    yield Probe("flags", "flag_issue_cycles", _on_cube(loop(512, *round_trip(Pipe.MTE1, Pipe.M, events=4))))

    yield Probe("issue", "issue_cycles index_cycles", _on_cube(loop(48, *loads(64, fractals=1))))
    yield Probe("index_arithmetic", "index_cycles issue_cycles", _hashing(divisor=4))
    yield Probe("division", "division_cycles index_cycles issue_cycles", _hashing(divisor=7))

    # The loads are issued only once the last Mmad has a place in the queue, and they outlast the Mmads.
    both = loop(80, mmad(128, 128, 128), counter="%i"), loop(256, *loads(1, fractals=64), counter="%i")
    yield Probe("full_queue", "queue_depth load_latency", _on_cube(*both))


def _hashing(divisor: int) -> Kernel:
    """Each Mmad's address comes from a chain of arithmetic that no compiler can shorten."""
    ops, value = list[str](), "%turn"
    for step in range(8):
        ops += [
            f"%square{step} = arith.muli {value}, {value} : index",
            f"%sum{step} = arith.addi %square{step}, %turn : index",
            f"%quotient{step} = arith.divsi %sum{step}, %c{divisor} : index",
            f"%hash{step} = arith.remsi %quotient{step}, %c64 : index",
        ]
        value = f"%hash{step}"
    ops += [f"%start = arith.muli {value}, %c256 : index", f"%rows = dma.at %a[%start] : {L0A}"]
    return _on_cube(loop(768, *ops, mmad(16, 160, 16, a="%rows")))


def _pipes() -> Iterator[Probe]:
    product, tile = mmad(64, 64, 32), load(16)
    yield Probe("mmads", "mmad_gap_cycles", _on_cube(loop(1024, product)))
    yield Probe("loads", "load_gap_cycles load_latency", _on_cube(loop(192, *loads(8, fractals=8))))
    waiting = loop(384, product, *round_trip(Pipe.M, Pipe.MTE1))
    yield Probe("mmad_and_wait", "mmad_latency mmad_gap_cycles", _on_cube(waiting))
    waiting = loop(384, tile, *round_trip(Pipe.MTE1, Pipe.M))
    yield Probe("load_and_wait", "load_latency load_gap_cycles", _on_cube(waiting))

    add = f"vector.add %buffer to %buffer count(%c8192) scalar(1.0) : {UB} to {UB}"
    waiting = loop(384, add, *round_trip(Pipe.V, Pipe.MTE3))
    yield Probe("add_and_wait", "vector_latency", kernel(cores(VECTOR, 1, *FILLED_UB, waiting)))

    filling = Transfers(Path.COPY_TO_L1, length=16384)
    draining = loop(16, *loads(1, fractals=64), counter="%i")
    both = loop(filling.turns, filling.one_burst, draining, "sync.barrier on(MTE2)")
    beside = kernel(cores(CUBE, 1, L1_BUFFER, *FILLED_CUBE, both), reads=filling.burst * filling.span)
    yield Probe("loads_beside_copies", "l1_fill_bytes_per_cycle load_gap_cycles load_latency", beside)

    ping = "sync.cross_set partners flag(%c0) after(FIX)", "sync.cross_wait partners flag(%c1)"
    pong = "sync.cross_wait partners flag(%c0)", "sync.cross_set partners flag(%c1) after(MTE3)"
    rally = kernel(cores(CUBE, 1, loop(128, *ping)), cores(VECTOR, 2, loop(128, *pong)))
    yield Probe("cross_core_flags", "cross_core_latency one_block_mixed_launch_us", rally)


def _on_cube(*ops: str) -> Kernel:
    return kernel(cores(CUBE, 1, *FILLED_CUBE, *ops))


def _l2_transfers() -> Iterator[Probe]:
    """One core moves the same few tiles again and again, so only its first turn misses L2."""
    copy, shared = partial(Transfers, Path.COPY_TO_L1), "l1_read_bytes_per_cycle read_latency"
    yield Probe("copy_long", shared, copy(length=16384, burst=8).kernel)
    yield Probe("copy_and_wait", shared, copy(length=4096, burst=1, turns=192).kernel)
    yield Probe("copy_short", "copy_cycles read_latency", copy(length=64, burst=64).kernel)
    yield Probe("ub_read", "ub_read_bytes_per_cycle read_latency", Transfers(Path.COPY_TO_UB, length=16384).kernel)

    write, shared = partial(Transfers, Path.COPY_FROM_UB), "ub_write_bytes_per_cycle write_latency"
    yield Probe("ub_write", shared, write(length=16384).kernel)
    yield Probe("ub_write_and_wait", shared, write(length=2048, burst=1, turns=192).kernel)
    yield Probe("ub_write_partial", f"partial_write_cycles {shared}", write(lines=64, length=48, stride=256).kernel)

    nd2nz = partial(Transfers, Path.ND2NZ, lines=128, stride=512)
    shared = "l1_read_bytes_per_cycle request_cycles read_latency"
    yield Probe("nd2nz_wide", shared, nd2nz(length=256).kernel)
    yield Probe("nd2nz_narrow", shared, nd2nz(length=64, burst=8).kernel)
    yield Probe("nd2nz_short", "nd2nz_cycles read_latency", nd2nz(lines=2, length=64, burst=16).kernel)
    yield Probe("nd2nz_partial", f"partial_read_cycles {shared}", nd2nz(length=240).kernel)
    yield Probe(
        "nd2nz_ragged", f"ragged_read_cycles partial_read_cycles {shared}", nd2nz(length=256, stride=513).kernel
    )

    fixpipe = partial(Transfers, Path.FIXPIPE, lines=64, length=256, stride=512)
    shared = "fixpipe_bytes_per_cycle request_cycles write_latency"
    yield Probe("fixpipe_wide", shared, fixpipe().kernel)
    yield Probe("fixpipe_short", "fixpipe_cycles write_latency", fixpipe(lines=2, length=64, burst=8).kernel)
    yield Probe("fixpipe_ragged", f"ragged_write_cycles {shared}", fixpipe(stride=513).kernel)


def _shared_memory(chip: Chip) -> Iterator[Probe]:
    """One core shows what a miss costs, several what HBM's load adds, and all of them its bandwidth."""
    every = chip.cube_cores
    several = min(max(round(chip.hbm_bytes_per_cycle / _HALF_LOAD_BYTES_PER_CORE), 2), every)

    copy = partial(Transfers, Path.COPY_TO_L1, length=32768, is_cold=True)
    shared = "miss_cycles busy_hbm_cycles miss_latency l1_read_bytes_per_cycle"
    yield Probe("hbm_copy_and_wait", f"read_latency {shared}", copy(length=2048, burst=1, turns=96).kernel)
    yield Probe("hbm_copy_one_core", shared, copy(turns=12).kernel)
    yield Probe("hbm_copy_several_cores", f"hbm_efficiency {shared}", copy(turns=8, cores=several).kernel)

    nd2nz = partial(Transfers, Path.ND2NZ, lines=128, length=256, stride=512, is_cold=True)
    shared = "nd2nz_miss_cycles nd2nz_busy_hbm_cycles miss_latency l1_read_bytes_per_cycle request_cycles"
    yield Probe("hbm_nd2nz_one_core", shared, nd2nz(turns=12).kernel)
    yield Probe("hbm_nd2nz_several_cores", f"hbm_efficiency {shared}", nd2nz(turns=8, cores=several).kernel)
    yield Probe("hbm_nd2nz_all_cores", f"hbm_efficiency {shared}", nd2nz(turns=4, cores=every).kernel)

    stream = partial(Transfers, Path.COPY_TO_UB, burst=2, turns=6, cores=chip.vector_cores, is_cold=True)
    shared = "hbm_efficiency miss_cycles busy_hbm_cycles ub_read_bytes_per_cycle"
    straddling = stream(lines=128, length=max(F16.elements(int(chip.timing.alignment_bytes)), 128), stride=1025)
    bypassing = stream(lines=1024, length=32, stride=256, turns=3, bypasses_l2=True)
    yield Probe("hbm_all_cores", shared, stream(length=32768).kernel)
    yield Probe("hbm_odd_stride", f"overfetch_share {shared}", straddling.kernel)
    yield Probe("hbm_bypass", f"bypass_line_bytes {shared}", bypassing.kernel)

    one_tile = Transfers(Path.COPY_TO_L1, lines=1024, length=64, stride=256, burst=1, turns=16, cores=every)
    yield Probe("same_addresses", "same_address_cycles l1_read_bytes_per_cycle", one_tile.kernel)


def _matmuls(chip: Chip) -> Iterator[Probe]:
    yield Probe("matmul_square", "", _compiled(Matmul(2048, 2048, 1024, layout_b="col"), chip))
    yield Probe("matmul_decode", "", _compiled(Matmul(16, 6144, 4096, layout_b="col"), chip))
    yield Probe("matmul_odd_tiles", "", _compiled(Matmul(1024, 1024, 1024), chip, l1=(144, 208, 128)))
    yield Probe("matmul_int8", "", _compiled(_dequantising(1024, 2048, 1024), chip))

    # The search relies on these two schedules, and the model has no parameter for what they may cost beyond their work.
    slices = max(chip.cube_cores, 2)
    summed = _compiled(Matmul(64, 64, 256 * slices), chip, l1=(64, 64, 256), split_k=slices, cube_sum=True)
    yield Probe("matmul_cube_sum", "", summed)
    if (Memory.L1, Memory.GM) in chip.arch.routes:
        padded = _compiled(Matmul(1024, 1024, 1001, layout_b="col"), chip, pad=("nz", "nz", "none"), cube_pad=True)
        yield Probe("matmul_cube_pad", "", padded)


def _dequantising(m: int, n: int, k: int) -> Matmul:
    """The vector cores apply its scales."""
    return Matmul(m, n, k, dtype="i8", layout_b="col", scale="channel", out_dtype="bf16")


def _compiled(problem: Matmul, chip: Chip, **pins: object) -> Kernel:
    (step,) = compile(problem, chip, "catlass", **pins).plan().steps
    *inputs, output = step.launch.buffers
    return Kernel(str(step.launch.kernel), tuple(inputs), (output,), dict(step.launch.parameters))
