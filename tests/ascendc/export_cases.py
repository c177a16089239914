"""The programs that are exported, and how they are run on the CPU stand-in.

Building takes longer than running, so many kernels go into one program.
"""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import Conv2d, Matmul, compile
from cubeline.compiler.driver.arrays import random_array
from cubeline.dialects.machine import DTYPES
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region

RUNNER = Path(__file__).with_name("run")
TARGETS = {"2201": "910B2", "3510": "950PR_9589"}

needs_compiler = pytest.mark.skipif(shutil.which("g++") is None, reason="it needs g++")


def run_host(directory, *arguments):
    return subprocess.run([RUNNER, directory, *arguments], capture_output=True, text=True, check=False)


def run_exported(directory, plan, arrays, *options):
    """The results, as arrays. `plan` says how they and the inputs lie in GM."""
    inputs = [directory.with_name(f"input{number}") for number in range(len(arrays))]
    results = [directory.with_name(f"result{number}") for number in range(len(plan.results))]
    for path, tensor, array in zip(inputs, plan.arguments, arrays, strict=True):
        tensor.storage.pack(array).tofile(path)
    done = run_host(directory, *inputs, *results, *options)
    assert done.returncode == 0, done.stderr[-3000:]
    return [x.storage.unpack(np.fromfile(path, np.uint8)) for x, path in zip(plan.results, results, strict=True)]


def exact_arrays(program):
    """Small integers, and scales that are powers of two, so that every sum is exact in any order."""
    random = np.random.default_rng(0)
    return [
        x.dtype.convert(random.integers(-2, 3, x.shape)) if x.dtype.name in DTYPES else random_array(x, random)
        for x in (tensor.storage for tensor in program.plan().arguments)
    ]


def assert_same(got, expected, tolerance=0.0):
    expected = expected if isinstance(expected, tuple) else [expected]
    for number, (x, y) in enumerate(zip(got, expected, strict=True)):
        message = f"result {number}"
        np.testing.assert_allclose(x.astype(np.float64), y.astype(np.float64), tolerance, tolerance, err_msg=message)


def side_by_side(programs):
    """One program that takes the arguments of all of these, and gives all their results."""
    block, results = Block(), []
    for program in programs:
        module = program.module_after("select")
        *ops, returned = (body := module.body.block.first_op.body.block).ops
        values = {argument: block.insert_arg(argument.type, len(block.args)) for argument in body.args}
        block.add_ops([op.clone(values) for op in ops])
        results += [values[operand] for operand in returned.operands]
    block.add_op(func.ReturnOp(*results))
    main = func.FuncOp("main", (block.arg_types, [result.type for result in results]), Region(block))
    return compile(ModuleOp([main], module.attributes))


# Compiled kernels

_SMALL = {"l1": (32, 32, 64), "l0": (32, 32, 32), "cores": 2}
_REDUCTION = """func.func @main(%x: tensor<5x600xf16>) -> tensor<5x1xf32> {{
  %y = tile.reduce {} %x : tensor<5x600xf16> -> tensor<5x1xf32>
  func.return %y : tensor<5x1xf32> }}"""
_ON_BOTH = [
    *((_REDUCTION.format(combiner), {}) for combiner in ("sum", "min")),
    (Matmul(70, 50, 150), _SMALL | {"pad": ("nz", "nz", "none"), "pad_phases": 2}),
    (Matmul(40, 33, 200, dtype="bf16", layout_b="col", bias=True, relu=True), _SMALL | {"split_k": 2}),
    (Matmul(21, 35, 200), _SMALL | {"split_k": 3, "cube_sum": True, "bypass_l2": "b"}),
    (Matmul(33, 40, 70, dtype="f32", layout_a="col", mode="hf32", bias=True), _SMALL),
    (Matmul(50, 70, 90, dtype="i8", layout_a="col", out_dtype="f16", scale="channel", fixpipe_scale=True), _SMALL),
    (Matmul(40, 40, 70, dtype="i8", out_dtype="i8", scale="token_channel", layout_b="zn"), _SMALL),
    (Matmul(40, 50, 40, layout_c="nz", layout_a="nz", batch=2), _SMALL),
    (Conv2d(1, 20, 7, 9, 24, (3, 3), stride=(1, 2), padding=1), _SMALL),
]
COMPILED = {
    "2201": [
        *_ON_BOTH,
        (Matmul(20, 70, 130, dtype="i4"), {}),
        (Matmul(35, 21, 99, layout_b="col"), _SMALL | {"pad": ("nz", "nz", "none"), "cube_pad": True}),
        (Matmul(20, 40, 128, dtype="i8", mode="sparse", layout_b="col"), {}),
    ],
    "3510": [
        *_ON_BOTH,
        (Matmul(20, 40, 128, dtype="f8e4m3", dtype_b="f8e5m2", mode="mx", bias=True), {}),
        (Matmul(20, 70, 128, dtype="f4e2m1", mode="mx"), {}),
        (Matmul(20, 40, 70, dtype="hif8", out_dtype="hif8"), {}),
    ],
}


