"""The rules of Huawei's pages and headers. Each case breaks one, beside a like case that keeps it."""

from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import Fault, Matmul, compile, select
from cubeline.dialects.machine import Memory, chip_named

A2, A5 = "910B2", "950PR_9589"
STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture
def findings(with_constants):
    """Of a kernel with no result. A buffer is `name="type memory [address]"`, and `{name}` is its type."""

    def check(target, kind, body, other="", **buffers):
        types, allocs = {}, []
        for number, (name, place) in enumerate(buffers.items()):
            dtype, memory, *address = place.split()
            types[name] = f'memref<?x{dtype}, "{memory}">'
            size, address = (128, address[0]) if address else (2048, 8192 * number)
            allocs.append(f"%{name} = dma.alloc %c{size} address(%c{address}) slots(1) : {types[name]}")
        shared = "\n".join(alloc for alloc in allocs if '"gm"' in alloc)
        own = "\n".join(alloc for alloc in allocs if '"gm"' not in alloc)
        text = f"""func.func @main() -> tensor<0xf32> {{
          %y = tile.launch @kernel() : () -> tensor<0xf32>
          func.return %y : tensor<0xf32>
        }}
        func.func @kernel(%y: memref<?xf32, "gm">) {{
          {shared}
          {kind}.cores %core of %c{2 if kind == "vector" else 1} {{
            {own}
            {body.format(**types)}
          }}
          {other}
          func.return
        }}"""
        header = f'builtin.module attributes {{tile.target = #tile.target<soc = "{target}">}}'
        return compile(f"{header} {{ {with_constants(text)} }}").check()

    return check


def fixpipe(fields, dst="%out"):
    return f"cube.fixpipe %c to {dst} {fields} : {{c}} to {{out}}"


def trans(repeats, stride, dst="%v"):
    strides = f"src_pitch(%c16) src_repeat_stride(%c{stride}) dst_pitch(%c16) dst_repeat_stride(%c{stride})"
    return f"vector.trans %u to {dst} repeats(%c{repeats}) {strides} : {{u}} to {{u}}"


UB16 = {"u": "f16 ub", "v": "f16 ub", "m": "i8 ub"}
TO_GM, TO_UB = {"c": "f32 l0c", "out": "f32 gm"}, {"c": "f32 l0c", "out": "f32 ub"}
MMAD = "cube.mmad %a, %b into %c m(%c16) n(%c16) k(%c16) accumulate(%c0) @ : {a}, {b} into {c}"
L0 = {"a": "f32 l0a", "b": "f32 l0b", "c": "f32 l0c"}
AT = "%at = dma.at %out[%c@] : {out}\n"
SQUARE = "rows(%c16) cols(%c16) src_stride(%c16) dst_stride(%c16)"
LOAD = "%a to %b {} : {{a}} to {{b}}".format

