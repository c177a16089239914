import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import (
    InputError,
    LowerMatmulsPass,
    Matmul,
    Schedule,
    ScheduleError,
    compile,
    cost,
    passes,
    register,
)
from cubeline.compiler.interpreter import CubelineFunctions, from_numpy, to_numpy
from xdsl.context import Context
from xdsl.dialects import get_all_dialects, vector
from xdsl.dialects.builtin import IntegerAttr
from xdsl.interpreter import Interpreter
from xdsl.interpreters import register_implementations
from xdsl.parser import Parser

TWO_LAYERS = """
func.func @host(%x: tensor<24x64xf16>, %w: tensor<40x64xf16>, %v: tensor<40x8xf32>, %n: i32)
    -> (tensor<24x8xf32>, i32) {
  %zero = arith.constant 0.0 : f32
  %twice = arith.addi %n, %n : i32
  %e0 = tensor.empty() : tensor<64x40xf16>
  %wt = linalg.transpose ins(%w : tensor<40x64xf16>) outs(%e0 : tensor<64x40xf16>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<24x40xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<24x40xf32>) -> tensor<24x40xf32>
  %h = linalg.matmul ins(%x, %wt : tensor<24x64xf16>, tensor<64x40xf16>)
    outs(%z1 : tensor<24x40xf32>) -> tensor<24x40xf32>
  %e2 = tensor.empty() : tensor<24x8xf32>
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : tensor<24x8xf32>) -> tensor<24x8xf32>
  %y = linalg.matmul ins(%h, %v : tensor<24x40xf32>, tensor<40x8xf32>) outs(%z2 : tensor<24x8xf32>) -> tensor<24x8xf32>
  return %y, %twice : tensor<24x8xf32>, i32
}
"""
DYNAMIC = """
func.func @host(%a: tensor<?x16xf32>, %b: tensor<16x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %d = linalg.matmul ins(%a, %b : tensor<?x16xf32>, tensor<16x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %d : tensor<?x8xf32>
}
"""
IN_PLACE = """
func.func @host(%a: memref<4x16xf32>, %b: memref<16x8xf32>, %c: memref<4x8xf32>) {
  linalg.matmul ins(%a, %b : memref<4x16xf32>, memref<16x8xf32>) outs(%c : memref<4x8xf32>)
  return
}
"""


def parsed(text):
    context = Context()
    for name, factory in get_all_dialects().items():
        context.register_dialect(name, factory)
    register(context)
    return context, Parser(context, text).parse_module()


def integers(dtype, *shape):
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(dtype)


def lowered_and_called(text, *arguments):
    context, module = parsed(text)
    LowerMatmulsPass(policy="catlass").apply(context, module)
    module.verify()
    assert "linalg.matmul" not in str(module)
    interpreter, kernels = Interpreter(module), CubelineFunctions("catlass")
    register_implementations(interpreter, context)
    interpreter.register_implementations(kernels)
    return interpreter.call_op("host", arguments), kernels.reports


def test_the_hosts_interpreter_runs_its_own_ops_and_our_kernels():
    x, w, v = integers(np.float16, 24, 64), integers(np.float16, 40, 64), integers(np.float32, 40, 8)
    (y, twice), reports = lowered_and_called(TWO_LAYERS, *map(from_numpy, (x, w, v)), IntegerAttr(21, 32))
    np.testing.assert_array_equal(to_numpy(y), x.astype(np.float32) @ w.T.astype(np.float32) @ v)
    assert twice.value.data == 42
    assert len(reports) == 2


def test_unknown_sizes_are_scheduled_when_they_run():
    a, b, c = integers(np.float32, 5, 16), integers(np.float32, 16, 8), integers(np.float32, 5, 8)
    (d,), _ = lowered_and_called(DYNAMIC, *map(from_numpy, (a, b, c)))
    np.testing.assert_array_equal(to_numpy(d), a @ b + c)


