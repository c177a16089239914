"""What index arithmetic costs the scalar unit. Each count is for one turn of a loop, and was worked out on paper."""

import pytest

FREE = {"issue_cycles": 0, "flag_issue_cycles": 0, "index_cycles": 1, "division_cycles": 100}
TURNS, LOOP = 50, 1


def scalar_cycles(profile_of, arithmetic):
    lines = "\n".join(f"{line.replace('= ', '= arith.')} : index" for line in arithmetic.split("; "))
    body = f"""scf.for %row = %c0 to %c5 step %c1 {{
      scf.for %i = %c0 to %c10 step %c1 {{
        {lines}
        %tile = dma.at %x[%offset] : GM
        read(%tile, %c8)
      }}
    }}"""
    (run,) = profile_of(body, **FREE).runs
    return (run.issue_cycles - 5 * LOOP) / TURNS - LOOP


@pytest.mark.parametrize(
    ("arithmetic", "cycles"),
    [
        ("%offset = muli %c8, %c8", 0),
        ("%a = muli %i, %c64; %offset = addi %a, %c8", 0),
        ("%offset = muli %i, %i", 1),
        ("%offset = remsi %i, %c4", 1),
        ("%offset = remsi %i, %c3", 100),
        ("%offset = floordivsi %i, %c1", 0),
        ("%a = remsi %i, %c3; %offset = muli %a, %c0", 0),
        ("%unused = remsi %i, %c3; %offset = addi %i, %row", 1),
        ("%a = remsi %i, %c3; %j = muli %i, %c1; %b = remsi %j, %c3; %offset = addi %a, %b", 101),
        ("%a = remsi %row, %c3; %offset = addi %a, %i", 100 / 10 + 1),
    ],
    ids="constant affine product mask division identity zero dead repeated invariant".split(),  # noqa: SIM905
)
def test_only_what_a_c_compiler_would_leave_is_counted(profile_of, arithmetic, cycles):
    assert scalar_cycles(profile_of, arithmetic) == pytest.approx(cycles)


def test_much_arithmetic_becomes_the_bottleneck(profile_of):
    chain = "\n".join(
        f"%s{n} = arith.addi %v{n}, %c3 : index\n%v{n + 1} = arith.remsi %s{n}, %c7 : index" for n in range(40)
    )
    body = f"scf.for %v0 = %c0 to %c100 step %c1 {{\n{chain}\n%tile = dma.at %x[%v40] : GM\nread(%tile, %c8)\n}}"
    assert profile_of(body).bottleneck.startswith("Scalar issue")
