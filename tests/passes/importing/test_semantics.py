"""Random and hand-picked programs against NumPy."""

import math
import random

import numpy as np
import pytest
from cubeline.compiler import compile
from cubeline.dialects.errors import LimitError, UnsupportedError
from cubeline.passes.importing import ImportPass
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.parser import Parser

NAMES = {"float16": "f16", "float32": "f32", "int8": "i8", "int32": "i32", "bool": "i1"}


def type_of(array):
    return f"tensor<{''.join(f'{size}x' for size in array.shape)}{NAMES[array.dtype.name]}>"


class Program:
    """Writes StableHLO, and computes each value with NumPy on the side."""

    def __init__(self):
        self.arguments, self.lines, self.arrays = [], [], {}

    def _define(self, array):
        self.arrays[name := f"%{len(self.arrays)}"] = np.asarray(array)
        return name

    def argument(self, array):
        self.arguments.append(self._define(array))
        return self.arguments[-1]

    def constant(self, array):
        self.lines.append(f'{(name := self._define(array))} = stablehlo.constant dense<"0x{array.tobytes().hex()}">')
        self.lines[-1] += f" : {type_of(array)}"
        return name

    def op(self, op, operands, result, *fields):
        types = ", ".join(type_of(self.arrays[operand]) for operand in operands)
        name = self._define(result)
        self.lines.append(f"{name} = stablehlo.{op} {', '.join([*operands, *fields])} : ({types}) -> {type_of(result)}")
        return name

    def slice(self, x, *ranges):
        array = self.arrays[x][ranges]
        name, bounds = self._define(array), ", ".join(f"{each.start}:{each.stop}" for each in ranges)
        self.lines.append(f"{name} = stablehlo.slice {x} [{bounds}] : ({type_of(self.arrays[x])}) -> {type_of(array)}")
        return name

    def text(self, *results):
        arguments = ", ".join(f"{name}: {type_of(self.arrays[name])}" for name in self.arguments)
        types = ", ".join(type_of(self.arrays[name]) for name in results)
        body = "\n".join(self.lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {', '.join(results)} : {types}\n}}"

    def check(self, imported, *results):
        program = imported(self.text(*results))
        got = program(*(self.arrays[name] for name in self.arguments))
        for array, name in zip(got if len(results) > 1 else [got], results, strict=True):
            np.testing.assert_array_equal(array, self.arrays[name], strict=True)
        return program


