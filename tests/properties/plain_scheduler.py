"""The timing rules, one instruction at a time from one heap. Every flag is an instruction, paired here by a queue.

It shares the costs and the memory system with the runtime, but none of its wiring, or of its sharing between cores.
"""

import heapq
from collections import defaultdict, deque

import numpy as np
from cubeline.dialects import cube, sync
from cubeline.dialects.machine import FRACTAL_BYTES, CoreKind, Memory, Pipe
from cubeline.runtime.timing.costs import busy_cycles, index_cycles, latency_of
from cubeline.runtime.timing.memory import COARSEN, MemorySystem
from cubeline.runtime.trace.lanes import in_lane

AT_ONCE = -1.0
"""As a time in the heap: an instruction that does not use GM waits for no other core's turn."""


class PlainScheduler:
    def __init__(self, trace, cache):
        self.trace, self.timing, self.memory = trace, trace.chip.timing, MemorySystem(trace, cache)
        busy = dict(zip(trace.sites, busy_cycles(trace, self.memory), strict=True))
        self.busy, self.indexing = trace.column(busy.get, np.float32), index_cycles(trace)
        self.signals = defaultdict(list)
        """When each core set each cross-core flag."""
        self.starts = {}
        """By row, for all but flags and barriers."""
        self.cycles = 0.0

        cores = [self._run(core, rows) for core, rows in trace.programs.items()]
        heap, blocked = [(AT_ONCE, number) for number in range(len(cores))], []
        while heap:
            _, number = heapq.heappop(heap)
            event = next(cores[number], "finished")
            if event == "blocked":
                blocked.append(number)
            elif event == "signalled":
                while blocked:
                    heapq.heappush(heap, (AT_ONCE, blocked.pop()))
                heapq.heappush(heap, (AT_ONCE, number))
            elif event != "finished":
                heapq.heappush(heap, (event, number))
        assert not blocked
        self.cycles = max(self.cycles, self.memory.drained)

    def _run(self, core, rows):
        clock, free, done = 0.0, defaultdict(float), defaultdict(float)
        flags, queues, handed, waited = defaultdict(deque), defaultdict(list), {}, defaultdict(int)
        for row in rows.tolist():
            site, lane = self.trace.site_and_lane(row)
            op, pipe, queue = site.op, site.pipe, queues[site.pipe]
            numbers = [in_lane(site.scope[x], lane) for x in op.operands] if site.effect is None else []
            clock += self.indexing[site]
            call = site.effect.expansion if site.effect else None
            clock += in_lane(call.instructions, lane) * self.timing.issue_cycles if call else 0
            clock += (call.register_writes + call.barriers if call else 1) * self.timing.flag_issue_cycles
            if site.effect and len(queue) >= self.timing.queue_depth:
                clock = max(clock, queue[-int(self.timing.queue_depth)])
            start = end = max(clock, free[pipe])
            if isinstance(op, sync.SetOp):
                flags[op.source, op.target, *numbers].append(max(start, done[pipe]))
            elif isinstance(op, sync.WaitOp):
                free[pipe] = end = max(start, flags[op.source, op.target, *numbers].popleft())
            elif isinstance(op, sync.BarrierOp):
                free[pipe] = end = max([start, *done.values()]) if pipe is Pipe.S else max(start, done[pipe])
            elif isinstance(op, sync.CrossSetOp):
                self.signals[core, op.group, *numbers].append(max(start, done[pipe]))
                yield "signalled"
            elif isinstance(op, sync.CrossWaitOp):
                nth = waited[op.group, *numbers]
                waited[op.group, *numbers] += 1
                signals = [self.signals[other, op.group, *numbers] for other in self._setters(core, op.group.data)]
                while any(len(times) <= nth for times in signals):
                    yield "blocked"
                end = max(start, max(times[nth] for times in signals) + self.timing.cross_core_latency)
            else:
                busy, latency = float(self.busy[row]), latency_of(site, self.memory)
                start = max(start, done[pipe]) if call.barriers else start
                mode, blocks = _unit_flag(site, lane)
                if givers := [handed.pop((block, pipe)) for block in blocks if (block, pipe) in handed]:
                    _, finished, their_busy, in_flight = max(givers)
                    start = max(start, finished - (min(busy, their_busy) + in_flight))
                yield start + COARSEN if site.gm_access else AT_ONCE
                held, late = busy, latency
                if site.gm_access:
                    held, late = self.memory.serve(self.memory.traffic.spans[site].start + lane, start, busy, latency)
                free[pipe], end = start + held, start + held + late
                self.starts[row] = start
                if mode == cube.UNIT_FLAG_FLIP:
                    taker, in_flight = (Pipe.M, latency) if pipe is Pipe.FIX else (Pipe.FIX, 0)
                    handed |= {
                        (block, taker): (len(self.starts), max(done[pipe], end), busy, in_flight) for block in blocks
                    }
            queue.append(
                start if site.effect else queue[-1] if queue else 0.0
            )  # A flag leaves with the work before it.
            done[pipe] = max(done[pipe], end)
            clock = end if pipe is Pipe.S else clock
        self.cycles = max([self.cycles, clock, *done.values()])

    def _setters(self, core, group):
        def family(x):
            return x.number if x.kind is CoreKind.CUBE else x.number // 2

        kin = [x for x in self.trace.programs if group is sync.Group.ALL or family(x) == family(core)]
        return [x for x in kin if (x.kind is core.kind) != (group is sync.Group.PARTNERS)]


def _unit_flag(site, lane):
    """The mode, and the blocks of L0C that it applies to."""
    if not getattr(site.op, "unit_flag", None) or not (mode := in_lane(site.scope[site.op.unit_flag], lane)):
        return 0, ()
    l0c = next(access for access in site.effect.accesses if access.memory is Memory.L0C)
    start = in_lane(site.scope[l0c.pointer], lane)
    return mode, range(start // FRACTAL_BYTES, -(-(start + in_lane(l0c.extent, lane)) // FRACTAL_BYTES))
