"""Random grouped, quantised and gated products pass the checks, and give what their definitions say."""

import math
import os
import random

import numpy as np
import pytest
from cubeline.compiler import Matmul, compile, quantize

CASES = int(os.environ.get("CUBELINE_LAYER_CASES", "10"))
KINDS = ("plain", "w8a8", "weight_only", "w4a8", "block")
ACTIVATIONS = {
    "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf, otypes=[float])(x / math.sqrt(2))) / 2,
    "gelu_tanh": lambda x: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
}


def random_layer(seed):
    """A problem, a target and pins. Few cores and small tiles make loops run more than once."""
    choose = random.Random(seed)
    kind, target = KINDS[seed % len(KINDS)], ("910B2", "950PR_9589")[seed // len(KINDS) % 2]
    on_950, floats = target.startswith("950"), choose.choice(["f16", "bf16"])
    fields = {
        "plain": {"dtype": floats},
        "w8a8": {"dtype": "i8", "scale": "token_channel"},
        "weight_only": {
            "dtype": floats,
            "dtype_b": choose.choice(["i8", "i4", *(["f8e4m3", "f4e2m1"] if on_950 else [])]),
            "mode": "weight_only",
            "scale_group": choose.choice([None, 32, 64, 128, 192]),
            "offsets": choose.random() < 0.5,
        },
        "w4a8": {"dtype": "i8", "dtype_b": "i4", "mode": "weight_only", "scale_group": choose.choice([None, 64, 256])},
        "block": {"dtype": choose.choice(["i8", "f8e4m3"]) if on_950 else "i8", "mode": "block"},
    }[kind]
    layout = choose.choice(["row", "col", "nz"] if fields.get("scale_group") == 32 else ["row", "col", "nz", "zn"])
    gate, groups = choose.choice([None, *ACTIVATIONS]), choose.choice([None, 1, 3, 7])
    if kind in ("plain", "w8a8") and not (gate or groups):
        groups = 4
    m, n, k = (int(math.exp(choose.uniform(0, math.log(most)))) for most in (200, 300, 600))
    if gate:
        granule = 128 if kind == "block" else 64 if layout == "nz" else 2
        n = 2 * granule * math.ceil(n / 2 / granule)
    fields |= {"layout_b": layout, "gate": gate, "groups": groups, "bias": choose.random() < 0.5}
    fields |= {"group_list": choose.choice(["counts", "ends"])} if groups else {}
    pins = choose.choice([{}, {"cores": 1}, {"cores": 3, "l1": (32, 128, 128)}])
    return Matmul(m, n, k, out_dtype=choose.choice([floats, "f32"]), **fields), target, pins


def operands_of(layer, rng):
    """The arrays but the group list, the group sizes, and the result by the definition, in f64."""
    m, n, k, experts = layer.m, layer.n, layer.k, layer.groups or 1

    def values(shape, dtype):
        return quantize(rng.integers(-7, 8, shape) / (1 if dtype.startswith("i") else 4), dtype)

    def scales(shape, dtype="f32"):
        return quantize(rng.uniform(0.01, 0.1, shape), dtype)

    a, b = values((m, k), layer.dtype), values((experts, k, n), layer.dtype_b or layer.dtype)
    arrays, x, w = [a, b], a.astype(float), b.astype(float)
    depth = 128 if layer.mode == "block" else layer.scale_group or k
    stretch, stretches = np.arange(k) // depth, math.ceil(k / depth)
    if layer.mode == "block":
        arrays += [scales((m, stretches)), scales((experts, stretches, math.ceil(n / 128)))]
        x, w = x * arrays[2][:, stretch], w * arrays[3][:, stretch][:, :, np.arange(n) // 128]
    elif layer.mode == "weight_only":
        arrays.append(scales((experts, stretches, n), "f32" if layer.dtype == "i8" else layer.dtype))
        if layer.offsets:
            arrays.append(values((experts, stretches, n), layer.dtype))
            w = w + arrays[3].astype(float)[:, stretch]
        w = w * arrays[2].astype(float)[:, stretch]
        w = w if layer.dtype == "i8" else quantize(w, layer.dtype).astype(float)
    sizes = rng.multinomial(m, rng.dirichlet(np.full(experts + 1, 0.7)))[:-1] if layer.groups else np.array([m])
    expert = np.arange(experts).repeat(sizes)
    y = np.concatenate([part @ weights for part, weights in zip(np.split(x, sizes.cumsum()), w, strict=False)])
    if layer.scale:
        arrays += [scales(m), scales((experts, n))]
        y = y * arrays[-2][: len(y), None] * arrays[-1][expert]
    if layer.bias:
        arrays.append(values((experts, n), "f32"))
        y = y + arrays[-1][expert]
    if layer.gate:
        with np.errstate(over="ignore"):
            y = ACTIVATIONS[layer.gate](y[:, : n // 2]) * y[:, n // 2 :]
    shapes = [
        shape
        for shape, storage in zip(layer.argument_shapes, layer.operands, strict=True)
        if storage.dtype.name != "i64"
    ]
    return (
        [x.reshape(shape) for x, shape in zip(arrays, shapes, strict=True)],
        sizes,
        np.pad(y, ((0, m - len(y)), (0, 0))),
    )


def table_of(layer, sizes):
    if not layer.groups:
        return {}
    return {"group_sizes": sizes} if layer.group_list == "counts" else {"group_ends": sizes.cumsum()}


def assert_close(got, expected, dtype):
    tolerance = {"f32": 2e-5, "f16": 1e-3, "bf16": 8e-3}[dtype]
    assert got.shape == expected.shape
    assert np.abs(got.astype(float) - expected).max() <= tolerance * np.abs(expected).max() + 1e-6


@pytest.mark.parametrize("seed", range(CASES))
def test_a_random_layer_is_one_sound_kernel_with_the_right_values(seed):
    layer, target, pins = random_layer(seed)
    arrays, sizes, expected = operands_of(layer, np.random.default_rng(seed))
    program, table = compile(layer, target, "catlass", **pins), table_of(layer, sizes)
    assert_close(program.run(*arrays, **table), expected, layer.out_dtype)
    assert_close(program.reference(*arrays, **table), expected, layer.out_dtype)
    assert len(program.profile(**table).kernels) == 1
