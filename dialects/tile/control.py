"""The ops that say which core does a piece of work, and when."""

from xdsl.dialects.builtin import MemRefType, StringAttr, UnitAttr
from xdsl.ir import SSAValue
from xdsl.irdl import (
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import NoTerminator, Pure, RecursiveMemoryEffect

from ..machine import CoreKind
from ..support.attributes import CountAttr
from ..support.instruction import CoresOp, OnCores, ancestors, require
from ..support.syntax import INDEX, SEGMENTS, KeywordOp, operation
from .matrices import require_on_cores, require_operands


@operation("$parameter")
class ParamOp(KeywordOp):
    """A launch parameter: a size, a tile size or the like, which one kernel takes many values of.

    %m = tile.param "m"
    """

    name = "tile.param"
    parameter = prop_def(StringAttr)
    result = result_def(INDEX)
    traits = traits_def(Pure())


@operation("`[` $rows `,` $cols `]` `by` `[` $height `,` $width `]`")
class TasksOp(KeywordOp):
    """Runs its body once for each block of a `rows` by `cols` grid, on `cores` cube cores and their vector cores.

    The body takes the block's row, column, rows and columns; and, with `batch`, its number in the batch. Blocks at an
    edge are smaller. Tasks must not depend on each other: core c takes tasks c, c + cores, and so on.

    - Tasks go row by row. With `swizzle` they go in bands that thick, every other band backwards: bands of rows in
      direction 0, and of columns in direction 1.
    - With `split_k`, the K of the body's one multiply is cut into that many slices, each a task of its own. The
      vector cores add up the parts; or with `cube_sum` the cube cores do, which takes sums in f32.
    - With `stream_k`, all cores share the K of the last, partial round, that many tasks before their end.
    - With `groups`, the rows are `batch` groups in order, and a task's number in the batch is its group's. That table
      has each group's rows, or with `ends` the row where it ends. No block spans two groups. With `rest`, the tasks
      instead cover the rows that are in no group.

    For example:

        tile.tasks[%m, %n] by[%c128, %c256] cores(%c24) swizzle(%c3, %c1) {
        ^task(%row: index, %col: index, %rows: index, %cols: index):
          ...
        }
    """

    name = "tile.tasks"
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    height = operand_def(INDEX)
    width = operand_def(INDEX)
    cores = operand_def(INDEX)
    batch = opt_operand_def(INDEX)
    swizzle = var_operand_def(INDEX)
    split_k = opt_operand_def(INDEX)
    stream_k = opt_operand_def(INDEX)
    cube_sum = opt_prop_def(UnitAttr)
    groups = opt_operand_def(MemRefType)
    ends = opt_prop_def(UnitAttr)
    rest = opt_prop_def(UnitAttr)
    body = region_def("single_block")
    irdl_options = SEGMENTS
    traits = traits_def(NoTerminator(), RecursiveMemoryEffect())

    def verify_(self) -> None:
        arguments = ["row", "column", "rows", "columns", *(["number in the batch"] if self.batch else [])]
        require(self.body.block.arg_types == (INDEX,) * len(arguments), f"a task takes its {', '.join(arguments)}")
        require(next(ancestors(self)).name == "func.func", "a loop over tasks lies directly in a kernel")
        require_operands("swizzle", self.swizzle, "thickness", "direction")
        require(not (self.split_k and self.stream_k), "split_k and stream_k exclude each other")
        require(self.groups or not (self.ends or self.rest), "ends and rest need groups")
        require(not self.groups or self.batch, "with groups, batch gives their number")
        require(not self.groups or not (self.split_k or self.stream_k), "groups exclude split_k and stream_k")
        require(self.split_k or not self.cube_sum, "cube_sum needs split_k")


@operation("")
class VectorStageOp(OnCores):
    """Work for the two vector cores of the cube core that gets here. The body's argument, 0 or 1, tells them apart.

    A map or a conversion outside any stage gets one from `cubeline-handoff`, and each core takes half of its lines.

        tile.vector_stage {
        ^stage(%half: index):
          ...
        }
    """

    name = "tile.vector_stage"
    body = region_def("single_block")
    traits = traits_def(NoTerminator(), RecursiveMemoryEffect())

    @property
    def kind(self) -> CoreKind:
        return CoreKind.VECTOR

    @property
    def half(self) -> SSAValue:
        return self.body.block.args[0]

    def verify_(self) -> None:
        require(self.body.block.arg_types == (INDEX,), "a stage's body takes the number of its half")
        holder = next((op for op in ancestors(self) if isinstance(op, OnCores | TasksOp)), None)
        is_on_cube = isinstance(holder, CoresOp) and holder.kind is CoreKind.CUBE
        require(is_on_cube or isinstance(holder, TasksOp), "a vector stage lies in tile.tasks or cube.cores")


@operation("`by` $lead")
class AheadOp(KeywordOp):
    """Runs its body `lead` iterations ahead of the rest of its loop, which changes no result.

    The buffers that it shares with the rest need more than `lead` slots.

        tile.ahead by 1 { ... }
    """

    name = "tile.ahead"
    lead = prop_def(CountAttr)
    body = region_def("single_block")
    traits = traits_def(NoTerminator(), RecursiveMemoryEffect())

    def verify_(self) -> None:
        require(self.lead.data > 0 and not self.body.block.args, "the lead is at least 1, and the body takes nothing")
        require(next(ancestors(self)).name in ("scf.for", TasksOp.name), "it lies directly in a loop")
        require_on_cores(self)


@operation("$step `of` $steps")
class ShuffleOp(KeywordOp):
    """A step of a loop whose order does not matter. Each core is free to take the `steps` in an order of its own.

    %k_tile = tile.shuffle %step of %k_tiles
    """

    name = "tile.shuffle"
    step = operand_def(INDEX)
    steps = operand_def(INDEX)
    result = result_def(INDEX)
    traits = traits_def(Pure())


@operation("")
class SharersOp(KeywordOp):
    """How many of the first tasks to run have this task's rows (axis 0) or columns (1), and its rank among them.

    A later task's rank is at least their count.

        %rank, %count = tile.sharers axis(0)
    """

    name = "tile.sharers"
    axis = prop_def(CountAttr)
    rank = result_def(INDEX)
    count = result_def(INDEX)
    traits = traits_def(Pure())

    def verify_(self) -> None:
        require(self.axis.data in (0, 1), "the axis is 0 or 1")
        require(any(isinstance(op, TasksOp) for op in ancestors(self)), "it lies in tile.tasks")


@operation("")
class PublishOp(KeywordOp):
    """Says that this core has written all that the next section waits for. Each core runs it once.

    Without it, a section waits for the end of those that it depends on. If it runs `tile.acquire`, each publish ends
    one phase of the writing instead.

        tile.publish
    """

    name = "tile.publish"


@operation("")
class AcquireOp(KeywordOp):
    """Waits for the next phase that all vector cores publish. Each cube core runs it once for each phase.

    tile.acquire
    """

    name = "tile.acquire"
