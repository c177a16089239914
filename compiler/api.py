"""`compile` and `select`."""

from os import PathLike

from xdsl.builder import ImplicitBuilder
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, TensorType
from xdsl.ir import SSAValue

from ..dialects import host
from ..dialects.attributes import EpilogueAttr, TargetAttr, target_of, tensor_type
from ..dialects.errors import InputError, TargetError
from ..dialects.machine import DEFAULT_TARGET, Chip, chip_named
from ..dialects.schedule import Schedule
from ..passes.pipeline import KERNEL_PASSES
from .matmul import Matmul
from .parsing import new_context, parse, verify
from .policies.decision import Decision
from .program import Program
from .selection import DEFAULT_POLICY, Policy, Selector

Target = str | PathLike[str] | Chip


def explain(
    problem: Matmul, target: Target = DEFAULT_TARGET, policy: str | Policy = DEFAULT_POLICY, **pins: object
) -> Decision:
    """The schedule that `select` gives, and how the policy came to it."""
    if not isinstance(problem, Matmul):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError(f"expected a Matmul, not {type(problem).__name__}; for IR, see `compile(...).plan().steps`")
    return Selector.of(policy, pins).decide(problem.problem, chip_named(target))


def select(
    problem: Matmul, target: Target = DEFAULT_TARGET, policy: str | Policy = DEFAULT_POLICY, **pins: object
) -> Schedule:
    """A schedule for `problem`. A schedule field given as a keyword is pinned: it is honoured or refused."""
    return explain(problem, target, policy, **pins).schedule


def compile(
    source: Matmul | str | ModuleOp, target: Target | None = None, policy: str | Policy = DEFAULT_POLICY, **pins: object
) -> Program:
    """A program for a `Matmul`, or for IR at any stage, as text or as a module that is left unchanged.

    The target is by default the one that the IR names, or else 910B2. Pins are as for `select`.
    """
    selector = Selector.of(policy, pins)
    match source:
        case Matmul():
            module = _host_module(source)
        case str():
            module = parse(source)
        case ModuleOp():
            module = source.clone()
        case _:  # pyright: ignore[reportUnnecessaryComparison]
            raise InputError(f"compile takes a Matmul, MLIR text or a ModuleOp, not {type(source).__name__}")
    _set_target(module, target)
    if not isinstance(source, Matmul):
        _import_and_finish_kernels(module)
    return Program(module, selector)


def _set_target(module: ModuleOp, target: Target | None) -> None:
    named, chip = target_of(module), target_of(module) if target is None else chip_named(target)
    is_lowered = TargetAttr.name in module.attributes and any(isinstance(op, host.LaunchOp) for op in module.walk())
    if is_lowered and chip.arch is not named.arch:
        raise TargetError(f"this IR was lowered for architecture {named.arch}, and {chip.name} is a {chip.arch}")
    module.attributes[TargetAttr.name] = TargetAttr(chip)


def _import_and_finish_kernels(module: ModuleOp) -> None:
    from ..passes.importing import ImportPass  # It is large, and a Matmul does not need it.

    context = new_context()
    for step in (ImportPass(), *KERNEL_PASSES):
        step.apply(context, module)
    verify(module)


def _host_module(matmul: Matmul) -> ModuleOp:
    problem = matmul.problem
    types = [tensor_type(storage) for storage in (problem.a, problem.b, *problem.inputs)]
    declared = [
        kind if kind.get_shape() == shape else TensorType(kind.element_type, shape)
        for kind, shape in zip(types, matmul.argument_shapes, strict=True)
    ]
    main = func.FuncOp("main", (declared, [tensor_type(problem.c)]))
    with ImplicitBuilder(main.body) as arguments:
        operands: list[SSAValue] = []
        for number, (argument, kind) in enumerate(zip(arguments, types, strict=True)):
            argument.name_hint = "ab"[number] if number < 2 else "input"
            operands.append(argument if argument.type == kind else host.ReinterpretOp.of(kind, source=argument).result)
        epilogue = EpilogueAttr(problem.epilogue) if problem.epilogue else None
        a, b, *inputs = operands
        func.ReturnOp(host.MatmulOp.of(tensor_type(problem.c), a=a, b=b, inputs=inputs, epilogue=epilogue))
    return ModuleOp([main])
