"""Looks inside the arrays and streams that a launch is given, without importing their libraries."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from warpsmith.base.errors import LaunchError
from warpsmith.runtime import devices, dtypes
from warpsmith.runtime.arrays import DeviceArray
from warpsmith.runtime.dtypes import Array

_DLPACK_CPU = 1
_LEGACY_STREAM = 1


View = tuple[int, int, np.dtype[Any], bool, str, int | None, Array | None]
"""An array's address, bytes, dtype, whether it is contiguous, its device, and the stream that its library works
on now, if it has one. Last comes, for an array on the host, a NumPy view that stands for its address and device.

A launch takes one apart for each array, and a plain tuple is much the quickest.
"""
Viewer = Callable[[Any], View | None]


class _Viewers(dict[type, Viewer]):
    def __missing__(self, kind: type) -> Viewer:
        torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
        viewer: Viewer
        if issubclass(kind, DeviceArray):
            viewer = _ours
        elif issubclass(kind, np.ndarray):
            viewer = _numpy
        elif torch and issubclass(kind, torch.Tensor):
            viewer = functools.partial(_tensor, torch)
        elif cupy and issubclass(kind, cupy.ndarray):
            viewer = functools.partial(_cupy, cupy.cuda.get_current_stream)
        else:
            return _by_protocol  # Not remembered, since a program may make such classes without end.
        self[kind] = viewer
        return viewer


viewers = _Viewers()
"""For each class, the function that looks inside its instances. It gives None for what is no array."""


def stream_handle(stream: Any) -> int:
    """The driver's handle of a stream of PyTorch, CuPy or cuda.core, or of one given as a number."""
    for name in ("cuda_stream", "ptr"):
        stream = getattr(stream, name, stream)
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    if type(stream).__name__ == "CUstream" or (type(stream) is int and 0 <= stream < 1 << 64):
        return int(stream)
    raise LaunchError(f"stream= takes a CUDA stream or its handle, not {stream!r}.")


@functools.cache
def _gpu_name(index: int) -> str:
    return f"cuda:{index}"


def _ours(array: DeviceArray) -> View:
    return array._address, array.nbytes, array.dtype, True, array.device, None, None


def _numpy(array: Array) -> View:
    return 0, array.nbytes, array.dtype, array.flags.c_contiguous, "", None, array


def _cupy(current_stream: Callable[[int], Any], array: Any) -> View:
    memory = array.data
    index = memory.device_id
    stream = current_stream(index).ptr
    # `flags` builds an object each time.
    return memory.ptr, array.nbytes, array.dtype, array._c_contiguous, _gpu_name(index), stream, None


def _tensor(torch: Any, tensor: Any) -> View:
    dtype = _tensor_dtype(tensor.dtype)
    is_plain = tensor.is_contiguous() and not tensor.is_conj() and not tensor.is_neg()
    if tensor.is_cuda:
        index = tensor.get_device()
        # The public function takes longer than the whole launch.
        stream = torch._C._cuda_getCurrentRawStream(index)
        return tensor.data_ptr(), tensor.nbytes, dtype, is_plain, _gpu_name(index), stream, None
    if not is_plain:
        return 0, 0, dtype, False, "cpu", None, None
    return _numpy(tensor.detach().view(-1).view(torch.uint8).numpy().view(dtype))


@functools.cache
def _tensor_dtype(dtype: object) -> np.dtype[Any]:
    return dtypes.named(str(dtype).removeprefix("torch."))


def _by_protocol(value: Any) -> View | None:
    if hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == _DLPACK_CPU:
        return _numpy(np.from_dlpack(value))
    if hasattr(value, "__cuda_array_interface__"):
        return _by_interface(value.__cuda_array_interface__)
    return _by_dlpack(value) if hasattr(value, "__dlpack__") else None


def _by_interface(interface: dict[str, Any]) -> View:
    is_record = interface["typestr"][1] == "V" and "descr" in interface
    dtype = np.dtype(interface["descr" if is_record else "typestr"])
    return _on_gpu(
        interface["data"][0], dtype, interface["shape"], interface.get("strides"), interface.get("stream")
    )


def _by_dlpack(value: Any) -> View:
    from cuda.core.utils import StridedMemoryView

    # The producer orders its work before the stream that we name.
    memory = StridedMemoryView.from_dlpack(value, stream_ptr=_LEGACY_STREAM)
    dtype = np.dtype(memory.dtype)
    strides = memory.strides and tuple(stride * dtype.itemsize for stride in memory.strides)
    return _on_gpu(memory.ptr, dtype, memory.shape, strides, 0)


def _on_gpu(
    address: int,
    dtype: np.dtype[Any],
    shape: Sequence[int],
    strides: Sequence[int] | None,
    stream: int | None,
) -> View:
    from cuda.bindings import driver

    index = 0
    if address:
        gpu: Any = devices.get("cuda")
        ordinal = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
        index = gpu.call(driver.cuPointerGetAttribute, ordinal, address)
    # An array with no memory of its own lets NumPy judge the strides.
    model = np.lib.stride_tricks.as_strided(np.empty(0, f"V{dtype.itemsize}"), shape, strides or None)
    return (
        address,
        model.nbytes,
        dtype,
        not strides or model.flags.c_contiguous,
        _gpu_name(index),
        stream,
        None,
    )