def test_a_matmul_on_memrefs_updates_its_output():
    a, b, c = integers(np.float32, 4, 16), integers(np.float32, 16, 8), integers(np.float32, 4, 8)
    output = from_numpy(c)
    lowered_and_called(IN_PLACE, from_numpy(a), from_numpy(b), output)
    np.testing.assert_array_equal(to_numpy(output), a @ b + c)


def test_cost_is_that_of_the_lowered_kernel_and_changes_nothing():
    _, module = parsed(TWO_LAYERS)
    before = str(module)
    first, second = (cost(op, policy="catlass") for op in module.walk() if op.name == "linalg.matmul")
    same = compile(Matmul(24, 40, 64, layout_b="col", out_dtype="f32"), policy="catlass").profile()
    assert first.cycles == same.cycles
    assert cost(module, policy="catlass").cycles == first.cycles + second.cycles
    assert str(module) == before
    with pytest.raises(InputError, match="neither is nor holds"):
        cost(next(op for op in module.walk() if op.name == "arith.addi"))


def test_a_hosts_policy_is_used_and_checked():
    def lower(l1):
        context, module = parsed(TWO_LAYERS)
        for step in passes("910B2", lambda problem, chip, pins: Schedule(l1=l1, l0=(16, 16, 16), cores=2)):
            step.apply(context, module)
        return str(module)

    assert lower((16, 16, 32)).count("m1 = 16, n1 = 16, k1 = 32") == 2
    with pytest.raises(ScheduleError, match="do not fit"):
        lower((512, 512, 512))


@pytest.mark.parametrize(("target", "casts_left"), [("910B2", 3), ("950PR", 0)])
def test_casts_that_the_chip_lacks_stay_with_the_host(target, casts_left):
    context, module = parsed("""
    func.func @host(%a: tensor<8x8xf32>, %w: tensor<8x8xf8E4M3FN>, %r: tensor<8x8xf8E5M2>) -> tensor<8x8xf8E4M3FN> {
      %b = arith.extf %w : tensor<8x8xf8E4M3FN> to tensor<8x8xf32>
      %c = arith.extf %r : tensor<8x8xf8E5M2> to tensor<8x8xf32>
      %d = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
      %e = arith.truncf %d : tensor<8x8xf32> to tensor<8x8xf8E4M3FN>
      return %e : tensor<8x8xf8E4M3FN>
    }""")
    assert cost(module, target, "catlass").cycles > 0
    LowerMatmulsPass(target, "catlass").apply(context, module)
    names = [op.name for op in module.walk()]
    assert "linalg.matmul" not in names
    assert names.count("arith.extf") + names.count("arith.truncf") == casts_left


def test_a_module_without_matmuls_is_left_alone():
    context, module = parsed("func.func @f(%x: i32) -> i32 { return %x : i32 }")
    before = str(module)
    LowerMatmulsPass().apply(context, module)
    assert str(module) == before


@pytest.mark.parametrize("upstream_first", [False, True])
def test_our_vector_ops_live_beside_upstreams(upstream_first):
    context = Context()
    steps = [lambda: register(context), lambda: context.load_dialect(vector.Vector), lambda: register(context)]
    for step in steps[upstream_first:]:
        step()
    assert context.get_op("vector.broadcast") is vector.BroadcastOp
    assert context.get_op("vector.brcb").__module__.startswith("cubeline.dialects.vector")


def test_stock_xdsl_opt_still_works():
    source = "func.func @f(%x: f32) { %v = vector.broadcast %x : f32 to vector<4xf32>\n return }"
    done = subprocess.run([Path(sys.executable).with_name("xdsl-opt")], input=source, text=True, capture_output=True)
    assert "vector.broadcast" in done.stdout


def test_importing_has_no_side_effects():
    script = """
import os, sys, warnings, numpy, xdsl.ir
state = lambda: (dict(os.environ), list(warnings.filters), numpy.geterr(),
    sys.getrecursionlimit(), xdsl.ir.Operation.__post_init__)
before = state()
import cubeline.compiler
assert state() == before
assert not {"ml_dtypes", "rich", "torch", "runtime", "passes"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-I", "-c", script], text=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
