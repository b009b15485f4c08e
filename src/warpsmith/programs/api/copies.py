"""The two calls that all copies and sets come down to."""

import ctypes

from warpsmith.programs.api.entries import Address, Int, Size, entry, read
from warpsmith.programs.api.session import Session
from warpsmith.programs.api.status import Status, require
from warpsmith.programs.api.texels import Corner
from warpsmith.runtime.contract import Rows

_WAIT = 2**64 - 1
"""In place of a stream: use the default one, and return when the work is done."""
_KINDS = range(5)
_TO_DEVICE, _FROM_DEVICE = (1, 3), (2, 3)


class _Side(ctypes.Structure):
    """The struct Side of native/copies.c."""

    _fields_ = tuple((name, ctypes.c_size_t) for name in ("address", "pitch", "rows", "array", "x", "y", "z"))


@entry("__ws_copy")
def copy(
    session: Session,
    to: Address,
    from_: Address,
    width: Size,
    height: Size,
    depth: Size,
    kind: Int,
    stream: Address,
) -> None:
    require(kind in _KINDS, Status.INVALID_DIRECTION)
    queue = 0 if stream == _WAIT else session.stream(stream)
    if not (width and height and depth):
        return
    targets = _slices(session, read(_Side, to), (width, height, depth), kind in _TO_DEVICE)
    sources = _slices(session, read(_Side, from_), (width, height, depth), kind in _FROM_DEVICE)
    for target, source in zip(targets, sources, strict=True):
        if isinstance(target, Rows) and isinstance(source, Rows):
            session.device.copy(target, source, queue)
        else:
            session.platform.copy_slice(target, source, width, height, queue)
    if stream == _WAIT:
        session.synchronize(0)


@entry("__ws_fill")
def fill(
    session: Session, to: Address, byte: Int, width: Size, height: Size, depth: Size, stream: Address
) -> None:
    queue = 0 if stream == _WAIT else session.stream(stream)
    if not (width and height and depth):
        return
    side = read(_Side, to)
    for rows in _slices(session, side, (width, height, depth), is_on_device=True):
        assert isinstance(rows, Rows)
        session.device.fill(rows, byte & 0xFF, queue)
    # Only of memory that the host can read would it notice that the work is not done yet.
    if stream == _WAIT and (known := session.ranges.find(side.address)) and known.kind != "device":
        session.synchronize(0)


def _slices(
    session: Session, side: _Side, box: tuple[int, int, int], is_on_device: bool
) -> list[Rows | Corner]:
    """The slices of a box on one side of a copy, once it is sure that they lie where they should."""
    width, height, depth = box
    if side.array:
        array = session.arrays[side.array]
        corner = (side.x, side.y, side.z)
        require(all(start + size <= most for start, size, most in zip(corner, box, array.size, strict=True)))
        return [Corner(array, side.x, side.y, side.z + z) for z in range(depth)]
    pitch = side.pitch
    require(side.address)
    require(side.x + width <= pitch or height == depth == 1, Status.INVALID_PITCH)
    require(side.y + height <= side.rows or (depth == 1 and not side.z))
    start, step = side.address + (side.z * side.rows + side.y) * pitch + side.x, side.rows * pitch
    known = session.device_range(side.address) if is_on_device else session.ranges.find(side.address)
    # Registered memory may be a part of a larger array of the host's.
    if is_on_device or (known and known.kind != "registered"):
        require(known and known.holds(start, (depth - 1) * step + (height - 1) * pitch + width))
    return [Rows(start + z * step, width, height, max(pitch, width)) for z in range(depth)]
