"""SelectKernel: one pure rule for each template. The first that answers with a choice wins.

A rule that pins have forced skips the conditions under which it pays, and keeps those under which it can run.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ....dialects.machine import ceil_div
from ....dialects.spec.schedule import NO_PADDING, Padding, Resident
from ....passes.analysis.legality import vector_engine_objection
from .base_tile import base_tile
from .case import Block, Case, Tile
from .fitting import STANDARD_DEPTH_BYTES, WIDE, fitted, round_down, standard_tile
from .padding import Tags, choose_padding, has_ragged_large_output, launched_cores
from .pins import pinned
from .templates import Template
from .vector_tiles import vector_block, vector_cores

_DEEP_K_BYTES = 10240
_FEW_BLOCKS, _FEW_BLOCKS_DEEP_K_BYTES = 2, 2048
_SPLIT_CAP_UP_TO_K_BYTES = {4096: 4, 8192: 8, 24576 - 1: 16}
_STREAM_K_BYTES = 6144
_STREAM_MAX_ROUNDS = 8
_STREAM_MAX_TAIL_PERCENT = 80
_LOCAL_ALIGNMENT_BYTES = 512
_LOCAL_MAX_READS_PER_OUTPUT = 16
_STRIP_BLOCKS, _STRIP_MIN_ROUNDS, _STRIP_WIDE_COLS = 12, 8, 1024


@dataclass(frozen=True)
class Choice:
    """What a rule decides. The template and the pins give the rest of the schedule."""

    reason: str
    l1: Tile
    cores: int
    pad: Tags = NO_PADDING
    split_k: int = 1
    region: Block = (1, 1)
    variant: int = 0


@dataclass(frozen=True)
class Selection(Case):
    """A case, with the results that several rules start from."""

    is_forced: bool

    @cached_property
    def base_tile(self) -> Tile:
        return base_tile(self)

    @cached_property
    def base_pad(self) -> Tags:
        return choose_padding(self, self.base_tile)

    @cached_property
    def standard_tile(self) -> Tile:
        return standard_tile(self)

    def choice(self, reason: str, tile: Tile, pad: Tags, split_k: int = 1) -> Choice:
        cores = launched_cores(self, self.tasks(tile) * split_k, pad)
        return Choice(reason, tile, cores, pad, split_k, self.region(tile))


def _aiv(case: Selection) -> Choice | str:
    if case.k > 1:
        return f"K is {case.k}, not 1"
    if objection := vector_engine_objection(case.problem, case.chip):
        return objection
    block, variant = vector_block(case)
    tile: Tile = case.pins.get("l1", (*block, 0))
    cores = min(case.blocks(tile), vector_cores(case))
    return Choice("K is 1, so the product is an outer product", tile, cores, variant=variant.value)


def _small(case: Selection) -> Choice | str:
    tile, blocks = case.base_tile, case.blocks(case.base_tile)
    if blocks > case.cores:
        return f"{_blocks(case, tile)} for {case.cores} cores"
    if case.k > tile[2]:
        return f"K is {case.k}, more than one tile of {tile[2]}"
    if case.base_pad != NO_PADDING:
        return _padded(case.base_pad)
    return case.choice(f"{_blocks(case, tile)}, at most one for each core, and K is one tile", tile, NO_PADDING)


def _split_k(case: Selection) -> Choice | str:
    if case.pins.get("split_k") == 1:
        return pinned("split_k", case.pins)
    if not case.problem.c.is_dense or case.pins.get("pad", NO_PADDING)[2] is not Padding.NONE:
        return "it reduces over a flat output, and C has gaps between its rows (a stride or padding)"
    tile, blocks = case.standard_tile, case.blocks(case.standard_tile)
    slices = min(case.cores // blocks, _split_cap(case))
    if case.is_forced:
        slices = case.pins.get("split_k", max(2, slices))
        deepest = round_down((case.k - 1) // (slices - 1), case.granules[2])
        tile = fitted(case, (*tile[:2], min(tile[2], deepest)))
    elif case.is_empty:
        return "the output is empty"
    elif slices < 2:
        return f"{_blocks(case, tile)}, more than half of the {case.cores} cores"
    elif case.k <= (shallow := case.depth(_FEW_BLOCKS_DEEP_K_BYTES if blocks <= _FEW_BLOCKS else _DEEP_K_BYTES)):
        return f"K is {case.k}, and with {_blocks(case, tile)} it must exceed {shallow}"
    slices = case.pins.get("split_k", min(slices, ceil_div(case.k, tile[2])))
    if slices < 2:
        return f"K is {case.k}, a single tile of {tile[2]}"
    reason = f"only {_blocks(case, tile)} for {case.cores} cores, and K is {case.k}"
    return case.choice(reason, tile, _inputs_only(case, choose_padding(case, tile, slices)), slices)


def _split_cap(case: Case) -> int:
    return next((cap for size, cap in _SPLIT_CAP_UP_TO_K_BYTES.items() if case.k <= case.depth(size)), case.cores)


def _stream_k(case: Selection) -> Choice | str:
    tile, blocks = case.standard_tile, case.blocks(case.standard_tile)
    tail = blocks % case.cores
    last_round = f"{_blocks(case, tile)} leave {tail} for a last round on {case.cores} cores"
    if not case.is_forced:
        if case.k <= (shallow := case.depth(_STREAM_K_BYTES)):
            return f"K is {case.k}, and must exceed {shallow}"
        if not case.cores < blocks < _STREAM_MAX_ROUNDS * case.cores:
            return f"{_blocks(case, tile)}, not between 1 and {_STREAM_MAX_ROUNDS} rounds of {case.cores} cores"
        if not 0 < 100 * tail < _STREAM_MAX_TAIL_PERCENT * case.cores:
            return f"{last_round}, so few are idle"
    return Choice(f"{last_round}, and K is {case.k}", tile, case.cores, _inputs_only(case, choose_padding(case, tile)))


def _local_padding_c(case: Selection) -> Choice | str:
    if "pad" in case.pins and case.pins["pad"][2] is not Padding.ND:
        return f"{pinned('pad', case.pins)}, and it needs C padded to nd"
    if not (case.is_forced or has_ragged_large_output(case, _LOCAL_ALIGNMENT_BYTES)):
        return f"C is not both large and in rows that miss {_LOCAL_ALIGNMENT_BYTES}-byte boundaries"
    tile = fitted(case, (*WIDE, case.depth(STANDARD_DEPTH_BYTES)))
    if not case.is_forced:
        if case.traffic(tile) < case.chip.l2_bytes:
            return "all of the traffic fits L2"
        if sum(case.reads(tile)) >= _LOCAL_MAX_READS_PER_OUTPUT * case.batch * case.m * case.n:
            return f"it reads {_LOCAL_MAX_READS_PER_OUTPUT} or more elements for each that it writes"
    has_few_strips = case.blocks((tile[0], tile[1] * _STRIP_BLOCKS)) < _STRIP_MIN_ROUNDS * case.cores
    strip = 1, 1 if has_few_strips and case.n > _STRIP_WIDE_COLS else _STRIP_BLOCKS
    region = strip if case.buffering.resident is Resident.NONE else case.region(tile)
    # As in CATLASS, the input padding and the cores are those of the base tile, which is not the one that runs.
    cores = launched_cores(case, case.tasks(case.base_tile), case.base_pad)
    reason = "writing a large C with unaligned rows dominates, and the traffic exceeds L2"
    return Choice(reason, tile, cores, (*case.base_pad[:2], Padding.ND), region=region)


def _padding_common(case: Selection) -> Choice | str:
    pad = case.base_pad
    if pad == NO_PADDING and case.is_forced and "pad" not in case.pins:
        a, b = (Padding.NZ if factor.takes_padding else Padding.NONE for factor in case.factors)
        pad = a, b, Padding.NONE
    if pad == NO_PADDING:
        return pinned("pad", case.pins) if "pad" in case.pins else "the padding model pads nothing"
    return case.choice(_padded(pad), case.base_tile, pad)


def _common(case: Selection) -> Choice | str:
    return case.choice("no other template applies", case.base_tile, NO_PADDING)


RULES: Mapping[Template, Callable[[Selection], Choice | str]] = {
    Template.AIV: _aiv,
    Template.SMALL: _small,
    Template.SPLIT_K: _split_k,
    Template.STREAM_K: _stream_k,
    Template.LOCAL_PADDING_C: _local_padding_c,
    Template.PADDING_COMMON: _padding_common,
    Template.COMMON: _common,
}
"""In order. Each gives a choice, or the reason why it declines."""


def _inputs_only(case: Case, pad: Tags) -> Tags:
    return pad if "pad" in case.pins else (*pad[:2], Padding.NONE)


def _blocks(case: Case, tile: Tile) -> str:
    count = case.blocks(tile)
    noun = "block" if count == 1 else "blocks"
    return f"{count} {noun} of {tile[0]}×{tile[1]}"


def _padded(pad: Tags) -> str:
    padded = (f"{name} to {padding}" for name, padding in zip("ABC", pad, strict=True) if padding is not Padding.NONE)
    return f"the vector cores pad {' and '.join(padded)}"
