"""One lowered kernel, as one Ascend C function."""

from collections.abc import Mapping
from dataclasses import dataclass

from ....dialects import sync, tile
from ....dialects.errors import UnsupportedError
from ....dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, Memory, ceil_div
from ....dialects.support.instruction import dtype_of
from ....dialects.support.location import located
from ....runtime.launch import Launch
from . import rules
from .expressions import Expr, expr
from .guards import Trust
from .names import Names
from .pointers import Pointer
from .statements import printed
from .writer import Writer

__all__ = ["Kernel", "kernel_of", "rules"]

Bounds = tuple[int, int]
"""The lowest and highest value."""
CUBE, VECTOR = CoreKind.CUBE, CoreKind.VECTOR


@dataclass(frozen=True)
class Kernel:
    qualifiers: str
    arguments: tuple[str, ...]
    """Declarations: the IR's arguments, the workspace if there is one, and then `parameters`."""
    has_workspace: bool
    parameters: tuple[str, ...]
    """The launch parameters that are not folded in, by their names in the IR."""
    body: str
    blocks: int


def kernel_of(launch: Launch, free: Mapping[str, Bounds], trust: Trust) -> Kernel:
    """The parameters in `free` become arguments."""
    names, function = Names("workspace"), launch.kernel
    pointers = [names.new(f"{(x.name_hint or 'arg').removesuffix('_gm')}_ptr") for x in function.args]
    used = {op.parameter.data for op in function.walk() if isinstance(op, tile.ParamOp)}
    sizes = {name: names.new(name) for name in launch.parameters if name in free and name in used}
    parameters = {name: expr(value) for name, value in launch.parameters.items()}
    parameters |= {name: Expr(text).within(*free[name]) for name, text in sizes.items()}

    writer = Writer(launch, names, parameters, trust)
    writer.call("InitSocState")
    for name, text in sizes.items():
        writer.call("fit", text, *free[name])
    saturation = writer.variable("outer_overflow_mode", "keep_infinities()", is_const=True)
    for argument, name in zip(function.args, pointers, strict=True):
        writer.define_pointer(argument, Pointer.in_gm(dtype_of(argument), expr(name)))
    writer.write(function.body.block)
    writer.call("PipeBarrier<PIPE_ALL>")
    writer.call("restore_overflow_mode", saturation)

    has_workspace = Memory.GM in launch.peak_bytes  # Even an empty one is named in code that other sizes would run.
    addresses = [*pointers, "workspace"] if has_workspace else pointers
    arguments = *(f"GM_ADDR {name}" for name in addresses), *(f"int64_t {name}" for name in sizes.values())
    qualifiers, blocks = _kind_and_blocks(writer)
    return Kernel(qualifiers, arguments, has_workspace, tuple(sizes), printed(writer.body, names), blocks)


def _kind_and_blocks(writer: Writer) -> tuple[str, int]:
    """A block is one core, or in a kernel of both kinds a cube core with its vector cores."""
    cores, flags = writer.cores, [op for op in writer.written if isinstance(op, sync.CrossCoreOp)]
    has_partners = any(op.group.data is not sync.Group.ALL for op in flags)
    if not has_partners and flags and cores[CUBE] == cores[VECTOR]:
        return "__schedmode__(1) __global__ __mix__(1, 1)", cores[CUBE]
    if not has_partners and not (cores[CUBE] and cores[VECTOR]):
        kind = VECTOR if cores[VECTOR] else CUBE
        ratio = "0, 1" if kind is VECTOR else "1, 0"
        return f"__schedmode__(1) __global__ __mix__({ratio})" if flags else f"__global__ __{kind}__", cores[kind]
    blocks = max(cores[CUBE], ceil_div(cores[VECTOR], VECTOR_CORES_PER_CUBE))
    started = {CUBE: blocks, VECTOR: blocks * VECTOR_CORES_PER_CUBE}
    for op in flags:
        if op.group.data is sync.Group.ALL and cores[kind := op.core_kind] != started[kind]:
            message = f"a card starts {started[kind]} {kind} cores for this kernel, and an `all` flag needs each one"
            raise UnsupportedError(located(op, f"{message}; give their section that many, not {cores[kind]}"))
    return f"__schedmode__(1) __global__ __mix__(1, {VECTOR_CORES_PER_CUBE})", blocks
