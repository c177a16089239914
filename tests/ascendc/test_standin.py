"""The stand-in's own tests. Each runs a kernel of probes/kernels.asc, and compares with NumPy or looks for a fault."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

pytestmark = pytest.mark.skipif(not shutil.which(os.environ.get("CXX", "g++").split()[0]), reason="no C++ compiler")

HERE = Path(__file__).parent
SEEDS = range(16)

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.integers(-9, 10, (2, 256)).astype(np.float32)
A, B = X.reshape(16, 16).astype(np.float16), Y.reshape(16, 16).astype(np.float16)
PRODUCT = X.reshape(16, 16) @ Y.reshape(16, 16).T


class Fault(Exception):
    pass


class Probes:
    """The probes as a project, built for one architecture."""

    def __init__(self, folder, architecture, flags=""):
        self.folder, self.architecture = folder, architecture
        shutil.copytree(HERE / "probes", folder, dirs_exist_ok=True)
        (folder / "CMakeLists.txt").write_text(f"add_compile_options(--npu-arch=dav-{architecture} {flags})")
        source = (folder / "kernels.asc").read_text()
        names = re.findall(r"void (\w+)\(BUFFERS\)", source if architecture == 3510 else source.split("#if")[0])
        launches = "".join(
            f'if (!strcmp(name, "{name}")) {name}<<<{2 if name.startswith("pair_") else 1}, 0, stream>>>(x, y, z);\n'
            for name in names
        )
        (folder / "launch.asc").write_text(
            '#include <string.h>\n#include "kernels.asc"\n'
            f"void launch(const char* name, void* stream, BUFFERS) {{\n{launches}}}\n"
        )
        self.command = [HERE / "run", folder]

    def run(self, name, x=X, y=Y, like=X, seed=0):
        """What the kernel leaves in z, which starts as zeros with the shape and type of `like`."""
        files = [self.folder / name for name in ("x.bin", "y.bin", "z.bin")]
        for array, file in zip((x, y, np.zeros_like(like)), files, strict=True):
            array.tofile(file)
        environment = os.environ | {"ASCENDC_SEED": str(seed)}
        process = subprocess.run([*self.command, *files, f"--{name}"], env=environment, capture_output=True, text=True)
        if process.returncode:
            raise Fault(process.stderr)
        return np.fromfile(files[2], like.dtype).reshape(like.shape)

    def gives(self, name, expected, x=X, y=Y, seed=0):
        return np.array_equal(self.run(name, x, y, expected, seed), expected)


@pytest.fixture(scope="module")
def chips(tmp_path_factory):
    built = {}
    for architecture in (2201, 3510):
        probes = built[architecture] = Probes(tmp_path_factory.mktemp("probes"), architecture)
        probes.run("with_flag")
        # Starting Python again for each of hundreds of runs would take longer than they do.
        probes.command = [probes.folder / "build" / "standin" / "program"]
    return built


@pytest.fixture(params=[2201, 3510])
def probes(request, chips):
    return chips[request.param]


@pytest.mark.parametrize(
    ("ordered", "unordered", "x", "y", "expected"),
    [
        ("with_flag", "without_flag", X, Y, 2 * X[:64]),
        ("small_products_with_barrier", "small_products_without_barrier", A, B, 2 * PRODUCT),
        ("pair_with_flag", "pair_without_flag", X, Y, X[:64]),
    ],
    ids=["flag", "barrier on M", "flag between cores"],
)
def test_missing_synchronisation_gives_wrong_values(probes, ordered, unordered, x, y, expected):
    assert all(probes.gives(ordered, expected, x, y, seed) for seed in SEEDS)
    assert not all(probes.gives(unordered, expected, x, y, seed) for seed in SEEDS)


def test_only_2201_needs_barriers_on_v(probes):
    assert all(probes.gives("with_barrier", 2 * X[:64], seed=seed) for seed in SEEDS)
    is_safe = all(probes.gives("without_barrier", 2 * X[:64], seed=seed) for seed in SEEDS)
    assert is_safe == (probes.architecture == 3510)


def test_a_seed_fixes_the_order(chips):
    first, second = ([chips[2201].gives("without_flag", 2 * X[:64], seed=seed) for seed in SEEDS] for _ in range(2))
    assert first == second
    assert set(first) == {True, False}


def test_unit_flags_order_a_store(probes):
    assert all(probes.gives("unit_flag", PRODUCT, A, B, seed) for seed in SEEDS)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("wait_never_set", r"hang(.|\n)*vector core 0: V waits in WaitFlag<MTE2_V>, for flag 2"),
        ("unit_flag_never_raised", r"hang(.|\n)*FIX waits in Fixpipe"),
        ("unit_flag_left_raised", "leaves a unit flag raised"),
        ("left_raised", "SetFlag<V_MTE3> leaves flag 1 raised"),
        ("left_raised_between_cores", "vector core 0: CrossCoreSetFlag leaves flag 5 raised"),
        ("set_twice", "SetFlag<V_MTE3>: flag 1 is set twice"),
        ("pair_not_mixed", "needs a __mix__ kernel"),
        ("no_init", "must first call InitSocState"),
        ("no_last_barrier", "must end in PipeBarrier<PIPE_ALL>"),
        ("too_many_runs", r"DataCopy: blockCount is 4096, outside \[0, 4095\]"),
        ("misaligned", "Abs: dst is at byte 4 in UB, not a multiple of 32"),
        ("past_the_buffer", r"DataCopy: src reaches bytes \[4, 1028\) in GM, outside its buffer"),
        ("past_the_tensor", "Duplicate: dst reaches .* outside its tensor"),
        ("unconverted", "Fixpipe: quantPre does not convert float to half"),
    ],
)
def test_a_broken_rule_is_named(probes, name, message):
    with pytest.raises(Fault, match=message):
        probes.run(name)


@pytest.mark.parametrize(
    ("name", "refuses", "allows", "message"),
    [
        ("cube_sets_after_mte3", 3510, 2201, r"hang(.|\n)*cube core 0 lacks the pipe that a CrossCoreSetFlag named"),
        ("empty_count", 3510, 2201, "Abs: count is 0"),
        ("load_3d_bytes_into_l0b", 2201, 3510, "on the way to L0B, may not be int8_t"),
        ("bf16_sum", 2201, 3510, "Add: T may not be bfloat16_t"),
        ("in_the_scratch", 2201, 3510, "owns 188416: .* scratch for Select"),
        ("last_own_block_mixed", 2201, 3510, "owns 188160"),
    ],
)
def test_a_rule_of_one_architecture(chips, name, refuses, allows, message):
    chips[allows].run(name)
    with pytest.raises(Fault, match=message):
        chips[refuses].run(name)


def test_only_a_mixed_kernel_loses_256_bytes(chips):
    assert chips[2201].gives("last_own_block", 0 * X)


def test_the_3d_load_transposes_into_l0b(probes):
    assert probes.gives("load_3d_into_l0b", X.reshape(16, 16) @ Y.reshape(16, 16), A, B)


def test_the_3d_load_unfolds_an_image(probes):
    padded = np.pad(X.reshape(4, 4, 16), ((1, 1), (1, 1), (0, 0)))
    assert probes.gives("one_tap", padded[0:4, 2:6].reshape(16, 16) @ Y.reshape(16, 16).T, A, B)


def test_hf32_keeps_eleven_bits_or_ten(probes):
    x, y = np.zeros((2, 16, 8), np.float32)
    x[:3, 0], y[0, 0] = 1 + 2.0 ** np.array([-10, -11, -12]), 1
    kept = {2201: [2**-10, 2**-11, 0], 3510: [2**-10, 0, 0]}[probes.architecture]
    assert list(probes.run("hf32", x, y, PRODUCT)[:3, 0] - 1) == kept


def test_a_scale_loses_its_low_bits(probes):
    expected = np.clip(np.rint(np.maximum(PRODUCT, 0) / 2) - 3, -128, 127).astype(np.int8)
    assert probes.gives("scaled_to_bytes", expected, A, B)


def test_two_destinations_share_the_rows(chips):
    assert all(chips[3510].gives("dual_destination", PRODUCT, A, B, seed) for seed in SEEDS)


def test_unwritten_memory_is_poison(probes):
    assert np.isnan(probes.run("unwritten", like=X[:64])).all()


def test_compare_rounds_down_to_whole_repeats(probes):
    assert probes.gives("compare_100", np.packbits((X > Y) & (np.arange(256) < 64), bitorder="little"))


def test_select_follows_compare(probes):
    assert all(probes.gives("select_larger", np.maximum(X, Y)[:128], seed=seed) for seed in SEEDS)


def test_a_lone_transpose_adds_its_strides(probes):
    assert probes.gives("transpose_once_with_stride", B.T.copy(), np.stack([A, B]))


def test_a_ragged_run_is_filled_with_its_first_element(probes):
    assert probes.gives("ragged_runs", X[[0, 1, 2, 3, 4, 0, 0, 0, 5, 6, 7, 8, 9, 5, 5, 5]])


def test_strided_repeats(probes):
    rows = RANDOM.normal(size=(4, 64)).astype(np.float32)
    assert probes.gives("less_row_maximum", rows - rows.max(axis=1, keepdims=True), rows)


def test_atomic_stores_add_up(probes):
    assert probes.gives("pair_atomic", 2 * X[:64])


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("to_f16", np.float16),
        ("to_bf16", ml_dtypes.bfloat16),
        ("to_e4m3", ml_dtypes.float8_e4m3fn),
        ("to_e5m2", ml_dtypes.float8_e5m2),
    ],
)
def test_casts_round_as_ml_dtypes_does(chips, name, dtype):
    # Short mantissas make many ties.
    random, limits = np.random.default_rng(1), ml_dtypes.finfo(dtype)
    steps = 2 ** (limits.nmant + 3)
    exponents = random.integers(limits.minexp - limits.nmant - 1, min(limits.maxexp + 2, 128), 2048)
    x = np.ldexp(random.integers(-steps, steps, 2048) / steps, exponents).astype(np.float32)
    x[:4] = np.inf, -np.inf, np.nan, -0.0
    with np.errstate(over="ignore", invalid="ignore"):
        expected = x.astype(dtype)
        result = chips[3510].run(name, x, like=expected)
        np.testing.assert_array_equal(result.astype(np.float32), expected.astype(np.float32))


def test_bit_48_saturates(probes):
    x = np.resize(np.float32([1e6, -np.inf, np.nan, 1]), 2048)
    assert probes.gives("to_f16_saturated", np.resize(np.float16([65504, -65504, 0, 1]), 2048), x)


def test_hif8_has_the_values_of_its_page(chips):
    values = {0x00: 0, 0x01: 2**-22, 0x08: 1, 0x18: 0.5, 0x2E: 14, 0xAE: -14, 0x6E: 2**15, 0x6F: np.inf, 0x7E: 2**-15}
    codes = np.resize(np.uint8(list(values)), 2048)
    assert chips[3510].gives("from_hif8", np.resize(np.float32(list(values.values())), 2048), codes)


def test_a_changed_project_is_rebuilt(tmp_path):
    probes = Probes(tmp_path, 2201, "--cce-disable-asc-reserved-ubuf")
    probes.run("in_the_scratch")
    with pytest.raises(Fault, match="Select: it needs the scratch"):
        probes.run("select_larger")
    kernels = tmp_path / "kernels.asc"
    kernels.write_text(kernels.read_text().replace("2.0f", "3.0f"))
    assert probes.gives("with_flag", 3 * X[:64])
