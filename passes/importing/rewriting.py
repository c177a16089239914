"""Rewrites a whole function's graph before it is cut into kernels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from .graph import Cast, Node, Rearrange, Reduction, Reshape, View, cast, is_widening, viewed_as

Users = dict[Node, list[Node | None]]
"""None stands for the function, which returns the node."""
Rewrite = Callable[[Node, Sequence[Node | None]], Node | None]
"""Gives a node's replacement, if it has one. It also gets the node's users beyond any views."""


def rewritten(results: Sequence[Node], rewrite: Rewrite) -> list[Node]:
    """Every node is made anew, so that it stays younger than its arguments."""
    users = _users_of(results)
    new: dict[Node, Node] = {}
    twins: dict[Node, list[Node]] = defaultdict(list)
    for old in sorted(users, key=lambda node: node.age):
        node = _with_arguments(old, [new[arg] for arg in old.args])
        node = _first_alike(rewrite(node, _beyond_views(old, users)) or node, twins)
        claim(node, old)
        new[old] = node
    return [new[result] for result in results]


def claim(result: Node, original: Node) -> None:
    pending = [result]
    while pending and original.origin:
        if (node := pending.pop()).origin is None:
            node.origin = original.origin
            pending += node.args


def _users_of(results: Sequence[Node]) -> Users:
    users: Users = {result: [None] for result in results}
    pending = list(users)
    while pending:
        node = pending.pop()
        for arg in node.args:
            if arg not in users:
                pending.append(arg)
            users.setdefault(arg, []).append(node)
    return users


def _beyond_views(node: Node, users: Users) -> list[Node | None]:
    return [far for user in users[node] for far in (_beyond_views(user, users) if isinstance(user, View) else [user])]


def _with_arguments(node: Node, args: Sequence[Node]) -> Node:
    if isinstance(node, Cast):
        return cast(args[0], node.dtype)
    return viewed_as(node, args[0]) if isinstance(node, View) else replace(node, args=tuple(args))


def _first_alike(node: Node, twins: dict[Node, list[Node]]) -> Node:
    """A reduction that the program repeats, as a LayerNorm does its mean, is done once."""
    if not (isinstance(node, Reshape | Rearrange | Reduction) or is_widening(node)):
        return node
    source = _first_alike(node.args[0], twins)
    for twin in twins[source]:
        if type(twin) is type(node) and _fields(twin) == _fields(node):
            return twin
    twins[source].append(node)
    return node


def _fields(node: Node) -> dict[str, object]:
    return {name: value for name, value in vars(node).items() if name not in ("args", "age", "origin")}
