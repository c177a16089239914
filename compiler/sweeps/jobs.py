"""Simulates distinct problems, here or on an executor's workers."""

import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from ...dialects.errors import CubelineError
from ...dialects.machine import Chip
from ...dialects.spec.attention import AttentionProblem
from ...dialects.spec.problem import Problem
from ...runtime.timing.critical import by_unit
from ..api import compile
from ..driver.selection import Policy, suited_to
from .quantise import Quantise
from .rows import Outcome, Pinned
from .workload import Kernel

_FEWEST_FOR_A_POOL = 8
"""Fewer jobs of an ordinary size are done before new processes would be warm."""
_FEWEST_BATCHES = 256
_LARGEST_BATCH = 16
_SMALL = 2**33
"""Multiplications."""
_LARGE = 2**37
"""Multiplications whose search takes longer than a new process needs to start."""
_RESTARTS = 3
_IDLE_SECONDS = 60
"""Workers outlive a sweep by this much, so that the next one finds their kernels compiled."""


@dataclass(frozen=True)
class Job:
    """Jobs are equal if they simulate the same thing, however their kernels were spelled."""

    kernel: Kernel = field(compare=False)
    chip: Chip
    policy: str | Policy
    cache: str
    group_sizes: tuple[int, ...] | None = None
    pins: Pinned = ()
    problem: Problem | AttentionProblem = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "problem", self.kernel.problem)

    @property
    def size(self) -> int:
        problem = self.problem
        if isinstance(problem, AttentionProblem):
            return problem.batch * problem.heads * max(problem.q_len, 16) * problem.kv_len * problem.head_dim
        return max(problem.batch * max(problem.m, 128), 128 * problem.b.batch) * problem.n * problem.k

    @property
    def is_quick(self) -> bool:
        return self.policy in ("catlass", "vendor") and self.size <= _SMALL

    def run(self) -> Outcome:
        try:
            # A new Matmul has this process's element types, where an unpickled one has copies.
            source = self.kernel.module() if isinstance(self.kernel, Quantise) else replace(self.kernel)
            program = compile(source, self.chip, suited_to(self.cache, self.policy), **dict(self.pins))
            tables: dict[str, Any] = {"group_sizes": self.group_sizes} if self.group_sizes else {}
            report = program.profile(self.cache, **tables)
            compute = sum(kernel.profile.mmad_cycles for kernel in report.kernels) / self.chip.cube_cores
            return Outcome(
                report.cycles,
                report.time_us,
                report.cube_utilization,
                program.schedule if report.kernels else None,
                is_extended=report.is_extended,
                bound_cycles=report.bound_cycles,
                bound_by=("HBM" if compute < report.bound_cycles else "cube") if report.bound_cycles else None,
                bottleneck=next(iter(by_unit(report.critical_path)), None),
            )
        except CubelineError as error:
            return Outcome(error=str(error))
        except Exception as error:  # Such as a fault in the user's policy: it costs one row, not the sweep.
            return Outcome(error=f"unexpected {error!r}")


Record = Callable[[Job, Outcome], None]
Batches = dict[Future[list[Outcome]], list[Job]]
Lost = dict[Job, Exception]
"""Jobs that a worker did not answer."""


def run_all(jobs: Sequence[Job], record: Record, executor: Executor | None, workers: int | None) -> None:
    """Records each job's outcome as it arrives.

    Small jobs go first, so that most rows are done early. The rest start with the largest, so workers end together.
    """
    jobs = sorted(jobs, key=lambda job: (job.size > _SMALL, -job.size))
    if executor is not None:
        batches = _submit(executor, jobs)
        try:
            lost = _collect(batches, record)
        finally:
            for future in batches:
                future.cancel()
    elif workers == 1 or len(jobs) < 2 or not (workers or _is_worth_a_pool(jobs)):
        for job in jobs:
            record(job, job.run())
        return
    else:
        lost = _run_in_processes(jobs, record, min(workers or import_module("loky").cpu_count(), len(jobs)))
    for job, error in lost.items():
        reason = str(error).partition("\n")[0]
        record(job, Outcome(error=f"a worker failed: {type(error).__name__}: {reason}"))


def _is_worth_a_pool(jobs: Sequence[Job]) -> bool:
    return len(jobs) >= _FEWEST_FOR_A_POOL or sum(job.size >= _LARGE for job in jobs) > 1


def _run_in_processes(jobs: Sequence[Job], record: Record, workers: int) -> Lost:
    """A worker that dies, as for lack of memory, takes the pool with it. The jobs under way are then tried alone."""

    def attempt(jobs: Sequence[Job]) -> Lost:
        with _local_pool(workers) as pool:
            return _collect(_submit(pool, jobs), record)

    culprits, lost = Lost(), attempt(jobs)
    for _ in range(_RESTARTS):
        left = [job for job in jobs if job in lost]
        for suspect in left[:workers]:
            culprits |= attempt([suspect])
        lost = attempt(left[workers:]) if left[workers:] else {}
    return culprits | lost


def _submit(executor: Executor, jobs: Sequence[Job]) -> Batches:
    """Only quick jobs share a batch, since an interrupt loses the batches under way."""
    step = min(_LARGEST_BATCH, 1 + len(jobs) // _FEWEST_BATCHES)
    quick = [job for job in jobs if job.is_quick]
    batches = [quick[i : i + step] for i in range(0, len(quick), step)] + [[job] for job in jobs if not job.is_quick]

    def submit(batch: list[Job]) -> Future[list[Outcome]]:
        try:
            return executor.submit(_run_batch, batch)
        except BrokenExecutor as error:
            failed = Future[list[Outcome]]()
            failed.set_exception(error)
            return failed

    return {submit(batch): batch for batch in batches}


def _run_batch(jobs: Sequence[Job]) -> list[Outcome]:
    return [job.run() for job in jobs]


def _collect(batches: Batches, record: Record) -> Lost:
    lost = Lost()
    for future in as_completed(batches):
        try:
            outcomes = future.result()
        except Exception as error:
            lost |= dict.fromkeys(batches[future], error)
            continue
        for job, outcome in zip(batches[future], outcomes, strict=True):
            record(job, outcome)
    return lost


@contextmanager
def _local_pool(workers: int) -> Generator[Executor]:
    """Unlike the standard pool, loky's needs no `__main__` guard, takes a notebook's functions, and can be killed."""
    pool = import_module("loky").get_reusable_executor(
        workers,
        timeout=_IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        # The allocator keeps a large simulation's memory for the next, which loky would take for a leak.
        env={"OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"},
    )
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
