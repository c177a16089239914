import pytest
from cubeline.compiler import InputError, Layer, Matmul, sweep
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
        "times:\n   M  N  K  a_type w_layout  us\n0  8.0  4096.0  12000.0  bf16  col  1.5\n1 64 32 16 f16 row 0.2\n",
        "# m n k dtype layout_b\n8.000e+00 4.096e+03 1.200e+04 bf16 col\n64 32 16 f16 row\n",
        "```csv\nm,n,k,dtype,layout_b\n8,4096,12000,bf16,col\n64,32,16\n```\n",
        "# n,m,k\nm,n,k,dtype,layout_b\n8,4096,12000,bf16,col\n64,32,16\n",
        'm,n,k,dtype,layout_b\n8,"4.096","12.000",bf16,col\n64,32,16\n',
        "shape,type,lhs_dtype,transpose_x2,accum\n8x4.096x12.000,MatMul,bf16,1,f32\n64x32x16,MatMul,f16,0,f32\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    workload = read(text)
    assert ([layer.problem for layer in workload.layers], workload.bad_rows) == (EXPECTED, [])


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", " ", "; ", " | "])
def test_a_table_of_only_the_sizes(read, delimiter):
    workload = read("M,N,K\n16,16,10240\n300,200,100\n".replace(",", delimiter))
    assert [layer.problem for layer in workload.layers] == [Matmul(16, 16, 10240), Matmul(300, 200, 100)]


@pytest.mark.parametrize(
    ("label", "skipped"),
    [
        *((label, {}) for label in ("#1", "#12 qkv", "%dot.3", "/model/0", "-1")),
        *((label, {"a comment": 1}) for label in ("# old", "#old", "# 1", "//old", "-- old", "% old", "; old")),
        ("Sum", {"a total": 1}),
    ],
)
@pytest.mark.parametrize("heading", ["name", "id,name", "owner"])
def test_every_row_is_a_layer_or_is_counted(read, heading, label, skipped):
    cells = ",x" * heading.count(",")
    workload = read(f"{heading},m,n,k\n{label}{cells},512,512,512\nx{cells},16,16,16\n")
    assert (len(workload.layers), workload.skipped, workload.bad_rows) == (2 - len(skipped), skipped, [])


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("A,B,batch_count", "f32:column,f32:row,1", {"dtype": "f32", "dtype_b": "f32", "layout_a": "col"}),
        ("A,B,D", "s8:row,s8:column,s32:row", {"dtype": "i8", "dtype_b": "i8", "out_dtype": "i32", "layout_b": "col"}),
        ("padding_a", "nz", {}),
        ("B,C", "4,256", {"batch": 4}),
        ("dtype,type_a,num_batches", "bf16,bf16,3", {"dtype": "bf16", "batch": 3}),
        ("type,bs,groups,layout,transformer,batch_time_us,fp16_tflops", "attention,1,1,,gpt,3.5,1", {}),
    ],
)  # fmt: skip
def test_columns_that_describe_the_matmul_are_used(read, headings, cells, expected):
    assert read(f"m,n,k,{headings}\n16,32,64,{cells}\n").layers[0].problem == Matmul(16, 32, 64, **expected)


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [
        ("elem", "fp32", "'elem' gives a type"),
        ("type_name", "bfloat16", "'type_name' gives a type"),
        ("type", "fp61", "unknown element type fp61"),
        ("scheme", "W8A8", "'scheme' gives a type"),
        ("use_fp8", "true", "'use_fp8' gives a type"),
        ("dtype,precision", "f16,int8", "'precision' gives a type"),
        ("accum", "f16", "'accum' gives a type"),
        ("C,D", "f32:row,f16:row", "'C' gives a type"),
        ("ops", "TN", "'ops' gives a layout"),
        ("order", "column-major", "'order' gives a layout"),
        ("isTransposed", "1", "'isTransposed' gives a layout"),
        ("lda", "16", "'lda' gives a layout"),
        ("w_bits", "4", "'w_bits' gives a type"),
        ("G", "8", "'G' gives a batch"),
        ("E", "64", "'E' gives a batch"),
        ("bs", "8", "'bs' gives a batch"),
        ("batch,batch_count", "2,8", "'batch_count' gives a batch"),
    ],
)
def test_or_else_the_table_is_refused(read, headings, cells, message):
    with pytest.raises(InputError, match=message):
        read(f"m,n,k,{headings}\n16,32,64,{cells}\n")


def test_the_csv_of_a_sweep_is_a_table_of_its_layers(read):
    problems = [Matmul(16, 32, 64, dtype="i8", scale="channel", batch=2), Matmul(16, 16, 16, layout_b="nz", bias=True)]
    result = sweep(map(Layer, ("# old", "Total"), problems), policy="catlass", workers=1)
    assert {x.name: x.problem for x in read(result.to_csv()).layers} == {x.layer.name: x.problem for x in result.rows}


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
        ("#DIV/0!;2;3", "m is '#DIV/0!', which is not a whole number"),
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
        ("m,n,depth\n1,2,3\n", "line 1 heads a table of shapes, but has no column for k"),
        ("Input Shapes,Average Duration(us)\n", "line 1 heads a profile, but has no column for type"),
        ("m n k Triton (TFLOPS)\n1 2 3 4.5\n", "if a heading or a cell holds spaces"),
        ("m,n,k\n1,2,3\nk,n,m\n4,5,6\n", "line 3 is the header of a second table"),
        ("m,n,k\n16,1.000,64\n", "n is '1.000', which may be 1 or 1000"),
        ("m,n,k,count\n16,4,096,64\n", "4,096 may be one number or two cells"),
        ("name m n k count\n16 32 64 2\n", "it has 4 cells, and the header has 5"),
        ("m,n,k,A,B\n1,2,3,real:row,f32:row\n", "line 2: unknown element type real"),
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
