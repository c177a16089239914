"""Collects one kernel's epilogue."""

from dataclasses import dataclass, field

from ...dialects.machine import BF16, F16, DType
from ...dialects.spec.epilogue import ACC, Argument, Epilogue, Step
from .graph import constant
from .layouts import Access


@dataclass
class Steps:
    inputs: list[Access] = field(default_factory=list[Access])
    _steps: dict[str, Step] = field(default_factory=dict[str, Step])

    def load(self, access: Access) -> str:
        for i, known in enumerate(self.inputs):
            if known.source is access.source and known.order == access.order:
                return f"in{i}"
        self.inputs.append(access)
        return f"in{len(self.inputs) - 1}"

    def apply(self, op: str, *args: Argument) -> str:
        if op in ("max", "min"):
            args = tuple(sorted(args, key=lambda arg: not isinstance(arg, str)))
            # Clamping before a rounding gives the same, and leaves a ReLU where Fixpipe can take it.
            if (rounding := self._steps.get(str(args[0]))) and _commutes(rounding, args[1]):
                return self.apply(rounding.op, self.apply(op, *rounding.args, args[1]))
        step, name = Step(op, args), f"t{len(self._steps)}"
        # By their text, which tells 0.0 from -0.0.
        name = next((known for known, other in self._steps.items() if other == step and str(other) == str(step)), name)
        self._steps[name] = step
        return name

    def epilogue(self, result: Argument, dtype: DType) -> Epilogue:
        """The steps that `result` needs, less a last conversion that storing it as `dtype` does anyway."""
        last = self._steps.get(str(result))
        if last and last.op == dtype.name and (last.args[0] == ACC or last.args[0] in self._steps):
            result = last.args[0]
        elif not last and result != ACC:
            result = self.apply(dtype.name, result)
        needed = {result}
        for name, step in reversed(self._steps.items()):
            needed.update(step.args if name in needed else ())
        kept = [name for name in self._steps if name in needed]
        renamed: dict[Argument, Argument] = {name: f"t{i}" for i, name in enumerate(kept)}
        steps = (self._steps[name] for name in kept)
        return Epilogue(tuple(Step(step.op, tuple(renamed.get(arg, arg) for arg in step.args)) for step in steps))


def _commutes(rounding: Step, bound: Argument) -> bool:
    dtype = {F16.name: F16, BF16.name: BF16}.get(rounding.op)
    return dtype is not None and not isinstance(bound, str) and float(constant(bound, dtype).array) == bound
