"""A kernel whose loops depend on a table in GM."""

import numpy as np
import pytest
from cubeline.compiler import InputError, KernelError, compile

PICK = """
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
func.func @main(%a: tensor<64x96xf16>, %b: tensor<96x32xf16>, %depths: tensor<2xi64>) -> tensor<64x32xf16> {
  %c = tile.launch @ragged(%a, %b, %depths)
    : (tensor<64x96xf16>, tensor<96x32xf16>, tensor<2xi64>) -> tensor<64x32xf16>
  func.return %c : tensor<64x32xf16>
}
func.func @ragged(%a_gm: memref<?xf16, "gm">, %b_gm: memref<?xf16, "gm">, %depths: memref<?xi64, "gm">,
                  %c_gm: memref<?xf16, "gm">) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c96 = arith.constant 96 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c96] : memref<?xf16, "gm"> to !rows
  %b = tile.view %b_gm[%c96, %c32] : memref<?xf16, "gm"> to !rows
  %c = tile.view %c_gm[%c64, %c32] : memref<?xf16, "gm"> to !rows
  tile.tasks[%c64, %c32] by[%c32, %c32] cores(%c2) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %number = arith.floordivsi %row, %c32 : index
    %k = dma.read %depths[%number] : memref<?xi64, "gm">
    %a_rows = tile.slice %a[%row, %c0] [%rows, %k] : !rows
    %b_rows = tile.slice %b[%c0, %c0] [%k, %cols] : !rows
    %block = tile.slice %c[%row, %col] [%rows, %cols] : !rows
    %sums = tile.buffer[%rows, %cols] room(%c32, %c32) : !sums
    tile.mma %a_rows, %b_rows into %sums accumulate(%false) : !rows, !rows into !sums
    tile.store %sums to %block : !sums to !rows
  }
  func.return
}
"""
A, B = (np.random.default_rng(0).integers(-3, 4, shape).astype(np.float16) for shape in ((64, 96), (96, 32)))


def test_one_kernel_follows_each_table():
    program = compile(PICK)
    for first, second in ((96, 5), (17, 64)):
        expected = np.concatenate([A[:32, :first] @ B[:first], A[32:, :second] @ B[:second]])
        assert np.array_equal(program.run(A, B, depths=[first, second]), expected)
        assert np.array_equal(program.run(A, B, [first, second]), expected)
    assert program.profile(depths=[96, 96]).cycles > program.profile(depths=[16, 16]).cycles


def test_a_verdict_is_for_the_table_that_was_given():
    program = compile(PICK)
    assert not program.check(depths=[96, 96])
    assert "bounds" in {finding.fault for finding in program.check(depths=[96, 200])}


@pytest.mark.parametrize(
    ("tables", "message"),
    [({}, "depends on the table depths"), ({"depth": [1, 2]}, "no table named depth"), ({"depths": [1]}, "shape")],
)
def test_a_missing_or_wrong_table_is_named(tables, message):
    with pytest.raises(InputError, match=message):
        compile(PICK).profile(**tables)


def test_a_read_past_the_table_is_refused():
    with pytest.raises(KernelError, match="entry 32 of depths, which has 2"):
        compile(PICK.replace("%depths[%number]", "%depths[%row]")).check(depths=[1, 1])
