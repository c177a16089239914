"""Random tile-level programs, each written as text and evaluated by NumPy as it is written."""

from itertools import count

import numpy as np

ROWS, COLS, SUMS = (f"!tile.matrix<{kind}>" for kind in ("f16, row, gm", "f16, col, gm", "f32, nz, l0c"))
IN_UB = "!tile.matrix<f16, row, ub>"
POINTER = 'memref<?xf16, "gm">'
INPUTS, WORKSPACES = 3, 2
LIMIT = 3
"""Every map clamps to it, so that all sums stay exact in f16."""


def kind_of(name):
    return SUMS if name.startswith("%sums") else IN_UB if name.startswith("%kept") else ROWS


class RandomProgram:
    """Phases over square matrices. A task takes a band of rows, so it may chain products through buffers of its own."""

    def __init__(self, seed):
        self.random, self.lines, self.numbers = np.random.default_rng(seed), [], count()
        self.size, self.height = self.pick(16, 40, 64, 75), self.pick(16, 32, 48)
        self.inputs = [self.random.integers(-1, 2, (self.size,) * 2).astype(np.float16) for _ in range(INPUTS)]
        self.values = {f"%in{number}": array.astype(float) for number, array in enumerate(self.inputs)}
        """What each matrix holds so far. Those of a task are kept for all its tasks at once, one below another."""
        phases = [self.pick(*(f"%work{number}" for number in range(WORKSPACES))) for _ in range(self.pick(0, 0, 1, 2))]
        for target in (*phases, "%out"):
            self.pick(self.tasks, self.tasks, self.tasks, self.whole_map)(target)
        self.expected = self.values["%out"]

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def name(self, stem):
        return f"%{stem}{next(self.numbers)}_"

    def constant(self, value):
        self.lines.append(f"{(name := self.name('c'))} = arith.constant {value} : index")
        return name

    @property
    def text(self):
        tensor = f"tensor<{self.size}x{self.size}xf16>"
        names = [f"%in{number}" for number in range(INPUTS)]
        views = [f"{x} = tile.view {x}_gm[%size, %size] : {POINTER} to {ROWS}" for x in (*names, "%out")]
        views += [f"{x}_t = tile.view {x}_gm[%size, %size] : {POINTER} to {COLS}" for x in names]
        workspaces = [f"%work{number} = tile.buffer[%size, %size] : {ROWS}" for number in range(WORKSPACES)]
        return "\n".join(
            [
                f"func.func @main({', '.join(f'{x}: {tensor}' for x in names)}) -> {tensor} {{",
                f"%y = tile.launch @kernel({', '.join(names)}) : ({', '.join([tensor] * INPUTS)}) -> {tensor}",
                f"func.return %y : {tensor}\n}}",
                f"func.func @kernel({', '.join(f'{x}_gm: {POINTER}' for x in (*names, '%out'))}) {{",
                f"%size = arith.constant {self.size} : index\n%height = arith.constant {self.height} : index",
                "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index",
                "%false = arith.constant false\n%true = arith.constant true",
                *views,
                *workspaces,
                *self.lines,
                "func.return\n}",
            ]
        )

    def whole_map(self, target):
        cores = f"cores({self.constant(self.pick(1, 2, 3, 6))})"
        self.map([self.pick(*self.values) for _ in range(self.pick(1, 2))], target, cores)()

    def tasks(self, target):
        cores, wholes = self.constant(self.pick(1, 1, 2, 3)), list(self.values)
        self.lines.append(f"tile.tasks[%size, %size] by[%height, %size] cores({cores}) {{")
        self.lines.append("^task(%row: index, %col: index, %rows: index, %cols: index):")
        for whole in sorted({*wholes, target}):
            self.lines.append(f"{whole}_band = tile.slice {whole}[%row, %zero] [%rows, %size] : {ROWS}")
        self.values |= {f"{whole}_band": self.values[whole] for whole in wholes}
        self.weights = [whole for whole in wholes if whole != target]  # Other tasks write the target.
        self.weights += [f"%in{number}_t" for number in range(INPUTS)]
        bands = [f"{whole}_band" for whole in wholes]
        steps = self.stages_ahead(bands, [f"%in{number}_band" for number in range(INPUTS)])
        steps += self.statements(bands, depth=0)
        steps.append(self.pick(self.product, self.product, self.elementwise, self.in_ub)(bands, f"{target}_band"))
        self.lines.append("}")
        for step in steps:
            step()
        self.values = {whole: self.values[whole] for whole in wholes} | {target: self.values[f"{target}_band"]}

    def stages_ahead(self, bands, sources):
        """Each reads the inputs or an earlier stage, and fills a buffer that has slots enough."""
        steps = []
        for lead in self.pick((), (), (1,), (2,), (2, 1), (1, 1)):
            target = self.name("staged")
            self.lines.append(f"{target} = tile.buffer[%rows, %size] room(%height, %size) slots({lead + 1}) : {ROWS}")
            self.lines.append(f"tile.ahead by {lead} {{")
            steps.append(self.pick(self.product, self.elementwise)(sources, target))
            self.lines.append("}")
            sources.append(target)
            bands.append(target)
        return steps

    def statements(self, bands, depth):
        """Each gives the function that evaluates it. `bands` grows by the buffers that they fill."""
        steps = []
        for _ in range(self.pick(0, 1, 2, 2) if depth == 0 else 1):
            buffers = [band for band in bands if band.startswith("%buffer")]
            if buffers and depth < 2 and self.pick(True, False):
                steps.append(self.pick(self.loop, self.branch)(bands, depth))
                continue
            target = self.pick(*buffers) if buffers and self.pick(True, False) else self.buffer("buffer", ROWS, 3)
            steps.append(self.pick(self.product, self.product, self.elementwise, self.in_ub)(bands, target))
            bands += [target] * (target not in bands)
        return steps

    def buffer(self, stem, kind, most_slots):
        name, slots = self.name(stem), self.pick(*range(1, most_slots + 1))
        self.lines.append(f"{name} = tile.buffer[%rows, %size] room(%height, %size) slots({slots}) : {kind}")
        return name

    def loop(self, bands, depth):
        trips = self.pick(0, 1, 2, 3)
        self.lines.append(f"scf.for {self.name('i')} = %zero to {self.constant(trips)} step %one {{")
        steps = self.statements(list(bands), depth + 1)
        self.lines.append("}")
        return lambda: [step() for _ in range(trips) for step in steps]

    def branch(self, bands, depth):
        """The first task takes one side, and the rest the other."""
        self.lines.append(f"{(condition := self.name('is_first'))} = arith.cmpi eq, %row, %zero : index")
        self.lines.append(f"scf.if {condition} {{")
        bands = list(bands)
        sides = [self.statements(list(bands), depth + 1), []]
        if self.pick(True, False):
            self.lines.append("} else {")
            sides[1] = self.statements(list(bands), depth + 1)
        self.lines.append("}")

        def evaluate():
            start, ends = dict(self.values), []
            for side in sides:
                self.values = dict(start)
                for step in side:
                    step()
                ends.append(self.values)
            self.values = start | {x: np.vstack([ends[0][x][: self.height], ends[1][x][self.height :]]) for x in bands}

        return evaluate

    def product(self, bands, target):
        sums = self.buffer("sums", SUMS, 1)
        terms = [(self.pick(*bands), self.pick(*self.weights)) for _ in range(self.pick(1, 1, 2))]
        interlocks = self.pick(True, False)
        for number, (a, b) in enumerate(terms):
            tiles = f"k_tiles({self.constant(self.pick(32, 64))}, {self.constant(self.pick(16, 32))})"
            unit_flag = f"unit_flag(%{str(number + 1 == len(terms)).lower()})" * interlocks
            pipeline = self.pick("", "pipeline(<preload = true>)", "pipeline(<slots = [1, 1], shuffle_k = true>)")
            self.lines.append(
                f"tile.mma {a}, {b} into {sums} accumulate(%{str(number > 0).lower()}) {tiles} {unit_flag} {pipeline}"
                f" : {ROWS}, {COLS if b.endswith('_t') else ROWS} into {SUMS}"
            )
        finish = self.map([sums, *[self.pick(*bands)] * self.pick(0, 1)], target)

        def evaluate():
            weights = {b: self.values[b[:-2]].T if b.endswith("_t") else self.values[b] for _, b in terms}
            self.values[sums] = sum(self.values[a] @ weights[b] for a, b in terms)
            finish()

        return evaluate

    def elementwise(self, bands, target):
        return self.map([self.pick(*bands) for _ in range(self.pick(1, 2))], target)

    def in_ub(self, bands, target):
        """Each vector core takes its half of the rows through a buffer of its own."""
        half, most, start, left, rows = (self.name(stem) for stem in ("half", "most", "start", "left", "rows"))
        source, kept, parts = self.pick(*bands), self.name("kept"), [self.name("part") for _ in range(2)]
        self.lines.append(f"tile.vector_stage {{\n^stage({half}: index):")
        self.lines.append(f"{most} = arith.ceildivsi %rows, {self.constant(2)} : index")
        self.lines.append(f"{start} = arith.muli {half}, {most} : index\n{left} = arith.subi %rows, {start} : index")
        self.lines.append(f"{rows} = arith.minsi {most}, {left} : index")
        for part, whole in zip(parts, (source, target), strict=True):
            self.lines.append(f"{part} = tile.slice {whole}[{start}, %zero] [{rows}, %size] : {ROWS}")
        slots = self.pick(1, 2)
        self.lines.append(f"{kept} = tile.buffer[{rows}, %size] room(%height, %size) slots({slots}) : {IN_UB}")
        steps = [self.map(parts[:1], kept), self.map([kept, *parts[:1] * self.pick(0, 1)], parts[1])]
        self.lines.append("}")

        def evaluate():
            self.values[parts[0]] = self.values[source]
            for step in steps:
                step()
            self.values[target] = self.values[parts[1]]

        return evaluate

    def map(self, inputs, target, fields=""):
        """clamp(first - second + shift). Some only round sums of inputs, which Fixpipe does alone."""
        kinds = [kind_of(name) for name in inputs]
        types = ["f32" if kind == SUMS else "f16" for kind in kinds]
        arguments = ", ".join(f"%x{number}: {kind}" for number, kind in enumerate(types))
        self.lines.append(
            f"tile.map {', '.join(inputs)} to {target} {fields} : {', '.join(kinds)} to {kind_of(target)} {{"
        )
        self.lines.append(f"^element({arguments}):")
        self.lines += [f"%y{number} = tile.convert %x{number} : {kind} to f32" for number, kind in enumerate(types)]
        shift, is_plain = self.pick(-1, 0, 1), len(inputs) == 1 and self.pick(True, False)
        if not is_plain:
            for name, value in (("shift", shift), ("high", LIMIT), ("low", -LIMIT), ("y1", 0))[: 5 - len(inputs)]:
                self.lines.append(f"%{name} = arith.constant {value}.0 : f32")
            self.lines.append("%d = arith.subf %y0, %y1 : f32\n%s = arith.addf %d, %shift : f32")
            self.lines.append("%below = arith.minimumf %s, %high : f32\n%z = arith.maximumf %below, %low : f32")
        self.lines.append(f"%r = arith.truncf {'%y0' if is_plain else '%z'} : f32 to f16\ntile.yield %r : f16\n}}")

        def evaluate():
            first, second, *_ = *(self.values[name] for name in inputs), 0
            result = first if is_plain else np.clip(first - second + shift, -LIMIT, LIMIT)
            self.values[target] = result.astype(np.float16).astype(float)

        return evaluate
