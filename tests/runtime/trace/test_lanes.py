"""The values of a kernel's index arithmetic."""

import numpy as np
from cubeline.compiler import chip_named
from cubeline.compiler.driver.parsing import parse
from cubeline.runtime.launch import Launch


def launch_of(body, tables=()):
    constants = "\n".join(f"%c{x} = arith.constant {x} : index" for x in (0, 1, 40))
    text = f"""func.func @kernel(%table: memref<?xi64, "gm">) {{
        {constants}
        vector.cores %core of %c1 {{ {body} }}
        func.return
    }}"""
    (kernel,) = parse(text).ops
    return Launch(kernel, {}, chip_named("910B2"), (), tables=dict(enumerate(map(np.array, tables))))


def test_a_buffer_is_sized_from_a_table_before_the_kernel_is_traced():
    """The trace that finds the allocations is freed before their sizes are asked for."""
    body = """%size = dma.read %table[%c1] : memref<?xi64, "gm">
        %u = dma.alloc %size address(%c0) slots(2) : memref<?xf32, "ub">"""
    (allocation,) = launch_of(body, [[8, 256]]).allocations
    assert allocation.size == 2 * 256 * 4


def test_a_branch_that_only_a_wrong_guess_takes_is_no_error():
    body = """%total = scf.for %i = %c0 to %c40 step %c1 iter_args(%count = %c0) -> (index) {
            %is_behind = arith.cmpi slt, %count, %i : index
            %step = scf.if %is_behind -> (index) {
                %missing = dma.read %table[%c0] : memref<?xi64, "gm">
                scf.yield %missing : index
            } else { scf.yield %c1 : index }
            %next = arith.addi %count, %step : index
            scf.yield %next : index
        }
        %u = dma.alloc %total address(%c0) slots(1) : memref<?xf32, "ub">"""
    (allocation,) = launch_of(body).allocations
    assert allocation.size == 40 * 4
