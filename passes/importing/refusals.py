"""Work that is out of scope, by the name that its user knows."""

import re

from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from ...dialects.support.location import name_of

_KINDS = {
    r"linalg\.pooling.*|.*\.select_and_scatter": "pooling",
    r".*\.reduce_window": "pooling or cumulative sums",
    r".*\.scan": "cumulative sums",
    r".*\.(sort|top_?k)": "sorting",
    r".*\.(dynamic_)?gather|.*\.torch_index_select": "gathers",
    r".*\.scatter": "scatters",
    r"stablehlo\.(real_)?dynamic_(update_)?slice": "slices whose start is computed",
    r"linalg\.depthwise_conv.*": "depthwise convolutions",
    r"linalg\.conv_2d_.*g.*": "grouped convolutions",
    r"linalg\.conv_1d.*": "1-D convolutions",
    r"linalg\.conv_3d.*": "3-D convolutions",
    r"(scf|stablehlo)\.(if|case|for|while)": "control flow",
}
_PATTERN = re.compile("|".join(f"(?P<kind{number}>{pattern})" for number, pattern in enumerate(_KINDS)))


def refusal_of(op: Operation) -> str:
    kind = _kind_of(op)
    return f"cubeline does not compile {kind}" if kind else "cubeline cannot compile this op"


def first_out_of_scope(op: Operation) -> Operation | None:
    """The op itself, or one in its body."""
    return next(filter(_kind_of, op.walk()), None)


def _kind_of(op: Operation) -> str | None:
    if match := _PATTERN.fullmatch(name_of(op)):
        return list(_KINDS.values())[int(str(match.lastgroup).removeprefix("kind"))]
    if name_of(op) == "tensor.extract" and any(map(_comes_from_an_argument, op.operands[1:])):
        return "gathers, such as an embedding's"
    if name_of(op) == "tensor.insert_slice" and _spreads_an_image(op):
        return "transposed convolutions"
    return None


def _comes_from_an_argument(index: SSAValue) -> bool:
    """Whether a generic's index is an element of one of the function's own arguments."""
    while isinstance(index, OpResult) and name_of(index.op) in ("arith.index_cast", "arith.select"):
        index = index.op.operands[-1]
    generic = index.block.parent_op() if isinstance(index, BlockArgument) else None
    if not isinstance(index, BlockArgument) or generic is None or name_of(generic) != "linalg.generic":
        return False
    return isinstance(generic.operands[index.index], BlockArgument)


def _spreads_an_image(op: Operation) -> bool:
    """PyTorch writes a transposed convolution as a plain one of an image with zeros between its pixels."""
    return any(name_of(use.operation).startswith("linalg.conv_") and use.index == 0 for use in op.results[0].uses)
