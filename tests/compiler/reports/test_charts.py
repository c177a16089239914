"""The figures behind the page's map of blocks and its roofline."""

import pytest
from cubeline.compiler import Matmul, compile
from cubeline.compiler.reports.blocks import UNWRITTEN, block_maps
from cubeline.compiler.reports.roofline import roofline_of


def kernel_of(problem, **options):
    return compile(problem, policy="catlass", **options).profile().kernels[0]


@pytest.mark.parametrize("more", [{}, {"layout_c": "nz"}, {"stride_c": 512}])
def test_blocks_follow_the_swizzle(more):
    pins = {"l1": (128, 128, 64), "cores": 4, "swizzle": (1, 0), "pad": ("none",) * 3}
    [found] = block_maps(kernel_of(Matmul(200, 300, 64, **more), **pins).launch)
    assert found.row_edges.tolist() == [0, 128, 200]
    assert found.col_edges.tolist() == [0, 128, 256, 300]
    assert found.core.tolist() == [[0, 1, 2], [1, 0, 3]]
    assert found.order.tolist() == [[0, 0, 0], [1, 1, 0]]
    assert not found.is_vector.any()


def test_a_split_k_has_a_plane_for_each_slice_and_then_the_sum():
    result, partials = block_maps(kernel_of(Matmul(16, 16, 10240), l1=(16, 16, 256), split_k=3, cores=3).launch)
    assert partials.is_workspace
    assert (partials.row_edges.tolist(), partials.core.tolist()) == ([0, 16, 32, 48], [[0], [1], [2]])
    assert result.is_vector.all()
    assert result.core.tolist() == [[0], [1], [2], [3]]


def test_a_large_batch_shows_its_first_matrices_and_every_core():
    [found] = block_maps(kernel_of(Matmul(128, 128, 64, batch=1024)).launch)
    assert found.row_edges.tolist() == list(range(0, 49 * 128, 128))
    assert set(found.core.ravel()) == set(range(24))
    assert (found.writers, found.shape) == (24, (1024, 128, 128))


def test_edges_are_exact_at_any_size():
    [found] = block_maps(kernel_of(Matmul(9001, 48, 16), l1=(80, 48, 16), pad=("none",) * 3).launch)
    assert found.row_edges.tolist() == [*range(0, 9001, 80), 9001]


def test_a_transposed_kernel_is_mapped_as_the_user_sees_its_result():
    kernel = kernel_of(Matmul(32, 200, 64, layout_c="col"), l1=(128, 32, 64), pad=("none",) * 3)
    assert kernel.schedule.transposed
    [found] = block_maps(kernel.launch, kernel.problem.c)
    assert (found.row_edges.tolist(), found.col_edges.tolist()) == ([0, 32], [0, 128, 200])


def test_a_vector_cores_writes_to_one_block_are_one_cell():
    kernel = kernel_of(Matmul(128, 256, 64, dtype="i8", scale="token_channel"), l1=(128, 256, 64), pad=("none",) * 3)
    found = block_maps(kernel.launch)[0]
    assert sum(x.op.name == "dma.copy" and x.pipe == "MTE3" for x in kernel.instructions()) > 2
    assert (found.row_edges.tolist(), found.core.tolist()) == ([0, 64, 128], [[0], [1]])


def test_a_hand_written_kernel_is_mapped_too(copy_text):
    [found] = block_maps(compile(copy_text.replace("of %c4", "of %c1")).profile().kernels[0].launch)
    assert (found.name, found.row_edges.tolist(), found.core.tolist()) == ("y", [0, 1, 4], [[0], [UNWRITTEN]])


@pytest.mark.parametrize(
    "problem",
    [
        Matmul(2048, 2048, 2048),
        Matmul(1, 4096, 4096, layout_b="col"),
        Matmul(700, 333, 129, dtype="i8", scale="token_channel", batch=3),
        Matmul(3000, 77, 40, layout_c="col", dtype="f32"),
    ],
    ids=str,
)
def test_the_result_is_covered_and_the_kernel_is_under_its_roofs(problem):
    kernel = kernel_of(problem)
    assert (block_maps(kernel.launch)[0].core != UNWRITTEN).all()
    roofline = roofline_of(kernel)
    operations = 2 * (problem.batch or 1) * problem.m * problem.n * problem.k
    assert roofline.achieved == pytest.approx(operations / (kernel.time_us * 1e-6) / 1e12)
    roofs = [intensity * roofline.bandwidths[level] for level, intensity in roofline.intensities.items()]
    assert roofline.achieved <= min(roofline.peak, *roofs)


def test_the_peak_is_that_of_all_cube_cores(padded, copy):
    assert roofline_of(padded.kernels[0]).peak == pytest.approx(2 * 16**3 * 24 * 1.8e9 / 1e12)
    assert roofline_of(copy.kernels[0]) is None
