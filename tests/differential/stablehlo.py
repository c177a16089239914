"""Random programs in StableHLO."""

import math

import numpy as np

from .programs import FLOATS, NUMPY, WIDE_FLOATS, Program, ends, joined_shape, names, types

_NAMES = {"sub": "subtract", "mul": "multiply", "div": "divide", "max": "maximum", "min": "minimum", "pow": "power"}
_ALGORITHM = (
    "algorithm = <lhs_precision_type = {}, rhs_precision_type = {}, accumulation_type = f32, lhs_component_count = 1, "
    "rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false>"
)


class StableHLO(Program):
    CONSTANT = "stablehlo.constant"
    FLOATS = FLOATS
    EXACT = ("negate", "abs", "sign", "sqrt", "floor", "ceil", "round_nearest_even", "round_nearest_afz")
    APPROXIMATE = ("exponential", "exponential_minus_one", "log", "log_plus_one", "tanh", "logistic", "rsqrt")
    LOGIC = ("and", "or", "xor", "mul", "max", "min")

    def op(self, name, operands, shape, element, *fields):
        arguments = ", ".join([names(operands), *fields])
        return self.define(shape, element, f"stablehlo.{name} {arguments} : ({types(operands)}) -> $")

    def unary(self, name, x):
        return self.op(name, [x], x.shape, x.element)

    def binary(self, name, x, y):
        return self.op(_NAMES.get(name, name), [x, y], x.shape, x.element)

    def convert(self, x, element):
        return self.op("convert", [x], x.shape, element)

    def compare(self, x, y, predicate=None):
        predicate = predicate or self.pick("eq", "ne", "lt", "le", "gt", "ge")
        return self.op(f"compare {predicate.upper()},", [x, y], x.shape, "i1")

    def select(self, condition, x, y):
        return self.op("select", [condition, x, y], x.shape, x.element)

    def transpose(self, x, order):
        return self.op("transpose", [x], [x.shape[dim] for dim in order], x.element, f"dims = {order}")

    def broadcast(self, x, dims, shape):
        return self.op("broadcast_in_dim", [x], shape, x.element, f"dims = {dims}")

    def reshape(self, x, shape):
        return self.op("reshape", [x], shape, x.element)

    def slice(self, x, starts, shape, steps=None):
        steps = steps or [1] * len(shape)
        ranges = zip(starts, ends(starts, shape, steps), steps, strict=True)
        text = ", ".join(":".join(map(str, own)) for own in ranges)
        return self.define(shape, x.element, f"stablehlo.slice {x.name} [{text}] : ({x.type}) -> $")

    def concatenate(self, parts, dim):
        return self.op("concatenate", parts, joined_shape(parts, dim), parts[0].element, f"dim = {dim}")

    def factor_and_result_types(self):
        floats = self.pick(*self.floats), self.pick(*WIDE_FLOATS)
        return self.pick(floats, floats, ("f32", "f32"), ("i8", self.pick("i8", "i32", "f32")), ("i1", "i1"))

    def dot(self):
        factor, result = self.factor_and_result_types()
        groups = {
            "b": self.any_shape(0, 1),
            "m": self.any_shape(0, 2),
            "n": self.any_shape(0, 1),
            "k": self.any_shape(0, 2),
        }
        sizes = {f"{group}{i}": size for group, shape in groups.items() for i, size in enumerate(shape)}
        left, right = ([label for label in sizes if label[0] in own] for own in ("bmk", "bkn"))
        self.random.shuffle(left)
        self.random.shuffle(right)
        fields = [
            f"{key}_dims = {[left.index(x) for x in sizes if x[0] == group]} x "
            f"{[right.index(x) for x in sizes if x[0] == group]}"
            for key, group in (("batching", "b"), ("contracting", "k"))
        ]
        values = self.fine if result == "f32" else self.coarse
        a = self.operand([sizes[label] for label in left], factor, self.with_infinities(values))
        b = self.operand([sizes[label] for label in right], factor, self.with_infinities(self.coarse))
        shape = [*groups["b"], *(sizes[label] for label in left + right if label[0] in "mn")]
        if (factor, result) != ("f32", "f32") or self.chance(0.6):
            return self.op("dot_general", [a, b], shape, result, *fields)
        # XLA's CPU backend refuses or ignores an algorithm, so it gets the roundings that the specification gives.
        precisions = [self.pick(*WIDE_FLOATS)] * 2
        rounded = [self.convert(self.convert(x, own), "f32") for x, own in zip((a, b), precisions, strict=True)]
        algorithm = _ALGORITHM.format(*precisions)
        self.substitutes[", ".join([names([a, b]), *fields, algorithm])] = ", ".join([names(rounded), *fields])
        return self.op("dot_general", [a, b], shape, result, *fields, algorithm)

    def convolution(self):
        factor, result = self.factor_and_result_types()
        image, weights, stride, dilation, padding, out = self.window()
        orders = [self.random.sample(range(4), 4) for _ in range(3)]
        shapes = [[shape[i] for i in order] for shape, order in zip((image, weights, out), orders, strict=True)]
        dims = [", ".join(own[i] for i in order) for own, order in zip(("bf01", "oi01", "bf01"), orders, strict=True)]
        x = self.operand(shapes[0], factor, self.with_infinities(self.fine if result == "f32" else self.coarse))
        w = self.operand(shapes[1], factor, self.coarse)

        def call(x, padding):
            return (
                f"({names([x, w])}) dim_numbers = [{dims[0]}]x[{dims[1]}]->[{dims[2]}], "
                f"window = {{stride = {stride}, pad = {padding}, rhs_dilate = {dilation}}} "
                f"{{batch_group_count = 1 : i64, feature_group_count = 1 : i64}} : ({types([x, w])})"
            )

        # XLA's CPU backend misreads some negative padding, so it gets a slice.
        cuts = [[0, 0], [0, 0], *([max(-size, 0) for size in pair] for pair in padding)]
        part = self.slice(x, [cuts[i][0] for i in orders[0]], [image[i] - sum(cuts[i]) for i in orders[0]])
        self.substitutes[call(x, padding)] = call(part, [[max(size, 0) for size in pair] for pair in padding])
        return self.define(shapes[2], result, f"stablehlo.convolution{call(x, padding)} -> $")

    def sum(self):
        x, dims = self.terms()
        if x.element != "i1" and self.chance(0.3):
            x = self.convert(x, "f32" if x.element in FLOATS else "i32")
        return self.reduce("or" if x.element == "i1" else "add", x, dims)

    def reduce(self, name, x, dims):
        """From the op's identity, since the specification leaves open how often the initial value is taken."""
        lowest, highest = (-math.inf, math.inf) if x.is_float else (0, 0)
        if x.element in ("i8", "i32"):
            lowest, highest = np.iinfo(NUMPY[x.element]).min, np.iinfo(NUMPY[x.element]).max
        initial = self.filled({"max": lowest, "min": highest, "mul": 1, "and": 1}.get(name, 0), (), x.element)
        return self.define(
            [size for dim, size in enumerate(x.shape) if dim not in dims],
            x.element,
            f"stablehlo.reduce({x.name} init: {initial.name}) applies stablehlo.{_NAMES.get(name, name)} "
            f"across dimensions = {dims} : ({types([x, initial])}) -> $",
        )
