"""The options that say what to compile. They mirror `Matmul` and `Schedule`, field for field."""

import argparse
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from enum import StrEnum
from itertools import product
from types import UnionType
from typing import Any, get_args, get_origin

from xdsl.dialects.builtin import ModuleOp

from ...dialects.errors import InputError
from ...dialects.machine import DEFAULT_TARGET, DTYPES, chip_named
from ...dialects.spec.schedule import Schedule
from ...dialects.support.attributes import field_types
from ..api import compile
from ..driver.parsing import parse, read_source
from ..driver.program import Program
from ..driver.selection import DEFAULT_POLICY, POLICIES, suited_to
from ..problems.attention import Attention
from ..problems.conv2d import Conv2d
from ..problems.description import Description
from ..problems.matmul import Matmul

_TIMES = re.compile(r"[xX×*]")
_LOOKS_LIKE_SHAPE = re.compile(r"[-\d\sxX×,*._]*\d[-\d\sxX×,*_]*")
_CONVOLUTION_OPTIONS = ("filters", "stride", "padding", "dilation")
_ATTENTION_SIZES = ("heads", "kv_heads", "q_len", "kv_len", "head_dim", "value_dim")
_ATTENTION_SWITCHES = ("causal", "latent", "kv_lengths")
_ATTENTION_OPTIONS = (*_ATTENTION_SIZES, *_ATTENTION_SWITCHES, "mask", "mask_dtype")
_HELP = {
    "kv_heads": "by default as many as the heads",
    "kv_len": "by default the queries' length",
    "value_dim": "by default the head's",
    "latent": "the values are the first columns of the keys",
    "kv_lengths": "each sequence has a length of its own; see --table",
    "mask": "the shape of an additive mask, as in 1x1x128x128",
    "dtype": f"A's and B's type: {', '.join(DTYPES)}",
    "dtype_b": "B's type, where it differs",
    "out_dtype": "C's type",
    "layout_a": "row, col, nz or zn; likewise for B and C",
    "stride_a": "elements from line to line; likewise for B and C",
    "batch": "the number of products",
    "shared": "the operand, a or b, that the batch shares",
    "scale": "tensor, channel, token or token_channel",
    "mode": "plain, hf32, mx, sparse, weight_only or block",
    "groups": "the number of experts; give their rows with --table group_sizes=...",
    "group_list": "counts, or ends for --table group_ends=...",
    "scale_group": "in weight_only mode, the depth of K that shares a scale",
    "offsets": "in weight_only mode, add an offset to each weight before its scale",
    "gate": "silu, gelu or gelu_tanh, on the first half of the columns",
    "fixpipe_scale": "cut a channel scale to the 10 mantissa bits that Fixpipe applies",
    "filters": "the number of filters and their size, as in 64x3x3",
    "stride": "down and across, or one number for both; likewise the dilation",
    "padding": "one number, one for each axis, or top,bottom,left,right",
    "template": "a CATLASS template, such as StreamK",
    "tiling_key": "a CATLASS key, in hexadecimal",
    "l1": "the L1 tile, as MxNxK",
    "l0": "the L0 tile, as MxNxK",
    "pad": "for A, B and C: none, nd, block or nz, as in nz,nz,none",
    "swizzle": "offset and direction, as in 3,1",
    "stages": "buffers in L1, L0 and L0C, as in 2,2,1",
}


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", help=f"a SoC or a TOML file (default: the IR's, or {DEFAULT_TARGET})")


def add_cache(parser: argparse.ArgumentParser) -> None:
    text = "warm: operands start in L2, and a search judges so"
    parser.add_argument("--cache", choices=("cold", "warm"), default="cold", help=text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result for scripts")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="MxNxK, NxCxHxW (images), attention, an MLIR file, or - for standard input"
    )
    add_target(parser)
    parser.add_argument("--policy", choices=POLICIES, default=DEFAULT_POLICY, help="default: %(default)s")
    add_cache(parser)
    _add_fields(parser.add_argument_group("the problem, when SOURCE is MxNxK"), Matmul)
    convolution = parser.add_argument_group("a convolution, when SOURCE is NxCxHxW")
    for name in _CONVOLUTION_OPTIONS:
        convolution.add_argument(_flag(name), type=_sizes, metavar="X", help=_HELP.get(name))
    shared = "It also takes --batch, --dtype, --out-dtype, and a number as --scale."
    attention = parser.add_argument_group("attention, when SOURCE is that word", shared)
    for name in _ATTENTION_SIZES:
        attention.add_argument(_flag(name), type=int, metavar="N", help=_HELP.get(name))
    for name in _ATTENTION_SWITCHES:
        attention.add_argument(_flag(name), action=argparse.BooleanOptionalAction, help=_HELP.get(name))
    attention.add_argument("--mask", type=_sizes, metavar="X", help=_HELP["mask"])
    attention.add_argument("--mask-dtype", metavar="X")
    _add_fields(parser.add_argument_group("schedule fields to pin"), Schedule)


def add_pins_to_compare(parser: argparse.ArgumentParser) -> None:
    """Each takes several values. `pins_to_compare` reads them."""
    group = parser.add_argument_group("schedule fields to pin: give several values to compare, and auto for no pin")
    for name in _options_of(Schedule):
        group.add_argument(
            _flag(name), nargs="+", action="extend", type=_pin_reader(name), metavar="X", help=_HELP.get(name)
        )


def pins_to_compare(arguments: argparse.Namespace) -> list[dict[str, Any]]:
    given = pins_of(arguments)
    combinations = (zip(given, values, strict=True) for values in product(*given.values()))
    return [{name: value for name, value in pins if value is not None} for pins in combinations]


def _pin_reader(name: str) -> Callable[[str], object]:
    kind = field_types(Schedule)[name]
    read = hexadecimal if name == "tiling_key" else _switch if kind is bool else _reader(kind)

    def pin(text: str) -> object:
        return None if text == "auto" else read(text)

    return pin


def _switch(text: str) -> bool:
    if text not in ("on", "off"):
        raise argparse.ArgumentTypeError(f"expected on, off or auto, not {text!r}")
    return text == "on"


def add_shapes(parser: argparse.ArgumentParser) -> None:
    text = "each argument's shape, as in 64x128 128x32, for IR with ? dimensions"
    parser.add_argument("--shapes", nargs="+", type=_sizes, metavar="SHAPE", help=text)
    text = "the values of an argument that steers a kernel, as in group_sizes=3,0,5"
    parser.add_argument("--table", action="append", default=[], type=_table, metavar="NAME=VALUES", help=text)


def tables_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return dict(arguments.table)


def _table(text: str) -> tuple[str, tuple[int, ...]]:
    name, equals, values = text.partition("=")
    if not equals or not name.strip() or name.strip() in ("cache", "check", "shapes", "generic", "force", "directory"):
        raise argparse.ArgumentTypeError(f"expected a table's name and values, as in group_sizes=3,0,5, not {text!r}")
    return name.strip(), _sizes(values)


def program_of(arguments: argparse.Namespace, source: Description | Attention | ModuleOp | None = None) -> Program:
    policy = suited_to(arguments.cache, arguments.policy)
    return compile(source or source_of(arguments), arguments.target, policy, **pins_of(arguments))


def pins_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return _given(arguments, Schedule)


def source_of(arguments: argparse.Namespace) -> Matmul | Conv2d | Attention | ModuleOp:
    source, problem = arguments.source, _given(arguments, Matmul)
    sliding = {name: value for name in _CONVOLUTION_OPTIONS if (value := getattr(arguments, name)) is not None}
    attention = {name: value for name in _ATTENTION_OPTIONS if (value := getattr(arguments, name)) is not None}
    if source == "attention":
        return _attention(problem | sliding | attention)
    _refuse(attention, "describes attention, whose SOURCE is the word attention")
    if not _LOOKS_LIKE_SHAPE.fullmatch(source):
        _refuse(problem | sliding, "describes a problem given by its shape; an MLIR file has its own types")
        chip = None if arguments.target is None else chip_named(arguments.target)
        return parse(read_source(source), "<stdin>" if source == "-" else source, chip)
    sizes = _split(source)
    if len(sizes) not in (3, 4) or not all(re.fullmatch(r"\d{1,20}", size) for size in sizes):
        raise InputError(f"a shape is three whole numbers, as in 128x256x512, or four for images; not {source}")
    if len(sizes) == 3:
        _refuse(sliding, "describes a convolution, whose SOURCE is NxCxHxW")
        return Matmul(*map(int, sizes), **problem)
    _refuse([name for name in problem if name not in _options_of(Conv2d)], "describes a matmul, not a convolution")
    if len(filters := sliding.pop("filters", ())) != 3:
        raise InputError("a convolution needs --filters, with their number and size, as in 64x3x3")
    batch, channels, height, width = map(int, sizes)
    return Conv2d(batch, channels, height, width, filters[0], filters[1:], **problem, **sliding)


def _attention(given: dict[str, Any]) -> Attention:
    _refuse([name for name in given if name not in field_types(Attention)], "does not describe attention")
    _refuse([name for name in ("heads", "q_len", "head_dim") if name not in given], "is needed for attention")
    if "scale" in given:
        try:
            given["scale"] = float(given["scale"])
        except ValueError:
            raise InputError(f"the --scale of attention is a number, not {given['scale']}") from None
    defaults: dict[str, Any] = {"batch": 1, "kv_heads": given["heads"], "kv_len": given["q_len"]}
    return Attention(**defaults | given)


def _refuse(names: Iterable[str], why: str) -> None:
    for name in names:
        raise InputError(f"{_flag(name)} {why}")


def _options_of(record: type) -> list[str]:
    return [field.name for field in fields(record) if field.kw_only]


def _given(arguments: argparse.Namespace, record: type) -> dict[str, Any]:
    return {name: value for name in _options_of(record) if (value := getattr(arguments, name)) is not None}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_fields(group: Any, record: type) -> None:
    for name in _options_of(record):
        kind = field_types(record)[name]
        kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
        if kind is bool:
            group.add_argument(_flag(name), action=argparse.BooleanOptionalAction, help=_HELP.get(name))
        elif name == "tiling_key":
            group.add_argument(_flag(name), type=hexadecimal, metavar="KEY", help=_HELP.get(name))
        elif isinstance(kind, type) and issubclass(kind, StrEnum):
            group.add_argument(_flag(name), choices=[str(choice) for choice in kind], help=_HELP.get(name))
        else:
            group.add_argument(
                _flag(name), type=_reader(kind), metavar="N" if kind is int else "X", help=_HELP.get(name)
            )


def _reader(kind: Any) -> Callable[[str], object]:
    if get_origin(kind) is not tuple:
        return kind
    return _sizes if get_args(kind)[0] is int else lambda text: [word.strip() for word in text.split(",")]


def hexadecimal(text: str) -> int:
    """argparse shows this name to a user who gives something else."""
    return int(text, 16)


def _split(text: str) -> list[str]:
    """At times signs, or else at commas: so the comma in 1,024x64 does not make three sizes."""
    return [word.strip() for word in (_TIMES.split(text) if _TIMES.search(text) else text.split(","))]


def _sizes(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(size) for size in _split(text) if text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected whole numbers, as in 128x256, not {text!r}") from None