# The target, the kind of core, the op with @ for what varies, what is legal there, what is not, and the buffers.
RULES = {
    "compare's whole repeats": (
        *(A2, "vector", "vector.compare gt %u, %v to %m count(%c@) : {u}, {v} to {m}", "256", "192", UB16),
    ),
    "one repeat of trans": (A2, "vector", trans("@", 256), "2", "1", UB16),
    "an empty count on 3510": (A5, "vector", "vector.abs %u to %v count(%c@) : {u} to {v}", "1", "0", UB16),
    "bytes in pairs on 2201": (A2, "vector", "vector.dup %m count(%c@) scalar(0.0) : {m}", "32", "33", UB16),
    "a cube core's pipes on 3510": (
        *(A5, "cube", "sync.cross_set all flag(%c0) after(@) sync.cross_wait all flag(%c0)", "FIX", "MTE3", {}),
    ),
    "its events": (A5, "cube", "sync.set MTE2 to @ event(%c0) sync.wait MTE2 to @ event(%c0)", "M", "MTE3", {}),
    "an event with no name": (
        *(A2, "cube", "sync.set MTE3 to @ event(%c0) sync.wait MTE3 to @ event(%c0)", "MTE2", "FIX", {}),
    ),
    "k_align on 3510": (A5, "cube", MMAD, "", "k_align", L0),
    "fractals in GM": (A2, "cube", AT + fixpipe(f"{SQUARE} nz", "%at"), "8", "4", TO_GM),
    "columns in GM": (A5, "cube", AT + fixpipe(f"{SQUARE} dn", "%at"), "8", "4", TO_GM),
    "rows in UB": (A5, "cube", fixpipe(SQUARE.replace("cols(%c16)", "cols(%c@)")), "8", "12", TO_UB),
    "columns in UB": (A5, "cube", fixpipe(SQUARE.replace("rows(%c16)", "rows(%c@)") + " dn"), "8", "12", TO_UB),
    "Fixpipe's stride": (A2, "cube", fixpipe("rows(%c1) cols(%c8) src_stride(%c16) dst_stride(%c@)"), "8", "0", TO_GM),
    "an infinite scale": (
        *(A2, "cube", fixpipe(f"{SQUARE} scale(%c@)"), str(0x3F800000), str(0x7F800000)),
        {"c": "i32 l0c", "out": "f16 gm"},
    ),
    "a stride of whole squares": (
        *(A2, "cube"),
        "cube.load_transpose " + LOAD("squares(%c2) src_stride(%c@) dst_stride(%c2) dst_fractal_stride(%c1)"),
        *("2", "1", {"a": "i8 l1", "b": "i8 l0b"}),
    ),
    "a gap that 3510 ignores": (
        *(A5, "cube", "cube.load_2d " + LOAD("fractals(%c2) src_stride(%c1) dst_stride(%c@)"), "1", "2"),
        {"a": "f16 l1", "b": "f16 l0b"},
    ),
    "a tile taller than its panels": (
        *(A2, "cube", "cube.load " + LOAD("lines(%c32) depth(%c16) src_stride(%c@)"), "32", "16"),
        {"a": "f16 l1", "b": "f16 l0a"},
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule(rule, findings):
    target, kind, body, legal, illegal, buffers = RULES[rule]
    assert findings(target, kind, body.replace("@", legal), **buffers) == []
    assert {x.fault for x in findings(target, kind, body.replace("@", illegal), **buffers)} == {Fault.RULE}


@pytest.mark.parametrize(
    ("target", "is_mixed", "selects", "usable"),
    [(A2, True, True, 188_160), (A2, False, True, 188_416), (A2, True, False, 196_352)],
)
def test_the_top_of_ub_is_reserved(target, is_mixed, selects, usable, findings):
    selection = "vector.select %u, %u to %v mask(%m : {m}) count(%c8) : {u}, {u} to {v}\n" * selects
    other = "cube.cores %cube of %c1 { sync.barrier }" * is_mixed

    def faults(count):
        body = selection + f"vector.dup %top count(%c{count}) scalar(0.0) : {{top}}"
        return [x.fault for x in findings(target, "vector", body, other, **UB16, top=f"f16 ub {usable - 128}")]

    assert (faults(64), faults(65)) == ([], [Fault.RESERVED])


@pytest.mark.parametrize("policy", ["catlass", "search"])
def test_a_compiled_kernel_leaves_the_top_of_l1_alone(policy):
    problem = Matmul(192, 896, 2656, layout_a="col")
    assert select(problem, policy="catlass").l1 == (128, 128, 512)  # Two buffers of each fill all 512 KiB.
    program = compile(problem, policy=policy)
    assert program.plan().steps[0].launch.peak_bytes[Memory.L1] <= chip_named(A2).usable(Memory.L1) == 524_032
    assert program.check() == []


@pytest.mark.parametrize(
    ("src", "dst", "count", "is_legal"),
    [
        (0, 0, 1024, True),
        (128, 0, 1024, True),  # Each repeat writes what the one before it has read.
        (0, 1024, 1024, True),
        (0, 128, 1024, False),
        (0, 512, 1024, False),
        (16, 0, 1024, False),
        (0, 16, 64, False),
    ],
)
def test_a_vector_op_over_its_source(src, dst, count, is_legal, findings):
    body = f"""%src = dma.at %u[%c{src}] : {{u}}
      %dst = dma.at %u[%c{dst}] : {{u}}
      vector.add %v, %src to %dst count(%c{count}) : {{u}}, {{u}} to {{u}}"""
    assert [x.fault for x in findings(A2, "vector", body, **UB16)] == [Fault.OVERLAP] * (not is_legal)


def test_only_some_rearrangements_work_in_place(findings):
    assert findings(A2, "vector", trans(1, 0, "%u"), **UB16) == []
    assert findings(A2, "vector", trans(1, 0, "%u"), u="f32 ub")[0].fault is Fault.OVERLAP
    assert findings(A2, "vector", "vector.brcb %u to %u repeats(%c1) : {u} to {u}", **UB16)[0].fault is Fault.OVERLAP


BARRIER = "sync.cross_set all flag(%c0) after(MTE3) sync.cross_wait all flag(%c0)\n"
SET, WAIT = "sync.cross_set partners flag(%c{}) after({})\n".format, "sync.cross_wait partners flag(%c{})\n".format


@pytest.mark.parametrize(
    ("vector", "cube", "is_legal"),
    [
        (BARRIER + WAIT(1), SET(1, "FIX"), True),
        (BARRIER + WAIT(0), SET(0, "FIX"), False),
        (BARRIER + SET(1, "MTE3") + WAIT(0), WAIT(1) + SET(0, "FIX"), True),
        (BARRIER + SET(0, "MTE3"), WAIT(0), True),
        (SET(0, "MTE3") + BARRIER, WAIT(0), False),
        (WAIT(0) + BARRIER, SET(0, "FIX"), True),
    ],
)
def test_one_flag_id_in_two_modes(vector, cube, is_legal, findings):
    found = findings(A2, "vector", vector, f"cube.cores %cube of %c1 {{ {cube} }}")
    assert {x.fault for x in found} == (set() if is_legal else {Fault.FLAG})


def test_a_barrier_also_waits_for_the_idle_cores_of_a_launch(findings):
    assert findings(A2, "vector", BARRIER, "cube.cores %cube of %c2 { sync.barrier }") == []
    assert findings(A2, "vector", BARRIER, "cube.cores %cube of %c3 { sync.barrier }")[0].fault is Fault.RULE


def test_two_sets_in_a_row_are_a_fault_even_if_the_pipes_keep_them_apart(findings):
    first = "sync.set MTE2 to V event(%c0)\n"
    answer = "sync.wait MTE2 to V event(%c0) sync.set V to MTE2 event(%c0)\n"
    second, last = "sync.wait V to MTE2 event(%c0)\n" + first, "sync.wait MTE2 to V event(%c0)"
    assert findings(A2, "vector", first + answer + second + last) == []
    assert [x.fault for x in findings(A2, "vector", first + second + answer + last)] == [Fault.FLAG]


def test_a_ragged_copy_overwrites_the_rest_of_its_block(vector_kernel):
    body = "vector.dup %u count(%c64) scalar(0.0) : UB flag(V, MTE2) copy(%x, %u, %c{}) flag(MTE2, MTE3) copy(%u, %y)"
    assert vector_kernel(body.format(56)).check() == []
    (finding,) = (program := vector_kernel(body.format(60))).check()
    assert "4 values" in finding.message
    assert "filler" in finding.message
    assert program.run(np.arange(1, 65, dtype=np.float32), check=False)[58:].tolist() == [59, 60, 1, 1, 1, 1]


ROUNDED = ("      %a_offset =", "      %deep = arith.maxsi %depth, %c{} : index\n      %a_offset =")


@pytest.mark.parametrize("depth", [16, 64])
@pytest.mark.parametrize("loads_it_too", [False, True])
def test_a_k_past_the_last_load(depth, loads_it_too, example):
    edits = [(ROUNDED[0], ROUNDED[1].format(depth)), ("k(%depth)", "k(%deep)")]
    program = example(*edits, *[("depth(%depth)", "depth(%deep)")] * loads_it_too)
    assert [finding.fault for finding in program.check()] == [Fault.STALE]


def test_a_k_past_operands_that_are_loaded_in_pieces():
    """On 2201 a transposed 8-bit tile takes one load for each 32 of K."""
    pins = {"l1": (32, 32, 128), "l0": (32, 32, 128), "cores": 1, "shuffle_k": False}
    text = str(compile(Matmul(32, 32, 288, dtype="i8", layout_a="col"), policy="catlass", **pins).module)
    assert compile(text).check() == []
    (mmad,) = (line for line in text.splitlines() if "cube.mmad" in line)
    k = mmad[mmad.index(" k(") :].split()[0]
    assert [finding.fault for finding in compile(text.replace(k, "k(%c128)")).check()] == [Fault.STALE]


@pytest.mark.parametrize(
    ("name", "op"), [("pad_phases_950", "sync.cross_set"), ("tanh_on_a_ragged_row", "vector.compare")]
)
def test_a_stored_kernel_that_breaks_a_rule_opens_and_is_told_so(name, op):
    program = compile((STORED / f"{name}.mlir").read_text())
    assert {(finding.fault, finding.place.op.name) for finding in program.check()} == {(Fault.RULE, op)}
    assert all("make it again" in finding.advice for finding in program.check())
    assert program.profile().time_us > 0


def test_a_stored_kernel_that_only_allocates_reserved_ub_runs():
    program = compile((STORED / "split_k_allocating_reserved_ub.mlir").read_text())
    assert program.plan().steps[0].launch.peak_bytes[Memory.UB] > chip_named(A2).usable(Memory.UB)
    a, b = (np.random.default_rng(0).integers(-2, 3, shape).astype(np.float16) for shape in ((40, 1000), (1000, 24)))
    assert np.array_equal(program.run(a, b), a.astype(np.float32) @ b)


def test_a_huge_memory_is_unwritten_until_it_is_written(vector_kernel):
    target = chip_named(A2).replace(ub_bytes=2**24)
    program = vector_kernel("copy(%x, %u, %c32) flag(MTE2, MTE3) copy(%u, %y)", cores=1, target=target)
    result = program.run(np.ones(64, np.float32), check=False)
    assert (result[:32] == 1).all()
    assert np.isnan(result[32:]).all()
