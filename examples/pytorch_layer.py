"""A PyTorch layer, from export to report. It needs the `torch` extra."""

import numpy as np
import torch
from cubeline.compiler import compile
from torch_mlir import fx

torch.manual_seed(0)
layer = torch.nn.Sequential(torch.nn.Linear(512, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 512)).half()
tokens = torch.randn(96, 512).half()

exported = fx.export_and_import(layer, tokens, output_type="linalg-on-tensors")
program = compile(str(exported), target="910B2")

with torch.no_grad():
    np.testing.assert_allclose(program.run(tokens.numpy()), layer(tokens).numpy(), atol=2e-3)
print(program.profile())
