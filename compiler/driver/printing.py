"""IR as text."""

from io import StringIO
from typing import Any, cast

from xdsl.dialects.builtin import BytesAttr, DenseIntOrFPElementsAttr, TensorType
from xdsl.ir import Attribute, Operation
from xdsl.printer import Printer

_LONGEST_LISTED = 100
"""Elements. xDSL writes a longer constant in hexadecimal, but first makes a Python number of each."""


def text_of(op: Operation, *, with_weights: bool = True) -> str:
    """What `str` gives, and quick for large constants. Without their data it serves only to count lines."""

    class WeightsPrinter(Printer):
        def print_attribute(self, attribute: Attribute) -> None:
            constant = cast(DenseIntOrFPElementsAttr[Any], attribute)
            if type(attribute) is not DenseIntOrFPElementsAttr or len(constant) <= _LONGEST_LISTED:
                return super().print_attribute(constant)
            if with_weights:
                _print_data(self, constant)
            self.print_string(" : ")
            self.print_attribute(constant.get_type())

    stream = StringIO()
    WeightsPrinter(stream).print_op(op)
    return stream.getvalue()


def _print_data(printer: Printer, constant: DenseIntOrFPElementsAttr[Any]) -> None:
    data = constant.data.data
    first = data[: len(data) // len(constant)]
    if data == first * len(constant):
        splat = DenseIntOrFPElementsAttr(TensorType(constant.get_element_type(), []), BytesAttr(first))
        splat.print_without_type(printer)
    else:
        printer.print_string(f'dense<"0x{data.hex().upper()}">')
