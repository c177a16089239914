import re
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import compile

EXAMPLE = (Path(__file__).parents[3] / "examples/hand_written.mlir").read_text()
UB, GM = 'memref<?xf32, "ub">', 'memref<?xf32, "gm">'


def with_constants(text):
    """Defines each `%c123` that the text uses, on the kernel's first line so that no other moves."""
    numbers = set(re.findall(r"%c(\d+)\b", text)) - set(re.findall(r"%c(\d+) =", text))
    constants = "".join(f" %c{number} = arith.constant {number} : index" for number in sorted(numbers))
    return re.sub(r"(func.func @kernel.*\{)", rf"\1{constants}", text)


@pytest.fixture(scope="session")
def example():
    """The hand-written example, after replacing some of its text and blanking the lines that match `without`."""

    def edited(*replacements, without=None, target=None):
        text = re.sub(rf".*(?:{without}).*", "", EXAMPLE) if without else EXAMPLE
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        return compile(with_constants(text), target)

    return edited


@pytest.fixture(scope="session")
def vector_kernel():
    """A kernel from %x to %y, 64 floats each, with %u and %v in UB and %w in the workspace. `body` starts on line 10.

    `copy(%x, %u)` stands for a copy of all 64, and `flag(V, MTE3)` for a set and its wait.
    """

    def copy(match):
        source, destination, count = match[1], match[2], match[3] or "%c64"
        types = (UB if name[1] in "uv" else GM for name in (source, destination))
        fields = f"bursts(%c1) length({count}) src_stride(%c0) dst_stride(%c0)"
        return f"dma.copy {source} to {destination} {fields} : {' to '.join(types)}"

    def kernel(body, cores=1, target=None, after=""):
        text = f"""func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {{
          %y = tile.launch @kernel(%x) : (tensor<64xf32>) -> tensor<64xf32>
          func.return %y : tensor<64xf32>
        }}
        func.func @kernel(%x: GM, %y: GM) {{
          %w = dma.alloc %c64 address(%c0) slots(1) : GM
          vector.cores %core of %c{cores} {{
            %u = dma.alloc %c64 address(%c0) slots(1) : UB
            %v = dma.alloc %c64 address(%c256) slots(1) : UB
            {body.strip()}
          }}
          {after}
          func.return
        }}"""
        text = re.sub(r"\bcopy\((%\w+), (%\w+)(?:, (%\w+))?\)", copy, text)
        text = re.sub(r"flag\((\w+), (\w+)\)", r"sync.set \1 to \2 event(%c0) sync.wait \1 to \2 event(%c0)", text)
        return compile(with_constants(text.replace("GM", GM).replace("UB", UB)), target)

    return kernel


@pytest.fixture(scope="session")
def operands():
    """For the example."""
    random = np.random.default_rng(0)
    return [random.integers(-2, 3, shape).astype(np.float16) for shape in ((128, 200), (200, 64))]


@pytest.fixture(scope="session", name="with_constants")
def with_constants_fixture():
    return with_constants
