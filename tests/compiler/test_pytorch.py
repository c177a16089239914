"""PyTorch's modules and tensors, in and out."""

import subprocess
import sys

import pytest
from cubeline.compiler import InputError, Matmul, UnsupportedError, compile


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_cubeline_does_not_import_pytorch():
    code = "import sys; from cubeline.compiler import *; compile(Matmul(1, 1, 2), policy='catlass')"
    code += ".run([[1, 2]], [[3], [4]]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("dtype", "name"), [("bf16", "bfloat16"), ("f16", "float16"), ("f32", "float32")])
def test_tensors_give_a_tensor(torch, dtype, name):
    a = (torch.arange(24).reshape(4, 6) % 5).to(getattr(torch, name)).requires_grad_()
    program, expected = compile(Matmul(4, 4, 6, dtype=dtype), policy="catlass"), (a @ a.T).detach()
    torch.testing.assert_close(program.run(a, a.T), expected)
    torch.testing.assert_close(program.reference(a, a.T), expected)
    out = torch.zeros_like(expected).T
    assert program.run(a, a.T, out=out) is out
    torch.testing.assert_close(out, expected)


def test_a_tensor_without_data_is_refused(torch):
    with pytest.raises(InputError, match="argument 0 is not an array"):
        compile(Matmul(2, 2, 2), policy="catlass").run(*[torch.empty(2, 2, device="meta")] * 2)


def test_a_module_compiles_for_any_batch(torch):
    pytest.importorskip("torch_mlir")
    torch.manual_seed(0)
    norm, x = torch.nn.LayerNorm(32).bfloat16(), torch.randn(9, 32).bfloat16()
    program = compile(norm, example_inputs=[x[:4]], target="950PR", dynamic_shapes=[{0: torch.export.Dim("n")}])
    assert program.chip.name.startswith("950PR")
    torch.testing.assert_close(program.run(x), norm(x))
    with pytest.raises(InputError, match="needs example_inputs"):
        compile(norm, "950PR")
    with pytest.raises(UnsupportedError, match="torch-mlir cannot export LayerNorm"):
        compile(norm, x[:, :8])
    with pytest.raises(UnsupportedError, match=r"dropout, call eval\(\)"):
        compile(torch.nn.Dropout(), x.float())


@pytest.fixture
def check(torch):
    """Holds a function's compiled result against PyTorch's own, and gives the program."""
    pytest.importorskip("torch_mlir")
    torch.manual_seed(0)

    def check(function, *inputs):
        module = type("Function", (torch.nn.Module,), {"forward": lambda self, *args: function(*args)})()
        program = compile(module, inputs, policy="catlass")
        torch.testing.assert_close(program.run(*inputs), function(*inputs))
        return program

    return check


def test_sums_of_f16_do_not_overflow(torch, check):
    x = (torch.randn(3, 512) * torch.tensor([[20], [0.003], [0]]) + torch.tensor([[200], [0], [0]])).half()
    check(lambda x, w: (torch.rms_norm(x, [512], w), x.mean(-1), x.norm(dim=-1)), x, torch.randn(512).half())
    check(lambda x: torch.linalg.norm(x, dim=-1), x)


def test_variances_of_one_tensor_share_their_mean(torch, check):
    check(lambda x: (x.var(-1), x.std(-1, correction=0)), torch.randn(5, 37) + 100)


def test_a_causal_mask_over_left_padding_hides_all_keys_alike(torch, check):
    """The first queries see only padding, so each takes the mean of all the values."""
    later, lowest = torch.ones(9, 9).triu(1).bool(), torch.finfo(torch.float32).min

    def attend(q, k, v, padding):
        return (q @ k.T).masked_fill(padding, lowest).masked_fill(later, lowest).softmax(-1) @ v

    (*_, kernel) = check(attend, *torch.randn(3, 9, 16), torch.arange(9) < 3).profile().kernels
    assert "masked attention" in kernel.name


def test_a_constant_mask_of_truth_values_is_causal(torch, check):
    later = torch.ones(9, 9).triu(1).bool()
    program = check(lambda q, k, v: (q @ k.T).masked_fill(later, -torch.inf).softmax(-1) @ v, *torch.randn(3, 9, 16))
    assert "causal" in str(program.profile())
