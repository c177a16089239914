import subprocess
import sys

import numpy as np
import pytest
from cubeline.compiler.driver import parsing
from cubeline.compiler.driver.parsing import parse, read_source
from cubeline.dialects.errors import CubelineError, InputError, LimitError, UnsupportedError
from cubeline.dialects.support.location import describe

TEXT = """\
#transposed = affine_map<(m, n, k) -> (n, k)>
func.func @main(%a: tensor<2x2xf16> loc("a"), %c: tensor<2x2xf32> loc(#late)) -> tensor<2x2xf32> {
  %b = arith.constant dense_resource<weights.f16> : tensor<2x2xf16> loc(callsite(#late at "x.py":1:2 to :9))
  %d = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, #transposed, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : tensor<2x2xf16>, tensor<2x2xf16>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32> loc(#late)
  %e = stablehlo.transpose %d, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %e : tensor<2x2xf32>
}
#late = loc("model.py":7:3)
{-# dialect_resources: { builtin: { weights.f16: "0x02000000003C004000420044" } } #-}
"""


def ops_of(module):
    return list(module.body.block.first_op.body.ops)


def test_ops_are_located_in_the_text_itself():
    places = [describe(op) for op in ops_of(parse(TEXT, "f.mlir"))]
    assert places[:2] == ["f.mlir:3:3: arith.constant", "f.mlir:4:3: linalg.matmul"]


def test_printing_keeps_weights_and_indexing_maps():
    weights, matmul, *_ = ops_of(parse(str(parse(TEXT))))
    assert weights.value.get_values() == (1, 2, 3, 4)
    assert str(matmul.attributes["indexing_maps"].data[1]) == "affine_map<(d0, d1, d2) -> (d1, d2)>"


def test_resources_of_one_name_in_two_texts_stay_apart():
    parse(TEXT)
    assert ops_of(parse(TEXT.replace("003C", "0000")))[0].value.get_values() == (0, 2, 3, 4)


@pytest.mark.parametrize(
    ("literal", "values"),
    [
        ("0xFF800000", [-np.inf] * 2),
        ("[0x4B000000, 1.5]", [2**23, 1.5]),
        ("1.5", [1.5] * 2),
        ("[1.0, 2.0]", [1, 2]),
        ('"0x0000803F00000040"', [1, 2]),
    ],
)
def test_dense_constants(literal, values):
    module = parse(f"%c = arith.constant dense<{literal}> : tensor<2xf32>")
    assert list(module.body.block.first_op.value.get_values()) == values


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (path := tmp_path / "f.mlir").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    saved, clean = parse(read_source(path)), parse(TEXT)
    assert str(saved) == str(clean)
    assert list(map(describe, ops_of(saved))) == list(map(describe, ops_of(clean)))


def test_every_truncation_is_refused_with_a_place():
    for end in range(TEXT.index("{") + 1, len(TEXT) - 1):
        with pytest.raises(CubelineError, match=r"^f:\d+:\d+: "):
            parse(TEXT[:end], "f")


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (" // nothing\n", InputError, "f is empty"),
        ("a\0b", InputError, "not UTF-8 text"),
        ("%a = arith.negf %a : f32", InputError, "f:1:17: %a is used before it is defined"),
        ("Dear reader", InputError, "f:1:1: expected an op"),
        ('"builtin.module"() {a = "' + "x" * 5000, InputError, "f:1:25: "),
        ("module {" * 10_000, LimitError, "nesting is deeper than the limit of 64"),
        ("module attributes {a = " + "[" * 10_000, LimitError, "nesting"),
        ("%c = arith.constant dense<0.0> : tensor<100000x100000xf32>", LimitError, "constants"),
        ('%c = arith.constant dense<"0x0000803F00"> : tensor<2xf32>', InputError, "takes 8 bytes, not 5"),
        ("%c = arith.constant dense_resource<__elided__> : tensor<2xf32>", InputError, "no data for the resource"),
        ("\n %0 = torch.aten.mm %a, %b", UnsupportedError, "f:2:7: torch.aten.mm: .*linalg-on-tensors"),
        ("func.func @f(%a: f32) -> f16 {\n return %a : f32\n}", InputError, "f:2:2: func.return: "),
        ("func.func @f() {\n %c = arith.constant 1 : i32\n}", InputError, "f:2:2: arith.constant: .*terminator"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_text_is_refused_by_cause_and_place(text, error, message):
    with pytest.raises(error, match=message):
        parse(text, "f")


@pytest.mark.parametrize(
    ("data", "message"), [(b"ML\xefR\x0b", "bytecode"), (TEXT.encode("utf-16"), "not UTF-8"), (None, "cannot read")]
)
def test_bad_files_are_refused(tmp_path, data, message):
    if data:
        (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_source(tmp_path / "f")


def test_weights_do_not_count_as_code(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_CODE_BYTES", 100)
    parse(f'%c = arith.constant dense<"0x{"00" * 1000}"> : tensor<1000xi8>')
    with pytest.raises(LimitError, match="outside hexadecimal constants"):
        parse(TEXT)


def test_text_without_linalg_does_not_load_it():
    code = "import sys; from cubeline.compiler.driver.parsing import *; parse('module {}'); "
    code += "print('xdsl.dialects.linalg' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
