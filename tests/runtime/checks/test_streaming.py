"""A check saves memory and time in several ways, and none of them may change a finding."""

import random
import runpy
import tracemalloc
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from cubeline.compiler import Fault, LimitError, Matmul, compile
from cubeline.runtime import launch as launch_module
from cubeline.runtime.checks import atoms, check, gm_marks, history, order, touches, unwritten
from cubeline.runtime.trace.limits import MAX_INDEX

mutation = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/mutation.py"))
UB, GM, L1 = (f'memref<?xf32, "{memory}">' for memory in ("ub", "gm", "l1"))
BARRIER = "sync.barrier sync.cross_set all flag(%c{0}) after(MTE3) sync.cross_wait all flag(%c{0})"


def streamed(launch):
    """One core of each kind at a time, and a few touches at a time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch_module, "PART_INSTRUCTIONS", 0)
        patch.setattr(history, "_CHUNK", 100)
        return check(replace(launch))


def plainly(launch):
    """One trace; every core and every read examined; a run of bytes for each line; and no marks remembered."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(order._Survey, "_circumstances", lambda _, team: tuple(team))
        patch.setattr(touches.GlobalTouches, "_follows_every_write", lambda *_: False)
        patch.setattr(atoms, "_best_pitch", lambda _: MAX_INDEX)
        patch.setattr(gm_marks, "_MOST_COLLAGES", 1)
        patch.setattr(unwritten, "_MEMO_BYTES", 0)
        return check(replace(launch))


def random_kernel(choose):
    """Four vector cores pass tiles from %x through %w to %y, while two cube cores read %w. Any line may be missing."""
    names = (f"%t{number}" for number in range(10**6))

    def copy(matrix, is_store, own=False):
        """A tile of a matrix of 16 by 32, to or from UB. Each core owns four of its rows."""
        lines, length = (4, 32) if own and choose.random() < 0.8 else (choose.randint(1, 4), choose.randint(1, 16))
        rows, offset, pointer = next(names), next(names), next(names)
        start = choose.randint(0, 4 - lines) * 32 + choose.randint(0, 32 - length)
        text = f"""{rows} = arith.muli {"%core" if own else choose.choice(["%core", "%other", "%c1"])}, %c128 : index
            {offset} = arith.addi {rows}, %c{start} : index {pointer} = dma.at {matrix}[{offset}] : {GM}"""
        ends = [(pointer, GM), (choose.choice(["%u", "%u", "%u", "%v"]), UB)]
        (source, source_type), (destination, destination_type) = ends[::-1] if is_store else ends
        fields = f"bursts(%c{lines}) length(%c{length}) src_stride(%c32) dst_stride(%c32)"
        return f"{text} dma.copy {source} to {destination} {fields} : {source_type} to {destination_type}"

    def phase(source, destination):
        copies = [copy(source, False, source == "%x"), copy(destination, True, own=True)]
        body = "\n".join(f"{copy}\n{sometimes('sync.barrier')}" for copy in copies)
        if choose.random() < 0.2:
            condition = next(names)
            return (
                f"{condition} = arith.cmpi ne, %core, %c{choose.randint(0, 3)} : index scf.if {condition} {{ {body} }}"
            )
        return f"scf.for {next(names)} = %c0 to %c{choose.randint(1, 2)} step %c1 {{ {body} }}"

    def sometimes(text):
        return text if choose.random() < 0.95 else ""

    def through_cubes(flag):
        vector = f"sync.cross_set partners flag(%c{flag}) after(MTE3) sync.cross_wait partners flag(%c{flag + 1})"
        cube = f"""sync.cross_wait partners flag(%c{flag}) {sometimes(BARRIER.format(flag + 2))}
            dma.copy %w to %l bursts(%c2) length(%c8) src_stride(%c128) dst_stride(%c8) : {GM} to {L1}
            {sometimes("sync.barrier")} {sometimes(BARRIER.format(flag + 2))}
            sync.cross_set partners flag(%c{flag + 1}) after(MTE2)"""
        return vector, cube

    vectors, cubes = [], []
    for flag, ends in enumerate([("%x", "%w"), ("%x", "%w"), ("%w", "%y"), ("%w", "%y")]):
        vector, cube = through_cubes(4) if choose.random() < 0.4 else (sometimes(BARRIER.format(flag)), "")
        vectors += phase(*ends), vector
        cubes.append(cube)
    tensor, newline = choose.choice(["16x32xf32", "16x27xf32, #tile.storage<stride = 32>"]), "\n"
    return f"""func.func @main(%x: tensor<{tensor}>) -> tensor<16x32xf32> {{
      %y = tile.launch @kernel(%x) : (tensor<{tensor}>) -> tensor<16x32xf32>
      func.return %y : tensor<16x32xf32>
    }}
    func.func @kernel(%x: {GM}, %y: {GM}) {{
      %w = dma.alloc %c512 address(%c0) slots(1) : {GM}
      vector.cores %core of %c4 {{
        %u = dma.alloc %c128 address(%c0) slots(1) : {UB}
        %v = dma.alloc %c128 address(%c512) slots(1) : {UB}
        %other = arith.subi %c3, %core : index
        {newline.join(vectors)}
      }}
      cube.cores %cube of %c2 {{
        %l = dma.alloc %c128 address(%c0) slots(1) : {L1}
        {newline.join(cubes)}
      }}
      func.return
    }}"""


