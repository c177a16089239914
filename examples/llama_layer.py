"""A small Llama decoder layer from the transformers library, to a checked run and a report.

It needs the `torch` and `transformers` extras. Give it a file name, and it also saves the report as a page.
"""

import sys

import torch
from cubeline.compiler import compile
from transformers import LlamaConfig
from transformers.models.llama.modeling_llama import LlamaDecoderLayer, LlamaRotaryEmbedding

TOKENS = 64


class Layer(torch.nn.Module):
    """The library's layer takes its rotary embeddings by keyword. With no mask, its attention is causal."""

    def __init__(self, config):
        super().__init__()
        self.layer = LlamaDecoderLayer(config, layer_idx=0)

    def forward(self, hidden, cos, sin):
        return self.layer(hidden, position_embeddings=(cos, sin))


torch.manual_seed(0)
config = LlamaConfig(
    hidden_size=256, intermediate_size=512, num_attention_heads=4, num_key_value_heads=2, attn_implementation="sdpa"
)
layer = Layer(config).bfloat16().eval()
hidden = torch.randn(1, TOKENS, config.hidden_size).bfloat16()
inputs = hidden, *LlamaRotaryEmbedding(config)(hidden, torch.arange(TOKENS)[None])

program = compile(layer, inputs, target="910B2")

# `run` first checks every kernel for races, hangs and overflows. The tolerance is two of bf16's last places.
torch.testing.assert_close(program.run(*inputs), layer(*inputs), rtol=2**-6, atol=2**-6)
print("The result matches PyTorch's.\n")

report = program.profile()
for kernel in report.kernels:
    print(f"{kernel.time_us:6.1f} µs  {kernel.name}")
print(f"{report.time_us:6.1f} µs  in all, simulated on a {report.chip.name}")
if len(sys.argv) > 1:
    report.page().save(sys.argv[1])
