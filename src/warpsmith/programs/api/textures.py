"""The calls for arrays, textures and surfaces."""

import ctypes
import functools
from ctypes import c_int, c_size_t

from warpsmith.base.errors import DeviceError
from warpsmith.programs.api import texels
from warpsmith.programs.api.entries import Address, Size, Unsigned, entry, read
from warpsmith.programs.api.session import Session
from warpsmith.programs.api.status import Status, StatusError, require
from warpsmith.programs.api.texels import Array, Format, Linear, Reading

_ARRAY, _LINEAR, _PITCHED = 0, 2, 3
_ALIGNMENT, _PITCH_ALIGNMENT = 256, 32


class _Channels(ctypes.Structure):
    """cudaChannelFormatDesc."""

    _fields_ = (("bits", c_int * 4), ("kind", c_int))


class _Resource(ctypes.Structure):
    """cudaResourceDesc, as its longest member has it. `width` is the size of linear memory too."""

    _fields_ = (
        *(("type", c_int), ("address", c_size_t), ("channels", _Channels)),
        *(("width", c_size_t), ("height", c_size_t), ("pitch", c_size_t)),
    )


class _Reading(ctypes.Structure):
    """The start of cudaTextureDesc. The rest is for mipmaps."""

    _fields_ = (
        *(("address_modes", c_int * 3), ("filter_mode", c_int), ("read_mode", c_int), ("is_srgb", c_int)),
        *(("border", ctypes.c_float * 4), ("has_unit_coordinates", c_int)),
        *(("for_mipmaps", c_int * 6), ("is_seamless", c_int)),
    )


@entry("__ws_create_array", c_size_t)
def create_array(
    session: Session, channels: Address, width: Size, height: Size, depth: Size, flags: Unsigned
) -> int:
    wanted = Array(0, _format(read(_Channels, channels)), (width, height, depth), flags)
    require(width and flags < 16 and (depth if flags & texels.LAYERED else height or not depth))
    require(not flags & texels.CUBEMAP or (width == height and depth and depth % 6 == 0))
    try:
        handle = session.platform.create_array(wanted)
    except DeviceError as error:
        raise StatusError(error.status or Status.MEMORY_ALLOCATION) from None
    session.arrays[handle] = wanted._replace(handle=handle)
    return handle


@entry("cudaFreeArray")
def destroy_array(session: Session, handle: Address) -> None:
    if handle:
        session.synchronize()
        session.platform.destroy_array(session.arrays.take(handle))


@entry("cudaArrayGetInfo")
def describe_array(
    session: Session, channels: Address, extent: Address, flags: Address, handle: Address
) -> None:
    array = session.arrays[handle]
    if channels:
        bits = [8 * array.format.channel_bytes * (index < array.format.channels) for index in range(4)]
        (c_int * 5).from_address(channels)[:] = [*bits, array.format.kind]
    if extent:
        (c_size_t * 3).from_address(extent)[:] = list(array.extent)
    if flags:
        c_int.from_address(flags).value = array.flags


@entry("cudaCreateTextureObject", c_size_t)
def create_texture(session: Session, resource: Address, reading: Address, view: Address) -> int:
    memory, how = _memory(session, read(_Resource, resource)), read(_Reading, reading)
    if view or how.is_srgb or how.is_seamless:
        session.notify("textures have no resource views, sRGB conversion or seamless cube maps here.")
        raise StatusError(Status.NOT_SUPPORTED)
    handle = session.platform.create_texture(memory, _reading(memory, how))
    session.views[handle] = functools.partial(session.platform.destroy_texture, handle)
    return handle


@entry("cudaDestroyTextureObject")
def destroy_texture(session: Session, handle: Size) -> None:
    if handle:
        session.views.take(handle)()


@entry("cudaCreateSurfaceObject", c_size_t)
def create_surface(session: Session, resource: Address) -> int:
    described = read(_Resource, resource)
    require(described.type == _ARRAY)
    handle = session.platform.create_surface(session.arrays[described.address])
    session.views[~handle] = functools.partial(session.platform.destroy_surface, handle)
    return handle


@entry("cudaDestroySurfaceObject")
def destroy_surface(session: Session, handle: Size) -> None:
    if handle:
        session.views.take(~handle)()


def _format(channels: _Channels) -> Format:
    bits = list(channels.bits)
    count = bits.count(bits[0])
    widths = {texels.SIGNED: (8, 16, 32), texels.UNSIGNED: (8, 16, 32), texels.FLOAT: (16, 32)}
    is_even = count != 3 and not any(bits[count:])
    require(is_even and bits[0] in widths.get(channels.kind, ()), Status.INVALID_CHANNELS)
    return Format(count, bits[0] // 8, channels.kind)


def _memory(session: Session, resource: _Resource) -> Array | Linear:
    if resource.type == _ARRAY:
        return session.arrays[resource.address]
    require(resource.type in (_LINEAR, _PITCHED))
    address, format_ = resource.address, _format(resource.channels)
    require(session.device_range(address) and address % _ALIGNMENT == 0 and resource.width)
    if resource.type == _LINEAR:
        return Linear(address, format_, resource.width // format_.size)
    require(resource.height and resource.width * format_.size <= resource.pitch)
    require(resource.pitch % _PITCH_ALIGNMENT == 0)
    return Linear(address, format_, resource.width, resource.height, resource.pitch)


def _reading(memory: Array | Linear, how: _Reading) -> Reading:
    format_ = memory.format
    is_narrow_integer = format_.kind != texels.FLOAT and format_.channel_bytes < 4
    require(not how.read_mode or is_narrow_integer or format_.channel_bytes == 2, Status.INVALID_NORM)
    has_unit_values = bool(how.read_mode) and is_narrow_integer
    if isinstance(memory, Linear) and not memory.height:
        return Reading(has_unit_values=has_unit_values)
    require(not how.filter_mode or format_.kind == texels.FLOAT or has_unit_values, Status.INVALID_FILTER)
    require(all(0 <= mode <= texels.BORDER for mode in how.address_modes))
    # Wrapping and mirroring need coordinates from 0 to 1, and without those they clamp.
    x, y, z = (
        mode if how.has_unit_coordinates or mode == texels.BORDER else texels.CLAMP
        for mode in how.address_modes
    )
    return Reading(
        (x, y, z), bool(how.filter_mode), bool(how.has_unit_coordinates), has_unit_values, bytes(how.border)
    )
