"""What the runtime API needs of a device beyond what kernels in Python need."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from warpsmith.ir.signature import KernelSignature
from warpsmith.programs.api.texels import Array, Corner, Linear, Reading
from warpsmith.runtime.contract import Device, Rows
from warpsmith.runtime.launch import Launch, Loaded


class Usage(NamedTuple):
    """What a kernel takes of a multiprocessor, in the order of cudaFuncAttributes."""

    shared_bytes: int
    constant_bytes: int
    local_bytes: int
    most_threads: int
    registers: int
    ptx_capability: int
    capability: int


class Platform(ABC):
    """The methods that are not abstract pass hints on, and mean nothing where all memory is one."""

    device: Device
    has_queues: bool
    """Whether work runs after the call that asks for it. Otherwise all streams are one."""
    outlives_faults: bool
    reaches_registered_memory: bool

    def warm_up(self) -> None:  # noqa: B027
        """Does, beside the build, what the first launch would have to wait for."""

    def hint(self, name: str, *numbers: int) -> None:  # noqa: B027
        """Passes a hint, with its arguments, to the driver's function of that name."""

    def hint_at_kernel(self, name: str, loaded: Loaded, kernel: KernelSignature, *numbers: int) -> None:  # noqa: B027
        """Like `hint`, with a kernel as the first argument."""

    def set_flags(self, flags: int) -> None:  # noqa: B027
        """Says how the host waits for the device."""

    def register(self, address: int, size: int, flags: int) -> None:  # noqa: B027
        """Pins host memory."""

    def unregister(self, address: int) -> None: ...  # noqa: B027

    @abstractmethod
    def identity(self) -> tuple[bytes, bytes, int]:
        """The device's name, its UUID, and the CUDA version of its driver."""

    @abstractmethod
    def attribute(self, number: int, name: str) -> int:
        """An attribute, given its number and its name after cudaDevAttr."""

    @abstractmethod
    def memory_sizes(self) -> tuple[int, int]:
        """The bytes that are free, and all bytes."""

    @abstractmethod
    def limit(self, number: int) -> int: ...

    @abstractmethod
    def set_limit(self, number: int, value: int) -> None: ...

    @abstractmethod
    def start(self, launch: Launch) -> int:
        """Starts a launch. Gives the code of its fault, if it is over already and had one."""

    @abstractmethod
    def release_output(self) -> None:
        """Shows what finished kernels have printed."""

    @abstractmethod
    def usage(self, loaded: Loaded, kernel: KernelSignature) -> Usage: ...

    @abstractmethod
    def resident_blocks(self, loaded: Loaded, kernel: KernelSignature, threads: int, shared: int) -> int:
        """How many blocks a multiprocessor holds at once."""

    @abstractmethod
    def priorities(self) -> tuple[int, int]:
        """The least and the greatest priority of a stream. The greatest is the lower number."""

    @abstractmethod
    def create_stream(self, flags: int, priority: int) -> int: ...

    @abstractmethod
    def destroy_stream(self, stream: int) -> None: ...

    @abstractmethod
    def is_idle(self, stream: int) -> bool: ...

    @abstractmethod
    def call_in_order(self, stream: int, function: int, data: int) -> None:
        """Calls a C function once the stream's work so far is done."""

    @abstractmethod
    def create_event(self, flags: int) -> int: ...

    @abstractmethod
    def destroy_event(self, event: int) -> None: ...

    @abstractmethod
    def record(self, event: int, stream: int) -> None: ...

    @abstractmethod
    def has_happened(self, event: int, *, wait: bool) -> bool: ...

    @abstractmethod
    def follow(self, stream: int, event: int) -> None:
        """Makes a stream's later work wait for an event."""

    @abstractmethod
    def milliseconds(self, start: int, end: int) -> float: ...

    @abstractmethod
    def create_array(self, wanted: Array) -> int:
        """The handle of an array like this one."""

    @abstractmethod
    def destroy_array(self, array: Array) -> None: ...

    @abstractmethod
    def copy_slice(
        self, target: Corner | Rows, source: Corner | Rows, width: int, height: int, stream: int
    ) -> None:
        """Copies rows of `width` bytes from or to an array."""

    @abstractmethod
    def create_texture(self, memory: Array | Linear, reading: Reading) -> int: ...

    @abstractmethod
    def destroy_texture(self, texture: int) -> None: ...

    @abstractmethod
    def create_surface(self, array: Array) -> int: ...

    @abstractmethod
    def destroy_surface(self, surface: int) -> None: ...


def open_platform(device: Device, arch: str) -> Platform:
    """`arch` is what the kernels are compiled for."""
    if device.name == "cpu":
        from warpsmith.programs.api.cpu import CpuPlatform

        return CpuPlatform(device, arch)
    from warpsmith.programs.api.gpu import GpuPlatform

    return GpuPlatform(device)
