"""An op costs what its Ascend C call issues."""

import pytest
from cubeline.compiler import compile

UB = 'memref<?x{0}, "ub">'
TRANS = "src_pitch(%c32) src_repeat_stride(%c1024) dst_pitch(%c32) dst_repeat_stride(%c1024)"


def profile(kind, body):
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 16, 32, 256, 1024, 8192))
    program = compile(f"""func.func @main() -> tensor<32x16xf32> {{
      %y = tile.launch @kernel() : () -> tensor<32x16xf32>
      func.return %y : tensor<32x16xf32>
    }}
    func.func @kernel(%y: memref<?xf32, "gm">) {{
      {constants}
      {kind}.cores %core of %c1 {{ {body} }}
      func.return
    }}""")
    return program.plan().steps[0].launch.profile()


@pytest.mark.parametrize(("dtype", "instructions"), [("i8", 4), ("f16", 1), ("f32", 2)])
def test_a_square_can_take_several_transposes(dtype, instructions):
    ub = UB.format(dtype)
    run = profile(
        "vector",
        f"""%u = dma.alloc %c8192 address(%c0) slots(1) : {ub}
        vector.trans %u to %u repeats(%c2) {TRANS} : {ub} to {ub}""",
    )
    timing = run.chip.timing
    each = timing.issue_cycles + 4 * timing.flag_issue_cycles + 2 * 2  # Each of two repeats reads 512 bytes.
    assert run.cycles == pytest.approx(instructions * each + timing.vector_latency)


def test_a_fixpipe_waits_until_the_one_before_it_has_landed():
    store = 'rows(%c16) cols(%c16) src_stride(%c16) dst_stride(%c16) : memref<?xf32, "l0c"> to memref<?xf32, "gm">'
    first = f"""%c = dma.alloc %c256 address(%c0) slots(1) : memref<?xf32, "l0c">
        %half = dma.at %y[%c256] : memref<?xf32, "gm">
        cube.fixpipe %c to %y {store}
    """
    second = f"cube.fixpipe %c to %half {store}"
    plain, with_barrier = (profile("cube", first + between + second) for between in ("", "sync.barrier on(FIX) "))
    assert plain.cycles == pytest.approx(with_barrier.cycles)
    assert plain.cycles > 2 * plain.chip.timing.write_latency
