import re

import numpy as np
import pytest
from cubeline.compiler.driver.parsing import parse, verify
from cubeline.dialects.machine import CoreKind, Memory, chip_named, dtype_named
from cubeline.runtime.launch import Launch
from cubeline.runtime.trace import Core
from cubeline.runtime.values import Memories, execute

SOCS = {"2201": "910B2", "3510": "950PR_9589"}
ROOM = 16384
"""Bytes between two buffers of one memory, unless a buffer is alone there."""


class Bench:
    """One instruction on one cube core, whose memories a test fills and reads directly.

    In `text`, `(7)` is a constant, and `{name}` is the type of the buffer `%name`, given as `name="f16 l1"`.
    """

    def __init__(self, arch, text, **buffers):
        chip = chip_named(SOCS[arch])
        self.chip = chip.replace(**{name: 0 for name in chip.settings if name.endswith(("_latency", "_cycles"))})
        self.places, types, lines = {}, {}, []
        for name, place in buffers.items():
            dtype, memory = place.split()
            address = ROOM * sum(memory == other for other, _ in self.places.values())
            self.places[name], types[name] = (memory, address), f'memref<?x{dtype_named(dtype).mlir}, "{memory}">'
            if memory != "gm":
                lines.append(f"%{name} = dma.alloc %c1 address(%c{address}) slots(1) : {types[name]}")
        lines.append(re.sub(r"(?<=[( ])(\d+)(?=[,)])", r"%c\1", text).format(**types))
        body = "\n".join(lines)
        constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in {"1", *re.findall(r"%c(\d+)", body)})
        arguments = ", ".join(f"%{name}: {types[name]}" for name, place in self.places.items() if place[0] == "gm")
        module = parse(
            f'builtin.module attributes {{tile.target = #tile.target<soc = "{chip.soc}">}} {{\n'
            f"func.func @kernel({arguments}) {{\n{constants}\ncube.cores %core of %c1 {{\n{body}\n}}\nreturn }} }}"
        )
        verify(module)
        self.launch = Launch(module.body.block.first_op, {}, self.chip, ())
        self.memories = Memories(self.launch.ordering, [np.full(2**16, 0xFF, np.uint8)], 0)
        (self.effect,) = (site.effect for site in self.launch.trace.sites)

    def bytes(self, name, vector_core=0):
        memory, address = self.places[name]
        if memory == "gm":
            return self.memories.arguments[0]
        core = Core(CoreKind.VECTOR, vector_core) if memory == "ub" else Core(CoreKind.CUBE, 0)
        return self.memories.on_chip(core, Memory(memory))[address:]

    def run(self, **contents):
        for name, array in contents.items():
            data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            self.bytes(name)[: len(data)] = data
        execute(self.launch.ordering, self.memories)
        return self

    def holds(self, name, array, vector_core=0):
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        return np.array_equal(self.bytes(name, vector_core)[: len(data)], data)

    @property
    def cycles(self):
        return self.launch.profile().cycles

    @property
    def broken_limits(self):
        return [limit.name for limit in self.effect.limits() if np.any(limit.is_broken)]


def fractals(lines, width, order="nz", filler=0):
    """A matrix in fractals of 16 lines by `width`: down each panel in turn (nz), or along each 16 lines (zz)."""
    padded = np.pad(lines, ((0, -len(lines) % 16), (0, -lines.shape[1] % width)), constant_values=filler)
    blocks = padded.reshape(len(padded) // 16, 16, -1, width)
    return blocks.transpose((2, 0, 1, 3) if order == "nz" else (0, 2, 1, 3)).reshape(-1)


@pytest.fixture(name="Bench")
def bench_fixture():
    return Bench


@pytest.fixture(name="fractals")
def fractals_fixture():
    return fractals