def test_random_kernels_get_the_same_findings(with_constants):
    choose, faults = random.Random(0), Counter()
    for _ in range(20):
        launch = compile(with_constants(random_kernel(choose))).plan().steps[0].launch
        findings = plainly(launch)
        assert streamed(launch) == findings
        faults.update({finding.fault for finding in findings})
    assert min(faults[Fault.RACE], faults[Fault.UNWRITTEN]) >= 3


@pytest.mark.parametrize(("kernel", "target"), [("PaddingCommon", "910B2"), ("epilogue", "950PR_9589")])
def test_mutants_get_the_same_findings(kernel, target):
    changes, options = mutation["KERNELS"][kernel]
    schedule = replace(mutation["COMMON"], cores=3, **changes)
    program = compile(Matmul(90, 150, 120, **options), target, lambda *_: schedule)
    launch = compile(str(program.module)).plan().steps[0].launch
    mutants = [mutant.ops for mutant in mutation["mutants_of"]([launch]) if mutant.kind != "half"]
    mutants += [(site.op,) for site in launch.trace.sites if site.effect]
    faults = set()
    for ops in random.Random(0).sample(mutants, 10):
        with mutation["deleted"](ops):
            findings = plainly(launch)
            assert streamed(launch) == findings
            faults |= {finding.fault for finding in findings}
    assert faults >= {Fault.RACE, Fault.UNWRITTEN}


def test_cores_with_one_script_are_told_apart_by_what_they_hear(vector_kernel):
    """A cube core that answers before it has heard tells its vector cores nothing of their loads."""
    cubes = """cube.cores %cube of %c2 { %is_first = arith.cmpi eq, %cube, %c0 : index
        scf.if %is_first { sync.cross_wait partners flag(%c0) sync.cross_set partners flag(%c1) after(MTE2) }
        else { sync.cross_set partners flag(%c1) after(MTE2) sync.cross_wait partners flag(%c0) } }"""
    body = "copy(%x, %u) sync.cross_set partners flag(%c0) after(MTE2) sync.cross_wait partners flag(%c1) copy(%x, %u)"
    races = [x for x in vector_kernel(body, cores=4, after=cubes).check() if x.fault is Fault.RACE]
    assert [str(race.place.core) for race in races] == ["vector 2"]


def test_a_cross_core_set_is_held_up_by_the_wait_before_it_on_its_pipe(vector_kernel):
    late = """sync.wait V to MTE3 event(%c0) sync.cross_set all flag(%c0) after(MTE3)
        sync.cross_set all flag(%c1) after(MTE2) sync.set V to MTE3 event(%c0)"""
    load_and_store = "copy(%x, %u) {} sync.cross_wait all flag(%c{}) copy(%u, %y) sync.cross_wait all flag(%c{})"
    assert vector_kernel(load_and_store.format(late, 1, 0)).check() == []
    assert [x.fault for x in vector_kernel(load_and_store.format(late, 0, 1)).check()] == [Fault.RACE]


def test_a_check_holds_a_few_bytes_for_each_instruction(monkeypatch):
    monkeypatch.setattr(launch_module, "PART_INSTRUCTIONS", 2**15)
    launch = compile(Matmul(6144, 6144, 6144), policy="catlass").plan().steps[0].launch
    tracemalloc.start()
    findings = check(launch)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert findings == []
    assert peak < 12 * launch.instructions == 12 * launch.trace.size


def test_a_launch_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(launch_module, "PART_INSTRUCTIONS", 0)
    monkeypatch.setattr(launch_module, "MAX_STREAMED_INSTRUCTIONS", 1000)
    with pytest.raises(LimitError, match="more than 1,000 instructions"):
        compile(Matmul(1024, 1024, 1024), policy="catlass").check()
