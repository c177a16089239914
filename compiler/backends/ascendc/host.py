"""A plan, as the host sees it: the kernels' functions, where each buffer lies, and the launches in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ....dialects.dma import slot_alignment
from ....dialects.machine import Memory, round_up
from ....dialects.spec.schedule import Schedule
from ....runtime.launch import Launch
from ....runtime.trace.limits import MAX_INDEX
from ...driver.bias import bias_limits
from ...driver.plan import Plan, Step, Tensor
from .expressions import Expr, expr
from .guards import Trust
from .kernel import Bounds, Kernel, kernel_of
from .names import Names
from .sizes import OpenSizes, open_sizes
from .statements import text_of

_ALIGNMENT = slot_alignment(Memory.GM)


@dataclass(frozen=True)
class Array:
    """An argument or a result of the program."""

    name: str
    tensor: Tensor
    shape: list[str]
    bytes: str
    limit: int | None = None
    """For an i32 bias that starts Mmad's sum, the largest magnitude that it may hold."""


@dataclass(frozen=True)
class Call:
    function: str
    blocks: int
    arguments: list[str]
    step: Step
    number: int
    """Of the step in the plan."""


@dataclass(frozen=True)
class Copy:
    """Of a result that no kernel writes in its own place, such as an argument that is returned."""

    destination: str
    source: str
    bytes: str


@dataclass
class Host:
    open: OpenSizes
    inputs: list[Array] = field(default_factory=list[Array])
    results: list[Array] = field(default_factory=list[Array])
    constants: bytes = b""
    """All of them, as they lie in GM."""
    workspace_bytes: int = 0
    """What passes from kernel to kernel, and after that the kernels' own workspace."""
    kernels: dict[Kernel, str] = field(default_factory=dict[Kernel, str])
    calls: list[Call] = field(default_factory=list[Call])
    copies: list[Copy] = field(default_factory=list[Copy])

    @property
    def pointers(self) -> list[str]:
        """Those that `launch` takes, in order."""
        arrays = [array.name for array in self.inputs + self.results]
        return [*arrays, "constants", "workspace"] if self.constants else [*arrays, "workspace"]

    @property
    def signature(self) -> str:
        return ", ".join(["void* stream", *(f"uint8_t* {name}" for name in self.pointers), "const Sizes& sizes"])


def host_of(plan: Plan, name: str, argument_names: Sequence[str], *, generic: bool, is_sound: bool | None) -> Host:
    """`is_sound` says whether the checks have passed every launch, and is None if they did not run."""
    host = Host(open_sizes(plan) if generic else OpenSizes())
    names = Names("are_within_bounds", "constants", "launch", "sizes", "stream", "workspace")
    result_names = ["result"] * len(plan.results)
    limits = _bias_limits(plan)
    host.inputs = [
        replace(_array(host, names.new(x), y), limit=limits.get(y.buffer))
        for x, y in zip(argument_names, plan.arguments, strict=True)
    ]
    host.results = [_array(host, names.new(x), y) for x, y in zip(result_names, plan.results, strict=True)]
    places = _place_buffers(host, plan)
    scratch = expr("workspace") + host.workspace_bytes
    host.workspace_bytes += max((step.launch.workspace_bytes for step in plan.steps), default=0)

    written: dict[tuple[Launch, Schedule | None], Kernel] = {}
    for number, step in enumerate(plan.steps):
        if (key := (step.launch, step.schedule)) not in written:
            free = _free_parameters(step, host.open) if generic else {}
            written[key] = kernel_of(step.launch, free, _trust_in(step, host.open, generic, is_sound))
        if not (kernel := written[key]).blocks:
            continue
        if kernel not in host.kernels:
            own_name = step.launch.kernel.sym_name.data
            host.kernels[kernel] = names.new(own_name if own_name == name else f"{name}_{own_name}")
        arguments = [places[tensor.buffer] + tensor.offset for tensor in step.arguments]
        if kernel.has_workspace:
            arguments.append(scratch)
        arguments += (host.open.parameters.get(x) or expr(step.launch.parameters[x]) for x in kernel.parameters)
        host.calls.append(Call(host.kernels[kernel], kernel.blocks, list(map(text_of, arguments)), step, number))

    for result in host.results:
        source = text_of(places[result.tensor.buffer] + result.tensor.offset)
        available = plan.sizes[result.tensor.buffer] - result.tensor.offset  # A slice lacks its last gap.
        if source != result.name and available and result.tensor.storage.nbytes:
            size = result.bytes if available >= result.tensor.storage.nbytes else str(available)
            host.copies.append(Copy(result.name, source, size))
    return host


def _trust_in(step: Step, opened: OpenSizes, generic: bool, is_sound: bool | None) -> Trust:
    if is_sound and not generic:
        return Trust.CHECKED
    has_bounds = not generic or bool(opened.sizes)
    return Trust.NOT_TOO_SMALL if step.schedule and has_bounds and is_sound is not False else Trust.NONE


def _array(host: Host, name: str, tensor: Tensor) -> Array:
    return Array(name, tensor, list(map(text_of, host.open.shape_of(tensor))), text_of(host.open.bytes_of(tensor)))


def _bias_limits(plan: Plan) -> dict[int, int]:
    """The strictest for each buffer that has any."""
    limits: dict[int, int] = {}
    for step in plan.steps:
        for tensor, limit in bias_limits(step).items():
            limits[tensor.buffer] = min(limit, limits.get(tensor.buffer, limit))
    return limits


def _place_buffers(host: Host, plan: Plan) -> dict[int, Expr]:
    places = {array.tensor.buffer: expr(array.name) for array in host.inputs}
    constants = bytearray()
    for number, data in plan.constants.items():
        constants += bytes(-len(constants) % _ALIGNMENT)
        places[number] = expr("constants") + len(constants)
        constants += data.tobytes()
    host.constants = bytes(constants)
    for array in host.results:
        tensor = array.tensor
        if tensor.offset == 0 and tensor.storage.nbytes == plan.sizes[tensor.buffer]:
            places.setdefault(tensor.buffer, expr(array.name))
    for number, size in enumerate(plan.sizes):
        if number not in places:
            places[number] = expr("workspace") + host.workspace_bytes
            host.workspace_bytes += round_up(size, _ALIGNMENT)
    return places


def _free_parameters(step: Step, opened: OpenSizes) -> dict[str, Bounds]:
    """A schedule's parameters stay folded in, since they decide the buffers."""
    if opened.sizes:
        return {name: (value.low, value.high) for name, value in opened.parameters.items()}
    folded = step.schedule.parameters if step.schedule else {}
    return {name: (min(value, 0), MAX_INDEX) for name, value in step.launch.parameters.items() if name not in folded}
