"""How long each instruction takes to issue, how long it holds its pipe, and how much later its result can be used."""

from ...dialects.machine import Memory, Pipe
from ..trace import Site, Trace
from ..trace.lanes import Lanes, collapsed, total
from ..trace.scalar import scalar_work
from .memory import MemorySystem


def busy_cycles(trace: Trace, memory: MemorySystem) -> list[Lanes]:
    """For each site. The memory system may stretch a GM transfer."""
    timing = trace.chip.timing
    written, read = (_l1_bytes(trace, side) for side in (0, 1))
    conflict_cycles_per_byte = min(written / max(read, 1), 1) / timing.l1_fill_bytes_per_cycle

    def cycles(site: Site) -> Lanes:
        if site.effect is None:
            return 0
        if site.gm_access:
            return memory.port_cycles(site)
        if site.pipe is Pipe.MTE1:
            return site.effect.cycles + timing.load_gap_cycles + site.effect.moved_bytes * conflict_cycles_per_byte
        stalls = max(site.effect.expansion.barriers - 1, 0) * site.effect.latency
        return site.effect.cycles + stalls + timing.mmad_gap_cycles * (site.pipe is Pipe.M)

    return [collapsed(cycles(site)) for site in trace.sites]


def issue_cycles(trace: Trace) -> list[Lanes]:
    """The scalar unit's time for each site. Like a flag, a register write or a barrier needs no address arithmetic."""
    timing = trace.chip.timing

    def cycles(site: Site) -> Lanes | float:
        if site.effect is None:
            return timing.flag_issue_cycles
        call = site.effect.expansion
        return (
            call.instructions * timing.issue_cycles + (call.register_writes + call.barriers) * timing.flag_issue_cycles
        )

    indexing = index_cycles(trace)
    return [indexing[site] + cycles(site) for site in trace.sites]


def index_cycles(trace: Trace) -> dict[Site, float]:
    """The scalar unit's time for the index arithmetic of one run of each site."""
    timing, work = trace.chip.timing, scalar_work(trace)
    cycles = work.operations * timing.index_cycles + work.divisions * timing.division_cycles
    return dict(zip(trace.sites, cycles.tolist(), strict=True))


def starts_with_barrier(site: Site) -> bool:
    return site.effect is not None and site.effect.expansion.barriers > 0


def latency_of(site: Site, memory: MemorySystem) -> float:
    return memory.latency(site) if site.gm_access else site.effect.latency if site.effect else 0


def _l1_bytes(trace: Trace, side: int) -> int:
    """Written to L1 (side 0), or read from it (side 1)."""
    effects = (site.effect for site in trace.sites if site.effect and len(site.effect.accesses) == 2)
    return sum(total(x.moved_bytes, x.scope.size) for x in effects if x.accesses[side].memory is Memory.L1)
