"""What the benchmarks share: timing in turns, a kernel built by nvcc, and the table of ratios."""

import ctypes
import functools
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import warpsmith as ws

_WARM_UP = 8
"""Launches before the timing, which see a variant through its trial."""


def on_device(arguments, device):
    return [ws.to_device(each, device) if isinstance(each, np.ndarray) else each for each in arguments]


def in_turns(measure, *contenders, rounds=9):
    """The median of `measure(contender)` for each. They take turns, so that a drift in clocks hits all alike."""
    samples = [[measure(contender) for contender in contenders] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*samples[1:], strict=True)]


def wall_seconds(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def gpu_seconds(launch, repeats=10):
    """The time of one launch on the GPU's own clock. The first launch hides the cost of queueing the rest."""
    from cuda.bindings import driver

    start, end = _checked(driver.cuEventCreate(0)), _checked(driver.cuEventCreate(0))
    launch()
    _checked(driver.cuEventRecord(start, 0))
    for _ in range(repeats):
        launch()
    _checked(driver.cuEventRecord(end, 0))
    _checked(driver.cuEventSynchronize(end))
    return _checked(driver.cuEventElapsedTime(start, end)) / 1000 / repeats


def open_gpu():
    """Makes the first GPU's context current, and returns the GPU's name."""
    from cuda.bindings import driver

    ws.to_device([0], "cuda")
    _checked(driver.cuCtxSetCurrent(_checked(driver.cuDevicePrimaryCtxRetain(0))))
    return _checked(driver.cuDeviceGetName(100, 0)).partition(b"\0")[0].decode().strip()


class NvccModule:
    """A file compiled by `nvcc -O3` for the GPU present. `open_gpu` comes first."""

    def __init__(self, path, arch, options=()):
        from cuda.bindings import driver

        with tempfile.TemporaryDirectory() as folder:
            cubin = Path(folder, "peer.cubin")
            subprocess.run(
                ["nvcc", "-O3", f"-arch={arch}", *options, "-cubin", path, "-o", cubin], check=True
            )
            self._module = _checked(driver.cuModuleLoadData(cubin.read_bytes()))

    def launcher(self, name, arguments, grid, block, shared=0):
        """A function that launches an extern "C" kernel on device arrays and NumPy scalars."""
        from cuda.bindings import driver

        function = _checked(driver.cuModuleGetFunction(self._module, name.encode()))
        values = [
            np.array(each.__cuda_array_interface__["data"][0] if isinstance(each, ws.DeviceArray) else each)
            for each in arguments
        ]
        pointers = (ctypes.c_void_p * len(values))(*(each.ctypes.data for each in values))
        shape = [size for extent in (grid, block) for size in (*np.atleast_1d(extent).tolist(), 1, 1)[:3]]

        def launch(_alive=(values, arguments)):
            _checked(driver.cuLaunchKernel(function, *shape, shared, 0, ctypes.addressof(pointers), 0))

        return launch


def against_nvcc(path):
    """A function that runs one of a file's kernels. It gives the times of the plain kernel, the specialised one
    and nvcc's, and then our result and nvcc's."""
    plain, hot = ws.compile(path, options=["--no-specialize"]), ws.compile(path)
    peer = NvccModule(path, plain.arch)

    def measure(name, arguments, grid, block):
        hot[name].specialize(*arguments, grid=grid, block=block)

        def launchers(there):
            ours = (functools.partial(each[name], *there, grid=grid, block=block) for each in (plain, hot))
            return [*ours, peer.launcher(name, there, grid, block)]

        results = []
        for index in range(3):
            there = on_device(arguments, "cuda")
            launchers(there)[index]()
            results.append(there[0].numpy())
        if results[0].tobytes() != results[1].tobytes():
            raise SystemExit(f"{name}: specialising has changed the result")
        # All run on the same memory, since where an array lies can change its speed.
        for launch in launchers(there) * _WARM_UP:
            launch()
            ws.synchronize()
        return in_turns(gpu_seconds, *launchers(there), rounds=5), results[1:]

    return measure


def report_kernels(gpu, times):
    for index, kind in enumerate(("Plain", "Specialised")):
        table = Table(f"{kind} kernels on the {gpu}", "nvcc")
        for name, each in times.items():
            table.add(name, each[index], each[2])
        table.close()


class Table:
    """Prints times beside a peer's, and at the end the geometric mean and the lowest of the ratios."""

    def __init__(self, title, peer, ours="warpsmith"):
        self.ratios = []
        print(f"{title}\n{'':<20}{ours + ' ms':>16}{peer + ' ms':>16}{'speed':>8}", flush=True)

    def add(self, name, ours, theirs, remark=""):
        self.ratios.append(theirs / ours)
        print(
            f"{name:<20}{ours * 1e3:>16.3f}{theirs * 1e3:>16.3f}{theirs / ours:>8.2f}  {remark}", flush=True
        )

    def close(self):
        print(f"geometric mean {statistics.geometric_mean(self.ratios):.3f}, lowest {min(self.ratios):.3f}\n")


def _checked(outcome):
    status, *result = outcome
    if status:
        raise SystemExit(f"the driver reports {status.name}")
    return result[0] if result else None
