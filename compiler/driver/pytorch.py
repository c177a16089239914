"""PyTorch's modules and tensors. It is optional, and is never imported here: whoever holds one of these already has."""

import sys
import warnings
from functools import partial
from importlib import import_module
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...dialects.errors import InputError, UnsupportedError


class Module(Protocol):
    """A `torch.nn.Module`."""

    def named_parameters(self) -> Any: ...


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def exported(module: Module, example_inputs: Any, dynamic_shapes: object = None) -> str:
    """The module's `forward` in linalg, with its parameters as constants."""
    inputs: list[Any] = list(example_inputs) if type(example_inputs) in (tuple, list) else [example_inputs]
    if not all(map(is_tensor, inputs)):
        raise InputError("a PyTorch module needs example_inputs: a tensor for each argument of its forward")
    try:
        fx = import_module("torch_mlir.fx")
    except ImportError:
        raise UnsupportedError("a PyTorch module needs torch-mlir: pip install 'cubeline[torch]'") from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # About PyTorch's insides, which its user cannot act on.
            options = {"output_type": "linalg-on-tensors", "dynamic_shapes": dynamic_shapes}
            return str(fx.export_and_import(module, *inputs, decomposition_table=_decompositions(), **options))
    except Exception as error:  # Tracing runs the user's code, which may raise anything.
        cause = " ".join(str(error).split())[:400]
        raise UnsupportedError(f"torch-mlir cannot export {type(module).__name__}: {cause}") from error


def _decompositions() -> dict[Any, Any]:
    """PyTorch computes these ops in f32. torch-mlir would keep their sums in f16, where they soon overflow."""
    aten = sys.modules["torch"].ops.aten
    sums = aten.mean.default, aten.mean.dim, aten.linalg_vector_norm.default, aten.linalg_norm.default
    table = import_module("torch_mlir.extras.fx_decomp_util").get_decomposition_table()
    return {**table, **{op: partial(_in_f32, op) for op in sums}, aten.rms_norm.default: _rms_norm}


def _rms_norm(x: Any, shape: list[int], weight: Any = None, eps: float | None = None) -> Any:
    """torch-mlir would also drop the default `eps`."""
    torch = sys.modules["torch"]
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    mean_square = (wide * wide).mean(list(range(-len(shape), 0)), keepdim=True)
    normalised = wide * torch.rsqrt(mean_square + (torch.finfo(wide.dtype).eps if eps is None else eps))
    return (normalised if weight is None else normalised * weight).to(x.dtype)


def _in_f32(op: Any, x: Any, *args: Any, **options: Any) -> Any:
    if not x.is_floating_point() or x.element_size() >= 4 or options.get("dtype"):
        return NotImplemented
    return op(x.float(), *args, **options).to(x.dtype)


def to_array(tensor: Any) -> NDArray[Any]:
    """On the CPU, it shares the tensor's memory. NumPy lacks bf16 and fp8, so those cross as their bits."""
    narrow = _ml_dtype(str(tensor.dtype).removeprefix("torch."))
    if narrow is None:
        return tensor.numpy(force=True)
    bits = getattr(sys.modules["torch"], f"int{8 * tensor.element_size()}")
    return tensor.detach().view(bits).numpy(force=True).view(narrow)


def to_tensor(array: NDArray[Any]) -> Any:
    """An array of a type that PyTorch lacks stays an array."""
    torch, name = sys.modules["torch"], array.dtype.name
    if _ml_dtype(name) is None:
        return torch.from_numpy(np.asarray(array))
    if not name.startswith(("bfloat16", "float8")) or not hasattr(torch, name):
        return array
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, name))


def _ml_dtype(name: str) -> Any:
    """None for a type that NumPy has, which spares a slow import."""
    return None if hasattr(np, name) else getattr(import_module("ml_dtypes"), name, None)
