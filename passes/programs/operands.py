"""A kernel's arguments as matrices, whose sizes are launch parameters."""

from dataclasses import dataclass
from functools import cached_property

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import SSAValue

from ...dialects import tile
from ...dialects.machine import Layout, Memory, round_up
from ...dialects.spec.convolution import Window
from ...dialects.spec.factors import Factor
from ...dialects.spec.problem import Operand, Signature
from ...dialects.spec.schedule import ScheduleParameters
from ...dialects.support.attributes import MatrixKind, MatrixType
from ...dialects.support.syntax import INDEX
from ..mapping.im2col import in_channel_groups
from ..support.builder import Index, emit, maximum, minimum, select
from ..support.matrix import Matrix


def parameter(name: str) -> Index:
    return Index(tile.ParamOp.of(INDEX, parameter=StringAttr(name)).result).named(name)


def schedule_parameters() -> ScheduleParameters[Index]:
    return ScheduleParameters(*map(parameter, ScheduleParameters._fields))


@dataclass(frozen=True)
class Operands:
    """The names of the parameters are those of `Problem.parameters`."""

    signature: Signature
    pointers: dict[str, SSAValue]
    m: Index
    n: Index
    k: Index
    batch: Index | None

    @staticmethod
    def of(signature: Signature, arguments: tuple[SSAValue, ...]) -> "Operands":
        pointers = {operand.name: pointer for operand, pointer in zip(signature.operands, arguments, strict=True)}
        for name, pointer in pointers.items():
            pointer.name_hint = f"{name}_gm"
        batch = parameter("batch") if signature.is_batched else None
        return Operands(signature, pointers, parameter("m"), parameter("n"), parameter("k"), batch)

    def output(self, is_dense: bool = False) -> Matrix:
        return self._view(self._operands["c"], self.m, self.n, is_dense)

    def inputs(self) -> list[Matrix]:
        return [self._view(operand, self.m, self.n) for operand in self.signature.inputs]

    def factor(self, name: str, bypass_l2: bool = False) -> Matrix:
        """A or B, with its scales or indices if it has them."""
        operand, side = self._operands[name], self.m if name == "a" else self.n
        factor = Factor(name, operand.dtype, operand.layout, self.signature.mode)
        stored = self._view(operand, *factor.orient(side, self.k // factor.k_per_element), bypass_l2=bypass_l2)
        if (part := factor.auxiliary) is None:
            return stored
        auxiliary = self._view(self._operands[part.name], *factor.orient(side, self.k // part.k_per_element))
        return stored.decoded(*factor.orient(side, self.k), auxiliary=auxiliary.value).named(f"{name}_decoded")

    def matrix(self, name: str, rows: Index, cols: Index, bypass_l2: bool = False) -> Matrix:
        return self._view(self._operands[name], rows, cols, bypass_l2=bypass_l2)

    def broadcast_factor(self, name: str) -> Matrix:
        """With K = 1, A has one value for each row of C, and B one for each column."""
        layout = Layout.PER_ROW if name == "a" else Layout.PER_COL
        return self._view(Operand(name, self._operands[name].dtype, layout), self.m, self.n, is_dense=True)

    def convolution_factors(self, vector_cores: Index) -> tuple[Matrix, Matrix]:
        """The images' im2col matrices, and the filters as columns. Both have their channels in groups of C0."""
        image, filters = self._operands["a"], self._operands["b"]
        channels, taps, c0 = parameter("channels"), parameter("b_stride"), filters.dtype.c0
        depth = round_up(channels, c0) * taps
        # Filters whose channels fill whole groups convert the same as one wide matrix, and in larger pieces.
        stack = select((channels % c0).equals(0), maximum(self.n, 1), 1)
        batch = [self.n // stack, taps * channels * stack]
        stacked = Matrix.view(self.pointers["b"], Layout.COL, taps, channels * stack, taps, batch=batch)
        grouped = in_channel_groups("filters", stacked, vector_cores)
        a = emit(
            tile.Im2colOp,
            MatrixType(MatrixKind(image.dtype, Layout.NZ, Memory.GM)),
            image=self._view(image, parameter("a_stride"), channels).value,
            **{"rows": self.m, "cols": depth, "cores": vector_cores, "room": parameter("patch")},
            window=list(map(parameter, Window._fields)),
        )
        return Matrix(a.result).named("im2col"), Matrix.view(grouped.storage, Layout.COL, depth, self.n, depth).named(
            "b"
        )

    @cached_property
    def _operands(self) -> dict[str, Operand]:
        return {operand.name: operand for operand in self.signature.operands}

    def _view(
        self, operand: Operand, rows: Index, cols: Index, is_dense: bool = False, bypass_l2: bool = False
    ) -> Matrix:
        name, batch = operand.name, list[Index]()
        if self.batch is not None:  # A stride of zero means that the batch shares one matrix, or is empty.
            between = parameter(f"{name}_batch_stride")
            batch = [select(between > 0, self.batch, minimum(self.batch, 1)), between]
        stride = None if is_dense else parameter(f"{name}_stride")
        view = Matrix.view(self.pointers[name], operand.layout, rows, cols, stride, batch=batch, bypass_l2=bypass_l2)
        return view.named(name)
