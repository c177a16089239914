"""Random programs in linalg, arith, math and tensor."""

import numpy as np

from .programs import FLOATS, NUMPY, WIDE_FLOATS, Program, joined_shape, names, types

_ON_FLOATS = {
    **{name: f"arith.{name}f" for name in ("add", "sub", "mul", "div", "neg", "maxnum", "minnum")},
    **{"max": "arith.maximumf", "min": "arith.minimumf", "abs": "math.absf", "pow": "math.powf"},
}
_ON_INTEGERS = {
    **{name: f"arith.{name}i" for name in ("add", "sub", "mul", "and", "or", "xor")},
    **{"max": "arith.maxsi", "min": "arith.minsi", "abs": "math.absi"},
}
_CONTRACTIONS = {
    "dot": "k,k,",
    "matvec": "mk,k,m",
    "vecmat": "k,kn,n",
    "matmul": "mk,kn,mn",
    "batch_matvec": "bmk,bk,bm",
    "batch_matmul": "bmk,bkn,bmn",
    "batch_reduce_matmul": "bmk,bkn,mn",
}
_CONVOLUTIONS = ("nchw_fchw", "nhwc_hwcf", "nhwc_fhwc")


def _size(element):
    return 0 if element == "i1" else np.dtype(NUMPY[element]).itemsize


def _maps(loops, *operands):
    maps = (f"affine_map<({', '.join(loops)}) -> ({', '.join(own)})>" for own in operands)
    return f"indexing_maps = [{', '.join(maps)}]"


