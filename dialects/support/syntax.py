"""The one syntax that all of cubeline's ops share."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from xdsl.dialects.builtin import DenseArrayBase, IndexType, UnitAttr, i32
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    OpDef,
    OptionalDef,
    VariadicDef,
    irdl_op_definition,
)

INDEX = IndexType()
SEGMENTS = (AttrSizedOperandSegments(as_property=True),)
"""The options of an op that has more than one optional operand."""


class KeywordOp(IRDLOperation):
    """An op that is built, like it is written, by the names of its fields."""

    @classmethod
    def of(cls, *result_types: Attribute, **fields: Any) -> Self:
        """A property that is True or False is a unit attribute, present or absent."""
        definition = cls.get_irdl_definition()
        operands = [fields.pop(name, None) for name, _ in definition.operands]
        regions = [fields.pop(name, None) or Region(Block(arg_types=[INDEX])) for name, _ in definition.regions]
        properties = {name: UnitAttr() if value is True else value for name, value in fields.items()}
        is_variadic = any(isinstance(result, VariadicDef) for _, result in definition.results)
        return cls.build(
            operands=[() if operand is None else operand for operand in operands],
            result_types=[result_types] if is_variadic else result_types,
            properties={name: value for name, value in properties.items() if value is not False},
            regions=regions,
        )

    def set_optional_operand(self, name: str, value: SSAValue) -> None:
        given: dict[str, Any] = {field: getattr(self, field) for field, _ in self.get_irdl_definition().operands} | {
            name: value
        }
        groups = [_as_group(part) for part in given.values()]
        self.operands = [operand for group in groups for operand in group]
        if AttrSizedOperandSegments.attribute_name in self.properties:
            sizes = DenseArrayBase.from_list(i32, [len(group) for group in groups])
            self.properties[AttrSizedOperandSegments.attribute_name] = sizes


Op = TypeVar("Op", bound=KeywordOp)


def operation(head: str, types: str = "") -> Callable[[type[Op]], type[Op]]:
    """Defines an op that is written `head field(%value) ... flag ... : types {region}`.

    Every operand and property that `head` leaves out follows it under its own name.
    """

    def define(cls: type[Op]) -> type[Op]:
        definition, written = OpDef.from_pyrdl(cls), head.replace("^", " ").replace(")", " ").split()
        clauses = [head]
        for name, operand in definition.operands:
            if f"${name}" not in written:
                typed = "" if operand.constr.can_infer(set(), length_known=True) else f"`:` type(${name})"
                optional = isinstance(operand, VariadicDef)
                value = f"${name}^" if optional else f"${name}"
                clauses.append(_clause(f"`{name}` `(` {value} {typed} `)`", optional))
        for name, prop in definition.properties.items():
            if f"${name}" not in written and name != AttrSizedOperandSegments.attribute_name:
                optional = isinstance(prop, OptionalDef)
                value = f"${name}^" if optional else f"${name}"
                is_flag = prop.constr.get_bases() == {UnitAttr}
                clauses.append(_clause(f"`{name}` {value}" if is_flag else f"`{name}` `(` {value} `)`", optional))
        regions = [f"${name}" for name, _ in definition.regions]
        attributes = "attr-dict-with-keyword" if regions else "attr-dict"
        cls.assembly_format = " ".join([*clauses, attributes, f"`:` {types}" if types else "", *regions])
        return irdl_op_definition(cls)

    return define


def _clause(text: str, optional: bool) -> str:
    return f"({text})?" if optional else text


def _as_group(operand: SSAValue | Sequence[SSAValue] | None) -> Sequence[SSAValue]:
    """The values of a single, variadic or absent operand."""
    if operand is None:
        return ()
    return (operand,) if isinstance(operand, SSAValue) else operand
