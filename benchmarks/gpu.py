"""Checks each kernel's result and times it beside `nvcc -O3`: python benchmarks/gpu.py [KERNEL...]"""

import functools
import importlib.util
import sys
import timeit

from harness import Table, against_nvcc, in_turns, on_device, open_gpu, report_kernels
from suite import CASES, KERNELS

import warpsmith as ws


def measure(name):
    """The times of the plain kernel, the specialised one and nvcc's."""
    work = CASES[name]("gpu")
    times, results = against_nvcc(KERNELS / f"{name}.cu")(name, work.arguments, work.grid, work.block)
    for who, result in zip(("warpsmith", "nvcc"), results, strict=True):
        work.check(result, f"{name} by {who}")
    return times


def launch_cost():
    """The time that Python takes to queue a launch with three device arrays, beside CuPy's RawKernel."""
    import cupy

    source = 'extern "C" __global__ void add(float *c, float *a, float *b) { *c = *a + *b; }'
    ours, theirs = ws.compile_source(source)["add"], cupy.RawKernel(source, "add")
    arrays = tuple(cupy.zeros(1, cupy.float32) for _ in range(3))
    own = on_device([array.get() for array in arrays], "cuda")
    table = Table("1000 launches from Python", "CuPy")
    for kind, arguments in (("our arrays", own), ("CuPy's arrays", arrays)):
        launches = (
            lambda a=arguments[0], b=arguments[1], c=arguments[2]: ours(a, b, c, grid=(1,), block=(1,)),
            lambda a=arrays[0], b=arrays[1], c=arrays[2]: theirs((1,), (1,), (a, b, c)),
        )
        table.add(kind, *in_turns(functools.partial(timeit.timeit, number=1000), *launches, rounds=41))
    table.close()


def main(names):
    report_kernels(open_gpu(), {name: measure(name) for name in names or CASES})
    if importlib.util.find_spec("cupy"):
        launch_cost()


if __name__ == "__main__":
    main(sys.argv[1:])