class Linalg(Program):
    CONSTANT = "arith.constant"
    FLOATS = (*WIDE_FLOATS, "f8E5M2")  # IREE reads the NaN of f8E4M3FN as 480.
    EXACT = ("neg", "abs", "sqrt", "floor", "ceil", "roundeven", "round")
    APPROXIMATE = ("exp", "exp2", "expm1", "log", "log2", "log1p", "tanh", "erf", "rsqrt")
    LOGIC = ("and", "or", "xor", "add", "sub", "mul", "max", "min")

    def define(self, shape, element, text=None):
        """IREE drops the rounding of a bf16 or fp8 value and misreads some i1 ones, unless it must store them."""
        tensor = super().define(shape, element, text)
        if text and "$" in text and not text.startswith("tensor.empty") and element in ("bf16", "f8E5M2", "i1"):
            line, inner = self.lines[-1], f"{tensor.name}_inner"
            barrier = f"{tensor.name} = util.optimization_barrier {inner} : {tensor.type}"
            self.substitutes[line] = f"{line.replace(tensor.name, inner, 1)}\n{barrier}"
        return tensor

    def empty(self, shape, element):
        return self.define(shape, element, "tensor.empty() : $")

    def named(self, op, ins, out, suffix="-> $"):
        text = f"linalg.{op} ins({names(ins)} : {types(ins)}) outs({out.name} : {out.type}) {suffix}"
        return self.define(out.shape, out.element, text)

    def generic(self, ins, out, loops, labels, body):
        kinds = ", ".join('"parallel"' if loop in labels[-1] else '"reduction"' for loop in loops)
        arguments = ", ".join(f"%a{i}: {x.element}" for i, x in enumerate([*ins, out]))
        region = f"{{ ^bb0({arguments}): {body} linalg.yield %r : {out.element} }} -> $"
        return self.named(f"generic {{{_maps(loops, *labels)}, iterator_types = [{kinds}]}}", ins, out, region)

    def elementwise(self, op, operands, element, signature):
        """On whole tensors, or in the body of a generic. `signature` has `{0}` for an operand's type, and `{r}`."""
        shape = operands[0].shape
        if self.chance(0.5):
            signature = signature.format(*(x.type for x in operands), r="$")
            return self.define(shape, element, f"{op} {names(operands)} : {signature}")
        signature = signature.removeprefix("{0}, ").format(*(x.element for x in operands), r=element)
        body = f"%r = {op} {', '.join(f'%a{i}' for i in range(len(operands)))} : {signature}"
        loops = [f"d{dim}" for dim in range(len(shape))]
        return self.generic(operands, self.empty(shape, element), loops, [loops] * (len(operands) + 1), body)

    def unary(self, name, x):
        if x.element == "f8E5M2":  # IREE has no math on it.
            return self.convert(self.unary(name, self.convert(x, "f32")), x.element)
        op = (_ON_FLOATS if x.is_float else _ON_INTEGERS).get(name, f"math.{name}")
        return self.elementwise(op, [x], x.element, "{r}")

    def binary(self, name, x, y):
        if name in ("add", "mul", "max", "min") and x.shape and self.chance(0.3):
            kind = f"{name}_signed" if name in ("max", "min") else name
            return self.named(f"elementwise <{kind}>", [x, y], self.empty(x.shape, x.element))
        if name == "pow":  # IREE's is mostly exp(y · log x), and so NaN below zero.
            x = self.binary("max", x, self.filled(0, x.shape, x.element))
        # IREE cannot link these on a narrower float.
        if name in ("max", "min") and x.is_float and self.chance(0.3) and x.element == "f32":
            name += "num"
        return self.elementwise((_ON_FLOATS if x.is_float else _ON_INTEGERS)[name], [x, y], x.element, "{r}")

    def convert(self, x, element):
        if element == x.element:
            return x
        if element == "i1":
            return self.compare(x, self.filled(0, x.shape, x.element), "ne")
        sign = self.pick("s", "u") if x.element == "i1" else "s"
        if x.is_float and element in FLOATS:
            if "f32" not in (x.element, element):  # IREE has no other casts between floats.
                return self.convert(self.convert(x, "f32"), element)
            op = "extf" if _size(x.element) < _size(element) else "truncf"
        elif x.is_float or element in FLOATS:
            op = "fptosi" if x.is_float else f"{sign}itofp"
        else:
            op = f"ext{sign}i" if _size(x.element) < _size(element) else "trunci"
        if sign == "s" and x.shape and self.chance(0.2):
            return self.named("copy", [x], self.empty(x.shape, element))
        return self.elementwise(f"arith.{op}", [x], element, "{0} to {r}")

    def compare(self, x, y, predicate=None):
        prefix = "o" if predicate else self.pick("o", "u")
        predicate = predicate or self.pick("eq", "ne", "lt", "le", "gt", "ge")
        if x.is_float:
            return self.elementwise(f"arith.cmpf {prefix}{predicate},", [x, y], "i1", "{0}")
        prefix = "" if predicate in ("eq", "ne") else self.pick("s", "u") if x.element == "i1" else "s"
        return self.elementwise(f"arith.cmpi {prefix}{predicate},", [x, y], "i1", "{0}")

    def select(self, condition, x, y):
        return self.elementwise("arith.select", [condition, x, y], x.element, "{0}, {r}")

    def transpose(self, x, order):
        out = self.empty([x.shape[dim] for dim in order], x.element)
        return self.named("transpose", [x], out, f"permutation = {order}")

    def broadcast(self, x, dims, shape):
        added = [dim for dim in range(len(shape)) if dim not in dims]
        return self.named("broadcast", [x], self.empty(shape, x.element), f"dimensions = {added}")

    def reshape(self, x, shape):
        text = f"tensor.expand_shape {x.name} [{list(range(len(shape)))}] output_shape {list(shape)} : {x.type} into $"
        return self.define(shape, x.element, text)

    def slice(self, x, starts, shape, steps):
        text = f"tensor.extract_slice {x.name}{starts} {list(shape)} {steps} : {x.type} to $"
        return self.define(shape, x.element, text)

    def concatenate(self, parts, dim):
        text = f"tensor.concat dim({dim}) {names(parts)} : ({types(parts)}) -> $"
        return self.define(joined_shape(parts, dim), parts[0].element, text)

    def factors_and_output(self, a_shape, b_shape, out_shape):
        """A named op casts its inputs to the type of its output, which may well be narrower."""
        out = self.pick(*WIDE_FLOATS, "f32", "f32", "i32", "i32", "i8", "i1")
        if out in FLOATS:
            sources = [element for element in self.floats if "f32" in (element, out) or element == out]
            a, b = self.pick(*sources), self.pick(*sources, "i1")
            # IREE drops an op's own cast to bf16, so only f16 gets values that the cast changes.
            narrowed = self.rounding_to_coarse(out) if (a, out) == ("f32", "f16") else self.coarse
            values = self.fine if out == "f32" else narrowed
        else:
            sources = {"i32": ("i8", "i8", "i1"), "i8": ("i8", "i32"), "i1": ("i1",)}[out]
            a, b, values = self.pick(*sources), self.pick(*sources), self.wild
        a, b = self.operand(a_shape, a, self.with_infinities(values)), self.operand(b_shape, b, self.coarse)
        return a, b, self.initial(out_shape, out)

    def initial(self, shape, element):
        is_zero = self.chance(0.4) or element == "i1"  # IREE gives false for some ORs that start from true.
        return self.filled(0, shape, element) if is_zero else self.operand(shape, element, self.coarse)

    def dot(self):
        op = self.pick(*_CONTRACTIONS, "contract", "contract")
        labels, sizes = (
            _CONTRACTIONS.get(op, "bmk,bkn,bmn").split(","),
            dict(zip("bmnk", self.any_shape(4, 4), strict=True)),
        )
        if op == "contract":
            labels = [self.random.sample(own, len(own)) for own in labels]
            op += f" {_maps('bmnk', *labels)}"
        *factors, out = self.factors_and_output(*([sizes[label] for label in own] for own in labels))
        return self.named(op, factors, out)

    def convolution(self):
        image, weights, stride, dilation, padding, out = self.window()
        layout = self.pick(*_CONVOLUTIONS)
        pixels, taps = (
            [own.index(letter) for letter in given]
            for own, given in zip(("nchw", "fchw"), layout.split("_"), strict=True)
        )
        low, high = ([[0, 0, *(max(pair[side], 0) for pair in padding)][dim] for dim in pixels] for side in range(2))
        cut = [0, 0, *(sum(min(size, 0) for size in pair) for pair in padding)]
        shapes = [image[dim] + cut[dim] for dim in pixels], [weights[dim] for dim in taps], [out[dim] for dim in pixels]
        x, w, out = self.factors_and_output(*shapes)
        zero = self.define((), x.element, f"arith.constant {'0.0' if x.is_float else '0'} : {x.element}")
        padded = self.define(
            np.sum([x.shape, low, high], axis=0).tolist(),
            x.element,
            f"tensor.pad {x.name} low{low} high{high} {{ ^bb0(%i: index, %j: index, %k: index, %l: index): "
            f"tensor.yield {zero.name} : {x.element} }} : {x.type} to $",
        )
        sliding = f"{{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<{dilation}> : tensor<2xi64>}}"
        return self.named(f"conv_2d_{layout} {sliding}", [padded, w], out)

    def sum(self):
        x, dims = self.terms()
        return self.reduce("or" if x.element == "i1" else "add", x, dims)

    def reduce(self, name, x, dims):
        op = (_ON_FLOATS if x.is_float else _ON_INTEGERS)[name]
        out = self.initial([size for dim, size in enumerate(x.shape) if dim not in dims], x.element)
        if name == "and":
            out = self.filled(1, out.shape, "i1")
        if self.chance(0.5):
            return self.named(f"reduce {{ {op} }}", [x], out, f"dimensions = {dims}")
        loops = [f"d{dim}" for dim in range(len(x.shape))]
        kept = [loop for dim, loop in enumerate(loops) if dim not in dims]
        return self.generic([x], out, loops, [loops, kept], f"%r = {op} %a1, %a0 : {x.element}")
