"""Kernels as an author writes them, with no address or flag, against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import CubelineError, InputError, compile
from cubeline.compiler.driver.parsing import new_context, parse
from cubeline.passes.synchronising import SyncPass

HERE = Path(__file__).parent
TARGETS = "910B2", "950PR"
GM, UB = 'memref<?xf16, "gm">', 'memref<?xf16, "ub">'
A, B, D = np.random.default_rng(0).integers(-1, 2, (3, 64, 64)).astype(np.float16)


def kernel(body):
    """Of three 64×64 inputs %a, %b and %d, and two results %c and %e."""
    tensor, pointer = "tensor<64x64xf16>", 'memref<?xf16, "gm">'
    constants = (f"%c{value} = arith.constant {value} : index" for value in (0, 1, 2, 16, 32, 64, 128, 256, 4096))
    views = (f"%{name} = tile.view %{name}_gm[%c64, %c64] : {pointer} to !gm" for name in "abdce")
    return "\n".join(
        [
            "!gm = !tile.matrix<f16, row, gm>  !sums = !tile.matrix<f32, nz, l0c>  !l1 = !tile.matrix<f16, nz, l1>",
            f"func.func @main(%a: {tensor}, %b: {tensor}, %d: {tensor}) -> ({tensor}, {tensor}) {{",
            f"%c, %e = tile.launch @kernel(%a, %b, %d) : ({tensor}, {tensor}, {tensor}) -> ({tensor}, {tensor})",
            f"func.return %c, %e : {tensor}, {tensor} }}",
            f"func.func @kernel({', '.join(f'%{name}_gm: {pointer}' for name in 'abdce')}) {{",
            "%false = arith.constant false  %true = arith.constant true",
            *constants,
            *views,
            body,
            "func.return }",
        ]
    )


def product(a, b, to, fields="", room="%c64, %c64", rows="%c64"):
    sums = f"{to}_sums_of_{b[1:]}"
    return f"""{sums} = tile.buffer[{rows}, %c64] room({room}) : !sums
        tile.mma {a}, {b} into {sums} accumulate(%false) {fields} : !gm, !gm into !sums
        tile.store {sums} to {to} : !sums to !gm"""


def plus_one(source, to):
    return f"""tile.map {source} to {to} : !gm to !gm {{ ^element(%x: f16):
        %one = arith.constant 1.0 : f16  %y = arith.addf %x, %one : f16  tile.yield %y : f16 }}"""


def copy(source, to, *types):
    return f"""dma.copy {source} to {to} bursts(%c1) length(%c4096) src_stride(%c4096) dst_stride(%c4096)
        : {" to ".join(types)}"""


def in_l0(name, memory, layout):
    pointer, matrix = f'memref<?xf16, "{memory}">', f"!tile.matrix<f16, {layout}, {memory}>"
    return f"""%{name}1 = tile.buffer[%c64, %c64] : !l1
        %{name}_l0 = dma.alloc %c4096 slots(1) : {pointer}
        %{name}0 = tile.view %{name}_l0[%c64, %c64] : {pointer} to {matrix}
        tile.copy %{name} to %{name}1 : !gm to !l1
        tile.copy %{name}1 to %{name}0 : !l1 to {matrix}"""


def bands(body, height="%c16", cores="%c2"):
    slices = (f"%{x}_band = tile.slice %{x}[%row, %c0] [%rows, %c64] : !gm" for x in "ace")
    return f"""tile.tasks[%c64, %c64] by[{height}, %c64] cores({cores}) {{
        ^task(%row: index, %col: index, %rows: index, %cols: index): {" ".join(slices)}
        {body} }}"""


BAND = {"room": "%c16, %c64", "rows": "%rows"}
LARGE = {"fields": "k_tiles(%c256, %c64)", "room": "%c128, %c256"}
WORKSPACE = "%t = tile.buffer[%c64, %c64] : !gm"
THREE_STAGES = bands(
    f"""%s = tile.buffer[%rows, %c64] room(%c16, %c64) slots(SLOTS) : !gm
    %p = tile.buffer[%rows, %c64] room(%c16, %c64) slots(3) : !gm
    tile.ahead by 2 {{ {product("%a_band", "%b", "%s", "pipeline(<preload = true>)", **BAND)} }}
    tile.ahead by 1 {{ {plus_one("%s", "%p")} }}
    {product("%p", "%d", "%c_band", **BAND)} {plus_one("%a_band", "%e_band")}""",
    cores="%c1",
)
KERNELS = {
    "one multiply and one map, in no loop": (
        f"cube.cores %core of %c1 {{ {product('%a', '%b', '%c')} }} "
        f"vector.cores %core of %c1 {{ {plus_one('%a', '%e')} }}",
        (A @ B, A + 1),
    ),
    "an accumulator that is stored in parts": (
        """cube.cores %core of %c1 { %sums = tile.buffer[%c64, %c64] : !sums
        tile.mma %a, %b into %sums accumulate(%false) : !gm, !gm into !sums
        tile.store %sums to %e : !sums to !gm
        scf.for %i = %c0 to %c64 step %c32 { scf.for %j = %c0 to %c64 step %c32 {
          %part = tile.slice %sums[%i, %j] [%c32, %c32] : !sums
          %block = tile.slice %c[%i, %j] [%c32, %c32] : !gm
          tile.store %part to %block : !sums to !gm } } }""",
        (A @ B, A @ B),
    ),
    "a division that its branch guards": (
        f"""{plus_one("%b", "%e")} vector.cores %core of %c2 {{ %is_second = arith.cmpi sgt, %core, %c0 : index
        scf.if %is_second {{ %rows = arith.divsi %c64, %core : index
          %from = tile.slice %a[%c0, %c0] [%rows, %c64] : !gm  %to = tile.slice %c[%c0, %c0] [%rows, %c64] : !gm
          {plus_one("%from", "%to")} }} }}""",
        (A + 1, B + 1),
    ),
    "sections of unequal cores, the last counted late": (
        f"""{plus_one("%a", "%e")} cube.cores %core of %c1 {{ {product("%e", "%b", "%c")} }}
        %late = arith.addi %c1, %c2 : index
        {plus_one("%c", "%c").replace(" : !gm", " cores(%late) : !gm")}""",
        ((A + 1) @ B + 1, A + 1),
    ),
    "a buffer that outlives a section": (
        f"""%kept = dma.alloc %c4096 slots(1) : {UB}
        vector.cores %first of %c1 {{ {copy("%a_gm", "%kept", GM, UB)} }} {plus_one("%b", "%e")}
        vector.cores %last of %c1 {{ {copy("%kept", "%c_gm", UB, GM)} }}""",
        (A, B + 1),
    ),
    "a buffer with an address after one without": (
        f"""vector.cores %core of %c1 {{ %x = dma.alloc %c4096 slots(1) : {UB}
        %y = dma.alloc %c4096 address(%c0) slots(1) : {UB}
        {copy("%a_gm", "%x", GM, UB)} {copy("%b_gm", "%y", GM, UB)}
        {copy("%x", "%c_gm", UB, GM)} {copy("%y", "%e_gm", UB, GM)} }}""",
        (A, B),
    ),
    "a stage ahead, whose slot an outer loop takes": (
        f"""{plus_one("%b", "%e")} vector.cores %core of %c1 {{ %ring = dma.alloc %c4096 slots(2) : {UB}
        scf.for %i = %c0 to %c2 step %c1 {{ %slot = dma.slot %ring[%i] : {UB}
          scf.for %j = %c0 to %c2 step %c1 {{
            tile.ahead by 1 {{ {copy("%a_gm", "%slot", GM, UB)} {copy("%slot", "%c_gm", UB, GM)} }} }} }} }}""",
        (A, B + 1),
    ),
    "two multiplies into one accumulator": (
        """cube.cores %core of %c1 { %sums = tile.buffer[%c64, %c64] : !sums
        tile.mma %a, %b into %sums accumulate(%false) : !gm, !gm into !sums
        tile.store %sums to %e : !sums to !gm
        tile.mma %a, %d into %sums accumulate(%true) : !gm, !gm into !sums
        tile.store %sums to %c : !sums to !gm }""",
        (A @ B + A @ D, A @ B),
    ),
    "a store and then a load": (
        f"{WORKSPACE} cube.cores %core of %c1 {{ {product('%a', '%b', '%t')} {product('%t', '%d', '%c')} "
        f"{product('%t', '%b', '%e')} }}",
        (A @ B @ D, A @ B @ B),
    ),
    "a workspace that sections reuse": (
        f"{WORKSPACE} {plus_one('%b', '%t')} cube.cores %core of %c1 {{ {product('%a', '%t', '%c')} }} "
        f"{plus_one('%d', '%t')} cube.cores %core of %c1 {{ {product('%a', '%t', '%e')} }}",
        (A @ (B + 1), A @ (D + 1)),
    ),
    "two maps that each could fill UB": (
        f"vector.cores %core of %c1 {{ {plus_one('%a', '%c')} {plus_one('%b', '%e')} }}",
        (A + 1, B + 1),
    ),
    "two products that each fill L1": (
        f"cube.cores %core of %c1 {{ {product('%a', '%b', '%c', **LARGE)} {product('%a', '%d', '%e', **LARGE)} }}",
        (A @ B, A @ D),
    ),
    "two products that prefetch": (
        bands(
            "%r0, %n0 = tile.sharers axis(0)  %r1, %n1 = tile.sharers axis(1) "
            + product("%a_band", "%b", "%c_band", "prefetch(%r0, %n0, %r1, %n1)", **BAND)
            + product("%a_band", "%d", "%e_band", "prefetch(%r0, %n0, %r1, %n1)", **BAND)
        ),
        (A @ B, A @ D),
    ),
    "three stages, skewed": (THREE_STAGES.replace("SLOTS", "3"), ((A @ B + 1) @ D, A + 1)),
    "an operand that stays in L1, and one converted in the task": (
        bands(
            """%resident = tile.load %a_band room(%c16, %c64) : !gm to !l1
            %nz = tile.buffer[%c64, %c64] : !tile.matrix<f16, nz, gm>
            tile.copy %d to %nz : !gm to !tile.matrix<f16, nz, gm>
            %sums = tile.buffer[%rows, %c64] room(%c16, %c64) : !sums
            tile.mma %resident, %b into %sums accumulate(%false) : !l1, !gm into !sums
            tile.store %sums to %c_band : !sums to !gm
            tile.mma %resident, %nz into %sums accumulate(%false) : !l1, !tile.matrix<f16, nz, gm> into !sums
            tile.store %sums to %e_band : !sums to !gm"""
        ),
        (A @ B, A @ D),
    ),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_gives_what_it_says(name, target):
    body, expected = KERNELS[name]
    program = compile(kernel(body), target)
    np.testing.assert_array_equal(program.run(A, B, D), expected)
    np.testing.assert_array_equal(compile(str(program.module)).run(A, B, D), expected)


@pytest.mark.parametrize(("target", "layout"), [("910B2", "zz"), ("950PR", "nz")])
@pytest.mark.parametrize("by_slot", [False, True])
def test_single_mmads_in_no_loop(target, layout, by_slot):
    types = f"!tile.matrix<f16, {layout}, l0a>, !tile.matrix<f16, zn, l0b> into !sums"
    body = f"""cube.cores %core of %c1 {{ {in_l0("a", "l0a", layout)}
        {in_l0("b", "l0b", "zn")} {in_l0("d", "l0b", "zn")}
        %l0c = dma.alloc %c4096 slots(1) : memref<?xf32, "l0c">
        %sums = tile.view %l0c[%c64, %c64] : memref<?xf32, "l0c"> to !sums
        tile.mma %a0, %b0 into %sums accumulate(%false) : {types}
        tile.store %sums to %e : !sums to !gm
        tile.mma %a0, %d0 into %sums accumulate(%true) : {types}
        tile.store %sums to %c : !sums to !gm }}"""
    if by_slot:
        body = re.sub(r"(%\w+)( = dma.alloc .* : (.*))", r"\1_ring\2  \1 = dma.slot \1_ring[%c0] : \3", body)
    np.testing.assert_array_equal(compile(kernel(body), target).run(A, B, D), (A @ B + A @ D, A @ B))


def swiglu(x, gate, up):
    g, u = x.astype(float) @ gate.astype(float), x.astype(float) @ up.astype(float)
    return g / (1 + np.exp(-g)) * u


@pytest.mark.parametrize("target", TARGETS)
def test_the_swiglu_example(target):
    random = np.random.default_rng(0)
    shapes = (300, 1000), (1000, 1400), (1000, 1400)
    arrays = [(random.standard_normal(shape) / 6).astype(np.float16) for shape in shapes]
    program = compile((HERE / "../../examples/swiglu.mlir").read_text(), target)
    np.testing.assert_allclose(program.run(*arrays), swiglu(*arrays), rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize("has_addresses", [True, False])
def test_instructions_get_their_flags_and_addresses(has_addresses):
    text = (HERE / "inputs/swiglu_without_flags.mlir").read_text()
    module = parse(text if has_addresses else re.sub(r"address\(%\w+\) ", "", text))
    if has_addresses:
        assert compile(module).check()
        SyncPass().apply(new_context(), module)
    np.testing.assert_allclose(compile(module).run(A, B, D), swiglu(A, B, D), rtol=1e-3, atol=1e-6)


REFUSED = {
    "has 2 slots, and needs 3": (THREE_STAGES.replace("SLOTS", "2"), "tile.ahead by 2"),
    "the room of this tile.buffer cannot depend on": (
        bands(product("%a_band", "%b", "%c_band", room="%rows, %c64", rows="%rows")),
        "tile.buffer",
    ),
    "disagree about M: 64 and 32": (
        f"cube.cores %core of %c1 {{ {product('%a', '%b', '%c', rows='%c32')} }}",
        "tile.mma",
    ),
    "work for a cube core": (f"vector.cores %core of %c1 {{ {product('%a', '%b', '%c')} }}", "tile.mma"),
    "the vector cores have no math.powf": (plus_one("%a", "%c").replace("arith.addf", "math.powf"), "math.powf"),
    "to split K, a task must be": (
        bands(plus_one("%a_band", "%c_band")).replace("cores(%c2)", "cores(%c2) split_k(%c2)"),
        "tile.tasks",
    ),
    "cannot have any of its own": (f"cube.cores %core of %c1 {{ {product('%a', '%b', '%c')}\nsync.barrier }}", "sync"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_lowered_is_refused_by_line(message):
    body, culprit = REFUSED[message]
    with pytest.raises(CubelineError, match=message) as refusal:
        compile(text := kernel(body))
    assert culprit in text.splitlines()[int(str(refusal.value).split(":")[1]) - 1]


def test_half_lowered_ir_of_the_last_release_is_refused_with_the_upgrade_step():
    with pytest.raises(InputError, match=r"half-lowered IR of cubeline 0\.1\.0\. Compile its tile\.matmul again"):
        compile("func.func @kernel() attributes {tile.structure = #tile.structure<>} { func.return }")
