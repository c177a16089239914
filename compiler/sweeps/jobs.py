"""Simulates distinct problems, here or on an executor's workers."""

import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, Executor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module

from ...dialects.errors import CubelineError
from ...dialects.machine import Chip
from ...dialects.problem import Problem
from ...dialects.schedule import NO_PADDING
from ..api import compile
from ..matmul import Matmul
from ..selection import Policy
from .results import Outcome

_FEWEST_FOR_A_POOL = 8
"""Fewer jobs are done before new processes would be warm."""
_FEWEST_BATCHES = 256
_LARGEST_BATCH = 8
"""An interrupt loses the batches under way, so they stay short."""
_IDLE_SECONDS = 60
"""Workers outlive a sweep by this much, so that the next one finds their kernels compiled."""


@dataclass(frozen=True)
class Job:
    """Jobs are equal if they simulate the same thing, however their matmuls were spelled."""

    matmul: Matmul = field(compare=False)
    chip: Chip
    policy: str | Policy
    cache: str
    is_unpadded: bool = False
    problem: Problem = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "problem", self.matmul.problem)

    @property
    def size(self) -> int:
        return self.problem.batch * max(self.problem.m, 128) * self.problem.n * self.problem.k

    def run(self) -> Outcome:
        pins = {"pad": NO_PADDING} if self.is_unpadded else {}
        try:
            # A new Matmul has this process's element types, where an unpickled one has copies.
            program = compile(replace(self.matmul), self.chip, self.policy, **pins)
            report = program.profile(self.cache)
            schedule = program.schedule if report.kernels else None
            return Outcome(report.cycles, report.time_us, report.cube_utilization, schedule)
        except CubelineError as error:
            return Outcome(error=str(error))
        except Exception as error:  # Such as a fault in the user's policy: it costs one row, not the sweep.
            return Outcome(error=f"unexpected {error!r}")


def run_all(
    jobs: Sequence[Job], record: Callable[[Job, Outcome], None], executor: Executor | None, workers: int | None
) -> None:
    """Records each job's outcome as it arrives. Large jobs go first, so that no worker is left with one at the end."""
    jobs = sorted(jobs, key=lambda job: -job.size)
    if executor is not None:
        _run_on(executor, jobs, record)
    elif workers == 1 or len(jobs) < (2 if workers else _FEWEST_FOR_A_POOL):
        for job in jobs:
            record(job, job.run())
    else:
        with _local_pool(workers, len(jobs)) as pool:
            _run_on(pool, jobs, record)


def _run_batch(jobs: Sequence[Job]) -> list[Outcome]:
    return [job.run() for job in jobs]


def _run_on(executor: Executor, jobs: Sequence[Job], record: Callable[[Job, Outcome], None]) -> None:
    count = min(len(jobs), max(_FEWEST_BATCHES, len(jobs) // _LARGEST_BATCH))
    batches = {executor.submit(_run_batch, jobs[first::count]): jobs[first::count] for first in range(count)}
    try:
        for future in as_completed(batches):
            try:
                outcomes = future.result()
            except (Exception, CancelledError) as error:
                reason = str(error).partition("\n")[0]
                outcomes = [Outcome(error=f"a worker failed: {type(error).__name__}: {reason}")] * len(batches[future])
            for job, outcome in zip(batches[future], outcomes, strict=True):
                record(job, outcome)
    finally:
        for future in batches:
            future.cancel()


@contextmanager
def _local_pool(workers: int | None, jobs: int) -> Generator[Executor]:
    """Unlike the standard pool, loky's needs no `__main__` guard, takes a notebook's functions, and can be killed."""
    loky = import_module("loky")
    pool = loky.get_reusable_executor(
        min(workers or loky.cpu_count(), jobs),
        timeout=_IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