class RandomProgram(Program):
    """On small whole numbers, so that every order of summation gives the same."""

    def __init__(self, seed):
        super().__init__()
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)

    def shape(self, most):
        return [self.random.choice((1, 2, 3, 4, 6)) for _ in range(self.random.randint(0, most))]

    def operand(self, shape):
        """An earlier value, or a new one behind a broadcast, a transpose and a reshape."""
        earlier = [name for name, array in self.arrays.items() if array.size == math.prod(shape)]
        dims = [dim for dim in range(len(shape)) if self.random.random() < 0.8]
        self.random.shuffle(dims)
        if earlier and self.random.random() < 0.5:
            name, dims = self.random.choice(earlier), self.random.sample(range(len(shape)), len(shape))
        else:
            array = np.asarray(self.numbers.integers(-2, 3, [shape[dim] for dim in dims]), np.float32)
            name = self.random.choice((self.argument, self.argument, self.constant))(array)
        name = self.op("reshape", [name], self.arrays[name].reshape([shape[dim] for dim in dims]))
        array = self.arrays[name].transpose(np.argsort(dims))
        array = np.expand_dims(array, [dim for dim in range(len(shape)) if dim not in dims])
        return self.op("broadcast_in_dim", [name], np.broadcast_to(array, shape), f"dims = {dims}")

    def grow(self, x):
        array, kind = (
            self.arrays[x],
            self.random.choice(("dot", "dot", "binary", "binary", "transpose", "reshape", "slice")),
        )
        if kind == "slice":
            return self.slice(x, *(slice(*sorted(self.random.sample(range(size + 1), 2))) for size in array.shape))
        dims = self.random.sample(range(array.ndim), array.ndim)
        if kind == "transpose":
            return self.op(kind, [x], array.transpose(dims), f"dims = {dims}")
        if kind == "reshape":
            sizes = [array.shape[dim] for dim in dims]
            return self.op(kind, [x], array.reshape([math.prod(sizes[:2]), *sizes[2:]]))
        if kind == "binary":
            y, (op, function) = (
                self.operand(array.shape),
                self.random.choice([("add", np.add), ("maximum", np.maximum)]),
            )
            return self.op(op, [x, y], function(array, self.arrays[y]))
        batch, summed = dims[: self.random.randint(0, 1)], dims[1 : self.random.randint(1, 3)]
        sizes = dict(enumerate([*array.shape, *self.shape(2 if array.size < 200 else 0)]))
        right = [*batch, *summed, *range(array.ndim, len(sizes))]
        self.random.shuffle(right)
        y = self.operand([sizes[label] for label in right])
        result = [
            *batch,
            *(d for d in range(array.ndim) if d not in batch + summed),
            *(d for d in right if d >= array.ndim),
        ]
        fields = [
            f"{key}_dims = {own} x {[right.index(dim) for dim in own]}"
            for key, own in (("batching", batch), ("contracting", summed))
        ]
        return self.op(
            "dot_general", [x, y], np.einsum(array, range(array.ndim), self.arrays[y], right, result), *fields
        )


def random_program(seed):
    program = RandomProgram(seed)
    values = [program.operand(program.shape(4))]
    for _ in range(5):
        values.append(program.grow(values[-1]))
    return program, [values[-1], *program.random.sample(values, seed % 2)]


@pytest.mark.parametrize("seed", range(150))
def test_random_contractions_views_and_broadcasts(imported, seed):
    program, results = random_program(seed)
    program.check(imported, *results)


def on_chip(text):
    return compile(text, policy="catlass").run


@pytest.mark.parametrize("width", [1, 5, 32])
def test_slices_are_read_where_they_lie(imported, width):
    program, random = Program(), np.random.default_rng(0)
    array = random.integers(-3, 4, (2, 7, 3 * width)).astype(np.float32)
    x = program.argument(array)
    q, k, v = (program.slice(x, *np.s_[0:2, 0:7, i * width : (i + 1) * width]) for i in range(3))
    dims = "batching_dims = [0] x [0], contracting_dims = [1] x [1]"
    product = program.op("dot_general", [q, v], program.arrays[q].swapaxes(1, 2) @ program.arrays[v], dims)
    results = product, program.op("add", [k, v], program.arrays[k] + program.arrays[v])
    program.check(on_chip, *results, v)
    assert width == 1 or len(program.check(imported, *results).kernels) == 2


