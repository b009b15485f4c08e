"""Turns the entries of the device's table into findings."""

import enum
import linecache
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from warpsmith.ir.types import Space
from warpsmith.passes.probes.plan import Ordering, Site
from warpsmith.runtime.launch import Launch
from warpsmith.tools.check.findings import Finding, Party, Triple
from warpsmith.tools.check.regions import Region, Regions
from warpsmith.tools.check.variants import Variant

_Entry = Any
"""A row with the members of findings.h's Entry."""
_ACCESSES = (
    "read",
    "volatile read",
    "atomic read",
    "atomic",
    "block-scoped atomic",
    "write",
    "volatile write",
)
_NULL_PAGES = 1 << 22


class _Fault(enum.IntEnum):
    OUTSIDE = 1
    OUTSIDE_HEAP_BLOCK = enum.auto()
    IN_FREED_HEAP_BLOCK = enum.auto()
    MISALIGNED = enum.auto()
    UNWRITTEN = enum.auto()
    RACE = enum.auto()
    SAME_VALUE_RACE = enum.auto()
    DIFFERENT_BARRIERS = enum.auto()
    BARRIER_LEFT_OUT = enum.auto()
    LANE_NOT_IN_MASK = enum.auto()
    LANES_NEVER_COME = enum.auto()
    LANES_LEFT_OUT = enum.auto()
    FREED_TWICE = enum.auto()
    CLOCK_RAN_OUT = enum.auto()


