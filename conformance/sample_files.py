"""Builds each .cu file of NVIDIA's cuda-samples to PTX, and hands that to ptxas.

python conformance/sample_files.py FOLDER [--jobs 16] [--only PATTERN]

A file that fails counts only if `nvcc -ptx` takes it.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program_suites import sample_flags

ARCH = "-arch=sm_90"


def complaint(*command):
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    lines = result.stderr.splitlines() or ["no message"]
    return next((line for line in lines if "error" in line), lines[0]) if result.returncode else ""


def judge(root, file):
    words = [ARCH, "--extended-lambda", *sample_flags(root, file.parent), file]
    with tempfile.TemporaryDirectory() as scratch:
        ptx = f"{scratch}/out.ptx"
        cause = complaint(sys.executable, "-m", "warpsmith", "build", *words, "-o", ptx)
        cause = cause or complaint("ptxas", ARCH, ptx, "-o", "/dev/null")
        verdict = "built"
        if cause:
            verdict = "left out" if complaint("nvcc", "-ptx", *words, "-o", ptx) else "failed"
    remark = cause.replace(str(root), "")[-200:]
    print(f"{verdict:<10}{file.relative_to(root / 'Samples')}  {remark}", flush=True)
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="")
    settings = parser.parse_args()
    root = settings.folder.resolve()
    files = [file for file in sorted(root.glob("Samples/**/*.cu")) if re.search(settings.only, str(file))]
    with ThreadPoolExecutor(settings.jobs) as pool:
        verdicts = Counter(pool.map(lambda file: judge(root, file), files))
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
