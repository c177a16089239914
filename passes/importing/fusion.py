"""Cuts the graph into kernels: each has at most one contraction, and all the elementwise work that only it needs."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush

from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects.errors import UnsupportedError
from ...dialects.machine import Layout
from ...dialects.spec.epilogue import ACC, Argument, Epilogue
from ...dialects.support.attributes import SlidingAttr
from ...dialects.tile.host import Conv2dOp, MatmulOp
from .emitter import Emitter
from .graph import (
    Attention,
    Buffer,
    Cast,
    Constant,
    Contraction,
    Convolution,
    Map,
    Node,
    Rearrange,
    Reduction,
    Reshape,
    Slice,
    Standalone,
    View,
    is_widening,
    scalar_of,
)
from .layouts import Access, group_elementwise, group_product, is_better_transposed, layout_of, placed, touched
from .reader import blaming, extents_of, is_shaped, stored_dtype
from .sizes import ONE, Index, Size, atoms, new_index, regroup, volume
from .standalone import emit_standalone
from .steps import Steps

MAX_DEPTH = 96
"""Of the nodes in one epilogue. A longer chain goes on in another kernel."""
_RECOMPUTED_STEPS = 4
"""How far after a reduction a value may be, for another reduction to compute it again."""
_MAX_INTERLEAVED = 8
"""Columns of a matrix that it pays to transpose as a whole, for the sake of one."""


def _beneath_views(node: Node) -> Node:
    while isinstance(node, View):
        (node,) = node.args
    return node


def _worth_storing(node: Node) -> Node:
    while isinstance(node, View) or is_widening(node):
        (node,) = node.args
    return node


def _follows_reduction(node: Node, steps: int = _RECOMPUTED_STEPS) -> bool:
    node = _worth_storing(node)
    if isinstance(node, Map | Cast) and steps:
        return any(_follows_reduction(arg, steps - 1) for arg in node.args)
    return isinstance(node, Reduction)


def _is_shared(node: Node, kernels: set[Node]) -> bool:
    """A reduction recomputes such terms as a softmax's `exp(x - max)`, which costs less than storing them."""
    others = [kernel for kernel in kernels if not isinstance(kernel, Reduction)]
    return len(others) > 1 or (len(kernels) > 1 and not _follows_reduction(node))


@dataclass(frozen=True)
class Output:
    """A node that an op needs as a row-major tensor of this shape and element type."""

    node: Node
    kind: Attribute
    before: Operation