def compiled_program(arch):
    return side_by_side(compile(source, TARGETS[arch], **pins) for source, pins in COMPILED[arch])


# Hand-written kernels, for the ops and fields that the compiler seldom or never uses


def hand_written(kernels, target):
    """Each kernel is its argument types, its result type and its body, in which the buffers are %x0, %x1, ... and %y.

    For short: `%c5` is a constant, `f16@l1` a pointer's type, `flag(V, MTE3)` a set and its wait, and
    `copy(%x, %u, %c64, f32@gm, f32@ub)` one run of 64 elements.
    """
    arguments, launches, functions = [], [], []
    for number, (operands, result, body) in enumerate(kernels):
        names = [f"%arg{len(arguments) + i}" for i in range(len(operands))]
        types = [f"tensor<{operand}>" for operand in operands]
        arguments += [f"{name}: {kind}" for name, kind in zip(names, types, strict=True)]
        launches.append(
            f"%r{number} = tile.launch @k{number}({', '.join(names)}) : ({', '.join(types)}) -> tensor<{result}>"
        )
        buffers = [*(f"%x{i}" for i in range(len(operands))), "%y"]
        pointers = [f"{x}: {y.rpartition('x')[2]}@gm" for x, y in zip(buffers, [*operands, result], strict=True)]
        constants = [f"%c{x} = arith.constant {x} : index" for x in sorted(set(re.findall(r"%c(\d+)\b", body)))]
        functions += [f"func.func @k{number}({', '.join(pointers)}) {{", *constants, body, "func.return }"]
    returned = ", ".join(f"tensor<{result}>" for _, result, _ in kernels)
    main = f"func.func @main({', '.join(arguments)}) -> ({returned}) {{"
    end = f"func.return {', '.join(f'%r{number}' for number in range(len(kernels)))} : {returned} }}"
    module = f'builtin.module attributes {{tile.target = #tile.target<soc = "{target}">}} {{'
    text = "\n".join([module, main, *launches, end, *functions, "}"])
    text = re.sub(
        r"\bcopy\((\S+), (\S+), (\S+), (\S+), (\S+)\)",
        r"dma.copy \1 to \2 bursts(%c1) length(\3) src_stride(%c0) dst_stride(%c0) : \4 to \5",
        text,
    )
    text = re.sub(r"flag\((\w+), (\w+)\)", r"sync.set \1 to \2 event(%c0) sync.wait \1 to \2 event(%c0)", text)
    return compile(re.sub(r"(\w+)@(\w+)", r'memref<?x\1, "\2">', text))


def in_ub(dtype, count, work):
    """A kernel that does `work` from %u, which holds its argument, to %v. %w is spare. It may use %c0 and %c1."""
    body = f"""vector.cores %core of %c1 {{
      %u = dma.alloc %c{count} address(%c0) slots(1) : {dtype}@ub
      %v = dma.alloc %c{count} address(%c16384) slots(1) : {dtype}@ub
      %w = dma.alloc %c{count} address(%c32768) slots(1) : {dtype}@ub
      copy(%x0, %u, %c{count}, {dtype}@gm, {dtype}@ub)
      flag(MTE2, V)
      {" sync.barrier on(V) ".join(work.strip().splitlines()).replace("PTR", f"{dtype}@ub")}
      flag(V, MTE3)
      copy(%v, %y, %c{count}, {dtype}@ub, {dtype}@gm)
    }}"""
    return [f"{count}x{dtype}"], f"{count}x{dtype}", body


def transposing(dtype, side, repeats):
    fields = f"src_pitch(%c{side * repeats}) src_repeat_stride(%c{side}) dst_pitch(%c{side})"
    work = f"vector.trans %u to %v repeats(%c{repeats}) {fields} dst_repeat_stride(%c{side * side}) : PTR to PTR"
    return in_ub(
        dtype, side * side * repeats, work if repeats > 1 else re.sub(r"(repeat_stride)\(\w*%c\d+", r"\1(%c0", work)
    )


