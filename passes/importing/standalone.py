"""Emits the kernels that are neither a contraction nor elementwise work."""

from typing import Protocol

from xdsl.ir import SSAValue

from ...dialects.spec.epilogue import Epilogue
from ...dialects.support.attributes import ScalarAttr
from .emitter import Emitter
from .graph import Attention, Concatenation, Node, Reduction, Standalone
from .layouts import Access, Groups, as_read, group_in_order, group_lines, is_better_transposed, placed, touched
from .sizes import ONE, Index, atoms, new_index, span, volume


class Memory(Protocol):
    """What these kernels ask of the fuser."""

    emitter: Emitter

    def access(self, node: Node, index: Index) -> Access: ...

    def expression(self, node: Node, index: Index) -> tuple[list[Access], Epilogue]: ...


def emit_standalone(memory: Memory, node: Standalone) -> Node:
    """The node, as a view of its kernels' result."""
    index = new_index(node.shape)
    match node:
        case Concatenation():
            result = _concatenate(memory, node, index)
        case Reduction():
            result = _reduce(memory, node, index)
        case _:
            assert isinstance(node, Attention)
            result = _attend(memory, node, index)
    return placed(result, index, node.shape)


def _concatenate(memory: Memory, node: Concatenation, index: Index) -> Access:
    """Each part's kernel writes its own columns of the result, whose rows come in the order that suits them."""
    emitter, dim = memory.emitter, node.dim
    columns = [new_index(part.shape[dim:]) for part in node.args]
    work = [memory.expression(part, [*index[:dim], *own]) for part, own in zip(node.args, columns, strict=True)]
    lines = as_read(atoms(*index[:dim]), [access for inputs, _ in work for access in inputs])
    emitter.origin, width, parts = node.origin, volume(node.shape[dim:]), list[SSAValue]()
    if not lines or all(is_better_transposed(span(lines), span(atoms(*own))) for own in columns):
        for (inputs, epilogue), own in zip(work, columns, strict=True):
            groups = group_in_order(atoms(*own, lines), inputs).result
            parts.append(emitter.part(inputs, epilogue, node.dtype, groups))
        return Access(emitter.concat(parts, (ONE, volume(node.shape))), node.dtype, atoms(*index[dim:], lines))
    for (inputs, epilogue), own in zip(work, columns, strict=True):
        groups = group_lines(lines, atoms(*own), inputs).result
        parts.append(emitter.part(inputs, epilogue, node.dtype, groups, width.extent))
    return Access(emitter.concat(parts, (span(lines), width)), node.dtype, atoms(lines, *index[dim:]))


def _reduce(memory: Memory, node: Reduction, index: Index) -> Access:
    (terms,) = node.args
    along = new_index(terms.shape[len(node.shape) :])
    inputs, epilogue = memory.expression(terms, [*index, *along])
    lines = as_read(atoms(*index), inputs)
    groups = group_lines(lines, as_read(atoms(*along), inputs), inputs).result
    memory.emitter.origin = node.origin
    return Access(memory.emitter.reduce(node.combiner, inputs, epilogue, groups), node.dtype, lines)


def _attend(memory: Memory, node: Attention, index: Index) -> Access:
    emitter, (shared, group, queries, width) = memory.emitter, index
    keys, depth = new_index(node.args[1].shape[1:])
    indices = [shared, group, queries, depth], [shared, keys, depth], [shared, keys, width], [*index[:3], keys]
    q, k, v, *masks = (memory.access(arg, own) for arg, own in zip(node.args, indices, strict=False))

    def mask_groups(cut: int) -> Groups:
        groups = atoms(shared)[:cut], atoms(atoms(shared)[cut:], group), atoms(queries)
        return [*touched(masks[0], groups), keys] if masks else []

    # Sequences and KV heads differ only in that a mask may be shared along either.
    cuts = sorted(range(len(atoms(shared)) + 1), key=lambda cut: cut != len(atoms(shared)) - 1)
    cut = min(cuts, key=lambda cut: len(atoms(*mask_groups(cut))))
    batch, kv_heads = atoms(shared)[:cut], atoms(shared)[cut:]
    heads, emitter.origin = atoms(kv_heads, group), node.origin
    result = emitter.attention(
        node.dtype,
        tuple(map(span, (batch, heads, queries, width))),
        q=emitter.row_major(q, [batch, heads, queries, depth]),
        k=emitter.row_major(k, [batch, kv_heads, keys, depth]),
        v=emitter.row_major(v, [batch, kv_heads, keys, width]),
        mask=emitter.row_major(masks[0], mask_groups(cut)) if masks else None,
        scale=ScalarAttr(node.scale),
        causal=node.is_causal,
    )
    return Access(result, node.dtype, atoms(*index))
