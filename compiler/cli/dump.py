"""`cubeline dump`."""

import argparse

import numpy as np

from .options import add_shapes, add_source, program_of
from .run import add_data, inputs_of, save


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    add_data(parser)
    group = parser.add_argument_group("what to dump")
    group.add_argument("--buffer", required=True, help="a dma.alloc or a kernel's argument, by its name in the IR")
    group.add_argument("--line", type=int, required=True, help="of the instruction; for MxNxK, as `compile` prints it")
    group.add_argument("--core", type=int, default=0, help="that runs it (default: 0)")
    group.add_argument("--occurrence", type=int, default=0, help="0 for its first run on that core, -1 for its last")
    group.add_argument("--slot", type=int, default=0, help="of the buffer (default: 0)")
    group.add_argument("--matrix", type=int, nargs=2, metavar=("ROWS", "COLS"), help="default: all, as one row")
    group.add_argument("--layout", help="row, col, nz, zn or zz (default: the usual one in that memory)")


def run(arguments: argparse.Namespace) -> None:
    program = program_of(arguments)
    probe = {name: getattr(arguments, name) for name in ("buffer", "line", "core", "occurrence", "slot", "layout")}
    matrix = program.dump(*inputs_of(program, arguments), shape=arguments.matrix, **probe)
    if arguments.output:
        save(arguments.output, [matrix])
    else:
        for row in matrix.reshape(-1, matrix.shape[-1] if matrix.size > 1 else 1):
            values: list[float] = row.astype(np.float64).tolist()
            print(" ".join([f"{value:>10.0f}" if value.is_integer() else f"{value:>10.5g}" for value in values]))
