"""Cold commands on large problems and a whole model: their CPU time, in the unit of speed.py, and their peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import cpu_seconds, million_events

MODEL = Path(__file__).parent.parent / "examples/qwen3_235b_config.json"
MEASURED = "m,n,k,dtype,measured_us\n4096,1024,151936,bf16,20000\n"
"""A head's backward pass. The time only makes the sweep predict the vendor's kernel too."""
COMMANDS = (
    "select 8192x152064x8192",
    "select 12288x13000x12001",
    "select 16x16x10000001",
    "profile 16384x16384x16384",
    "profile 65536x65536x16384",
    "check 16384x152064x4096 --policy catlass",
    f"sweep {MODEL.name} --tp 8 --tokens 1 64 4096 --dtype bf16 i8 --workers 1",
    "sweep deep_k.csv --target 910B4 --workers 1",
)


def cost_of(command: str, folder: str) -> tuple[float, float]:
    """CPU seconds and MiB."""
    words = [Path(sys.executable).with_name("cubeline"), *command.split()]
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"cubeline {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    unit = min(cpu_seconds(million_events) for _ in range(3))
    print(f"The unit is {unit:.3f} s.\n\n| Command | Units | Time | Memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, MODEL.name).write_bytes(MODEL.read_bytes())
        Path(folder, "deep_k.csv").write_text(MEASURED)
        for command in COMMANDS:
            seconds, mib = cost_of(command, folder)
            print(f"| `{command}` | {seconds / unit:.1f} | {seconds:.1f} s | {mib:.0f} MiB |", flush=True)


if __name__ == "__main__":
    main()
