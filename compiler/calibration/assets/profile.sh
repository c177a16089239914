#!/usr/bin/env bash
# Builds the suite, and times its kernels on a card with Huawei's msprof. Written by cubeline.
#
#   bash profile.sh [DEVICE]
#
# Each run adds a folder to results/, and `cubeline calibrate` uses them all.
set -euo pipefail
cd "$(dirname "$0")"

for tool in cmake msprof; do
    if ! command -v "$tool" >/dev/null; then
        echo "profile.sh: $tool is not on the PATH. It needs CMake, and CANN with its set_env.sh sourced." >&2
        exit 1
    fi
done

umask 022  # Huawei's profilers refuse files that others may write.
cmake -B build
cmake --build build

mkdir -p results
run=$(mktemp -d results/run_XXXXXX)
msprof --output="$PWD/$run" --task-time=on --ai-core=on "$PWD/build/run" --device="${1:-0}" --repeats=10 2>&1 |
    tee "$run/run.log"

if [ -z "$(find "$run" -name 'op_summary*.csv')" ]; then
    echo "profile.sh: msprof wrote no op_summary file; see $PWD/$run/run.log" >&2
    exit 1
fi
echo "Done. Copy this folder back, and run: cubeline calibrate FOLDER -o card.toml"
