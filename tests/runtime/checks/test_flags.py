import pytest
from cubeline.compiler import Fault, KernelError

COPY = "copy(%x, %u) flag(MTE2, MTE3) copy(%u, %y)"
SET, WAIT = "sync.set MTE2 to V event(%c1)", "sync.wait MTE2 to V event(%c1)"
ARRIVE, MEET = "sync.cross_set all flag(%c2) after({})", "sync.cross_wait all flag(%c2)"


def test_a_missing_set_is_a_deadlock_even_for_a_profile(example):
    program = example(without="set MTE1 to M ")
    (finding,) = program.check()
    assert (finding.fault, finding.place.line) == (Fault.DEADLOCK, 57)
    assert finding.message == "waits for ever for event 0 from MTE1 to M"
    with pytest.raises(KernelError, match=r"57:7: deadlock: pipe M of cube 0 .* event 0"):
        program.profile()


def test_a_wait_may_be_issued_before_its_set(vector_kernel):
    program = vector_kernel(
        "sync.wait MTE2 to MTE3 event(%c0) copy(%u, %y) copy(%x, %u) sync.set MTE2 to MTE3 event(%c0)"
    )
    assert program.run(range(64)).tolist() == list(range(64))
    assert program.profile().cycles > 0


@pytest.mark.parametrize(
    "body",
    [
        f"{WAIT} sync.set V to MTE2 event(%c1) sync.wait V to MTE2 event(%c1) {SET}",
        f"{WAIT} sync.barrier\n {SET}",
        f"{WAIT} scf.for %i = %c0 to %c100 step %c1 {{ vector.dup %v count(%c64) scalar(0.0) : UB }} {SET}",
        "sync.cross_wait all flag(%c0) sync.cross_set all flag(%c0) after(V)",
        "sync.cross_set siblings flag(%c0) after(V) sync.cross_wait siblings flag(%c0)",
    ],
    ids=["cycle", "barrier", "full queue", "cross-core", "no sibling"],
)
def test_deadlocks(vector_kernel, body):
    assert {x.fault for x in vector_kernel(f"{COPY} {body}").check()} == {Fault.DEADLOCK}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (SET, "leaves event 1 from MTE2 to V raised"),
        (f"{SET} {SET} {WAIT} {WAIT}", "which may still be raised"),
        (f"{SET} {WAIT} {SET} {WAIT}", "which may still be raised"),
        (f"{SET} {WAIT} flag(V, MTE2) {SET} {WAIT}", None),
        (f"{SET} {WAIT} copy(%x, %v) {SET} {WAIT}", None),
        (ARRIVE.format("V"), "leaves cross-core flag 2 raised"),
        (f"{ARRIVE.format('V')} {ARRIVE.format('MTE3')} {MEET} {MEET}", "may set cross-core flag 2 before"),
        (f"{ARRIVE.format('V')} flag(V, MTE3) {ARRIVE.format('MTE3')} {MEET} {MEET}", None),
        (f"{ARRIVE.format('V')} {MEET} {ARRIVE.format('MTE3')} {MEET}", None),
    ],
)
def test_a_flag_is_lowered_before_it_is_set_again_and_at_the_end(vector_kernel, body, message):
    findings = vector_kernel(f"{COPY} {body}").check()
    assert [x.fault is Fault.FLAG and message in x.message for x in findings] == [True] * bool(message)


@pytest.mark.parametrize(("count", "is_held_back", "faults"), [(15, False, 0), (16, False, 1), (40, True, 0)])
def test_a_counter_holds_fifteen(vector_kernel, count, is_held_back, faults):
    back = (
        ("sync.cross_set partners flag(%c1) after(V)", "sync.cross_wait partners flag(%c1)")
        if is_held_back
        else ("", "")
    )
    loop = f"scf.for %i = %c0 to %c{count} step %c1"
    consumer = f"""{loop} {{ sync.cross_wait partners flag(%c0) {back[0]} }}
        %is_first = arith.cmpi eq, %core, %c0 : index scf.if %is_first {{ {COPY} }}"""
    producer = f"cube.cores %cube of %c1 {{ {loop} {{ sync.cross_set partners flag(%c0) after(FIX) {back[1]} }} }}"
    findings = vector_kernel(consumer, cores=2, after=producer).check()
    assert [x.message for x in findings] == ["can count cross-core flag 0 of vector 0 past 15"] * faults


def test_an_illegal_pair_of_pipes_is_refused_with_its_line(example):
    with pytest.raises(ValueError, match=r"64:5: .* no flags from M to MTE3"):
        example(("M to FIX", "M to MTE3"))
