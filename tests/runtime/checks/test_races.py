import pytest
from cubeline.compiler import CheckError, Fault

ADD = "vector.add {} to {} count(%c64) scalar(1.0) : UB to UB"
UNIT_FLAGS = (
    (
        "%a_offset =",
        "%last = arith.cmpi eq, %turn, %c3 : index %mode = arith.select %last, %c3, %c2 : index %a_offset =",
    ),
    ("accumulate(%turn)", "accumulate(%turn) unit_flag(%mode)"),
    ('dst_stride(%side) : memref<?xf32, "l0c">', 'dst_stride(%side) unit_flag(%c3) : memref<?xf32, "l0c">'),
)


def test_a_race_names_both_instructions_the_bytes_and_the_flag(example):
    (finding,) = example(without="M to FIX").check()
    assert finding.as_dict() == {
        "fault": "race",
        "op": "cube.fixpipe",
        "line": 66,
        "core": "cube 0",
        "pipe": "FIX",
        "occurrence": 0,
        "message": finding.message,
        "span": {"buffer": "%sums", "memory": "l0c", "start": 0, "stop": 64 * 64 * 4},
        "other": {"op": "cube.mmad", "line": 58, "core": "cube 0", "pipe": "M", "occurrence": 3},
        "advice": "Put `sync.set M to FIX` after line 58, and `sync.wait M to FIX` before line 66.",
    }


def test_a_race_is_found_although_the_values_come_out_right(example, operands):
    program = example(without="MTE1 to MTE2")
    assert (program.run(*operands, check=False) == program.reference(*operands)).all()
    with pytest.raises(CheckError, match=r"46:7: race: dma.nd2nz \(cube 0, pipe MTE2, occurrence 2\) writes %a_l1"):
        program.run(*operands)


def test_order_passes_through_a_third_pipe(vector_kernel):
    assert vector_kernel("copy(%x, %u) flag(MTE2, V) flag(V, MTE3) copy(%u, %y)").check() == []
    assert vector_kernel("copy(%x, %u) flag(MTE2, S) copy(%u, %y)").check() == []
    (finding,) = vector_kernel("copy(%x, %u) flag(V, MTE3) flag(MTE2, V) copy(%u, %y)").check()
    assert finding.fault is Fault.RACE


@pytest.mark.parametrize(
    ("barrier", "races"), [("", 1), ("sync.barrier on(V)", 1), ("sync.barrier on(MTE2)", 0), ("sync.barrier", 0)]
)
def test_overlapping_copies_on_one_pipe_need_a_barrier(vector_kernel, barrier, races):
    findings = vector_kernel(f"copy(%x, %u) {barrier}\n copy(%x, %u) flag(MTE2, MTE3) copy(%u, %y)").check()
    assert [x.advice for x in findings] == ["Put `sync.barrier on(MTE2)` between them."] * races


@pytest.mark.parametrize(("target", "races"), [("910B2", 1), ("950PR_9589", 0)])
def test_only_2201_needs_barriers_between_vector_instructions(vector_kernel, target, races):
    body = f"copy(%x, %u) flag(MTE2, V) {ADD.format('%u', '%v')} {ADD.format('%v', '%v')} flag(V, MTE3) copy(%v, %y)"
    assert [x.fault for x in vector_kernel(body, target=target).check()] == [Fault.RACE] * races


@pytest.mark.parametrize(("n", "races"), [(32, 1), (48, 0)])
def test_mmads_of_under_ten_fractals_need_a_barrier(example, n, races):
    findings = example(("n(%side)", f"n(%c{n})")).check()
    assert [x.advice for x in findings if x.fault is Fault.RACE] == ["Put `sync.barrier on(M)` between them."] * races


def test_the_unit_flag_replaces_events_only_if_both_sides_use_it(example):
    assert example(*UNIT_FLAGS, without="M to FIX").check() == []
    assert [x.fault for x in example(*UNIT_FLAGS[:2], without="M to FIX").check()] == [Fault.RACE, Fault.UNIT_FLAG]
    assert [x.fault for x in example(UNIT_FLAGS[2], without="M to FIX").check()] == [Fault.DEADLOCK]


def test_fixpipe_must_drain_every_block_that_mmad_marks(example):
    findings = example(*UNIT_FLAGS, ("cols(%side)", "cols(%c48)"), without="M to FIX").check()
    assert [str(x.span) for x in findings if x.fault is Fault.UNIT_FLAG] == ["%sums (l0c bytes 12288..16384)"]


def test_the_unit_flag_does_not_say_that_a_store_has_landed(example):
    types = 'memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">'
    again = f"""%z = dma.slot %a_l0[%c0] : memref<?xf16, "l0a">
        cube.mmad %z, %b_l0 into %sums m(%side) n(%side) k(%side) accumulate(%c0) unit_flag(%c3) : {types}
        cube.fixpipe %sums to %c_gm rows(%side) cols(%side) src_stride(%side) dst_stride(%side) unit_flag(%c3)
          : memref<?xf32, "l0c"> to memref<?xf16, "gm"> //"""
    (finding,) = example(*UNIT_FLAGS, ("// A flag left", again), without="M to FIX").check()
    assert (finding.span.buffer, finding.advice) == ("%c", "Put `sync.barrier on(FIX)` between them.")


@pytest.mark.parametrize(("step", "races"), [(8, 0), (7, 1)])
def test_cores_may_write_interleaved_columns(vector_kernel, step, races):
    body = f"""copy(%x, %u) flag(MTE2, MTE3) %offset = arith.muli %core, %c{step} : index %to = dma.at %y[%offset] : GM
        dma.copy %u to %to bursts(%c4) length(%c8) src_stride(%c8) dst_stride(%c16) : UB to GM"""
    findings = [x for x in vector_kernel(body, cores=2).check() if x.fault is Fault.RACE]
    assert [str(x.span) for x in findings] == ["%y (gm bytes 28..224)"] * races


@pytest.mark.parametrize(
    ("reader", "group", "after", "advice"),
    [
        (1, "siblings", "MTE3", None),
        (3, "all", "MTE3", None),
        (3, "siblings", "MTE3", "cross_set all after(MTE3)"),
        (1, "all", "MTE2", "cross_set siblings after(MTE3)"),
    ],
)
def test_a_cross_core_flag_orders_only_its_group_and_its_pipe(vector_kernel, reader, group, after, advice):
    body = f"""%writes = arith.cmpi eq, %core, %c0 : index %reads = arith.cmpi eq, %core, %c{reader} : index
        scf.if %writes {{ copy(%x, %u) flag(MTE2, MTE3) copy(%u, %w) }}
        sync.cross_set {group} flag(%c0) after({after}) sync.cross_wait {group} flag(%c0)
        scf.if %reads {{ copy(%w, %u) flag(MTE2, MTE3) copy(%u, %y) }}"""
    findings = vector_kernel(body, cores=4).check()
    assert [advice in x.advice and x.other.core.number == 0 for x in findings] == [True] * bool(advice)


def test_sections_share_a_cores_memory(vector_kernel):
    second = "vector.cores %again of %c1 { %u2 = dma.alloc %c64 address(%c128) slots(1) : UB copy(%x, %u2) }"
    first = "copy(%x, %u) flag(MTE2, MTE3) copy(%u, %y)"
    assert [str(x.span) for x in vector_kernel(first, after=second).check()] == ["%u2 (ub bytes 128..256)"]
    assert vector_kernel(f"{first} sync.barrier", after=second).check() == []
