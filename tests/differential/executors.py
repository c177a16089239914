"""Executors that we did not write: XLA for StableHLO, and IREE for linalg. Each also prints a program its own way."""

from typing import ClassVar

import numpy as np

from .programs import NUMPY, Tensor, names, types


class Xla:
    package = "jax"
    # XLA otherwise drops casts, fuses multiplies with adds, and divides by multiplying.
    _FLAGS: ClassVar = {
        "xla_allow_excess_precision": False,
        "xla_disable_hlo_passes": "algsimp,simplify-fp-conversions",
        "xla_cpu_max_isa": "AVX",
        "xla_backend_optimization_level": 0,
    }

    @staticmethod
    def reprinted(text, generic):
        from jax.interpreters import mlir

        with mlir.make_ir_context():
            return mlir.ir.Module.parse(text).operation.get_asm(print_generic_op_form=generic)

    @classmethod
    def run(cls, program):
        import jax
        from jax.extend import backend

        options = backend.get_compile_options(1, 1, env_options_overrides=cls._FLAGS)
        device = jax.devices("cpu")[0]
        executable = device.client.compile_and_load(program.for_executor(), [device], options)
        (result,) = executable.execute([jax.device_put(array, device) for array in program.arrays])
        return np.asarray(result)


class Iree:
    package = "iree.compiler"
    _FLAGS = ("--iree-llvmcpu-target-cpu=generic", "--iree-opt-const-eval=false", "--mlir-disable-threading")

    @staticmethod
    def reprinted(text, generic):
        from iree.compiler import ir

        with ir.Context():
            return ir.Module.parse(text).operation.get_asm(print_generic_op_form=generic)

    @classmethod
    def run(cls, program):
        from iree import compiler, runtime

        binary = compiler.compile_str(
            _generalised(_on_bits(program)), target_backends=["llvm-cpu"], extra_args=cls._FLAGS
        )
        module = runtime.load_vm_flatbuffer(binary, driver="local-sync")
        result = module.on_bits(*(array.view(f"i{array.itemsize}") for array in program.arrays))
        return np.array(result.to_host()).view(NUMPY[program.result.element])


def _generalised(text):
    """With MLIR's own body for each named op, since IREE fails on some named ops of i1."""
    from iree.compiler import ir, passmanager

    with ir.Context():
        module = ir.Module.parse(text)
        passes = "convert-elementwise-to-linalg,linalg-generalize-named-ops"
        passmanager.PassManager.parse(f"builtin.module(func.func({passes}))").run(module.operation)
        return str(module)


def _on_bits(program):
    """The program behind a function on integers, since IREE's Python API has no bf16 or fp8."""

    def bits(x):
        return Tensor(f"{x.name}_bits", x.shape, f"i{8 * np.dtype(NUMPY[x.element]).itemsize}")

    def bitcast(source, target):
        return f"{target.name} = arith.bitcast {source.name} : {source.type} to {target.type}"

    arguments, result = program.arguments, program.result._replace(name="%result")
    signature = ", ".join(f"{x.name}: {x.type}" for x in map(bits, arguments))
    return "\n".join(
        [
            program.for_executor().replace("func.func", "func.func private"),
            f"func.func @on_bits({signature}) -> {bits(result).type} {{",
            *(bitcast(bits(x), x) for x in arguments),
            f"%result = call @main({names(arguments)}) : ({types(arguments)}) -> {result.type}",
            bitcast(result, bits(result)),
            f"return %result_bits : {bits(result).type} }}",
        ]
    )
