"""Random kernels of instructions with no flag or address, each evaluated by NumPy as one core would run it."""

from itertools import count

import numpy as np

GM, UB = 'memref<?xf16, "gm">', 'memref<?xf16, "ub">'
ROWS, LENGTH = 8, 64
"""Of the input and of the output. Every instruction takes one row."""


class RandomInstructions:
    """Loops and branches over rings, whose slots go by any counter and may carry values between iterations.

    Each method writes a statement and gives the function that evaluates it. `self.state` has the value of each index,
    and the row that each pointer points to.
    """

    def __init__(self, seed):
        self.random, self.lines, self.numbers = np.random.default_rng(seed), [], count()
        self.input = self.random.integers(-2, 3, (ROWS, LENGTH)).astype(np.float16)
        self.expected = self.input.copy()
        self.memory = {"%in": self.input, "%out": self.expected}
        self.rings = [f"%ring{number}" for number in range(3)]
        self.memory |= {ring: np.zeros((self.pick(1, 2, 3, 3), LENGTH), np.float16) for ring in self.rings}
        self.state = {f"%c{number}": number for number in range(ROWS)}
        self.kept = self.rings[: self.pick(0, 1, 1, 2)]
        """The rings that start filled, and so may be read anywhere."""
        steps = [self.fill(ring, f"%c{slot}") for ring in self.kept for slot in range(len(self.memory[ring]))]
        steps += self.statements(["%c0"], self.pick(1, 2))
        for step in steps:
            step()

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def define(self, expression, evaluate):
        self.lines.append(f"{(name := f'%v{next(self.numbers)}')} = {expression}")
        return name, lambda: self.state.update({name: evaluate()})

    @property
    def text(self):
        tensor, size = f"tensor<{ROWS}x{LENGTH}xf16>", f"%c{ROWS * LENGTH}"
        whole = f"bursts(%c1) length({size}) src_stride({size}) dst_stride({size})"
        return "\n".join(
            [
                f"func.func @main(%x: {tensor}) -> {tensor} {{",
                f"%y = tile.launch @kernel(%x) : ({tensor}) -> {tensor}\nfunc.return %y : {tensor}\n}}",
                f"func.func @kernel(%in: {GM}, %out: {GM}) {{",
                *(f"%c{value} = arith.constant {value} : index" for value in (*range(ROWS + 1), LENGTH, ROWS * LENGTH)),
                f"vector.cores %first of %c1 {{\n%all = dma.alloc {size} slots(1) : {UB}",
                f"dma.copy %in to %all {whole} : {GM} to {UB}\ndma.copy %all to %out {whole} : {UB} to {GM}\n}}",
                "vector.cores %core of %c1 {",
                *(f"{ring} = dma.alloc %c{LENGTH} slots({len(self.memory[ring])}) : {UB}" for ring in self.rings),
                *self.lines,
                "}\nfunc.return\n}",
            ]
        )

    def statements(self, counters, number):
        kinds = [self.chain] * len(counters) + [self.loop, self.loop, self.branch] * (len(counters) < 4)
        return [self.pick(*kinds)(counters) for _ in range(number)]

    def loop(self, counters):
        counter, trips = f"%i{next(self.numbers)}", self.pick(0, 1, 2, 3, 4)
        self.lines.append(f"scf.for {counter} = %c0 to %c{trips} step %c1 {{")
        runs = count()
        turn, step = self.define("dma.turn : index", lambda: next(runs))
        steps = [step, *self.statements([*counters, (counter, turn)], self.pick(1, 1, 2))]
        self.lines.append("}")

        def evaluate():
            for self.state[counter] in range(trips):
                run(steps)

        return evaluate

    def branch(self, counters):
        index, steps = self.index(counters, 2)
        self.lines.append(f"{(condition := f'%is{next(self.numbers)}')} = arith.cmpi eq, {index}, %c0 : index")
        self.lines.append(f"scf.if {condition} {{")
        sides = [self.statements([*counters, "%c0"], 1), []]
        if self.pick(True, False):
            self.lines.append("} else {")
            sides[1] = self.statements([*counters, "%c0"], 1)
        self.lines.append("}")
        return lambda: (run(steps), run(sides[self.state[index]]))

    def index(self, counters, limit):
        """A counter plus a constant, below `limit`."""
        chosen, shift = self.pick(*counters), self.pick(0, 1, 2)
        counter = self.pick(*chosen) if isinstance(chosen, tuple) else chosen
        moved, add = self.define(f"arith.addi {counter}, %c{shift} : index", lambda: self.state[counter] + shift)
        index, wrap = self.define(f"arith.remsi {moved}, %c{limit} : index", lambda: self.state[moved] % limit)
        return index, [add, wrap]

    def slot(self, ring, turn):
        slots = self.memory[ring]
        return self.define(f"dma.slot {ring}[{turn}] : {UB}", lambda: slots[self.state[turn] % len(slots)])

    def row(self, matrix, counters):
        index, steps = self.index(counters, ROWS)
        self.lines.append(f"{index}_start = arith.muli {index}, %c{LENGTH} : index")
        name, at = self.define(f"dma.at {matrix}[{index}_start] : {GM}", lambda: self.memory[matrix][self.state[index]])
        return name, [*steps, at]

    def copy(self, src, dst, types):
        row = f"%c{LENGTH}"
        self.lines.append(f"dma.copy {src} to {dst} bursts(%c1) length({row}) src_stride({row}) dst_stride({row})")
        self.lines.append(f": {types[0]} to {types[1]}")
        return lambda: np.copyto(self.state[dst], self.state[src])

    def fill(self, ring, turn):
        slot, take = self.slot(ring, turn)
        self.lines.append(f"vector.dup {slot} count(%c{LENGTH}) scalar(1.0) : {UB}")
        return lambda: (take(), self.state[slot].fill(1))

    def chain(self, counters):
        """Loads a row, perhaps ahead; perhaps subtracts a slot that was kept; and stores it."""
        is_in_loop, (turn, steps) = isinstance(counters[-1], tuple), self.index(counters, ROWS)
        ring = self.pick(*self.rings)
        lead = self.pick(*range(len(self.memory[ring]))) if is_in_loop and ring not in self.kept else 0
        slot, take = self.slot(ring, counters[-1][1] if lead or (is_in_loop and self.pick(True, False)) else turn)
        steps.append(take)
        if ring not in self.kept or self.pick(True, False):
            source, finds = self.row(self.pick("%in", "%in", "%in" if lead else "%out"), counters)
            self.lines += [f"tile.ahead by {lead} {{"] * bool(lead)
            steps += [*finds, self.copy(source, slot, (GM, UB))]
            self.lines += ["}"] * bool(lead)
        if self.kept and self.pick(True, False):
            other_turn, finds = self.index(counters, ROWS)
            other, take_other = self.slot(self.pick(*self.kept), other_turn)
            dst = self.pick(slot, slot, other)
            self.lines.append(f"vector.sub {slot}, {other} to {dst} count(%c{LENGTH}) : {UB}, {UB} to {UB}")
            steps += [*finds, take_other, lambda: np.subtract(self.state[slot], self.state[other], self.state[dst])]
        if self.pick(True, True, False):
            target, finds = self.row("%out", counters)
            steps += [*finds, self.copy(slot, target, (UB, GM))]
        return lambda: run(steps)


def run(steps):
    for step in steps:
        step()
