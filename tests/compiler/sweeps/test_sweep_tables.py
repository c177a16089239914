import pytest
from cubeline.compiler import InputError, Matmul
from cubeline.compiler.sweeps.reading.cells import dtype_spelled
from cubeline.dialects.machine import DTYPES

EXPECTED = [Matmul(8, 4096, 12000, dtype="bf16", layout_b="col"), Matmul(64, 32, 16)]


@pytest.mark.parametrize(
    "text",
    [
        "m,n,k,dtype,layout_b\n8,4096,12000,bf16,col\n64,32,16,,\n",
        "\ufeffK;Layout B;N;M;Data Type\r\n12000;Col;4096;8;BF16\r\n;;;;\r\n\r\n16;row;32;64;fp16",
        "sep=;\nm;n;k;dtype;layout_b\n8,0;4.096;12.000;bfloat16;column-major\n64;32;16\n",
        'M, N, K, dtype, transB\n8, "4,096", "12,000", torch.bfloat16, TRUE\n64, 32, 16, half, 0\n',
        "M N K of each layer\n\nm\tn\tk\tdtype\tlayout_b\t\t\n8.0\t4 096\t1.2E+04\tbf16\tT\t\t\n64\t32\t16\tN/A\t-\n",
        "m,n,k,dtype,layout_b\r# decode\r'8,4096,12_000,bf16,col\rm,n,k,dtype,layout_b\r#1,2,3\r64,32,16\r",
        "| shape | dtype | layout_b |\n|---|---|---|\n| 8x4096x12000 | bf16 | col |\n| 64 × 32 × 16 | | |\n",
        " m    n     k  dtype  layout_b\n 8 4096 12000  bf16   col\n64   32    16  f16    row  \n",
        ",m,n,k,dtype,layout_b,batch\n0,8,4096,12000,bf16,col,1\n1,64,32,16,f16,row,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    workload = read(text)
    assert ([layer.problem for layer in workload.layers], workload.bad_rows) == (EXPECTED, [])


def test_names_counts_and_measurements(read):
    workload = read(
        "Layer;M;N;K;Calls;Duration (µs);owner\n#1 café;1;2;3;1.024;1.234,5;me\nlater;;;;5;;\nTotal;1;2;3;1024\n"
    )
    (layer,) = workload.layers
    assert (layer.name, layer.count, layer.measured_us, layer.line) == ("#1 café", 1024, 1234.5, 2)
    assert (workload.skipped, workload.notes) == ({"no shape": 1, "a total": 1}, ["Columns not used: owner."])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1;2;3.5", "k is '3.5', which is not a whole number"),
        ("1;;3", "n is empty"),
        ("-1;2;3", "m is -1, and cannot be negative"),
        ("1;2;4.000", "k is '4.000', which may be 4 or 4000"),
        ("1;2;1e12", "the limit is"),
        ("1;2;3;f17", "unknown element type f17"),
        ("1;2;3;f16;col;no", "trans_b makes the layout row, and layout_b is col"),
        ("1;2;3;f16;;maybe", "neither true nor false"),
        ("1;2;3;f16;row;no;4", "it has 7 cells, and the header has 6"),
        ('"1"1;2;3', "a quote is misplaced"),
    ],
)
def test_a_bad_row_costs_only_itself(read, row, message):
    workload = read(f"m;n;k;dtype;layout_b;trans_b\n4;5;6\n{row}\n7;8;9\n")
    assert [layer.problem.m for layer in workload.layers] == [4, 7]
    ((line, error),) = workload.bad_rows
    assert line == 3
    assert message in error


def test_an_open_quote_does_not_swallow_rows_unnoticed(read):
    assert read('m,n,k,name\n1,2,3,a\n4,5,6,"b\n7,8,9,c\n').bad_rows[0][1].endswith("up to line 4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("1,2,3\n", "no header names the columns m, n and k"),
        ("m,n,k\n", "no matmul to simulate"),
        ("m,n,k\n1,2,x\n", "line 2: k is 'x'"),
        ("m,n,k,M\n1,2,3,4\n", "two columns are headed 'm'"),
        ("m,n,k\n1,2,3\n".encode("utf-16"), "save it as CSV UTF-8"),
        ("m,n,k\n1,2,3\n".encode("utf-16-le"), "save it as CSV UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_every_type_is_known_by_its_own_name():
    assert [dtype_spelled(name.upper()) for name in DTYPES] == list(DTYPES)
    others = {"DT_INT8": "i8", "FLOAT": "f32", "uint8": "u8", "fp8": "f8e4m3", "torch.float8_e4m3fn": "f8e4m3"}
    assert {name: dtype_spelled(name) for name in others} == others
