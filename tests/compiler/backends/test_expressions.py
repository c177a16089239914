"""Folding, ranges and parentheses, against Python's own arithmetic and a C++ compiler's."""

import operator
import random
import shutil
import subprocess
from itertools import product

import pytest
from cubeline.compiler.backends.ascendc import expressions as e
from cubeline.compiler.backends.ascendc.statements import text_of, wrapped
from cubeline.dialects.machine import ceil_div, round_up

X, Y = e.Expr("x", low=-20, high=40), e.Expr("y", low=0, high=9)
POINTS = list(product((-20, -17, -1, 0, 1, 16, 33, 40), (0, 1, 5, 9)))
CONSTANTS = 0, 1, 2, 3, 15, 16, 32, -1, -7, 100_000


def towards_zero(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


OPERATIONS = [
    *((function, function) for function in (operator.add, operator.sub, operator.mul) * 2),
    (e.minimum, min),
    (e.maximum, max),
    (lambda x, y: e.compare(x, "<", y), operator.lt),
    (lambda x, y: e.compare(x, "==", y), operator.eq),
    (lambda x, y: e.select(e.compare(x, ">=", 1), y, 100_000), lambda x, y: y if x >= 1 else 100_000),
    (lambda x, y: e.either(e.compare(x, ">", 0), e.compare(y, "!=", 0)), lambda x, y: x > 0 or y != 0),
    (lambda x, y: e.both(e.compare(x, ">", 0), e.compare(y, "<=", 3)), lambda x, y: x > 0 and y <= 3),
    (lambda x, y: e.bitwise(x, "&", y), operator.and_),
    (operator.floordiv, operator.floordiv),
    (ceil_div, ceil_div),
    (round_up, round_up),
    (e.quotient, towards_zero),
    (e.remainder, lambda x, y: x - y * towards_zero(x, y)),
    (lambda x, _: x % 3, lambda x, _: x % 3),
]


def random_expression(rng, depth):
    """With its value at each point."""
    if depth == 0 or rng.random() < 0.15:
        constant = rng.choice(CONSTANTS)
        leaves = [
            (X, [x for x, _ in POINTS]),
            (Y, [y for _, y in POINTS]),
            (e.expr(constant), [constant] * len(POINTS)),
        ]
        return rng.choice(leaves)
    (left, lefts), (right, rights) = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    build, compute = rng.choice(OPERATIONS)
    try:
        values = [int(compute(x, y)) for x, y in zip(lefts, rights, strict=True)]
    except ZeroDivisionError:
        return left, lefts
    return (build(left, right), values) if max(map(abs, values)) < 2**40 else (left, lefts)


@pytest.fixture(scope="module")
def expressions():
    rng = random.Random(0)
    return [random_expression(rng, 4) for _ in range(2000)]


def test_a_range_holds_every_value(expressions):
    for expression, values in expressions:
        assert expression.low <= min(values) <= max(values) <= expression.high, text_of(expression)


@pytest.mark.skipif(shutil.which("g++") is None, reason="it needs g++")
def test_cpp_computes_the_same(expressions, tmp_path):
    lines = "\n".join(wrapped(f'printf("%ld ", int64_t({text_of(x)}));') for x, _ in expressions)
    (tmp_path / "main.cpp").write_text(f"""#include <cstdint>
        #include <cstdio>
        int64_t min_of(int64_t x, int64_t y) {{ return x < y ? x : y; }}
        int64_t max_of(int64_t x, int64_t y) {{ return x < y ? y : x; }}
        int64_t floor_div(int64_t x, int64_t y) {{ return (x - (x % y + y) % y) / y; }}
        int64_t ceil_div(int64_t x, int64_t y) {{ return -floor_div(-x, y); }}
        int64_t round_up(int64_t x, int64_t y) {{ return ceil_div(x, y) * y; }}
        void at(int64_t x, int64_t y) {{ {lines} }}
        int main() {{ {" ".join(f"at({x}, {y});" for x, y in POINTS)} }}""")
    subprocess.run(["g++", "-w", "main.cpp"], cwd=tmp_path, check=True)
    printed = list(map(int, subprocess.check_output([tmp_path / "a.out"]).split()))
    for number, (expression, values) in enumerate(expressions):
        assert printed[number :: len(expressions)] == values, text_of(expression)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (round_up(X, 16), "round_up(x, 16)"),
        (round_up(X, 16) * 2 // 32, "ceil_div(x, 16)"),
        (Y // 2 + 0, "y / 2"),
        (X // 2 * 1, "floor_div(x, 2)"),
        (e.minimum(Y, 9) + 3 - 5, "y - 2"),
    ],
)
def test_expressions_read_as_a_person_would_write_them(expression, text):
    assert text_of(expression) == text
