"""The calls that register a program's kernels and variables, launch kernels, and ask about them."""

import ctypes
import math
import os
import struct
from collections.abc import Iterable
from typing import Annotated, TypeVar

from warpsmith.base.errors import LaunchError
from warpsmith.ir.signature import KernelSignature, VariableSignature
from warpsmith.programs.api.entries import Address, Int, Size, entry
from warpsmith.programs.api.ranges import ALLOCATIONS, Ranges
from warpsmith.programs.api.session import Session
from warpsmith.programs.api.status import Status, StatusError, require
from warpsmith.runtime import shapes
from warpsmith.runtime.arguments import Arguments, Placed
from warpsmith.runtime.contract import Schedule, Shape
from warpsmith.runtime.launch import Launch

_Name = Annotated[bytes, ctypes.c_char_p]
_Signature = TypeVar("_Signature", KernelSignature, VariableSignature)
_DEFAULT_SHARED_LIMIT = 48 << 10
_MOST_DYNAMIC_SHARED, _CARVEOUT, _UNPORTABLE_CLUSTERS = 8, 9, 14
# The struct Configuration of native/kernels.c.
_CONFIGURATION = struct.Struct("<6I3Q")
_RawConfiguration = ctypes.c_char * _CONFIGURATION.size
_MOST_REMEMBERED = 256


class Function:
    """A kernel, with what the program has set for it and what its launches have in common."""

    def __init__(self, signature: KernelSignature) -> None:
        self.signature = signature
        self.most_shared = max(_DEFAULT_SHARED_LIMIT - signature.static_shared, 0)
        """The dynamic shared memory that a launch may ask for."""
        self.most_allowed = self.most_shared
        """The highest that `most_shared` has been."""
        self.carveout = -1
        self.size = signature.parameter_bytes
        pieces = [number for each in signature.parameters for number in (each.offset, each.type.size)]
        self._pieces = (ctypes.c_uint32 * (len(pieces) + 1))(len(signature.parameters), *pieces)
        self.layout = ctypes.addressof(self._pieces)
        """Where each parameter lies, as `Session.gather` wants it."""
        self.checked: dict[bytes, tuple[Shape, int, Schedule]] = {}
        """The shape, the stream and the schedule for each configuration that has passed the checks."""
        self._pointers = [each for each in signature.parameters if each.type.kind == "pointer"]
        starts = [0, *(each.offset + 8 for each in self._pointers)]
        gaps = (each.offset - start for each, start in zip(self._pointers, starts, strict=False))
        self._addresses = struct.Struct("<" + "".join(f"{gap}xQ" for gap in gaps))
        self._buffers: dict[tuple[int, tuple[int, ...]], list[Placed]] = {}

    def buffers(self, parameters: bytearray, ranges: Ranges) -> list[Placed]:
        """The allocations that the pointers lie in. A hot kernel gains from knowing that they differ."""
        key = ranges.changes, self._addresses.unpack_from(parameters)
        if (buffers := self._buffers.get(key)) is None:
            if len(self._buffers) >= _MOST_REMEMBERED:
                self._buffers.clear()
            # A kernel may reach a variable by its name too.
            buffers = self._buffers[key] = [
                (parameter, found.address, found.size)
                for parameter, found in zip(self._pointers, map(ranges.find, key[1]), strict=True)
                if found and found.kind in ALLOCATIONS
            ]
        return buffers


@entry("__ws_register_function", survives_faults=True)
def register_function(session: Session, position: Int, stub: Address, name: _Name) -> None:
    if found := _named(session.loaded.program.interface.kernels, name, position):
        session.functions[stub] = Function(found)
    elif b"Ul" in name:
        # Lambdas are known by their numbers, so another kernel could run in this one's place.
        session.notify(
            f"the kernel {name.decode()} takes a lambda that the device's side numbers differently. "
            "Move other lambdas of that function out of '#ifdef __CUDA_ARCH__' and '#ifndef __CUDA_ARCH__'."
        )
        os._exit(1)


@entry("__ws_register_variable", survives_faults=True)
def register_variable(session: Session, position: Int, stand_in: Address, name: _Name) -> None:
    if found := _named(session.loaded.program.interface.variables, name, position):
        session.variables[stand_in] = found


