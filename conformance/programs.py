"""Runs each program of PolyBench/GPU or of NVIDIA's cuda-samples, unedited, and says whether its check passed.

python conformance/programs.py FOLDER [--device cpu] [--size 128] [--jobs 16] [--only PATTERN] [--nvcc]
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program_suites import NVCC, programs_in

# PolyBench's programs always exit with 0, and some of the samples do.
MISMATCHES = re.compile(r"(?:Beyond Error Threshold of [\d.]+ Percent|Number of misses): [1-9]\d*|\bFAILED\b")
CAUSE = re.compile(r"The program uses .*|.*(?:error|warpsmith):.*")
FINDINGS = re.compile(r"\d+ findings? in \d+ launch\w*")
WAIVED = 2


def command(program, settings, scratch):
    if not settings.nvcc:
        arch = [f"-arch={settings.arch}"] * bool(settings.arch)
        verb = "check" if settings.check else "run"
        return [sys.executable, "-m", "warpsmith", verb, "--device", settings.device, *arch, *program.words]
    subprocess.run([*NVCC, *program.words, "-o", f"{scratch}/peer"], check=True)
    return [f"{scratch}/peer"]


def judge(program, settings):
    with tempfile.TemporaryDirectory() as scratch:
        # Programs write files beside their data, which they look for in the working folder.
        shutil.copytree(program.folder, scratch, dirs_exist_ok=True)
        try:
            result = subprocess.run(
                command(program, settings, scratch),
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=settings.timeout,
            )
        except subprocess.TimeoutExpired:
            return "slow", f"not done after {settings.timeout} s"
        except subprocess.CalledProcessError:
            return "failed", "nvcc does not compile it"
    text = result.stdout.decode(errors="replace")
    if settings.logs:
        settings.logs.mkdir(parents=True, exist_ok=True)
        (settings.logs / f"{program.name}.log").write_text(text)
    last = text.strip().rpartition("\n")[2]
    if "warpsmith does not provide" in text:
        return "refused", last
    if findings := FINDINGS.search(text):
        return "found", findings[0]
    # The samples' status for a waiver is ours for bad usage too.
    if (result.returncode == WAIVED and not last.startswith("warpsmith:")) or re.search("(?i)waiv", last):
        return "waived", last
    if mismatch := MISMATCHES.search(text):
        return "failed", mismatch[0]
    if result.returncode:
        return "failed", f"status {result.returncode}: {next(iter(CAUSE.findall(text)), last)}"
    return "passed", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--arch")
    parser.add_argument("--size", type=int, help="PolyBench's size in each dimension")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="")
    parser.add_argument("--timeout", type=int, default=300)
    parser.add_argument("--logs", type=Path, help="a folder for each program's output")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--nvcc", action="store_true", help="build with nvcc, to compare")
    way.add_argument("--check", action="store_true", help="run under the checker")
    settings = parser.parse_args()

    def report(program):
        start = time.monotonic()
        verdict, remark = judge(program, settings)
        print(f"{verdict:<8}{program.name:<32}{time.monotonic() - start:6.1f} s  {remark[:240]}", flush=True)
        return verdict

    programs = programs_in(settings.folder, settings.only, settings.size)
    with ThreadPoolExecutor(settings.jobs) as pool:
        verdicts = Counter(pool.map(report, programs))
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
