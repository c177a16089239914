"""A convolution as users describe it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from ...dialects.machine import F32, Mode
from ...dialects.spec.convolution import Sliding
from ...dialects.spec.epilogue import Epilogue
from ...dialects.spec.problem import Problem
from ...dialects.spec.storage import Storage
from .description import Description, Shape, check_choice


@dataclass(frozen=True)
class Conv2d(Description):
    """`y = relu(conv(x, w) * scale + bias)`, as PyTorch's `conv2d` has it, for NCHW images and FCHW weights.

    A program for it takes `x`, `w`, then the f32 scale and the bias, where there are any. As a product, the weights
    are A, of type `dtype`. One number stands for a pair, and a pair of paddings for both ends of each axis.
    """

    batch: int
    channels: int
    height: int
    width: int
    filters: int
    kernel: tuple[int, int]
    _: KW_ONLY
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Zeros at the top, bottom, left and right."""
    dilation: tuple[int, int] = (1, 1)

    def __post_init__(self) -> None:
        for name, count in (("kernel", 2), ("stride", 2), ("padding", 4), ("dilation", 2)):
            given = getattr(self, name)
            values: Sequence[object] = given if isinstance(given, Sequence) else [given]  # pyright: ignore[reportUnknownVariableType]
            if len(values) in (1, 2):
                object.__setattr__(self, name, [value for value in values for _ in range(count // len(values))])
        super().__post_init__()

    @property
    def _inputs_and_epilogue(self) -> tuple[list[Storage], Epilogue]:
        scales = {None: [], "tensor": [Storage((), F32)], "channel": [Storage((self.filters, 1, 1), F32)]}
        check_choice("scale", self.scale, tuple(scales))
        return self._epilogue(scales[self.scale], (self.filters, 1, 1))

    def _problem(self) -> Problem:
        (image, weights, *inputs), sliding = self.operands, Sliding(self.stride, self.padding, self.dilation)
        epilogue = self._inputs_and_epilogue[1]
        return Problem.convolving(image, weights, self._types[2], sliding, inputs, epilogue, Mode(self.mode))

    @property
    def operands(self) -> Sequence[Storage]:
        image = Storage((self.batch, self.channels, self.height, self.width), self._types[1])
        return (
            image,
            Storage((self.filters, self.channels, *self.kernel), self._types[0]),
            *self._inputs_and_epilogue[0],
        )

    @property
    def argument_shapes(self) -> list[Shape]:
        return [storage.shape[: 4 if number < 2 else 1] for number, storage in enumerate(self.operands)]
