"""Names for new functions."""

from collections import defaultdict
from itertools import count

from xdsl.dialects.builtin import ModuleOp, StringAttr


class SymbolNames:
    """Gives out names that a module does not have yet: `kernel`, `kernel1`, `kernel2` and so on."""

    def __init__(self, module: ModuleOp) -> None:
        names = (op.get_attr_or_prop("sym_name") for op in module.ops)
        self._taken = {name.data for name in names if isinstance(name, StringAttr)}
        self._numbers: defaultdict[str, count[int]] = defaultdict(count)

    def new(self, stem: str) -> str:
        names = (f"{stem}{number or ''}" for number in self._numbers[stem])
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name
