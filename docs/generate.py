"""Writes the reference pages from the code's docstrings. Run it with `make docs`."""

import ast
import dataclasses
import inspect
import re
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import get_overloads

import cubeline.compiler
from cubeline.compiler.cli.opt import PASSES
from cubeline.dialects.registry import DIALECTS

NOTE = "<!-- Generated from the code by `make docs`. -->"


def prose(thing: object, language: str = "mlir") -> str:
    """A docstring, with its indented examples fenced."""
    text = inspect.cleandoc(thing.__doc__ or "")
    return re.sub(
        r"(?m)(?:^    .*(?:\n|\Z))+",
        lambda example: f"```{language}\n{re.sub('(?m)^    ', '', example[0]).rstrip()}\n```\n",
        text,
    ).strip()


def dialects() -> list[str]:
    parts = ["# Dialects", NOTE]
    for dialect in DIALECTS:
        parts += [f"## `{dialect.name}`", prose(import_module(f"cubeline.dialects.{dialect.name}"))]
        for op in dialect.operations:
            definition = op.get_irdl_definition()
            fields = [name for name, _ in definition.operands]
            fields += [name for name in definition.properties if name != "operandSegmentSizes"]
            parts += [f"### `{op.name}`", prose(op)]
            parts += ["Fields: " + ", ".join(f"`{name}`" for name in fields) + "."] * bool(fields)
        if attributes := list(dialect.attributes):
            parts += [f"### Attributes and types of `{dialect.name}`"]
            parts += ["\n".join(f"- `{kind.name}`: {' '.join(prose(kind).split())}" for kind in attributes)]
    return parts


def passes() -> list[str]:
    parts = ["# Passes", NOTE, "Each runs alone in `cubeline-opt -p NAME`. They are listed in the pipeline's order."]
    for kind in PASSES:
        options = [f"`{field.name}` (default `{field.default}`)" for field in dataclasses.fields(kind)]
        parts += [f"## `{kind.name}`", prose(kind), *[f"Options: {', '.join(options)}."] * bool(options)]
    return parts


def signature(name: str, function: object) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in parameters
        if parameter.name not in ("self", "cls")
    ]
    return re.sub(r"<[\w.]+: ('\w+')>", r"\1", f"{name}{inspect.Signature(bare)}")


def members(kind: type) -> list[str]:
    """The public fields, properties and methods that a class and its bases in cubeline define."""
    classes = [each for each in reversed(kind.__mro__) if each.__module__.startswith("cubeline.")]
    nodes = [node for each in classes for node in ast.parse(inspect.getsource(each)).body[0].body]
    rows = []
    for node, following in pairwise([*nodes, None]):
        if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
            has_doc = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            default = f" = {ast.unparse(node.value)}" if node.value and not isinstance(node.value, ast.Call) else ""
            rows.append(
                (f"{node.target.id}: {ast.unparse(node.annotation)}{default}", following.value.value if has_doc else "")
            )
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            member = getattr(kind, node.name)
            rows.append(
                (signature(node.name, member) if callable(member) else node.name, ast.get_docstring(node) or "")
            )
    return [
        "\n".join(f"- `{name}`{': ' * bool(doc)}{' '.join(doc.split())}" for name, doc in dict(rows).items())
    ] * bool(rows)


def api() -> list[str]:
    parts = ["# Python API", NOTE, "Every name here is in `cubeline.compiler`."]
    for name in sorted(cubeline.compiler.__all__, key=str.lower):
        thing = getattr(cubeline.compiler, name)
        if inspect.isclass(thing):
            documented = ast.get_docstring(ast.parse(inspect.getsource(thing)).body[0])
            parts += [f"## `{name}`", *[prose(thing, "python")] * bool(documented), *members(thing)]
        else:
            forms = [f"`{signature(name, form)}`" for form in get_overloads(thing) or [thing]]
            parts += [f"## `{name}`", *forms, prose(thing, "python")]
    return parts


def pages() -> dict[Path, str]:
    folder = Path(__file__).with_name("reference")
    return {folder / f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (dialects, passes, api)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