@pytest.mark.parametrize(("channels", "size", "op"), [(3, 4, "matmul"), (20, 1, "matmul"), (20, 4, "conv2d")])
def test_a_patch_embedding_or_a_1x1_filter_is_a_product(imported, channels, size, op):
    program, random = Program(), np.random.default_rng(0)
    image, weights = (
        random.integers(-3, 4, x).astype(np.float32) for x in ((2, channels, 8, 12), (5, channels, size, size))
    )
    expected = np.einsum("ncyixj,fcij->nfyx", image.reshape(2, channels, 8 // size, size, -1, size), weights)
    x, w, y = program.argument(image), program.argument(weights), program._define(expected)
    program.lines.append(
        f"{y} = stablehlo.convolution({x}, {w}) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], "
        f"window = {{stride = [{size}, {size}]}} : ({type_of(image)}, {type_of(weights)}) -> {type_of(expected)}"
    )
    assert program.check(imported, y).kernels[-1].name == f"tile.{op}"


GENERIC_CONVOLUTION = """
func.func @main(%x: tensor<2x9x7x3xf16>, %w: tensor<4x3x3x2xf16>, %y: tensor<2x4x4x5xf32>) -> tensor<2x4x4x5xf32> {
  %z = linalg.generic {
    indexing_maps = [
      affine_map<(n, f, y, x, c, i, j) -> (f, c, i, j)>,
      affine_map<(n, f, y, x, c, i, j) -> (n, 2 * y + i, j * 2 + x, c)>,
      affine_map<(n, f, y, x, c, i, j) -> (n, f, y, x)>],
    iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]
  } ins(%w, %x : tensor<4x3x3x2xf16>, tensor<2x9x7x3xf16>) outs(%y : tensor<2x4x4x5xf32>) {
  ^bb0(%a: f16, %b: f16, %sum: f32):
    %0 = arith.extf %a : f16 to f32
    %1 = arith.extf %b : f16 to f32
    %2 = arith.mulf %0, %1 : f32
    %3 = arith.addf %sum, %2 : f32
    linalg.yield %3 : f32
  } -> tensor<2x4x4x5xf32>
  return %z : tensor<2x4x4x5xf32>
}"""


def test_a_convolution_is_known_by_its_indexing(imported):
    random = np.random.default_rng(0)
    x, w, y = (random.integers(-3, 4, shape) for shape in ((2, 9, 7, 3), (4, 3, 3, 2), (2, 4, 4, 5)))
    taps = (x[:, i : i + 7 : 2, 2 * j : 2 * j + 5] @ w[:, :, i, j].T for i in range(3) for j in range(2))
    result = imported(GENERIC_CONVOLUTION)(x.astype(np.float16), w.astype(np.float16), y.astype(np.float32))
    np.testing.assert_array_equal(result, y + sum(taps).transpose(0, 3, 1, 2))


@pytest.mark.parametrize("change", [("mulf", "subf"), ("%0, %1", "%0, %0"), ("2 * y", "y mod 2"), ("+ x", "+ y")])
def test_what_only_resembles_a_convolution_is_refused(imported, change):
    with pytest.raises(UnsupportedError, match="cannot compile the index"):
        imported(GENERIC_CONVOLUTION.replace(*change))


FLOATS = np.array([-1e9, -300.5, -2.5, -1.5, -0.5, -0.3, 0, 0.3, 0.5, 1.5, 2.5, 2.7, 8388607.5, 1e9], np.float32)
INTEGERS = np.array([-(2**31), -(2**30) - 1, -129, -128, -1, 0, 127, 128, 384, 2**24 + 1, 2**31 - 1], np.int32)


@pytest.mark.parametrize(
    ("op", "array", "function"),
    [
        ("floor", np.append(FLOATS, np.float32([np.inf, np.nan, 1e20])), np.floor),
        ("ceil", FLOATS, np.ceil),
        ("round_nearest_even", FLOATS, np.rint),
        ("sign", np.append(FLOATS, np.float32(np.nan)), np.sign),
        ("convert", FLOATS, lambda x: x.astype(np.int32)),
        ("convert", INTEGERS, lambda x: x.astype(np.int8)),
        ("negate", INTEGERS, np.negative),
        ("abs", INTEGERS, np.abs),
    ],
)
@pytest.mark.parametrize("source", [Program.argument, Program.constant])
def test_exact_operations_that_the_chip_lacks(imported, op, array, function, source):
    program = Program()
    program.check(imported, program.op(op, [source(program, array)], function(array)))


@pytest.mark.parametrize("direction", ["GT", "GE", "LT", "LE", "EQ", "NE"])
@pytest.mark.parametrize("values", [np.float32([np.nan, -1, 0, 2]), np.int32([-(2**31), 2**24, 2**24 + 1, 2**31 - 1])])
def test_comparisons_with_nan_and_large_integers(imported, direction, values):
    program, (left, right) = Program(), np.meshgrid(values, values)
    x, y = program.argument(left), program.argument(right)
    holds = getattr(left, f"__{direction.lower()}__")(right)
    condition = program.op(f"compare {direction},", [x, y], holds)
    chosen = program.op("select", [condition, x, program.constant(np.full_like(left, 7))], np.where(holds, left, 7))
    program.check(imported, chosen)


def test_a_narrowing_before_a_product_is_kept(imported):
    program, array = Program(), np.float32([[1 + 2**-12]])
    narrow = program.op("convert", [program.argument(array)], array.astype(np.float16))
    wide = program.op("convert", [narrow], np.float32([[1]]))
    product = program.op("dot_general", [wide, program.argument(array)], array, "contracting_dims = [1] x [0]")
    program.check(imported, product)


@pytest.mark.parametrize("seed", range(150, 180))
def test_embedding_leaves_a_program_that_computes_the_same(imported, seed):
    program, results = random_program(seed)
    embedded = imported(program.text(*results), embedded=True).module
    assert "dot_general" not in str(embedded)
    program.check(lambda _: imported(str(embedded)), *results)


def test_a_long_chain_is_cut_into_kernels(imported):
    program = Program()
    x = total = program.argument(np.float32([1, 2]))
    for _ in range(1000):
        total = program.op("add", [total, x], program.arrays[total] + program.arrays[x])
    assert 1 < len(program.check(imported, total).kernels) < 20


def test_a_memref_matmul_returns_what_it_accumulates_into(imported):
    a, b, c = np.random.default_rng(0).integers(-100, 100, (3, 16, 16))
    result = imported("""
        func.func @main(%a: memref<16x16xi8>, %b: memref<16x16xi8>, %c: memref<16x16xi32>) {
          linalg.matmul_transpose_a ins(%a, %b : memref<16x16xi8>, memref<16x16xi8>) outs(%c : memref<16x16xi32>)
          linalg.matmul ins(%a, %b : memref<16x16xi8>, memref<16x16xi8>) outs(%c : memref<16x16xi32>)
          return
        }""")(a.astype(np.int8), b.astype(np.int8), c.astype(np.int32))
    np.testing.assert_array_equal(result, c + a.T @ b + a @ b)


def test_calls_that_multiply_are_refused(imported, monkeypatch):
    monkeypatch.setattr("cubeline.passes.importing.reader.MAX_OPS", 1000)
    signature, call = "(%x: tensor<f32>) -> tensor<f32>", "(%x) : (tensor<f32>) -> tensor<f32>"
    text = f"func.func private @f40{signature} {{ return %x : tensor<f32> }}"
    for i in range(40):
        calls = f"%y = call @f{i + 1}{call} %z = call @f{i + 1}{call}"
        text += f"func.func {'private' * (i > 0)} @f{i}{signature} {{ {calls} return %z : tensor<f32> }}"
    with pytest.raises(LimitError, match="more ops than the limit"):
        imported(text)


def test_a_host_module_of_stock_ops_needs_no_verifying():
    context = Context()
    for name, factory in get_all_dialects().items():
        context.register_dialect(name, factory)
    module = Parser(
        context,
        """
        func.func @f(%a: tensor<1x2xf16>, %c: tensor<1x1xf32>) -> tensor<1x1xf32> {
          %b = arith.constant dense_resource<weights> : tensor<2x1xf16>
          %d = linalg.matmul ins(%a, %b : tensor<1x2xf16>, tensor<2x1xf16>)
            outs(%c : tensor<1x1xf32>) -> tensor<1x1xf32>
          return %d : tensor<1x1xf32>
        }
        {-# dialect_resources: { builtin: { weights: "0x02000000003C0040" } } #-}""",
    ).parse_module()
    ImportPass(embedded=True).apply(context, module)
    module.verify()
    (matmul,) = (op for op in module.walk() if op.name == "tile.matmul")
    assert matmul.b.owner.value.get_values() == (1, 2)
