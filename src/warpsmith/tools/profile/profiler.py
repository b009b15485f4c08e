"""Profiles every launch for a while."""

import copy
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from warpsmith.runtime.compiler import several
from warpsmith.runtime.contract import Device, LaunchInfo
from warpsmith.runtime.launch import Launch
from warpsmith.tools import quoting
from warpsmith.tools.instrument.probes import Probes
from warpsmith.tools.profile import as_html, as_json, as_text, wording
from warpsmith.tools.profile.advice import advise
from warpsmith.tools.profile.counts import WARP, Advice, KernelProfile, LineProfile
from warpsmith.tools.profile.tallies import Table

if TYPE_CHECKING:
    from warpsmith.tools.profile.timing import Timer


@dataclass
class _Record:
    """One kernel: what is known without reading the device, and the tables that have the rest."""

    kernel: KernelProfile
    tables: dict[tuple[range, Device], Table] = field(default_factory=dict)

    def summary(self) -> KernelProfile:
        kernel = copy.deepcopy(self.kernel)
        readings = [reading for table in self.tables.values() for reading in table.read()]
        lines: dict[tuple[str, int], LineProfile] = {}
        for part in (part for reading in readings for part in reading.lines()):
            kernel.add(part)
            if (line := lines.setdefault((part.file, part.line), part)) is not part:
                line.add(part)
        kernel.lines = [lines[place] for place in sorted(lines)]
        kernel.advice = advise(kernel, readings)
        return kernel


class _Counter(Probes):
    def __init__(self, kernels: Iterable[str], timing: bool) -> None:
        super().__init__(Path(__file__).with_name("hooks.cu"), placement="optimized", kernels=kernels)
        self.by_kernel: dict[tuple[str, str], _Record] = {}
        self.summaries: list[KernelProfile] | None = None
        self.timers: dict[Device, Timer] = {}
        self._timing = timing
        self._in_use: dict[Device, Table] = {}

    def around(self, launch: Launch, sites: range, run: Callable[[], LaunchInfo]) -> LaunchInfo:
        key, device = (launch.loaded.program.digest, launch.kernel.symbol), launch.device
        record = self.by_kernel.get(key) or _Record(KernelProfile(name=launch.kernel.name))
        if (sites, device) not in record.tables:
            places = self.sites[sites.start : sites.stop]
            record.tables[sites, device] = Table(device, sites.start, places)
            files = {site.file for site in places} | {code.file for site in places for code in site.code}
            texts = {file: quoting.source_text(launch.loaded.program, file) for file in files}
            record.kernel.sources |= {file: text for file, text in texts.items() if text is not None}
        if self._in_use.get(device) is not (table := record.tables[sites, device]):
            self.write("table", table.description)
            self._in_use[device] = table
        self.summaries = None
        info = self._measured(launch, run, record.kernel)
        blocks, threads = math.prod(launch.shape.grid), math.prod(launch.shape.block)
        record.kernel.launches += 1
        record.kernel.threads += blocks * threads
        record.kernel.warps += blocks * math.ceil(threads / WARP)
        record.kernel.devices = sorted({*record.kernel.devices, device.name})
        self.by_kernel[key] = record
        return info

    def _measured(self, launch: Launch, run: Callable[[], LaunchInfo], kernel: KernelProfile) -> LaunchInfo:
        if launch.device.name == "cpu":
            kernel.seconds, kernel.untimed = None, "it ran on the CPU"
            return run()
        from warpsmith.tools.profile import timing

        if not self._timing:
            kernel.untimed = "timing is off"
        if launch.device not in self.timers:
            self.timers[launch.device] = timing.Timer(launch.device)
        info = run() if kernel.untimed else self.timers[launch.device].run(launch, run, kernel)
        timing.note_resources(launch, kernel)
        return info


class Profile:
    """What `profile` returns. Launches are counted while it is entered; it stays readable after."""

    def __init__(self, *, kernels: Iterable[str] = (), timing: bool = True) -> None:
        patterns = several(kernels)
        self._counter = _Counter(patterns, timing)
        self._if_empty = wording.no_launches(patterns)

    def __enter__(self) -> Self:
        self._counter.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._counter.__exit__()
        self._counter.timers.clear()

    @property
    def kernels(self) -> list[KernelProfile]:
        """In the order of their first launches."""
        if self._counter.summaries is None:
            self._counter.summaries = [record.summary() for record in list(self._counter.by_kernel.values())]
        return self._counter.summaries

    @property
    def lines(self) -> list[LineProfile]:
        return [line for kernel in self.kernels for line in kernel.lines]

    @property
    def advice(self) -> list[Advice]:
        """What to mend, the most wasteful first."""
        return sorted(
            (each for kernel in self.kernels for each in kernel.advice), key=lambda each: -each.waste
        )

    def to_json(self) -> str:
        return as_json.render(self.kernels)

    def to_html(self) -> str:
        """One page that needs no other file."""
        return as_html.render(self.kernels, self._if_empty)

    def __str__(self) -> str:
        return as_text.render(self.kernels) or self._if_empty

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_html.render(self.kernels, self._if_empty, is_page=False)


def profile(*, kernels: Iterable[str] = (), timing: bool = True) -> Profile:
    """A context in which every launch is counted, line by line.

    `kernels` has name patterns that limit which. With `timing`, a GPU also runs each launch without probes to
    time it. The launch still takes effect once.
    """
    return Profile(kernels=kernels, timing=timing)
