"""`compile` and `select`."""

from dataclasses import replace
from itertools import zip_longest
from os import PathLike
from typing import Any, overload

from xdsl.builder import ImplicitBuilder
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, TensorType
from xdsl.ir import SSAValue

from ..dialects.errors import InputError, TargetError, UnsupportedError
from ..dialects.machine import DEFAULT_TARGET, Chip, chip_named
from ..dialects.spec.problem import Problem
from ..dialects.spec.schedule import Schedule
from ..dialects.support.attributes import (
    EpilogueAttr,
    ScalarAttr,
    SlidingAttr,
    TargetAttr,
    mode_attr,
    target_of,
    tensor_type,
)
from ..dialects.tile import host
from ..passes.pipeline import is_unfinished, resume
from ..passes.support.walk import functions_in
from .driver import pytorch
from .driver.parsing import new_context, parse, verify
from .driver.program import Program
from .driver.selection import DEFAULT_POLICY, Policy, Selector
from .policies import operators
from .policies.decision import Decision
from .problems.attention import Attention
from .problems.description import Description

Target = str | PathLike[str] | Chip


def explain(
    problem: Description | Attention | Problem,
    target: Target = DEFAULT_TARGET,
    policy: str | Policy = DEFAULT_POLICY,
    **pins: object,
) -> Decision:
    """The schedule that `select` gives, and how the policy came to it."""
    if isinstance(problem, Attention):
        _require_search(policy)
        return operators.decide(problem.problem, chip_named(target), Selector.of(policy, pins).pins)
    if not isinstance(problem, Description | Problem):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError(
            f"expected a Matmul, a Conv2d, an Attention or a Problem, not {type(problem).__name__}; "
            "for IR, see `compile(...).plan().steps`"
        )
    computed = problem.problem if isinstance(problem, Description) else problem
    return replace(Selector.of(policy, pins).decide(computed, chip_named(target)), launch=None)


def select(
    problem: Description | Attention | Problem,
    target: Target = DEFAULT_TARGET,
    policy: str | Policy = DEFAULT_POLICY,
    **pins: object,
) -> Schedule:
    """A schedule for `problem`. A schedule field given as a keyword is pinned: it is honoured or refused.

    A custom policy can hand on what it was given, as `select(problem, chip, **pins)`.
    """
    return explain(problem, target, policy, **pins).schedule


@overload
def compile(
    source: Description | Attention | str | ModuleOp,
    target: Target | None = None,
    policy: str | Policy = DEFAULT_POLICY,
    **pins: object,
) -> Program: ...


@overload
def compile(
    source: pytorch.Module,
    example_inputs: object,
    target: Target | None = None,
    policy: str | Policy = DEFAULT_POLICY,
    *,
    dynamic_shapes: object = None,
    **pins: object,
) -> Program: ...


def compile(source: Any, *arguments: Any, **options: Any) -> Program:
    """A program for a `Matmul` or a `Conv2d`, or for IR at any stage, as text or as a module that is left unchanged.

    The target is by default the one that the IR names, or else 910B2. Pins are as for `select`.
    A PyTorch module is followed by `example_inputs`, a tensor or a tuple of them. `dynamic_shapes` is `torch.export`'s.
    """
    return (_compile_pytorch if pytorch.is_module(source) else _compile)(source, *arguments, **options)


def _compile_pytorch(
    source: Any, example_inputs: object = None, *arguments: Any, dynamic_shapes: object = None, **options: Any
) -> Program:
    text = pytorch.exported(source, example_inputs, dynamic_shapes)
    return _compile(parse(text, f"<{type(source).__name__}>"), *arguments, **options)


def _compile(
    source: Description | Attention | str | ModuleOp,
    target: Target | None = None,
    policy: str | Policy = DEFAULT_POLICY,
    **pins: object,
) -> Program:
    selector = Selector.of(policy, pins)
    match source:
        case Description():
            module = host_module(source)
        case Attention():
            _require_search(policy)
            module = _attention_module(source)
        case str():
            module = parse(source, chip=None if target is None else chip_named(target))
        case ModuleOp():
            module = source.clone()
        case _:  # pyright: ignore[reportUnnecessaryComparison]
            kinds = "a Matmul, a Conv2d, an Attention, a PyTorch module, MLIR text or a ModuleOp"
            raise InputError(f"compile takes {kinds}, not {type(source).__name__}")
    _set_target(module, target)
    return (
        Program(module, selector) if isinstance(source, Description | Attention) else _program_from_ir(module, selector)
    )


def _set_target(module: ModuleOp, target: Target | None) -> None:
    named, chip = target_of(module), target_of(module) if target is None else chip_named(target)
    is_lowered = TargetAttr.name in module.attributes and any(isinstance(op, host.LaunchOp) for op in module.walk())
    if is_lowered and chip.arch is not named.arch:
        raise TargetError(f"this IR was lowered for architecture {named.arch}, and {chip.name} is a {chip.arch}")
    module.attributes[TargetAttr.name] = TargetAttr(chip)


def _program_from_ir(module: ModuleOp, selector: Selector) -> Program:
    from ..passes.importing import ImportPass  # It is large, and a Matmul does not need it.

    context = new_context()
    ImportPass().apply(context, module)
    is_halfway = any(map(is_unfinished, functions_in(module)))
    as_given = module.clone() if is_halfway else None
    resume(context, module)
    verify(module)
    return Program(module, selector, as_given)


def host_module(description: Description) -> ModuleOp:
    """A `main` that holds the description's one op."""
    problem, types = description.problem, [tensor_type(storage) for storage in description.operands]
    declared = [
        kind if kind.get_shape() == shape else TensorType(kind.element_type, shape)
        for kind, shape in zip(types, description.argument_shapes, strict=True)
    ]
    main = func.FuncOp("main", (declared, [result := tensor_type(problem.result)]))
    names = ["image", "weights"] if problem.convolution else ["a", "b", *problem.auxiliaries]
    with ImplicitBuilder(main.body) as arguments:
        operands: list[SSAValue] = []
        for argument, kind, name in zip_longest(arguments, types, names):
            argument.name_hint = name or "input"
            operands.append(argument if argument.type == kind else host.ReinterpretOp.of(kind, source=argument).result)
        fields: dict[str, object] = dict(zip(names[:2], operands, strict=False))
        if problem.convolution:
            fields["sliding"] = SlidingAttr(problem.convolution.sliding)
        op = host.Conv2dOp if problem.convolution else host.MatmulOp
        fields |= host.layer_fields(problem)
        epilogue = EpilogueAttr(problem.epilogue) if problem.epilogue else None
        func.ReturnOp(op.of(result, **fields, inputs=operands[2:], epilogue=epilogue, mode=mode_attr(problem.mode)))
    return ModuleOp([main])


def _require_search(policy: str | Policy) -> None:
    """Another policy's name on our own kernel would pass for that library's time."""
    if policy in ("catlass", "vendor"):
        raise UnsupportedError(f"the {policy} policy has no rules for attention; use search")


def _attention_module(description: Attention) -> ModuleOp:
    problem, result = description.problem, tensor_type(description.problem.result)
    main = func.FuncOp("main", ([tensor_type(storage) for storage in problem.operands], [result]))
    with ImplicitBuilder(main.body) as arguments:
        operands = dict(zip(problem.scoring.operand_names, arguments, strict=True))
        for name, argument in operands.items():
            argument.name_hint = name
        scale = None if description.scale is None else ScalarAttr(description.scale)
        func.ReturnOp(host.AttentionOp.of(result, **operands, scale=scale, causal=description.causal))
    return ModuleOp([main])
