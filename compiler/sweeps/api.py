"""`sweep`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ...dialects.errors import InputError
from ...dialects.machine import chip_named
from ...dialects.support.attributes import as_flag, convert
from ..api import Target
from ..driver.selection import DEFAULT_POLICY, Policy, Selector
from ..policies.decision import Pins
from ..problems.attention import Attention
from ..problems.description import check_choice
from ..problems.matmul import Matmul
from .results import Sweep
from .rows import Pinned
from .workload import Layer

if TYPE_CHECKING:
    from concurrent.futures import Executor

Source = str | PathLike[str] | Mapping[str, Any] | Iterable[Layer | Matmul | Attention | Sequence[int]]
Progress = Callable[[int, int], None]
"""Is told how many simulations are done, and how many there are."""

_T = TypeVar("_T")


class SweepInterrupted(KeyboardInterrupt):
    """An interrupt that carries the rows finished before it."""

    def __init__(self, sweep: Sweep) -> None:
        super().__init__("the finished rows are in this exception's `sweep`")
        self.sweep = sweep


def sweep(
    source: Source,
    target: Target | Iterable[Target] | None = None,
    policy: str | Policy | Iterable[str | Policy] = DEFAULT_POLICY,
    *,
    dtype: str | Iterable[str] | None = None,
    tokens: int | Iterable[int] | None = None,
    batch: int | None = None,
    context: int | None = None,
    tp: int | Iterable[int] | None = None,
    ep: int | Iterable[int] | None = None,
    skew: float | None = None,
    layout_b: str | Iterable[str] | None = None,
    pins: Pins | Iterable[Pins] | None = None,
    cache: str = "cold",
    executor: "Executor | None" = None,
    workers: int | None = None,
    progress: bool | Progress = False,
) -> Sweep:
    """Simulates every kernel of `source` under each combination of target, policy, `dtype`, `layout_b` and `pins`.

    The source is a file (a table of shapes, a `kernel_details.csv` or a `config.json`), a configuration as a mapping,
    or matmuls. A configuration also takes: a scheme such as `w8a8` as its `dtype`; the `tokens` of a forward pass,
    its `batch` of sequences and their `context`; `tp` and `ep`, the tensor- and expert-parallel sizes to compare;
    and the `skew` of its routing. The work goes to `executor`, or else to `workers` local processes: by default one
    for each core.
    """
    # These wait until here so that importing the package does not pay for them.
    from .grid import Axes, Grid
    from .models.schemes import SCHEMES
    from .models.serving import Serving
    from .reading import read_workload
    from .reading.cells import dtype_spelled, layout_spelled

    if convert("cache", cache, str) not in ("cold", "warm"):
        raise InputError(f"cache is cold or warm, not {cache!r}")
    if workers is not None and (convert("workers", workers, int) < 1 or executor is not None):
        raise InputError("workers is 1 or more, and cannot be given together with an executor")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor is a concurrent.futures.Executor, not {type(executor).__name__}")
    if not callable(progress):
        progress = as_flag("progress", progress)
    chips = [chip_named(each) for each in _listed(target)]
    policies = [Selector.of(each, {}).policy for each in _listed(policy) or [DEFAULT_POLICY]]
    names = [str(each).strip().lower() for each in _listed(dtype)]
    dtypes = [name if name in SCHEMES else dtype_spelled(name) for name in names]
    layouts = list(dict.fromkeys(layout_spelled(str(each)) for each in _listed(layout_b)))
    for layout in layouts:
        check_choice("layout_b", layout, ("row", "col", "nz", "zn"))
    serving = Serving(tuple(_listed(tokens)), tuple(_listed(tp)), tuple(_listed(ep)), batch, context, skew)
    pinned = _pinned(pins)

    workload = read_workload(source, serving, needs_chip=not chips)
    if not workload.model:
        dtypes = [dtype_spelled(name) if name == "fp8" else name for name in dtypes]  # It also spells a type.
        if schemes := SCHEMES.keys() & dtypes:
            raise InputError(f"{min(schemes)} is a scheme, which applies only to a model's config.json")
    dtypes = list(dict.fromkeys(dtypes))
    values = chips or [workload.chip], dtypes or [None], policies, serving.tp or [None], serving.ep or [None]
    grid = Grid(workload, Axes(*values, layouts or [None], pinned or [()]), cache)
    try:
        if progress is True:
            from .terminal import progress_bar

            with progress_bar() as show:
                grid.run(executor, workers, show)
        else:
            grid.run(executor, workers, progress or (lambda done, total: None))
    except KeyboardInterrupt:
        raise SweepInterrupted(grid.result()) from None
    return grid.result()


def _pinned(pins: object) -> list[Pinned]:
    listed: list[object] = [{} if pins is None else pins]
    if isinstance(pins, Iterable) and not isinstance(pins, Mapping):
        listed = list(cast(Iterable[object], pins))
    if not all(isinstance(each, Mapping) for each in listed):
        raise InputError(f"pins is a dict from a schedule's fields to values, or a list of those; not {listed!r:.80}")
    return list(dict.fromkeys(tuple(Selector.of(DEFAULT_POLICY, cast(Pins, each)).pins.items()) for each in listed))


def _listed(given: _T | Iterable[_T] | None) -> list[_T]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        try:
            return list(dict.fromkeys(cast(Iterable[_T], given)))
        except TypeError:
            raise InputError(f"expected one value or a flat list of them, not {given!r:.80}") from None
    return [] if given is None else [cast(_T, given)]
