import numpy as np
import pytest
from cubeline.compiler import Fault
from cubeline.dialects.machine import I8
from cubeline.runtime.checks.atoms import Atoms
from cubeline.runtime.checks.footprints import Footprints


@pytest.mark.parametrize(
    ("old", "new", "fault", "line", "message"),
    [
        ("16384", "16352", "overlap", 18, "puts %b_l1 (l1 bytes 16352..16384) on top of %a_l1"),
        ("16384", "16400", "alignment", 47, "must start at a multiple of 32"),
        ("length(%depth)", "length(%side)", "bounds", 46, "the argument is bytes 0..51200"),
        ("%k) dst_stride(%side)", "%k) dst_stride(%c80)", "bounds", 46, "its slot is bytes 0..8192"),
        ("%k) dst_stride(%side)", "%k) dst_stride(%c48)", "overlap", 46, "more than once"),
        ("src_stride(%k)", "src_stride(%c65536)", "field", 46, "src_stride 65536, which must be from 1 to 65535"),
        ("m(%side)", "m(%c4096)", "field", 58, "m 4096"),
        ("accumulate(%turn)", "accumulate(%turn) unit_flag(%c1)", "field", 58, "unit_flag 1"),
        ("FIX event(%c0)", "FIX event(%c6)", "field", 64, "event 6, which must be from 0 to 5"),
        ("of %c2", "of %c1", "unwritten", 8, "never writes the output %c (gm bytes 8192..16384)"),
        ("accumulate(%turn)", "accumulate(%c1)", "unwritten", 66, "come from unwritten bytes of %sums"),
        ("n(%side)", "n(%c48)", "unwritten", 66, "1,024 values in %c (gm bytes 96..8192)"),
        ("%a1 lines(%side)", "%a1 lines(%c63)", "unwritten", 66, "64 values in %c (gm bytes 8064..8192)"),
        ("dma.at %c[%c_offset]", "dma.at %a[%c_offset]", "bounds", 66, "which is an input"),
    ],
)  # fmt: skip
def test_a_fault_is_named_with_its_line(example, old, new, fault, line, message):
    finding = example((old, new)).check()[0]
    assert (finding.fault, finding.place.line) == (fault, line)
    assert message in finding.message


def test_filler_that_is_never_stored_is_no_fault(example):
    shorter = ("%a1 lines(%side)", "%a1 lines(%c50)"), ("rows(%side)", "rows(%c50)")
    assert example(*shorter, ("128x", "50x"), ("of %c2", "of %c1")).check() == []


def test_the_bytes_between_an_outputs_rows_are_not_the_kernels(example):
    strided = ("tensor<128x64xf16>", "tensor<128x60xf16, #tile.storage<stride = 64>>"), ("computes(<>) ", "")
    assert example(*strided, ("cols(%side)", "cols(%c60)")).check() == []
    (finding,) = example(*strided).check()
    assert finding.message == "writes %c (gm bytes 120..128), which lie between the output's lines"


def test_the_bytes_between_an_inputs_rows_count_as_unwritten(example):
    strided = ("tensor<128x200xf16>", "tensor<128x199xf16, #tile.storage<stride = 200>>"), ("computes(<>) ", "")
    (finding,) = example(*strided).check()
    assert finding.message.endswith("come from unwritten bytes of %a")


@pytest.mark.parametrize(("mends", "faults"), [("", 1), ("copy(%x, %v) flag(MTE2, MTE3) copy(%v, %y)", 0)])
def test_unwritten_values_are_followed_through_the_workspace(vector_kernel, mends, faults):
    body = f"""copy(%x, %u, %c56) flag(MTE2, V) vector.exp %u to %u count(%c64) : UB to UB flag(V, MTE3) copy(%u, %w)
        flag(MTE3, MTE2) copy(%w, %v) flag(MTE2, MTE3) copy(%v, %y) sync.barrier\n {mends}"""
    findings = vector_kernel(body).check()
    assert [(x.fault, str(x.span), x.other.op.name) for x in findings] == [
        (Fault.UNWRITTEN, "%y (gm bytes 224..256)", "vector.exp")
    ] * faults


def test_a_new_section_finds_its_buffers_unwritten(vector_kernel):
    second = "vector.cores %again of %c1 { %u2 = dma.alloc %c64 address(%c0) slots(1) : UB copy(%u2, %y) }"
    assert [x.fault for x in vector_kernel("copy(%x, %u) sync.barrier", after=second).check()] == [Fault.UNWRITTEN]


@pytest.mark.parametrize("seed", range(20))
def test_atoms_equal_sets_of_bytes(seed):
    random = np.random.default_rng(seed)
    footprints = Footprints(
        I8, random.integers(40, size=8), random.integers(5, size=(8, 3)), random.integers(14, size=(8, 3))
    )
    atoms = Atoms([footprints])
    offsets = [
        [int(address + strides @ index) for index in np.ndindex(*shape)]
        for address, shape, strides in zip(footprints.address, footprints.shape, footprints.strides, strict=True)
    ]
    for first, second in np.ndindex(8, 8):
        shared = zip(*atoms.intervals(atoms.within(first) & atoms.within(second)), strict=True)
        assert {byte for ends in shared for byte in range(*ends)} == set(offsets[first]) & set(offsets[second])
    overlapping = (number for number, held in enumerate(offsets) if len(set(held)) < len(held))
    assert footprints.first_to_overlap_itself() == next(overlapping, None)


@pytest.mark.parametrize("seed", range(20))
def test_tiles_of_one_matrix_are_cut_into_atoms_like_any_other_bytes(seed):
    """Some run past the end of a row, and the last is one line over many rows."""
    random, pitch = np.random.default_rng(seed), 12
    shapes, strides = [*random.integers(1, 12, size=(7, 2)), (1, 70)], [(pitch, 1)] * 8
    footprints = Footprints(I8, random.integers(150, size=8), np.array(shapes), np.array(strides))
    atoms, held = Atoms([footprints]), [set(footprints.addresses(number).flat) for number in range(8)]
    for byte, atom in enumerate(atoms.at(np.arange(atoms.end))):
        assert [atom in atoms.of(number) for number in range(8)] == [byte in each for each in held]
    for number, each in enumerate(held):
        starts, stops = atoms.intervals(atoms.within(number))
        assert starts.tolist() == sorted(byte for byte in each if byte - 1 not in each)
        assert stops.tolist() == sorted(byte + 1 for byte in each if byte + 1 not in each)