@dataclass
class Fuser:
    emitter: Emitter
    stored: dict[Node, Node] = field(default_factory=dict[Node, Node])
    """Each node that is in memory, as a view of its buffer."""
    _dense: dict[Node, SSAValue] = field(default_factory=dict[Node, SSAValue])
    _slices: dict[Node, SSAValue] = field(default_factory=dict[Node, SSAValue])
    _transposes: dict[tuple[SSAValue, int], SSAValue] = field(default_factory=dict[tuple[SSAValue, int], SSAValue])

    def emit(self, outputs: Sequence[Output]) -> list[SSAValue]:
        """The value of each output. They come in the order of their block."""
        plan, values = deque(self.plan(output.node for output in outputs)), list[SSAValue]()
        for output in outputs:
            node, self.emitter.before = output.node, output.before
            with blaming(output.before):
                if not is_shaped(output.kind):
                    raise UnsupportedError(f"cubeline returns tensors, not {output.kind}")
                stored_dtype(output.kind)
                while plan and plan[0].age <= node.age:
                    self.compute(plan.popleft())
                values.append(self.emitter.view(self.dense(node), node.shape, declared=extents_of(output.kind)))
        return values

    def is_leaf(self, node: Node) -> bool:
        return not node.args or node in self.stored

    def plan(self, wanted: Iterable[Node]) -> list[Node]:
        """The nodes to store, in order: those wanted, contractions' factors, and what several kernels need."""
        roots = {node for node in wanted if not self.is_leaf(node)}
        kernels: dict[Node, set[Node]] = defaultdict(set, {node: set[Node]() for node in roots})
        depth: dict[Node, int] = defaultdict(int)
        pending = sorted((-node.age, node) for node in roots)
        while pending:
            _, node = heappop(pending)
            if (_is_shared(node, kernels[node]) or depth[node] > MAX_DEPTH) and _worth_storing(node) is node:
                roots.add(node)
            if isinstance(node, Standalone):
                roots.add(node)
            if node in roots:
                kernels[node], depth[node] = {node}, 0
            reads_memory = isinstance(node, Contraction | Attention)
            for arg in map(_beneath_views, node.args) if reads_memory else node.args:
                if self.is_leaf(arg):
                    continue
                if reads_memory or isinstance(node, Slice):
                    roots.add(arg)
                if arg not in kernels:
                    heappush(pending, (-arg.age, arg))
                kernels[arg] |= kernels[node]
                depth[arg] = max(depth[arg], depth[node] + 1)
        return sorted(roots, key=lambda node: node.age)

    def store(self, nodes: Iterable[Node]) -> None:
        for node in self.plan(nodes):
            self.compute(node)

    def compute(self, node: Node) -> None:
        """Emits the kernel of a node whose plan has been carried out up to it."""
        if isinstance(node, Standalone) and not self.is_leaf(node):
            with blaming(node.origin):
                self.stored[node] = emit_standalone(self, node)
        while not self.is_leaf(node):
            kernel = _Kernel(self, node)
            if kernel.obstacles:
                self.store(map(_worth_storing, kernel.obstacles))
            else:
                self.stored[node] = kernel.emit()

    def expression(self, node: Node, index: Index) -> tuple[list[Access], Epilogue]:
        """The inputs and steps that give `node`, once any contraction among them has been stored."""
        while True:
            kernel = _Kernel(self, node, index)
            if not kernel.obstacles and not kernel.contraction:
                return kernel.steps.inputs, kernel.steps.epilogue(kernel.result, node.dtype)
            self.store(map(_worth_storing, kernel.obstacles or [node]))

    def dense(self, node: Node) -> SSAValue:
        """A tensor of some shape that holds `node` in row-major order."""
        if node not in self._dense:
            self.store([node])
            index = new_index(node.shape)
            access = self.access(node, index)
            with blaming(node.origin):
                self._dense[node] = self.emitter.dense(access, atoms(*index))
        return self._dense[node]

    def follow(self, node: Node, index: Index) -> Access | tuple[Node, Index]:
        """Where the element at `index` comes from: memory, or a node that is yet to be computed."""
        while True:
            match node := self.stored.get(node, node):
                case Buffer():
                    return Access(node.value, node.dtype, atoms(*index))
                case Constant():
                    axes = (axes for axes, extent in zip(index, node.array.shape, strict=True) if extent != 1)
                    return Access(node.array, node.dtype, atoms(*axes))
                case Rearrange(args=(source,)):
                    node, index = source, [() if dim is None else index[dim] for dim in node.dims]
                case Reshape(args=(source,)):
                    if (regrouped := regroup(index, source.shape)) is None:
                        return Access(self.dense(source), node.dtype, atoms(*index))
                    node, index = source, regrouped
                case Slice():
                    return Access(self._columns(node), node.dtype, atoms(*index))
                case _:
                    return node, index

    def _columns(self, node: Slice) -> SSAValue:
        """A slice is some of the columns of its source, seen as a matrix whose rows end where the dimension starts."""
        if node not in self._slices:
            (source,), place = node.args, volume(node.shape[node.dim + 1 :]).extent
            rows, cols = volume(source.shape[: node.dim]), volume(source.shape[node.dim :])
            start, count = node.start * place, node.shape[node.dim].extent * place
            if cols.extent <= _MAX_INTERLEAVED and is_better_transposed(rows, Size(count)):
                matrix = self.emitter.view(self._transposed(source, rows, cols), (ONE, rows * cols))
                start, count = start * rows.extent, rows.extent
            else:
                matrix = self.emitter.view(self.dense(source), (rows, cols))
            self._slices[node] = self.emitter.columns(matrix, start, count)
        return self._slices[node]

    def _transposed(self, node: Node, rows: Size, cols: Size) -> SSAValue:
        """Its bytes as a matrix, column by column. One copy serves each slice, such as RoPE's even and odd places."""
        key = self.dense(node), cols.extent
        if key not in self._transposes:
            axes = atoms(*new_index((rows, cols)))
            self._transposes[key] = self.emitter.dense(Access(key[0], node.dtype, axes), axes[::-1])
        return self._transposes[key]

    def access(self, node: Node, index: Index) -> Access:
        """Of a view of something that is in memory."""
        access = self.follow(node, index)
        assert isinstance(access, Access)
        return access


