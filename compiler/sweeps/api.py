"""`sweep`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ...dialects.errors import InputError
from ...dialects.machine import chip_named
from ...dialects.support.attributes import as_flag, convert
from ..api import Target
from ..driver.selection import DEFAULT_POLICY, Policy, Selector
from ..problems.matmul import Matmul
from .results import Sweep
from .workload import Layer

if TYPE_CHECKING:
    from concurrent.futures import Executor

Source = str | PathLike[str] | Mapping[str, Any] | Iterable[Layer | Matmul | Sequence[int]]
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
    tp: int | None = None,
    cache: str = "cold",
    executor: "Executor | None" = None,
    workers: int | None = None,
    progress: bool | Progress = False,
) -> Sweep:
    """Simulates every matmul of `source` under each combination of target, type and policy.

    The source is a file (a table of shapes, a `kernel_details.csv` or a `config.json`), a configuration as a mapping,
    or matmuls. `tokens` and `tp`, the tensor-parallel size, apply to a configuration. The work goes to `executor`,
    or else to `workers` local processes: by default one for each core.
    """
    # These wait until here so that importing the package does not pay for them.
    from .grid import Grid
    from .reading import read_workload
    from .reading.cells import dtype_spelled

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
    dtypes = list(dict.fromkeys(dtype_spelled(str(each)) for each in _listed(dtype)))

    workload = read_workload(source, _listed(tokens), tp, needs_chip=not chips)
    grid = Grid(workload, chips or [workload.chip], dtypes or [None], policies, cache)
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


def _listed(given: _T | Iterable[_T] | None) -> list[_T]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        try:
            return list(dict.fromkeys(cast(Iterable[_T], given)))
        except TypeError:
            raise InputError(f"expected one value or a flat list of them, not {given!r:.80}") from None
    return [] if given is None else [cast(_T, given)]