def reducing(dtype, instruction, count, block_stride):
    """Sums of thirds are rounded at each step, so their order shows. The ones show what is left unwritten."""
    strides = f"src_block_stride(%c{block_stride}) src_repeat_stride(%c3) dst_repeat_stride(%c2)"
    work = f"""vector.dup %v count(%c256) scalar(1.0) : PTR
        vector.mul %u to %u count(%c256) scalar(0.333) : PTR to PTR
        vector.{instruction} %u to %v {strides} repeats(%c3) count(%c{count}) : PTR to PTR"""
    return in_ub(dtype, 256, work)


ARITHMETIC = """
vector.abs %u to %v count(%c128) : PTR to PTR
vector.add %v to %v count(%c128) scalar(0.1) : PTR to PTR
vector.ln %v to %w count(%c128) : PTR to PTR
vector.sqrt %v to %v count(%c128) : PTR to PTR
vector.exp %w to %w count(%c128) : PTR to PTR
vector.div %u, %w to %w count(%c128) : PTR, PTR to PTR
vector.sub %v, %w to %v count(%c128) : PTR, PTR to PTR
vector.max %v, %u to %v count(%c128) : PTR, PTR to PTR
vector.min %v to %v count(%c128) scalar(3.0) : PTR to PTR
vector.max %v to %v count(%c128) scalar("-inf") : PTR to PTR
vector.mul %v to %v count(%c128) scalar(-2.0) : PTR to PTR
"""
SELECTION = """
%mask = dma.alloc %c32 address(%c49152) slots(1) : i8@ub vector.dup %w count(%c128) scalar(1.0) : PTR
vector.compare ge %u, %w to %mask count(%c128) : PTR, PTR to i8@ub
vector.select %w, %u to %v mask(%mask : i8@ub) count(%c128) : PTR, PTR to PTR
"""
BROADCAST = """
vector.brcb %u to %v repeats(%c1) : PTR to PTR
vector.dup %v count(%c16) scalar(1.5) : PTR
"""

SCALAR_CODE = (
    ["64xf32"],
    "64xf32",
    """%swap = dma.alloc %c64 address(%c0) slots(1) : f32@gm
    vector.cores %core of %c2 {
      %u = dma.alloc %c32 address(%c0) slots(1) : f32@ub
      %v = dma.alloc %c32 address(%c256) slots(1) : f32@ub
      %negative = arith.subi %core, %c7 : index
      %floor = arith.floordivsi %negative, %c2 : index
      %ceiling = arith.ceildivsi %negative, %c2 : index
      %towards_zero = arith.divsi %negative, %c2 : index
      %left_over = arith.remsi %negative, %c4 : index
      %first, %second = scf.for %i = %c0 to %c5 step %c1 iter_args(%p = %floor, %q = %ceiling) -> (index, index) {
        %sum = arith.addi %p, %q : index
        scf.yield %sum, %p : index, index
      }
      %is_odd = arith.cmpi ne, %core, %c0 : index
      %chosen = scf.if %is_odd -> (index) { scf.yield %first : index } else { scf.yield %second : index }
      %product = arith.muli %chosen, %towards_zero : index
      %shifted = arith.shli %product, %core : index
      %narrow = arith.index_cast %shifted : index to i8
      %wide = arith.index_cast %narrow : i8 to index
      %mixed = arith.xori %wide, %left_over : index
      %skip = arith.andi %mixed, %c31 : index
      %own = arith.muli %core, %c32 : index
      %other = arith.subi %c32, %own : index
      %from = dma.at %x0[%skip] : f32@gm
      %put = dma.at %swap[%own] : f32@gm
      %get = dma.at %swap[%other] : f32@gm
      %to = dma.at %y[%own] : f32@gm
      copy(%from, %u, %c32, f32@gm, f32@ub)
      flag(MTE2, MTE3)
      copy(%u, %put, %c32, f32@ub, f32@gm)
      sync.cross_set siblings flag(%c1) after(MTE3)
      sync.cross_wait siblings flag(%c1)
      copy(%get, %v, %c32, f32@gm, f32@ub)
      sync.barrier
      copy(%v, %to, %c32, f32@ub, f32@gm)
    }""",
)