class _Kernel:
    """Follows one element of `root` back to memory, and collects the steps on the way."""

    def __init__(self, fuser: Fuser, root: Node, index: Index | None = None) -> None:
        self.fuser, self.root = fuser, root
        self.index = index or new_index(root.shape)
        self.steps = Steps()
        self.obstacles: list[Node] = []
        """Nodes that need kernels of their own first."""
        self.contraction: tuple[Node, Index] | None = None
        self._latest: dict[Node, Node | None] = {}
        self._visits: dict[Node, list[tuple[Index, Argument]]] = defaultdict(list)
        self.result = self._visit(root, self.index)

    def _latest_contraction(self, node: Node) -> Node | None:
        """The one to fuse, since the others may feed it."""
        while isinstance(node, View) and not self.fuser.is_leaf(node):
            (node,) = node.args
        if self.fuser.is_leaf(node):
            return None
        if isinstance(node, Contraction):
            return node
        if node not in self._latest:
            found = filter(None, map(self._latest_contraction, node.args))
            self._latest[node] = max(found, key=lambda contraction: contraction.age, default=None)
        return self._latest[node]

    def _visit(self, node: Node, index: Index) -> Argument:
        if (value := scalar_of(node)) is not None:
            return value
        if isinstance(found := self.fuser.follow(node, index), Access):
            return self.steps.load(found)
        node, index = found
        for earlier, result in self._visits[node]:
            if list(map(atoms, earlier)) == list(map(atoms, index)):
                return result
        if contraction := self._latest_contraction(node):
            is_repeated = self._visits[node] or len(atoms(*index)) < len(atoms(*self.index))
            if is_repeated or contraction is not self._latest_contraction(self.root):
                self.obstacles.append(node)
                return ACC
        result = self._compute(node, index)
        self._visits[node].append((index, result))
        return result

    def _compute(self, node: Node, index: Index) -> Argument:
        match node:
            case Map():
                return self.steps.apply(node.op, *(self._visit(arg, index) for arg in node.args))
            case Cast(args=(source,)):
                value = self._visit(source, index)
                is_implied = is_widening(node) and source.dtype.is_float == node.dtype.is_float
                return value if is_implied else self.steps.apply(node.dtype.name, value)
            case _:
                self.contraction = node, index
                return ACC

    def emit(self) -> Node:
        """The root as a view of the kernel's result."""
        origin = (self.contraction[0] if self.contraction else self.root).origin
        with blaming(origin):
            self.fuser.emitter.origin = origin
            result = self._emit_contraction(*self.contraction) if self.contraction else self._emit_elementwise()
        return placed(result, self.index, self.root.shape)

    def _emit_elementwise(self) -> Access:
        inputs, dtype = self.steps.inputs, self.root.dtype
        if self.result == "in0" and inputs[0].dtype == dtype:
            return inputs[0]
        axes = [axis for axis in atoms(*self.index) if any(axis in access.order for access in inputs)]
        groups = group_elementwise(axes, inputs).result
        return self.fuser.emitter.elementwise(inputs, self.steps.epilogue(self.result, dtype), dtype, groups)

    def _emit_contraction(self, node: Node, index: Index) -> Access:
        if isinstance(node, Convolution):
            return self._emit_convolution(node, index)
        emitter, inputs = self.fuser.emitter, self.steps.inputs
        summed = new_index(node.args[0].shape[len(node.shape) :])
        a, b = (self.fuser.access(factor, [*index, *summed]) for factor in node.args)
        axes = atoms(*self.index)
        grouping = group_product(axes, atoms(*summed), a, b, inputs)
        return emitter.contraction(
            MatmulOp,
            self.steps.epilogue(self.result, self.root.dtype),
            self.root.dtype,
            grouping.result,
            layout_of(axes, grouping.result) or Layout.ROW,
            a=emitter.operand(a, grouping.of_a(a), least_rank=2),
            b=emitter.operand(b, grouping.of_b(b), least_rank=2),
            inputs=emitter.inputs(inputs, grouping.result),
        )

    def _emit_convolution(self, node: Convolution, index: Index) -> Access:
        emitter, groups = self.fuser.emitter, [atoms(axes) for axes in index]
        factors: list[SSAValue] = []
        for factor in node.args:
            own = new_index(factor.shape)
            factors.append(emitter.row_major(self.fuser.access(factor, own), own))
        inputs: list[SSAValue] = []
        for access in self.steps.inputs:
            images, filters, pixels = touched(access, [*groups[:2], atoms(*groups[2:])])
            inputs.append(emitter.row_major(access, [images, filters, *(groups[2:] if pixels else [(), ()])]))
        return emitter.contraction(
            Conv2dOp,
            self.steps.epilogue(self.result, self.root.dtype),
            self.root.dtype,
            groups,
            Layout.ROW,
            image=factors[0],
            weights=factors[1],
            inputs=inputs,
            sliding=SlidingAttr(node.sliding),
        )
