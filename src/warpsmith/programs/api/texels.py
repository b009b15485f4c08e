"""Describes arrays and textures to a platform."""

from typing import NamedTuple

from warpsmith.ir.signature import Triple

SIGNED, UNSIGNED, FLOAT = range(3)
WRAP, CLAMP, MIRROR, BORDER = range(4)
LAYERED, SURFACE, CUBEMAP, GATHER = 1, 2, 4, 8


class Format(NamedTuple):
    channels: int
    channel_bytes: int
    kind: int

    @property
    def size(self) -> int:
        return self.channels * self.channel_bytes


class Array(NamedTuple):
    handle: int
    format: Format
    extent: Triple
    """In texels, with 0 for a dimension that it lacks."""
    flags: int

    @property
    def size(self) -> Triple:
        """Its bytes in a row, its rows in a slice, and its slices."""
        width, height, depth = self.extent
        return width * self.format.size, height or 1, depth or 1


class Linear(NamedTuple):
    """Device memory that is read as a texture. One without a height is read by index."""

    address: int
    format: Format
    width: int
    height: int = 0
    pitch: int = 0


class Reading(NamedTuple):
    """How a texture is read."""

    address_modes: Triple = (CLAMP, CLAMP, CLAMP)
    is_filtered: bool = False
    has_unit_coordinates: bool = False
    has_unit_values: bool = False
    border: bytes = bytes(16)


class Corner(NamedTuple):
    """Where a copy starts in an array. `x` counts bytes."""

    array: Array
    x: int
    y: int
    z: int