def on_cube(load_b, store, result="32x32xf32"):
    """A 32×32×32 product in f16, with its own way to load B and to store the sums."""
    body = f"""cube.cores %core of %c1 {{
      %a1 = dma.alloc %c1024 address(%c0) slots(1) : f16@l1
      %b1 = dma.alloc %c1024 address(%c2048) slots(1) : f16@l1
      %a0 = dma.alloc %c1024 address(%c0) slots(1) : f16@l0a
      %b0 = dma.alloc %c1024 address(%c0) slots(1) : f16@l0b
      %sums = dma.alloc %c1024 address(%c0) slots(1) : f32@l0c
      dma.nd2nz %x0 to %a1 lines(%c32) length(%c32) src_stride(%c32) dst_stride(%c32) : f16@gm to f16@l1
      dma.nd2nz %x1 to %b1 lines(%c32) length(%c32) src_stride(%c32) dst_stride(%c32) : f16@gm to f16@l1
      flag(MTE2, MTE1)
      cube.load %a1 to %a0 lines(%c32) depth(%c32) src_stride(%c32) : f16@l1 to f16@l0a
      {load_b} : f16@l1 to f16@l0b
      flag(MTE1, M)
      cube.mmad %a0, %b0 into %sums m(%c32) n(%c32) k(%c32) accumulate(%c0) : f16@l0a, f16@l0b into f32@l0c
      flag(M, FIX)
      {store.replace("SUMS", "rows(%c32) cols(%c32) src_stride(%c32) dst_stride(%c32)")}
    }}"""
    return ["32x32xf16", "32x32xf16"], result, body


def beside_an_idle_cube_core(kernel):
    """With as many cores of each kind and an `all` flag, a card must start one vector core for each cube core."""
    operands, result, body = kernel
    meeting = "sync.cross_set all flag(%c0) after(MTE3) sync.cross_wait all flag(%c0)"
    return operands, result, body.replace("flag(MTE2, V)", f"flag(MTE2, V) {meeting}") + " cube.cores %idle of %c1 { }"


_FRACTALS = "cube.load_2d %b1 to %b0 fractals(%c4) src_stride(%c1) dst_stride(%c1)"
_SQUARES = "cube.load_transpose %b1 to %b0 squares(%c4) src_stride(%c1) dst_stride(%c1) dst_fractal_stride(%c1)"
_SCALE = 0x3F000000 | 1 << 46  # 0.5, to a signed type.
_HAND_WRITTEN = [
    in_ub("f32", 128, ARITHMETIC),
    in_ub("f16", 128, SELECTION),
    in_ub("bf16", 128, BROADCAST),
    reducing("f16", "reduce_repeats sum", 100, 1),
    reducing("f16", "reduce_blocks min", 37, 1),
    reducing("f32", "reduce_blocks max", 24, 2),
    transposing("f16", 16, 1),
    beside_an_idle_cube_core(transposing("f32", 16, 2)),
    transposing("i8", 32, 2),
    SCALAR_CODE,
    on_cube(_SQUARES, "cube.fixpipe %sums to %y SUMS nz channel_split relu : f32@l0c to f32@gm"),
    on_cube(_SQUARES, f"cube.fixpipe %sums to %y SUMS scale(%c{_SCALE}) nz : f32@l0c to i8@gm", "32x32xi8"),
]
_THROUGH_L1 = """%out = dma.alloc %c1024 address(%c4096) slots(1) : f16@l1
    cube.fixpipe %sums to %out SUMS nz : f32@l0c to f16@l1
    flag(FIX, MTE3)
    copy(%out, %y, %c1024, f16@l1, f16@gm)"""
_THROUGH_UB = (
    ["32x32xf16", "32x32xf16"],
    "32x32xf32",
    "%shared = dma.alloc %c1024 address(%c0) slots(1) : f32@ub "
    + on_cube(
        _SQUARES,
        """cube.fixpipe %sums to %shared SUMS second : f32@l0c to f32@ub
        sync.cross_set partners flag(%c0) after(FIX)""",
    )[2]
    + """ vector.cores %own of %c2 {
      %is_second = arith.cmpi eq, %own, %c1 : index
      sync.cross_wait partners flag(%c0)
      scf.if %is_second { copy(%shared, %y, %c1024, f32@ub, f32@gm) }
    }""",
)
HAND_WRITTEN = {
    "2201": [*_HAND_WRITTEN, on_cube(f"{_FRACTALS} transpose", _THROUGH_L1, "32x32xf16")],
    "3510": [*_HAND_WRITTEN, on_cube(_FRACTALS, "cube.fixpipe %sums to %y SUMS dn : f32@l0c to f32@gm"), _THROUGH_UB],
}


def hand_written_program(arch):
    return hand_written(HAND_WRITTEN[arch], TARGETS[arch])
