"""The values of a program's tables, on which its instructions depend."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...dialects.errors import InputError
from ...runtime.launch import Launch
from .arrays import as_array, packed, random_array
from .plan import Plan, Step

Tables = Mapping[str, ArrayLike | None]
"""By the name of the program's argument."""


def table_arguments(plan: Plan) -> list[int]:
    """Which of the program's arguments a kernel reads as a table."""
    buffers = {step.arguments[position].buffer for step in plan.steps for position in step.launch.table_positions}
    return [number for number, tensor in enumerate(plan.arguments) if tensor.buffer in buffers]


def with_tables(plan: Plan, names: Sequence[str], given: Tables) -> Plan:
    """The plan with these tables in its launches. One that is not given has the values that its problem assumes."""
    numbers = {names[number]: number for number in table_arguments(plan)}
    contents = dict(plan.constants)
    for name, values in given.items():
        if name not in numbers:
            raise InputError(f"the program has no table named {name}; it has {', '.join(numbers) or 'none'}")
        tensor = plan.arguments[numbers[name]]
        if values is not None:
            if (array := as_array(numbers[name], values)).shape != tensor.storage.shape:
                raise InputError(f"{name} has shape {array.shape}, and must have {tensor.storage.shape}")
            contents[tensor.buffer] = packed(numbers[name], array, tensor.storage)
    if not any(step.launch.table_positions for step in plan.steps):
        return plan

    launches: dict[Hashable, Launch] = {}

    def filled(step: Step) -> Step:
        """Steps that shared a launch still do, if their tables are equal."""
        for position, table in step.computed.tables.items() if step.computed else ():
            tensor = step.operands[position]
            if tensor.buffer in contents:
                table.check(tensor.storage.unpack(contents[tensor.buffer][tensor.offset :]))
            else:
                contents[tensor.buffer] = tensor.storage.pack(np.array(table.assumed))
        tensors = {position: step.arguments[position] for position in step.launch.table_positions}
        known = {position: x for position, x in tensors.items() if x.buffer in contents}
        tables = {position: contents[x.buffer][x.offset :].view(x.storage.dtype.numpy) for position, x in known.items()}
        key = step.launch, *((position, values.tobytes()) for position, values in tables.items())
        return replace(step, launch=launches.setdefault(key, replace(step.launch, tables=tables)))

    steps = [filled(step) for step in plan.steps]
    arguments = {name: plan.arguments[number] for name, number in numbers.items()}
    tables = {name: x.storage.unpack(contents[x.buffer]) for name, x in arguments.items() if x.buffer in contents}
    assumed = [name for name in tables if given.get(name) is None]
    return replace(plan, steps=steps, tables=tables, assumed=assumed)


def among_arrays(arrays: Sequence[ArrayLike], names: Sequence[str], tables: Tables) -> list[ArrayLike]:
    """All of a program's arguments in order, where some were given by name."""
    for name in tables:
        if name not in names:
            raise InputError(f"the program has no argument named {name}; it has {', '.join(names)}")
    merged = list(arrays)
    for number, name in enumerate(names):
        if (values := tables.get(name)) is not None:
            merged.insert(number, values)
    return merged


def random_arguments(plan: Plan, names: Sequence[str], random: np.random.Generator) -> list[NDArray[Any]]:
    """An array for each argument, with the plan's own tables."""
    pairs = zip(names, plan.arguments, strict=True)
    return [plan.tables[name] if name in plan.tables else random_array(x.storage, random) for name, x in pairs]


def described(plan: Plan) -> list[str]:
    """For each table, the values that a time or a verdict is for."""

    def listed(values: NDArray[Any]) -> str:
        return np.array2string(values.ravel(), separator=", ", threshold=16, formatter={"int": str}, max_line_width=999)

    return [
        f"{name} = {listed(values)}" + " (assumed)" * (name in plan.assumed) for name, values in plan.tables.items()
    ]
