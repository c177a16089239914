"""A chip whose parameters are not the shipped ones, and the profile that msprof would write on it."""

from dataclasses import replace

import numpy as np
from cubeline.compiler.calibration.card import unsure_parameters
from cubeline.compiler.calibration.cases import fields_for
from cubeline.dialects.machine import CoreKind

HEADER = (
    "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),Task Duration(us),"
    "Task Wait Time(us),Block Num,Mix Block Num,HF32 Eligible,Context ID,aicore_time(us),aic_total_cycles"
)


def perturbed(chip, seed):
    """Each unsure parameter is anywhere in its range, or else up to 30% off."""
    random, settings = np.random.default_rng(seed), {}
    for name in unsure_parameters(chip):
        value, (low, high) = chip.settings[name], chip.parameters[name].range
        if low == high:
            low, high = 0.7 * value, min(1.3 * value, 1) if chip.parameters[name].unit == "share" else 1.3 * value
        settings[name] = random.uniform(low, high)
    return chip.replace(**fields_for(chip, settings))


def summary(suite, card, noise=0.0, repeats=11, seed=0):
    """Names are spelled in each way that the compiler does. The first launch of each kernel is slow."""
    random, rows = np.random.default_rng(seed), [HEADER]
    profiles = {name: replace(launch, chip=card).profile() for name, launch in suite.launches.items()}
    for repeat in range(repeats):
        for number, (name, profile) in enumerate(profiles.items()):
            blocks, function = profile.trace.launched(CoreKind.CUBE), f"{suite.prefix}_{name}"
            spelled = [function, f"{function}_0_mix_aic", f"_Z{len(function)}{function}Ph"][number % 3]
            time = profile.time_us * (1 + noise * random.standard_normal()) + 20 * (repeat == 0 and repeats > 2)
            cycles = round(profile.cycles) * blocks
            core = f"{profile.cycles / card.clock_mhz * bool(blocks):.3f},{cycles}"
            start = f"{1764246877073569.64 + 400 * len(rows):.3f}\t"
            task = f"0,4294967295,{len(rows)},2,{spelled},{spelled},N/A,AI_CORE,{start},{time:.3f},0"
            rows.append(f"{task},{blocks or card.vector_cores},0,NO,N/A,{core}")
    return "\n".join(rows) + "\n"


def save(directory, text, run="run_1"):
    folder = directory / "results" / run / "PROF_000001_20270101120000000_AB" / "mindstudio_profiler_output"
    folder.mkdir(parents=True)
    path = folder / "op_summary_20270101120010.csv"
    path.write_text(text, encoding="utf-8")
    return path
