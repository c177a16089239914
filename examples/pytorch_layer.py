"""A PyTorch layer, from module to report. It needs the `torch` extra."""

import torch
from cubeline.compiler import compile

torch.manual_seed(0)
layer = torch.nn.Sequential(torch.nn.Linear(512, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 512)).half()
tokens = torch.randn(96, 512).half()

program = compile(layer, tokens, target="910B2")

torch.testing.assert_close(program.run(tokens), layer(tokens), rtol=0, atol=2e-3)
print(program.profile())
