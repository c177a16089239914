"""The start, end and cause of waiting of every instruction of a core, flags included."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..trace.lanes import Array
from ..trace.wiring import NOTHING, SCALAR_PIPE, Role
from .scheduler import CoreRun

ROUNDING = 1e-3
"""Times that differ by less are taken as equal."""


class Cause(IntEnum):
    """What an instruction waited for last."""

    PIPE = 0
    """The one before it on its pipe, so the pipe never idled."""
    ISSUE = 1
    QUEUE = 2
    """The scalar unit, which a full queue had stopped."""
    FLAG = 3
    BARRIER = 4
    UNIT_FLAG = 5
    CROSS_CORE = 6

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


STALLS = [cause for cause in Cause if cause not in (Cause.PIPE, Cause.ISSUE)]
"""The causes that stall a pipe. With the other two it was busy, or had been given nothing to do."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Columns in the order of the core's stream."""

    issued: Array
    start: Array
    free: Array
    """When the pipe could take the next instruction."""
    end: Array
    idle: Array
    """For work, how long its pipe had stood still before it."""
    cause: Array
    blocker: Array
    """For work, the position of the instruction that it waited for last, or NOTHING. It may itself be a wait."""


def timeline_of(run: CoreRun) -> Timeline:
    graph, wiring = run.graph, run.graph.wiring
    positions = np.arange(len(wiring))
    node_start, node_done = np.asarray(run.start), np.asarray(run.done)

    def done(position: Array) -> Array:
        return node_done[graph.number[position]]

    start = node_start[graph.number[:-1]]
    free = start + graph.busy.astype(float)
    free[graph.is_transfer] = run.transfer_free

    # The scalar unit's clock is its own cycles, plus the longest that anything has held it back.
    stops_issue = graph.is_node & (wiring.pipe == SCALAR_PIPE)
    held_until = np.where(stops_issue, done(positions), node_start[graph.number[graph.room]])
    delay = np.maximum.accumulate(np.maximum(held_until - graph.issue_cycles, 0))
    earlier_delay = np.concatenate(([0], delay[:-1]))[: len(delay)]
    issued = graph.issue_cycles + np.where(stops_issue, earlier_delay, delay)
    holder = np.maximum.accumulate(np.where(delay > earlier_delay, positions, NOTHING))

    last_work = graph.latest(graph.is_work)[graph.previous]
    pipe_free = np.append(free, 0)[last_work]
    is_set = (wiring.role == Role.SET) | (wiring.role == Role.CROSS_SET)
    start = np.where(graph.is_work, start, np.maximum(issued, np.where(is_set, done(graph.last_node[:-1]), pipe_free)))
    awaited = np.where(graph.is_node, done(positions), done(graph.source))
    is_plain_hold = graph.is_hold & ~stops_issue
    end = np.where(is_set, start, np.maximum(start, np.where(is_plain_hold, done(graph.source), awaited)))

    # Work starts at the latest of three times: its pipe is free, it is issued, and what it waits for is done.
    hold = _latest_hold(run, end)
    is_unit_flag = (wiring.source != NOTHING) & (done(graph.source) - graph.lead >= start - ROUNDING)
    held_by = np.append(wiring.role, Role.WORK)[holder]
    cases = [
        (pipe_free >= start - ROUNDING, Cause.PIPE, last_work),
        ((issued >= start - ROUNDING) & (holder == NOTHING), Cause.ISSUE, NOTHING),
        ((issued >= start - ROUNDING) & (held_by == Role.WORK), Cause.QUEUE, graph.room[holder]),
        ((issued >= start - ROUNDING) & (held_by == Role.CROSS_WAIT), Cause.CROSS_CORE, holder),
        ((issued >= start - ROUNDING) & (held_by == Role.WAIT), Cause.FLAG, graph.source[holder]),
        (issued >= start - ROUNDING, Cause.BARRIER, holder),
        (graph.drains & (done(last_work) >= start - ROUNDING), Cause.BARRIER, last_work),
        (is_unit_flag, Cause.UNIT_FLAG, graph.source),
        (wiring.role[hold] == Role.BARRIER, Cause.BARRIER, graph.source[hold]),
    ]
    conditions = [condition for condition, _, _ in cases]
    cause = np.select(conditions, [cause.value for _, cause, _ in cases], Cause.FLAG.value)
    blocker = np.select(conditions, [blocker for _, _, blocker in cases], graph.source[hold])
    return Timeline(
        issued=issued,
        start=start,
        free=np.where(graph.is_work, free, end),
        end=end,
        idle=np.where(graph.is_work, np.maximum(start - pipe_free, 0), 0),
        cause=np.where(graph.is_work, cause, Cause.PIPE.value),
        blocker=np.where(graph.is_work, blocker, NOTHING),
    )


def _latest_hold(run: CoreRun, end: Array) -> Array:
    """For each instruction, the wait or barrier before it on its pipe that ended last.

    Of several that end together it is the first, since the others only stood behind it and cost nothing.
    """
    graph = run.graph
    order, latest = graph.by_pipe, np.empty(len(end))
    floor = graph.wiring.pipe[order] * (run.end + 1.0)
    held = np.where(graph.is_hold, end, 0)[order] + floor
    latest[order] = held > np.append(-1.0, np.maximum.accumulate(held)[:-1]) + ROUNDING
    return graph.latest(graph.is_hold & (latest > 0))[:-1]