class Outcome(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    """What could not be checked."""


@dataclass(frozen=True)
class _Target:
    """Where an access went."""

    words: str
    name: str | None = None
    index: int | None = None
    length: int | None = None
    is_freed: bool = False


class Decoder:
    def __init__(self, launch: Launch, variant: Variant, regions: Regions, merged: list[Region]) -> None:
        self._launch, self._variant, self._regions, self._merged = launch, variant, regions, merged

    def outcome(self, entries: Iterable[_Entry], lost: int) -> Outcome:
        rows = sorted(entries, key=lambda each: (each["touch"]["site"], each["key"]))
        races = [each for each in rows if each["fault"] in (_Fault.RACE, _Fault.SAME_VALUE_RACE)]
        # A read that races with its write finds nothing there only by chance.
        racing = {int(each[party]["site"]) for each in races for party in ("touch", "other")}
        findings = [
            self._finding(each)
            for each in rows
            if not (each["fault"] == _Fault.UNWRITTEN and each["touch"]["site"] in racing)
        ]
        notes = [f"{lost} faults did not fit in the table of findings. Mend those that did."] if lost else []
        if any(each["fault"] == _Fault.CLOCK_RAN_OUT for each in rows):
            notes.append("it passes so many barriers that races after the later ones go unseen.")
        name = self._launch.kernel.name
        return Outcome([each for each in findings if each], [f"kernel '{name}': {note}" for note in notes])

    def _finding(self, entry: _Entry) -> Finding | None:
        fault = _Fault(int(entry["fault"]))
        details: dict[str, Any] | None
        if fault == _Fault.FREED_TWICE:
            message = f"the heap block at {entry['touch']['offset']:#x} is freed a second time"
            details = {"kind": "use-after-free", "message": message, "space": "global"}
        elif fault <= _Fault.SAME_VALUE_RACE:
            details = self._of_access(fault, entry)
        else:
            details = self._of_meeting(fault, entry) if fault != _Fault.CLOCK_RAN_OUT else None
        if details is None:
            return None
        own = self._party(entry["touch"]["site"], entry["thread"], entry["block"])
        return Finding(**vars(own) | details, kernel=self._launch.kernel.name, count=int(entry["count"]))

    def _of_access(self, fault: _Fault, entry: _Entry) -> dict[str, Any]:
        touch, second = entry["touch"], entry["other"]
        target, access, size = self._target(touch), self._access(touch), int(touch["size"])
        if fault in (_Fault.OUTSIDE_HEAP_BLOCK, _Fault.IN_FREED_HEAP_BLOCK):
            index, is_freed = int(touch["offset"]) - int(touch["extent"]), fault == _Fault.IN_FREED_HEAP_BLOCK
            target = _Target(f"byte {index} of a heap block", None, index, int(second["kind"]), is_freed)
            fault = _Fault.OUTSIDE
        what, other = f"{access} of {size} byte{'s' * (size != 1)} at {target.words}", None
        if fault == _Fault.OUTSIDE and target.is_freed:
            kind, message = "use-after-free", f"{what}, which has been freed"
        elif fault == _Fault.OUTSIDE:
            bound = f", which has {_many(target.length, 'element' if target.name else 'byte')}"
            kind, message = "out-of-bounds", what + bound * (target.length is not None)
        elif fault == _Fault.MISALIGNED:
            kind, message = "misaligned", f"{what}, which is not aligned to {second['kind']} bytes"
        elif fault == _Fault.UNWRITTEN:
            kind, message = "uninitialized", f"{what}, which nothing has written"
        else:
            other = self._party(second["site"], second["thread"], second["block"], self._access(second))
            is_near = second["block"] == entry["block"]
            is_in_warp = is_near and second["thread"] // 32 == entry["thread"] // 32
            whose = "the same warp" if is_in_warp else "another warp" if is_near else "another block"
            same = " of the same value" * (fault == _Fault.SAME_VALUE_RACE)
            article = "an" if str(other.access).startswith("a") else "a"
            kind, message = "race", f"{what} races with {article} {other.access}{same} in {whose}"
        return {
            "kind": kind,
            "message": message,
            "access": access,
            "size": size,
            "space": self._space(touch),
            "object": target.name,
            "index": target.index,
            "length": target.length,
            "other": other,
            "same_value": fault == _Fault.SAME_VALUE_RACE,
        }

    def _of_meeting(self, fault: _Fault, entry: _Entry) -> dict[str, Any] | None:
        touch, second = entry["touch"], entry["other"]
        site, other_site = int(touch["site"]), int(second["site"])
        mask, absent = f"the mask {touch['offset']:#010x}", f"{touch['extent']:#010x}"
        if fault in (_Fault.BARRIER_LEFT_OUT, _Fault.LANES_LEFT_OUT):
            last, had_met_nobody = other_site // 2 - 1, bool(other_site % 2)
            # CUDA lets a thread end while others go on to a barrier. OpenCL does not.
            is_strict = self._launch.kernel.is_opencl and fault == _Fault.BARRIER_LEFT_OUT
            if not is_strict and not (last >= 0 and self._has_gone_past(site, last, had_met_nobody)):
                return None
            other_site = last if last >= 0 else site
        message = {
            _Fault.DIFFERENT_BARRIERS: "threads of one block wait at different barriers",
            _Fault.BARRIER_LEFT_OUT: "some threads of the block never reach this barrier",
            _Fault.LANE_NOT_IN_MASK: f"{mask} leaves out lane {entry['thread'] % 32}, which makes the call",
            _Fault.LANES_NEVER_COME: f"{mask} names the lanes {absent}, which wait elsewhere or with another mask",
            _Fault.LANES_LEFT_OUT: f"{mask} names the lanes {absent}, which go past this call",
        }[fault]
        has_other = fault not in (_Fault.LANE_NOT_IN_MASK, _Fault.LANES_NEVER_COME)
        return {
            "kind": "barrier-divergence" if fault <= _Fault.BARRIER_LEFT_OUT else "warp-mask",
            "message": message,
            "other": self._party(other_site, second["thread"], second["block"]) if has_other else None,
        }

    def _has_gone_past(self, meeting: int, last: int, had_met_nobody: bool) -> bool:
        """Whether a thread whose last access was at a site has skipped a meeting, and not ended before it."""
        first, second = self._variant.sites[meeting].outline, self._variant.sites[last].outline
        is_later_in_block = first.block == second.block and last > meeting
        if had_met_nobody and first.ahead >> second.block & 1:
            return True
        return (
            is_later_in_block or first.reached >> second.block & 1 == 1
        ) and not second.reached >> first.block & 1

    def _access(self, party: _Entry) -> str:
        is_volatile = self._variant.sites[party["site"]].outline.ordering == Ordering.VOLATILE
        access: str = _ACCESSES[party["kind"]]
        return f"volatile {access.split()[-1]}" if is_volatile else access

    def _space(self, touch: _Entry) -> str:
        described = self._variant.objects.get(int(touch["object"]))
        is_private = described and described.kind == "private"
        return "local" if is_private else Space(int(touch["space"])).name.lower()

    def _target(self, touch: _Entry) -> _Target:
        offset, extent = int(touch["offset"]), int(touch["extent"])
        if described := self._variant.objects.get(int(touch["object"])):
            offset -= offset >> 63 << 64
            region = self._regions.arguments.get(-1 if described.parameter is None else described.parameter)
            if described.kind == "argument" and region is None:
                return _wild(offset, described.name)
            name = described.name or "a temporary"
            is_freed = bool(region and region.is_freed)
            return _element(name, offset, region.size if region else extent, described.element_size, is_freed)
        homes = (
            each
            for start in (extent, offset)
            for each in self._merged
            if each.start <= start <= each.end + each.margin
        )
        if touch["space"] != Space.GLOBAL or (home := next(homes, None)) is None:
            return (
                _wild(offset, None) if touch["space"] == Space.GLOBAL else _Target(f"the address {offset:#x}")
            )
        if home.name:
            return _element(home.name, offset - home.start, home.size, home.element_size, home.is_freed)
        words = f"byte {offset - home.start} of the allocation at {home.start:#x}"
        return _Target(words, None, offset - home.start, home.size, home.is_freed)

    def _party(self, site: int, thread: int, block: int, access: str | None = None) -> Party:
        place, shape = self._variant.sites[site], self._launch.shape
        return Party(
            file=place.file,
            line=place.line,
            column=place.column,
            function=place.function,
            excerpt=self._excerpt(place),
            thread=_unravel(int(thread), shape.block),
            block=_unravel(int(block), shape.grid),
            access=access,
        )

    def _excerpt(self, place: Site) -> str:
        if (text := self._launch.loaded.program.texts.get(place.file)) is not None:
            return "".join(text.split("\n")[place.line - 1 : place.line]).rstrip()
        linecache.checkcache(place.file)
        return linecache.getline(place.file, place.line).rstrip()


def _element(name: str, offset: int, size: int, element_size: int, is_freed: bool) -> _Target:
    index, rest = divmod(offset, element_size)
    words = f"{name}[{index}]" + f" + {_many(rest, 'byte')}" * bool(rest)
    return _Target(words, name, index, size // element_size, is_freed)


def _wild(address: int, name: str | None) -> _Target:
    through = f", through {name}" if name else ""
    return _Target(f"the address {address:#x}{through}{', a null pointer' * (address < _NULL_PAGES)}", name)


def _many(count: int | None, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _unravel(index: int, sizes: Triple) -> Triple:
    return index % sizes[0], index // sizes[0] % sizes[1], index // sizes[0] // sizes[1]
