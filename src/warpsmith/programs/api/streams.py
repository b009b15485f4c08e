"""The calls for streams and events."""

import ctypes

from warpsmith.programs.api.entries import Address, Int, Unsigned, entry
from warpsmith.programs.api.session import BUILT_IN_STREAMS, Session
from warpsmith.programs.api.status import Status, require

_UNTIMED, _INTERPROCESS = 2, 4
_ACCESS_POLICY_WINDOW = 1


@entry("cudaStreamCreateWithPriority", ctypes.c_size_t)
def create_stream(session: Session, flags: Unsigned, priority: Int) -> int:
    require(flags < 2)
    least, greatest = session.platform.priorities()
    priority = min(max(priority, greatest), least)
    stream = session.platform.create_stream(flags, priority)
    session.streams[stream] = flags, priority
    return stream


@entry("cudaStreamDestroy")
def destroy_stream(session: Session, stream: Address) -> None:
    require(stream not in BUILT_IN_STREAMS, Status.INVALID_HANDLE)
    session.streams.take(stream)
    session.platform.destroy_stream(stream)


@entry("__ws_priorities", ctypes.c_int, ctypes.c_int)
def priorities(session: Session) -> tuple[int, int]:
    return session.platform.priorities()


@entry("__ws_stream_settings", ctypes.c_uint, ctypes.c_int)
def stream_settings(session: Session, stream: Address) -> tuple[int, int]:
    return session.streams[stream]


@entry("cudaStreamSetAttribute")
def set_stream_attribute(session: Session, stream: Address, attribute: Int, value: Address) -> None:
    require(attribute == _ACCESS_POLICY_WINDOW and value)
    session.platform.hint("cuStreamSetAttribute", session.stream(stream), attribute, value)


@entry("cudaStreamSynchronize")
def synchronize_stream(session: Session, stream: Address) -> None:
    session.synchronize(stream)


@entry("cudaStreamQuery")
def query_stream(session: Session, stream: Address) -> None:
    require(session.platform.is_idle(session.stream(stream)), Status.NOT_READY)


@entry("cudaStreamWaitEvent")
def follow(session: Session, stream: Address, event: Address, flags: Unsigned) -> None:
    require(not flags)
    session.platform.follow(session.stream(stream), _known(session, event))


@entry("cudaLaunchHostFunc")
def call_in_order(session: Session, stream: Address, function: Address, data: Address) -> None:
    require(function)
    session.release_output()
    session.platform.call_in_order(session.stream(stream), function, data)


@entry("cudaEventCreateWithFlags", ctypes.c_size_t)
def create_event(session: Session, flags: Unsigned) -> int:
    require(flags < 8 and (flags & _UNTIMED or not flags & _INTERPROCESS))
    event = session.platform.create_event(flags)
    session.events[event] = flags
    return event


@entry("cudaEventDestroy")
def destroy_event(session: Session, event: Address) -> None:
    session.events.take(event)
    session.platform.destroy_event(event)


@entry("cudaEventRecord")
def record(session: Session, event: Address, stream: Address) -> None:
    session.platform.record(_known(session, event), session.stream(stream))


@entry("cudaEventSynchronize")
def synchronize_event(session: Session, event: Address) -> None:
    session.platform.has_happened(_known(session, event), wait=True)
    session.release_output()


@entry("cudaEventQuery")
def query_event(session: Session, event: Address) -> None:
    require(session.platform.has_happened(_known(session, event), wait=False), Status.NOT_READY)


@entry("cudaEventElapsedTime", ctypes.c_float)
def elapsed(session: Session, start: Address, end: Address) -> float:
    require(not (session.events[start] | session.events[end]) & _UNTIMED, Status.INVALID_HANDLE)
    return session.platform.milliseconds(start, end)


def _known(session: Session, event: int) -> int:
    require(event in session.events, Status.INVALID_HANDLE)
    return event
