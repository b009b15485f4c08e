"""How a Python function becomes a C function of the runtime API."""

import ctypes
import inspect
import os
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar

from warpsmith.base.errors import Error
from warpsmith.programs.api.status import Status, StatusError, require

if TYPE_CHECKING:
    from warpsmith.programs.api.session import Session

Int = Annotated[int, ctypes.c_int]
Unsigned = Annotated[int, ctypes.c_uint]
Size = Annotated[int, ctypes.c_size_t]
Address = Size
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Structure = TypeVar("_Structure", bound=ctypes.Structure)


class Entry(NamedTuple):
    function: Callable[..., Any]
    results: tuple[Any, ...]
    survives_faults: bool


ENTRIES: dict[str, Entry] = {}


def entry(name: str, *results: Any, survives_faults: bool = False) -> Callable[[_Function], _Function]:
    """Offers a function of a session under a C name. Its annotations give the C types of its parameters.

    The C function's first parameters point to the `results`, and it returns a cudaError_t. After a
    kernel's fault it returns that fault, unless it `survives_faults`.
    """

    def register(function: _Function) -> _Function:
        ENTRIES[name] = Entry(function, results, survives_faults)
        return function

    return register


def read(kind: type[_Structure], address: int) -> _Structure:
    """A copy of a struct that the program points to."""
    require(address)
    return kind.from_buffer_copy(kind.from_address(address))


def callback(described: Entry, session: "Session", note_error: Callable[[int], object]) -> Any:
    """The C function of an entry."""
    function, results, survives_faults = described
    count = len(results)

    def call(*arguments: Any) -> int:
        try:
            if session.fault and not survives_faults:
                session.release_output()
                raise StatusError(session.fault)
            if not count:
                function(session, *arguments)
                return 0
            require(all(arguments[:count]))
            values = function(session, *arguments[count:])
            if count == 1:
                values = [values]
            for kind, address, value in zip(results, arguments[:count], values, strict=True):
                kind.from_address(address).value = value
            return 0
        except StatusError as refusal:
            status = refusal.status
        except Error as error:
            status = session.status_of(error)
        except BaseException:
            # ctypes would print the exception, and let the program go on with an arbitrary result.
            session.notify(f"a fault of warpsmith's own ends the program.\n{traceback.format_exc()}")
            os._exit(70)
        if status != Status.NOT_READY:
            note_error(status)
        return status

    parameters = list(inspect.signature(function).parameters.values())[1:]
    types = [ctypes.c_size_t] * count + [each.annotation.__metadata__[0] for each in parameters]
    return ctypes.CFUNCTYPE(ctypes.c_int, *types)(call)
