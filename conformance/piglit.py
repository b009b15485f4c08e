"""Runs the OpenCL program tests of piglit, from the folder where Debian's package installs them.

python conformance/piglit.py [FOLDER] [--device cuda] [--mode warp] [--jobs 16] [--only PATTERN]
"""

import argparse
import multiprocessing
import os
import re
import shlex
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import warpsmith as ws
from warpsmith.runtime import dtypes

INSTALLED = "/usr/lib/x86_64-linux-gnu/piglit"
SUITES = ("tests/cl/program", "generated_tests/cl")
GOAL = 0.98
DTYPES = {
    "char": "i1",
    "short": "i2",
    "int": "i4",
    "long": "i8",
    "uchar": "u1",
    "ushort": "u2",
    "uint": "u4",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
ARGUMENT = re.compile(
    r"(?P<index>\d+)\s+(?P<buffer>buffer\s+)?(?P<scalar>[a-z]+)(?P<width>\d*)\s*(?:\[(?P<length>\d+)\])?"
    r"(?P<data>.*?)(?:tolerance\s+(?P<tolerance>\S+)\s*(?P<ulp>ulp)?)?"
)
# What an output holds before the launch, so that a missing store cannot pass for a zero.
UNWRITTEN = 0xA5


@dataclass(frozen=True)
class Result:
    file: str
    case: str
    verdict: str
    """"passed", "failed", "needs images" or "for another device"."""
    detail: str = ""


class Argument:
    """One arg_in or arg_out line."""

    def __init__(self, line):
        match = ARGUMENT.fullmatch(line)
        self.index, self.is_buffer = int(match["index"]), bool(match["buffer"])
        self.tolerance, self.in_ulps = float(match["tolerance"] or 0), bool(match["ulp"])
        self.dtype, self.width = np.dtype(DTYPES[match["scalar"]]), int(match["width"] or 1)
        # A vector of three has room for four.
        self.array = np.zeros((int(match["length"] or 1), self.width + (self.width == 3)), self.dtype)
        words = match["data"].split()
        self.is_null = words in (["NULL"], ["null"])
        if words[0].lower() == "random":
            self.values[:] = np.random.default_rng(0).integers(0, 100, self.values.shape)
        elif not self.is_null:
            numbers = [self._number(word) for word in words if word.lower() != "repeat"]
            with np.errstate(over="ignore"):
                self.values[:] = np.resize(np.array(numbers, self.dtype), self.values.shape)

    @property
    def values(self):
        return self.array[:, : self.width]

    def _number(self, word):
        if self.dtype.kind == "f":
            return float.fromhex(word) if "x" in word.lower() else float(word)
        number = int(re.sub(r"^([-+]?)0(?=\d)", r"\g<1>0o", word), 0)
        return np.uint64(number % 2**64).astype(self.dtype)

    def mismatch(self, data):
        """What is wrong with these bytes, if anything."""
        actual = data[: self.array.nbytes].view(self.dtype).reshape(self.array.shape)[:, : self.width].ravel()
        for position, (got, wanted) in enumerate(zip(actual, self.values.ravel(), strict=True)):
            if not self._agrees(got, wanted):
                return f"argument {self.index}[{position}] is {got}, not {wanted}"
        return None

    def _agrees(self, got, wanted):
        if got == wanted or (got != got and wanted != wanted):
            return True
        if not np.isfinite(got) or not np.isfinite(wanted):
            return False
        unit = float(np.spacing(abs(wanted))) if self.in_ulps and self.dtype.kind == "f" else 1
        return abs(got.item() - wanted.item()) <= self.tolerance * unit


def read_sections(path):
    """The file's [config], and each [test] on top of it. None if the file is no test."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        comment = re.search(r"/\*!(.*?)!\*/", text, re.DOTALL)
        text = comment[1] if comment else ""
    config, cases = None, []
    for line in re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text)).splitlines():
        key, _, value = (part.strip() for part in line.partition(":"))
        if key == "[config]":
            config = section = {}
        elif key == "[test]":
            cases.append(section := {**config, "arg_in": [], "arg_out": []})
        elif key in ("arg_in", "arg_out"):
            section[key].append(value)
        elif key:
            section[key] = value
    return None if config is None else (config, cases)


def test_files():
    paths = sorted(path for suite in SUITES for path in Path(suite).rglob("*"))
    return [path for path in paths if path.suffix in (".cl", ".program_test") and read_sections(path)]


def build(path, config):
    options = shlex.split(config.get("build_options", ""))
    if int(config.get("clc_version_min", 10)) >= 20:
        options.append("-cl-std=CL3.0")
    elif int(config.get("clc_version_max", 12)) < 12:
        options.append("-cl-std=CL{}.{}".format(*config["clc_version_max"]))
    if "program_source_file" in config:
        text = (path.parent / config["program_source_file"]).read_bytes()
        return ws.compile_source(text, "opencl", options=options)
    return ws.compile(path, options=options)


def run_case(module, case, launch):
    """What went wrong, or None."""
    kernel = module[case["kernel_name"]]
    inputs, outputs = ([Argument(line) for line in case[key]] for key in ("arg_in", "arg_out"))
    data = {each.index: np.full(each.array.nbytes, UNWRITTEN, np.uint8) for each in outputs}
    data |= {each.index: each.array.view(np.uint8).flatten() for each in inputs}
    nulls = {each.index for each in inputs if each.is_null}
    # OpenCL passes bytes, and the tests name their types loosely, so the kernel's own types decide.
    arguments = [
        as_parameter(parameter.type, data[index], index in nulls)
        for index, parameter in enumerate(kernel._signature.parameters)
    ]
    dimensions = int(case.get("dimensions", 1))
    extents = {
        key: tuple(map(int, case[key].split()[:dimensions]))
        for key in ("global_size", "local_size", "global_offset")
        if key in case
    }
    kernel(*arguments, **{"global_size": (1,) * dimensions, **extents}, **launch, timeout=30)
    problem = next(filter(None, (each.mismatch(data[each.index]) for each in outputs)), None)
    if case.get("expect_test_fail") == "true":
        return None if problem else "the results agree, and were expected not to"
    return problem


def as_parameter(type_, data, is_null):
    if type_.kind == "local":
        return ws.Local(data.nbytes)
    if type_.kind != "pointer":
        return np.frombuffer(data, dtypes.to_numpy(type_))[0]
    if is_null:
        return None
    dtype = dtypes.to_numpy(type_.element).base if type_.element.size else np.dtype(np.uint8)
    # One test's buffer ends inside its last struct.
    data.resize(-(-data.nbytes // dtype.itemsize) * dtype.itemsize, refcheck=False)
    return data.view(dtype)


def run_file(path, launch):
    config, cases = read_sections(path)
    names = [case.get("name", str(index)) for index, case in enumerate(cases)] or ["build"]

    def all_cases(verdict, detail=""):
        return [Result(path.name, name, verdict, detail) for name in names]

    if "need_image_support" in config:
        return all_cases("needs images")
    if "device_regex" in config:
        return all_cases("for another device", config["device_regex"])
    must_fail = config.get("expect_build_fail") == "true"
    try:
        module = build(path, config)
    except ws.CompileError as error:
        return all_cases("passed") if must_fail else all_cases("failed", str(error))
    if must_fail or not cases:
        return all_cases("failed", "it compiles") if must_fail else all_cases("passed")
    results = []
    for name, case in zip(names, cases, strict=True):
        try:
            problem = run_case(module, case, launch)
        except ws.Error as error:
            problem = str(error)
        results.append(Result(path.name, name, "failed" if problem else "passed", problem or ""))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", default=INSTALLED, type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--mode", choices=("warp", "thread"), help="how the CPU must run the kernels")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression over the paths")
    settings = parser.parse_args()
    if not (settings.folder / SUITES[0]).is_dir():
        parser.error(f"{settings.folder} holds no piglit tests. Install them with: apt install piglit")
    os.chdir(settings.folder)  # One test's -I is relative to it.
    files = [path for path in test_files() if re.search(settings.only, str(path))]
    tally, launch = Counter(), {"device": settings.device, "mode": settings.mode}
    with ProcessPoolExecutor(settings.jobs, multiprocessing.get_context("fork")) as pool:
        for results in pool.map(run_file, files, [launch] * len(files)):
            for result in results:
                tally[result.verdict] += 1
                if result.verdict == "failed":
                    print(f"{result.file}: {result.case}: {result.detail[:300]}", flush=True)
    counted = tally.total() - tally["needs images"]
    if not counted:
        parser.error(f"no test that we can run matches '{settings.only}'.")
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in tally.items())
    print(f"{len(files)} files, {tally.total()} cases: {verdicts}")
    share = tally["passed"] / counted
    print(f"{tally['passed']} of the {counted} that need no images pass on {settings.device}: {share:.2%}")
    return int(share < GOAL)


if __name__ == "__main__":
    sys.exit(main())