@entry("__ws_launch")
def launch(session: Session, stub: Address, configuration: Address, values: Address) -> None:
    function = session.functions[stub]
    asked = _RawConfiguration.from_address(configuration).raw
    shape, stream, schedule = function.checked.get(asked) or _check(session, function, asked)
    if stream not in session.streams:
        raise StatusError(Status.INVALID_HANDLE)
    arguments = Arguments(function.size)
    if function.size:
        require(values)
        target = ctypes.addressof(ctypes.c_char.from_buffer(arguments.parameters))
        session.gather(target, function.layout, values)
        arguments.placed = function.buffers(arguments.parameters, session.ranges)
    prepared = Launch(session.loaded, function.signature, session.device, shape, arguments, schedule)
    # As on a GPU, the launch itself succeeds, and the next call finds the fault.
    if fault := session.platform.start(prepared):
        session.fault = fault


@entry("cudaFuncGetAttributes")
def attributes(session: Session, to: Address, stub: Address) -> None:
    require(to)
    function = session.functions[stub]
    usage = session.platform.usage(session.loaded, function.signature)
    data = struct.pack("<3Q7i", *usage, 0, function.most_shared, function.carveout)
    ctypes.memmove(to, data, len(data))


@entry("cudaFuncSetAttribute")
def set_attribute(session: Session, stub: Address, attribute: Int, value: Int) -> None:
    function = session.functions[stub]
    allowed = {
        _MOST_DYNAMIC_SHARED: range(session.device.shared_limit - function.signature.static_shared + 1),
        _CARVEOUT: range(-1, 101),
        _UNPORTABLE_CLUSTERS: range(2),
    }
    require(value in allowed.get(attribute, ()))
    # The image raises the driver's limit for a launch that needs it, and counts on nobody lowering it.
    if attribute != _MOST_DYNAMIC_SHARED or value > function.most_allowed:
        session.platform.hint_at_kernel(
            "cuFuncSetAttribute", session.loaded, function.signature, attribute, value
        )
    if attribute == _MOST_DYNAMIC_SHARED:
        function.most_shared, function.most_allowed = value, max(value, function.most_allowed)
        function.checked.clear()
    elif attribute == _CARVEOUT:
        function.carveout = value


@entry("cudaFuncSetCacheConfig")
def set_cache_preference(session: Session, stub: Address, preference: Int) -> None:
    require(0 <= preference < 4)
    signature = session.functions[stub].signature
    session.platform.hint_at_kernel("cuFuncSetCacheConfig", session.loaded, signature, preference)


@entry("cudaOccupancyMaxActiveBlocksPerMultiprocessor", ctypes.c_int)
def resident_blocks(session: Session, stub: Address, threads: Int, shared: Size) -> int:
    function = session.functions[stub]
    require(threads > 0)
    if shared > function.most_shared:
        return 0
    return session.platform.resident_blocks(session.loaded, function.signature, threads, shared)


def _named(signatures: Iterable[_Signature], name: bytes, position: int) -> _Signature | None:
    """Among several files, a static kernel or variable has its file's position after its name."""
    symbols = (f"{name.decode()}${position}", name.decode())
    return next((each for each in signatures if each.symbol in symbols), None)


def _check(session: Session, function: Function, asked: bytes) -> tuple[Shape, int, Schedule]:
    *sizes, shared, stream, is_cooperative = _CONFIGURATION.unpack(asked)
    grid, block, kernel = sizes[:3], sizes[3:], function.signature
    require(math.prod(block) <= shapes.MAX_THREADS, Status.INVALID_CONFIGURATION)
    try:
        shape = Shape(
            shapes.triple(kernel, "grid", grid, shapes.MAX_GRID),
            shapes.triple(kernel, "block", block, shapes.MAX_BLOCK),
            shared,
        )
    except LaunchError:
        raise StatusError(Status.INVALID_CONFIGURATION) from None
    require(shared <= function.most_shared and math.prod(block) <= (kernel.max_threads or shapes.MAX_THREADS))
    if len(function.checked) >= _MOST_REMEMBERED:
        function.checked.clear()
    checked = shape, stream, Schedule(session.stream(stream), cooperative=bool(is_cooperative))
    function.checked[asked] = checked
    return checked
