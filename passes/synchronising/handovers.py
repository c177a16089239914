"""Flags that pass a buffer from one pipe or core to the next, and back."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import cast

from xdsl.dialects import scf
from xdsl.ir import Block, Operation
from xdsl.rewriter import InsertPoint

from ...dialects import cube, sync, tile, vector
from ...dialects.errors import InputError
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, Memory
from ...dialects.support.instruction import CoresOp, ancestors, memory_of
from ...dialects.support.location import located
from ..analysis.dependences import Dependence, Sharing
from ..analysis.liveness import Positions
from ..support.builder import Index, before, emit
from ..support.replay import available_at
from ..support.walk import enclosing, find, positions_in
from .flags import CrossCoreFlag, CrossCoreFlags, Drain, EventIds, Events, on

_Flag = Events | Drain | CrossCoreFlag


def insert_handovers(section: CoresOp, sharing: Sequence[Sharing], cross_core: CrossCoreFlags) -> None:
    between_agents = (
        replace(shared, dependences=[x for x in shared.dependences if x.producer != x.consumer or x.joins_siblings])
        for shared in sharing
        if not _is_interlocked(shared)
    )
    groups = _grouped([shared for shared in between_agents if shared.dependences], positions_in(section))
    events = EventIds()
    cross_core.start_section()
    for shared in sorted(groups, key=_loop_depth, reverse=True):  # If ids run out, inner loops have had theirs.
        _insert_for(shared, events, cross_core)


def _insert_for(shared: Sharing, events: EventIds, cross_core: CrossCoreFlags) -> None:
    flags: dict[Hashable, _Flag] = {}
    primed: set[Hashable] = set()

    def flag_for(x: Dependence) -> _Flag:
        if (key := _flag_key(x, shared)) not in flags:
            flags[key] = _new_flag(x, shared, events, cross_core)
        return flags[key]

    # Inner ones go last, and so closest to their loop: its value must be back before it is handed on.
    for x in reversed(shared.dependences):
        _hand_over(x, flag := flag_for(x))
        if x.carried_by is None or (_flag_key(x, shared), x.carried_by) in primed:
            continue
        primed.add((_flag_key(x, shared), x.carried_by))
        if isinstance(flag, Events) and _may_be_raised(x, x.carried_by, shared):
            back = flag_for(replace(x, producer=x.consumer, consumer=x.producer))
            with on(x.producer.kind, InsertPoint.before(x.carried_by)):
                back.set(Index.of(x.turn or 0))
                back.wait(Index.of(x.turn or 0))
        _prime_and_drain(x, flag, memory_of(shared.buffer))


def _may_be_raised(x: Dependence, loop: Operation, shared: Sharing) -> bool:
    """Whether the event was in use before the loop. Then its producer must hear that it is down, to set it again."""
    if isinstance(loop, CoresOp):
        return False
    same_way = (y for y in shared.dependences if (y.producer, y.consumer) == (x.producer, x.consumer))
    return enclosing(loop, scf.ForOp) is not None or any(
        y.source is loop or not loop.is_ancestor(y.source) for y in same_way
    )


def _is_cross_core(x: Dependence) -> bool:
    return x.producer.kind is not x.consumer.kind or x.joins_siblings


def _flag_key(x: Dependence, shared: Sharing) -> Hashable:
    """A value has one owner at a time, so all of its handovers between two agents can use the same events.

    A counter does not tell slots apart, so those that free a slot, or that run ahead, each count on their own.
    """
    if not _is_cross_core(x) or shared.slots == 1:
        return x.producer, x.consumer, x.joins_siblings
    stages = [enclosing(end, tile.AheadOp) for end in (x.source, x.target) if isinstance(end, Operation)]
    return x.producer, x.consumer, isinstance(x.carried_by, CoresOp), *stages


def _is_interlocked(shared: Sharing) -> bool:
    """Whether it is an accumulator that Mmad and Fixpipe hand over by the unit flag."""
    users = [x.op for x in shared.accesses if _accumulator_of(x.op) is x.pointer]
    plain = [op for op in users if not cast(cube.MmadOp | cube.FixpipeOp, op).unit_flag]
    if plain and len(plain) < len(users):
        raise InputError(located(plain[0], "this has no unit flag, and another use of its accumulator has one"))
    return bool(users) and not plain


def _accumulator_of(op: Operation) -> object:
    return op.c if isinstance(op, cube.MmadOp) else op.src if isinstance(op, cube.FixpipeOp) else None


def _grouped(sharing: Sequence[Sharing], positions: Positions) -> list[Sharing]:
    """Buffers whose slots are taken together and pass along the same way share their flags, as A's and B's do."""
    groups: list[Sharing] = []
    for shared in sharing:
        for number, group in enumerate(groups):
            if shared.lifetimes[0].turn and _route(shared) == _route(group):
                joined = [
                    _covering(x, y, positions) for x, y in zip(shared.dependences, group.dependences, strict=True)
                ]
                if all(x.carried_by or _place(x.source, positions) < _place(x.target, positions) for x in joined):
                    groups[number] = replace(group, dependences=joined)
                    break
        else:
            groups.append(shared)
    return groups


def _route(shared: Sharing) -> Hashable:
    def level(end: Operation | Block) -> Hashable:
        """Ends can share a flag if they run together."""
        if isinstance(end, Block):
            return "edge", end
        holder = end.parent_op()
        return holder.parent if isinstance(holder, tile.VectorStageOp) else end.parent

    return shared.slots, tuple(
        (x.producer, x.consumer, level(x.source), level(x.target), x.turn, x.carried_by, x.joins_siblings)
        for x in shared.dependences
    )


def _covering(x: Dependence, y: Dependence, positions: Positions) -> Dependence:
    source = max(x.source, y.source, key=lambda end: _place(end, positions))
    return replace(x, source=source, target=min(x.target, y.target, key=lambda end: _place(end, positions)))


def _place(end: Operation | Block, positions: Positions) -> int:
    return positions[end] if isinstance(end, Operation) else 0


def _loop_depth(shared: Sharing) -> int:
    ops = (access.op for access in shared.accesses if access.writes)
    return max(sum(isinstance(holder, scf.ForOp) for holder in ancestors(op)) for op in ops)


def _new_flag(x: Dependence, shared: Sharing, events: EventIds, cross_core: CrossCoreFlags) -> _Flag:
    if not _is_cross_core(x):
        return events.take(x.producer, x.consumer, shared.slots)
    group = sync.Group.SIBLINGS if x.joins_siblings else sync.Group.PARTNERS
    user = shared.accesses[0].op
    return cross_core.take_for_section(group, x.producer, user, shared.slots if shared.is_round_robin else 1)


def _hand_over(x: Dependence, flag: _Flag) -> None:
    turn = Index.of(x.turn or 0)
    with on(x.producer.kind, _after(x.source)):
        flag.set(turn)
    with on(x.consumer.kind, _before(x.target)):
        flag.wait(turn)


def _prime_and_drain(x: Dependence, flag: _Flag, memory: Memory) -> None:
    """The first run has nothing to wait for, and the last must leave no flag raised."""
    if x.carried_by is None or isinstance(flag, Drain):
        return
    if isinstance(x.carried_by, CoresOp):
        start, end = InsertPoint.at_start(x.carried_by.block), InsertPoint.at_end(x.carried_by.block)
        turns = [Index(number) for number in range(flag.slots)]
        is_vectors_to_free = (x.producer.kind, x.consumer.kind, memory) == (CoreKind.VECTOR, CoreKind.CUBE, Memory.GM)
        if is_vectors_to_free and cast(CrossCoreFlag, flag).is_first_use:
            start = _ahead_of_earlier_sections(x.carried_by) or start
    else:
        start, end = InsertPoint.before(x.carried_by), InsertPoint.after(x.carried_by)
        turns = [Index.of(x.turn or 0)]
    with on(x.producer.kind, start):
        for each in turns:
            flag.set(each)
    with on(x.consumer.kind, end):
        for each in turns:
            flag.wait(each)


def _ahead_of_earlier_sections(section: CoresOp) -> InsertPoint | None:
    """A workspace is free from the start, so its writer need not wait for the vector cores' earlier work."""
    first = find(cast(Operation, section.parent_op()), CoresOp)[0]
    if first is section:
        return None
    with before(first):
        count = Index.of(available_at(first, section.count, section)) * VECTOR_CORES_PER_CUBE
        return InsertPoint.at_end(emit(vector.VectorCoresOp, count=count).block)


def _after(source: Operation | Block) -> InsertPoint:
    return InsertPoint.at_start(source) if isinstance(source, Block) else InsertPoint.after(source)


def _before(target: Operation | Block) -> InsertPoint:
    return InsertPoint.before(cast(Operation, target.last_op) if isinstance(target, Block) else target)
